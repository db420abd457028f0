//! What the server asks of an agent.

use futures_util::stream::BoxStream;
use loquat_core::{Event, RunInput};

/// Fires when the server is done with a run, whether it ended or was given up.
pub type Cancel = tokio_util::sync::CancellationToken;

/// The events of one run.
pub type Events = BoxStream<'static, Event>;

/// Something that answers.
pub trait Agent: Send + Sync + 'static {
    /// Starts a run.
    ///
    /// The stream opens with `RunStarted` and closes with `RunFinished` or `RunError`; one that just
    /// ends is shown as cut off. It is dropped when the run is stopped. Work that goes on outside the
    /// stream should stop on `cancel`.
    ///
    /// `input.thread_id` is the same for all runs of a thread, and differs between owners, so an agent
    /// may keep a session by it.
    fn run(&self, input: RunInput, cancel: Cancel) -> Events;

    /// Whether it keeps each thread's history itself. It is then given only a run's new messages, and
    /// threads cannot branch.
    fn remembers(&self) -> bool {
        false
    }
}

impl Agent for Box<dyn Agent> {
    fn run(&self, input: RunInput, cancel: Cancel) -> Events {
        (**self).run(input, cancel)
    }

    fn remembers(&self) -> bool {
        (**self).remembers()
    }
}
