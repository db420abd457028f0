//! Reads a log line by line. A copy of a cursor reads on from the same place.

use std::borrow::Cow;
use std::io::BufRead;

use crate::format::Reader;
use crate::json::{Json, Tape};
use crate::out::{Job, Out, Place};
use crate::{Error, Format, MAX_LINE_BYTES};

#[derive(Clone)]
pub(crate) struct Cursor {
    pub format: Format,
    pub reader: Reader,
    pub place: Place,
    /// How many bytes the lines so far have.
    pub offset: u64,
}

impl Cursor {
    /// One at the start of the log that begins with `head`, if that shows a format.
    pub fn detect(head: &[u8]) -> Option<Self> {
        let (mut format, mut tape) = (None, Tape::default());
        for line in head.split(|byte| *byte == b'\n') {
            each_record(&decode(line), &mut tape, &mut |record| {
                format = format.or_else(|| Format::of(record))
            });
            if format.is_some() {
                break;
            }
        }
        let (format, mut reader) = (format?, format?.reader());
        if let Reader::Claude(claude) = &mut reader {
            claude.preview(head);
        }
        let place = Place { position: usize::from(format.has_card()), ..Place::default() };
        Some(Self { format, reader, place, offset: 0 })
    }

    /// Reads whole lines until the offset is `until` or more. If the input ends first, it gives what
    /// follows the last line end.
    pub fn read(
        &mut self,
        input: &mut dyn BufRead,
        until: u64,
        job: &mut Job,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (mut begun, mut tape) = (Vec::new(), Tape::default());
        while self.offset < until {
            let buffer = input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(Some(begun));
            }
            let end = memchr::memchr(b'\n', buffer);
            let piece = &buffer[..end.map_or(buffer.len(), |end| end + 1)];
            if begun.len() + piece.len() > MAX_LINE_BYTES {
                return Err(Error::LongLine(self.place.line + 1));
            }
            if end.is_some() && begun.is_empty() {
                self.line(piece, &mut tape, job);
            } else {
                begun.extend_from_slice(piece);
                if end.is_some() {
                    self.line(&begun, &mut tape, job);
                    begun.clear();
                }
            }
            let length = piece.len();
            input.consume(length);
        }
        Ok(None)
    }

    /// Takes the log to end with `rest`. Gives how many messages it then has.
    pub fn finish(mut self, rest: &[u8], job: &mut Job) -> usize {
        self.line(rest, &mut Tape::default(), job);
        self.reader.finish(&mut Out { place: &mut self.place, job, subagent: None });
        self.place.position
    }

    fn line(&mut self, line: &[u8], tape: &mut Tape, job: &mut Job) {
        self.offset += line.len() as u64;
        self.place.line += 1;
        let mut out = Out { place: &mut self.place, job, subagent: None };
        let text = decode(line);
        if let Some(broken) = each_record(&text, tape, &mut |record| self.reader.record(record, &mut out)) {
            out.fault("broken-line", broken);
        }
    }
}

pub(crate) fn decode(line: &[u8]) -> Cow<'_, str> {
    // The strict check is many times as fast.
    str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}

/// Calls `found` with each object on a line, and gives the rest of it from what is none.
pub(crate) fn each_record<'a>(
    mut line: &'a str,
    tape: &mut Tape,
    found: &mut dyn FnMut(Json),
) -> Option<&'a str> {
    loop {
        line = line.trim_start_matches(is_filler);
        if line.is_empty() {
            return None;
        }
        match tape.parse_start(line) {
            (record, Some(rest)) if record.is_object() => {
                found(record);
                line = &line[line.len() - rest.len()..];
            }
            _ => return Some(line),
        }
    }
}

/// What may stand between records.
pub(crate) fn is_filler(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | ',' | '\0')
}
