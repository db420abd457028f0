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
    /// ends is shown as cut off. It is polled only as fast as the client reads, and is dropped when
    /// the client hangs up. Work that goes on outside the stream should stop on `cancel`.
    fn run(&self, input: RunInput, cancel: Cancel) -> Events;
}

impl Agent for Box<dyn Agent> {
    fn run(&self, input: RunInput, cancel: Cancel) -> Events {
        (**self).run(input, cancel)
    }
}
