//! Reads a long `MESSAGES_SNAPSHOT` while it is still arriving.
//!
//! A history of megabytes is one line. Read at its end, it would be in memory three times and hold
//! up the page. So the messages that are already whole are cut out of the unfinished line and read as
//! a snapshot of their own, and put in front of the rest when that comes.

use loquat_core::{Diagnostic, Event, EventKind, Message};

use crate::{MAX_EVENT_BYTES, Sink};

const START: &[u8] = br#"data: {"type":"MESSAGES_SNAPSHOT","#;
const LIST: &[u8] = br#""messages":["#;
/// May also stand between two calls or parts of one message; then the cut is not JSON.
const BETWEEN_OBJECTS: &[u8] = br#"},{""#;
const CUTS_TRIED: usize = 3;
const MIN_LINE_BYTES: usize = 48 * 1024;

#[derive(Default)]
pub(crate) struct LongSnapshot {
    messages: Vec<Message>,
    /// How many bytes have left the line.
    taken: usize,
    /// The length of the line when no cut worked. The next try waits for twice that.
    failed_at: usize,
}

/// Parses the data of one event, and says whether it was JSON.
pub(crate) type Parse<'a> = &'a mut dyn FnMut(&str, &mut dyn Sink) -> bool;

impl LongSnapshot {
    /// Takes the whole messages out of an unfinished `line`, if that is a long snapshot.
    pub fn take_from(&mut self, line: &mut Vec<u8>, sink: &mut dyn Sink, parse: Parse) -> Option<()> {
        // Past the limit the line is left to grow, until the framer refuses it.
        let too_long = self.taken > MAX_EVENT_BYTES;
        if line.len() < MIN_LINE_BYTES.max(2 * self.failed_at) || !line.starts_with(START) || too_long {
            return None;
        }
        self.failed_at = line.len();
        let first = line.windows(LIST.len()).take(256).position(|window| window == LIST)? + LIST.len();
        let mut end = line.len();
        for _ in 0..CUTS_TRIED {
            end = first + line.get(first..end)?.windows(4).rposition(|window| window == BETWEEN_OBJECTS)?;
            let event = [line.get("data: ".len()..=end)?, b"]}"].concat();
            if parse(str::from_utf8(&event).ok()?, &mut Joining { snapshot: self, sink, is_last: false }) {
                self.taken += line.drain(first..end + 2).len();
                self.failed_at = 0;
                return Some(());
            }
        }
        None
    }

    /// Whether the next event is the rest of a snapshot.
    pub fn is_begun(&self) -> bool {
        self.taken > 0 || self.failed_at > 0
    }

    /// A sink for the rest, which passes on the whole snapshot.
    pub fn rest<'a>(&'a mut self, sink: &'a mut dyn Sink) -> impl Sink {
        Joining { snapshot: self, sink, is_last: true }
    }
}

struct Joining<'a> {
    snapshot: &'a mut LongSnapshot,
    sink: &'a mut dyn Sink,
    is_last: bool,
}

impl Sink for Joining<'_> {
    fn event(&mut self, mut event: Event) {
        if let EventKind::MessagesSnapshot(messages) = &mut event.kind {
            self.snapshot.messages.append(messages);
            if !self.is_last {
                return;
            }
            *messages = std::mem::take(&mut self.snapshot.messages);
        }
        self.sink.event(event);
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.sink.diagnostic(diagnostic);
    }

    fn position(&mut self, number: usize) {
        self.sink.position(number);
    }
}
