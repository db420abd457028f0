//! Server-Sent Events framing.
//!
//! An event that lies whole in one read is handed on as a slice of that read. Only what a read
//! leaves unfinished is copied, and that copy is freed when its event ends.

use std::mem::take;

/// An SSE comment that keeps an idle connection alive.
pub const HEARTBEAT: &[u8] = b": ping\n\n";

/// The size above which an event is skipped unread, with the diagnostic `event-too-large`.
pub const MAX_EVENT_BYTES: usize = 32 << 20;

/// What the framer finds.
pub(crate) enum Frame<'a> {
    /// An event. Its name is empty if it has none.
    Event { name: &'a [u8], data: &'a [u8] },
    /// An event passed [`MAX_EVENT_BYTES`]; the rest of it is skipped.
    TooLarge,
    /// What follows an event called `name` in the same read. The receiver may take whole events from its front.
    Following { name: &'a [u8], bytes: &'a [u8], taken: &'a mut usize },
    /// A second name came before the blank line, and ended the event before it.
    Unseparated,
}

/// Splits bytes into events.
#[derive(Default)]
pub(crate) struct Framer {
    /// The start of a line whose end has not come.
    line: Vec<u8>,
    name: Vec<u8>,
    data: Option<Vec<u8>>,
    /// The last read ended in CR, so an LF that starts the next ends no line.
    after_cr: bool,
    skipping: bool,
}

impl Framer {
    pub fn push(&mut self, mut bytes: &[u8], emit: &mut dyn FnMut(Frame)) {
        if let [first, rest @ ..] = bytes
            && take(&mut self.after_cr)
            && *first == b'\n'
        {
            bytes = rest;
        }
        while !bytes.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
            let (line, rest) = bytes.split_at(end);
            let held = self.line.len() + self.data.as_ref().map_or(0, Vec::len);
            if !self.skipping && held + line.len() > MAX_EVENT_BYTES {
                let line = self.line.get(..1).unwrap_or_default().to_vec();
                *self = Self { line, skipping: true, ..Self::default() };
                emit(Frame::TooLarge);
            }
            let is_fresh = self.line.is_empty() && self.data.is_none() && !self.skipping;
            if is_fresh
                && let [b'e', b'v', b'e', b'n', b't', b':', b' ', name @ ..] = line
                && let [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] = rest
            {
                self.name.clear();
                self.name.extend_from_slice(name);
                bytes = rest;
                continue;
            }
            if is_fresh
                && let [b'd', b'a', b't', b'a', b':', b' ', data @ ..]
                | [b'd', b'a', b't', b'a', b':', data @ ..] = line
                && let [b'\n', b'\n', rest @ ..] | [b'\r', b'\n', b'\r', b'\n', rest @ ..] = rest
            {
                emit(Frame::Event { name: &self.name, data });
                let mut taken = 0;
                emit(Frame::Following { name: &self.name, bytes: rest, taken: &mut taken });
                self.name.clear();
                bytes = rest.get(taken..).unwrap_or_default();
                continue;
            }
            // Of a skipped line, it only matters whether it is blank.
            if !self.skipping {
                self.line.extend_from_slice(line);
            } else if self.line.is_empty() {
                self.line.extend_from_slice(line.get(..1).unwrap_or_default());
            }
            self.after_cr = matches!(rest, [b'\r']);
            let ([b'\r', b'\n', rest @ ..] | [_, rest @ ..]) = rest else { return };
            bytes = rest;
            self.end_line(emit);
        }
    }

    /// The line that has not ended yet, if it is the first of its event.
    pub fn unfinished_line(&mut self) -> Option<&mut Vec<u8>> {
        (self.data.is_none() && !self.skipping).then_some(&mut self.line)
    }

    /// Hands on an event that the stream left without its blank line.
    pub fn finish(&mut self, emit: &mut dyn FnMut(Frame)) {
        self.end_line(emit);
        self.end_line(emit);
    }

    fn end_line(&mut self, emit: &mut dyn FnMut(Frame)) {
        let mut line = take(&mut self.line);
        if line.is_empty() {
            if let Some(data) = self.data.take() {
                emit(Frame::Event { name: &self.name, data: &data });
            }
            self.name.clear();
            self.skipping = false;
        } else if let Some(name) = field(&line, b"event") {
            if !self.name.is_empty()
                && let Some(data) = self.data.take()
            {
                emit(Frame::Event { name: &self.name, data: &data });
                emit(Frame::Unseparated);
            }
            self.name = name.to_vec();
        } else if let Some(value) = field(&line, b"data") {
            if let Some(data) = &mut self.data {
                data.push(b'\n');
                data.extend_from_slice(value);
            } else {
                let length = value.len();
                line.drain(..line.len() - length);
                self.data = Some(line);
            }
        }
    }
}

/// The value of `line`, if it is the field `name`.
fn field<'a>(line: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    match line.strip_prefix(name)? {
        [b':', b' ', value @ ..] | [b':', value @ ..] | value @ [] => Some(value),
        _ => None,
    }
}
