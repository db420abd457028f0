//! The short way through a run of deltas.
//!
//! Nearly all events of a stream repeat the one before, byte for byte, up to a last field that holds
//! the delta. Of those, only that field is parsed.

use loquat_core::{Channel, Event, EventKind};

use crate::json::{self, Json};
use crate::surrogate;

/// A longer start holds more than ids, and is unlikely to come again.
const MAX_PREFIX_BYTES: usize = 512;

/// The last event, if it was a delta that others may repeat.
#[derive(Default)]
pub(crate) struct Repeat {
    /// Its text before the delta's opening quote; empty if there is no such event.
    prefix: String,
    channel: Option<Channel>,
    id: String,
    subagent: Option<String>,
    timestamp: Option<i64>,
}

impl Repeat {
    /// The text of the object `data` before its last value, if `delta` is borrowed from that value.
    pub fn prefix<'a>(data: &'a str, delta: &str) -> Option<&'a str> {
        let start = delta.as_ptr().addr().checked_sub(data.as_ptr().addr())?;
        let is_last = start <= MAX_PREFIX_BYTES && start + delta.len() + "\"}".len() == data.len();
        data.get(..start.checked_sub(1)?).filter(|_| is_last)
    }

    /// The text that a repetition starts with; empty if there is nothing to repeat.
    pub fn expected(&self) -> &str {
        &self.prefix
    }

    /// Keeps `event`, which was read without fault from a text that starts with `prefix`.
    pub fn remember(&mut self, prefix: &str, event: &Event) {
        let (channel, id) = match &event.kind {
            _ if event.metadata.is_some() || event.raw.is_some() => return,
            EventKind::TextDelta { id, channel, .. } => (Some(*channel), id),
            EventKind::ToolCallArgs { id, .. } => (None, id),
            _ => return,
        };
        self.prefix.push_str(prefix);
        self.id.clear();
        self.id.push_str(id);
        (self.channel, self.subagent, self.timestamp) = (channel, event.subagent.clone(), event.timestamp);
    }

    /// The event in `data`, if it repeats the last one. If not, the last one is forgotten.
    pub fn read(&mut self, data: &str) -> Option<Event> {
        let length = self.prefix.len();
        if length > 0
            && let [start @ .., b'}'] = data.as_bytes()
            && start.starts_with(self.prefix.as_bytes())
            && let Some(last) = data.get(length..start.len())
            && let Ok(Json::String(delta)) = json::parse_exact(last, None)
        {
            let kind = surrogate::delta(self.channel, self.id.clone(), delta.into_owned());
            return Some(Event { subagent: self.subagent.clone(), timestamp: self.timestamp, ..kind.into() });
        }
        self.prefix.clear();
        None
    }
}
