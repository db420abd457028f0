//! The JSON of an export, one message to a line, for `grep` and `diff`.

use std::io::{self, BufWriter, Seek, Write};

use loquat_core::Message;
use loquat_wire::ag_ui;
use serde_json::{Map, Value};
use tempfile::SpooledTempFile;

/// The outcome comes first and is known last, so the messages wait: in memory up to this, then on disk.
const BYTES_IN_MEMORY: usize = 32 << 20;
const SEPARATOR: &[u8] = b",\n    ";

/// What is known only at the end.
pub struct Totals<'a> {
    pub outcome: &'a str,
    pub is_cancelled: bool,
    /// A message that goes before all others.
    pub first: Option<Message>,
    pub state: &'a Value,
    /// A count that is not known is absent, not zero.
    pub usage: Map<String, Value>,
}

pub struct Writer {
    messages: BufWriter<SpooledTempFile>,
    is_empty: bool,
    status: io::Result<()>,
}

impl Writer {
    pub fn new() -> Self {
        let messages = BufWriter::with_capacity(256 << 10, tempfile::spooled_tempfile(BYTES_IN_MEMORY));
        Self { messages, is_empty: true, status: Ok(()) }
    }

    pub fn push(&mut self, message: &Message) {
        if self.status.is_ok() {
            let separator = if std::mem::take(&mut self.is_empty) { &[] } else { SEPARATOR };
            let written = self.messages.write_all(separator);
            self.status =
                written.and_then(|()| self.messages.write_all(ag_ui::message_to_json(message).as_bytes()));
        }
    }

    pub fn finish(self, totals: Totals, out: &mut impl Write) -> io::Result<()> {
        let Totals { outcome, is_cancelled, first, state, usage } = totals;
        self.status?;
        let mut messages = self.messages.into_inner()?;
        let cancelled = if is_cancelled { "  \"cancelled\": true,\n" } else { "" };
        write!(out, "{{\n  \"outcome\": \"{outcome}\",\n{cancelled}  \"messages\": [")?;
        if let Some(first) = &first {
            write!(out, "\n    {}", ag_ui::message_to_json(first))?;
        }
        if !self.is_empty {
            out.write_all(&SEPARATOR[usize::from(first.is_none())..])?;
        }
        messages.rewind()?;
        io::copy(&mut io::BufReader::with_capacity(256 << 10, messages), out)?;
        write!(out, "\n  ],\n  \"state\": {state}")?;
        if !usage.is_empty() {
            write!(out, ",\n  \"usage\": {}", Value::Object(usage))?;
        }
        out.write_all(b"\n}\n")
    }
}
