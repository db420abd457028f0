//! A log from its first byte to its last.

use std::io::{self, BufRead, BufReader, Read};

use loquat_core::Message;

use crate::cursor::{Cursor, decode, is_filler};
use crate::out::{Job, Subagents, Want};
use crate::unpack::{Unpacked, is_packed};
use crate::{Error, Format, MAX_DOCUMENT_BYTES, MAX_LINE_BYTES, Summary, document};

pub(crate) const BUFFER_BYTES: usize = 128 << 10;
/// A format shows in the lines that begin within this many bytes, or not at all.
const HEAD_BYTES: usize = 64 << 10;
const LONG_HEAD_BYTES: usize = 4 << 20;

/// A log, or any other bytes, whose start has been looked at.
pub struct Log<'a> {
    /// As UTF-8 lines.
    pub(crate) input: Box<dyn BufRead + 'a>,
    pub(crate) cursor: Result<Cursor, Error>,
    /// Whether `input` is the bytes that were given, so that offsets in it are offsets in those.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    pub(crate) is_verbatim: bool,
    want: Want,
}

impl<'a> Log<'a> {
    /// Reads as much of `input` as it takes to know its format. It may be compressed with Zstandard.
    pub fn new(input: impl Read + 'a) -> Result<Self, Error> {
        let (mut input, mut is_verbatim) = (buffered(input), true);
        if is_packed(&peek(&mut input)?) {
            (input, is_verbatim) = (buffered(Unpacked::new(input)), false);
        }
        // PowerShell's `>` writes UTF-16.
        #[cfg(not(target_family = "wasm"))]
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = peek(&mut input)?[..] {
            (input, is_verbatim) = (buffered(encoding_rs_io::DecodeReaderBytes::new(input)), false);
        }
        let (mut head, mut cursor) = (Vec::new(), None);
        for length in [HEAD_BYTES, LONG_HEAD_BYTES] {
            input.by_ref().take(length.saturating_sub(head.len()) as u64).read_to_end(&mut head)?;
            let is_cut =
                input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut head)? == MAX_LINE_BYTES;
            let text = decode(&head);
            if document::is_document(&text) && Cursor::detect(document::to_lines(&text).as_bytes()).is_some()
            {
                return Self::document(head, input);
            }
            cursor = Cursor::detect(&head).map(Ok);
            if is_cut {
                cursor.get_or_insert(Err(Error::LongLine(memchr::memchr_iter(b'\n', &head).count() + 1)));
            }
            if cursor.is_some() {
                break;
            }
        }
        let is_empty = || decode(&head).trim_matches(is_filler).is_empty();
        let cursor = cursor.unwrap_or_else(|| Err(if is_empty() { Error::Empty } else { Error::Unknown }));
        Ok(Self { input: Box::new(io::Cursor::new(head).chain(input)), cursor, is_verbatim, want: Want::All })
    }

    fn document(mut bytes: Vec<u8>, rest: impl Read) -> Result<Self, Error> {
        rest.take((MAX_DOCUMENT_BYTES + 1).saturating_sub(bytes.len()) as u64).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_DOCUMENT_BYTES {
            return Err(Error::LargeDocument);
        }
        let lines = document::to_lines(&decode(&bytes)).into_bytes();
        let cursor = Cursor::detect(&lines).ok_or(Error::Unknown);
        Ok(Self { input: Box::new(io::Cursor::new(lines)), cursor, is_verbatim: false, want: Want::All })
    }

    /// Its format, or why it is no log.
    pub fn format(&self) -> Result<Format, &Error> {
        self.cursor.as_ref().map(|cursor| cursor.format)
    }

    /// Has it give only these messages, which is faster.
    #[must_use]
    pub fn only(self, want: Want) -> Self {
        Self { want, ..self }
    }

    /// Its bytes, unpacked, for a reader of other formats.
    pub fn into_bytes(self) -> impl Read + 'a {
        self.input
    }

    /// Gives each message to `sink` in the order of the file, but for [`Summary::card`].
    pub fn read(self, sink: &mut dyn FnMut(Message)) -> Result<Summary, Error> {
        self.read_with(&mut |_| None, sink)
    }

    /// As [`Self::read`], with the work of the subagents whose logs lie beside `path`.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_beside(
        self,
        path: &std::path::Path,
        sink: &mut dyn FnMut(Message),
    ) -> Result<Summary, Error> {
        let mut files = crate::subagents::Files::beside(path);
        self.read_with(&mut |id| files.read(id), sink)
    }

    fn read_with(mut self, subagents: Subagents, sink: &mut dyn FnMut(Message)) -> Result<Summary, Error> {
        let mut cursor = self.cursor?;
        let mut summary = Summary::new(cursor.format);
        let mut job =
            Job { summary: &mut summary, want: self.want, positions: 0..usize::MAX, sink, subagents };
        let rest = cursor.read(&mut self.input, u64::MAX, &mut job)?;
        cursor.finish(&rest.unwrap_or_default(), &mut job);
        Ok(summary)
    }
}

fn buffered<'a>(input: impl Read + 'a) -> Box<dyn BufRead + 'a> {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, input))
}

/// The first four bytes, which stay in `input`. A pipe may give them one by one.
fn peek(input: &mut Box<dyn BufRead + '_>) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    let rest = std::mem::replace(input, Box::new(io::empty()));
    *input = Box::new(io::Cursor::new(start.clone()).chain(rest));
    Ok(start)
}
