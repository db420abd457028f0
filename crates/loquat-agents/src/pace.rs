//! Plays prepared events at about the speed of a model.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use loquat_core::{Event, EventKind};
use loquat_server::Events;
use tokio::time::{Instant, sleep_until};

/// About 100 tokens a second.
const PER_BYTE: Duration = Duration::from_micros(2500);
const PER_TOOL: Duration = Duration::from_millis(500);
const PER_UPDATE: Duration = Duration::from_millis(150);

/// A run that would take longer is played faster.
const LONGEST_RUN: Duration = Duration::from_secs(10);

pub fn play(events: Vec<Event>) -> Events {
    let total: Duration = events.iter().map(pause_before).sum();
    let scale = LONGEST_RUN.div_duration_f64(total.max(LONGEST_RUN));
    // Deadlines rather than pauses: a timer cannot wait for less than a millisecond.
    let mut due = Instant::now();
    let timed = stream::iter(events).then(move |event| {
        due += pause_before(&event).mul_f64(scale);
        async move {
            if due > Instant::now() {
                sleep_until(due).await;
            }
            event
        }
    });
    timed.boxed()
}

fn pause_before(event: &Event) -> Duration {
    match &event.kind {
        EventKind::TextDelta { delta, .. } | EventKind::ToolCallArgs { delta, .. } => {
            PER_BYTE * delta.len().min(200) as u32
        }
        EventKind::ToolResult { .. } => PER_TOOL,
        EventKind::ActivitySnapshot { .. } | EventKind::ActivityDelta { .. } => PER_UPDATE,
        _ => Duration::ZERO,
    }
}
