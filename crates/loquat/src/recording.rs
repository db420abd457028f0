//! What `export` and `check` share: reading a recording and printing about it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use loquat_core::{Diagnostic, Severity};
use loquat_wire::{Protocol, Sink};

const MAX_BYTES: u64 = 1 << 30;

/// Decodes the file at `path`, or standard input for `-`.
pub fn decode(path: &Path, sink: &mut dyn Sink) -> Result<Protocol> {
    decode_loaded(path, &load(path)?, sink)
}

/// Decodes what [`load`] gave for `path`.
pub fn decode_loaded(path: &Path, bytes: &[u8], sink: &mut dyn Sink) -> Result<Protocol> {
    loquat_wire::recording::decode(bytes, sink).with_context(|| cannot_read(path))
}

/// The file at `path`, or standard input for `-`.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    if path == Path::new("-") { read(io::stdin(), 0) } else { read_file(path) }
        .with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    let name =
        if path == Path::new("-") { "standard input".into() } else { one_line(&path.to_string_lossy()) };
    format!("cannot read {name}")
}

/// A number with its noun.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    read(&file, file.metadata()?.len())
}

fn read(source: impl Read, known_length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_length <= MAX_BYTES {
        bytes.reserve(known_length as usize);
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    ensure!(known_length.max(bytes.len() as u64) <= MAX_BYTES, "it is over the limit of 1 GiB");
    Ok(bytes)
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// A diagnostic as a line, without its end.
pub fn describe(diagnostic: &Diagnostic) -> String {
    let Diagnostic { event, severity, rule, message } = diagnostic;
    let place = if *event == 0 { "response".into() } else { format!("event {event}") };
    let severity = if *severity == Severity::Violation { "violation" } else { "warning" };
    format!("{place}: {severity} [{rule}]: {}", one_line(message))
}

/// Text from a stream, made short and unable to steer a terminal.
pub fn one_line(text: &str) -> String {
    text.chars().take(400).map(|next| if next.is_control() { ' ' } else { next }).collect()
}
