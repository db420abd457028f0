//! What `export`, `view` and `check` share: reading a recording and printing about it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use loquat_core::{Diagnostic, Severity};
use loquat_transcripts::Summary;
use loquat_wire::{Protocol, Sink};

const MAX_BYTES: u64 = 1 << 30;
/// How many faults are named on standard error.
pub const FAULTS_SHOWN: usize = 10;

/// Decodes what [`load`] gave for `path`.
pub fn decode_loaded(path: &Path, bytes: &[u8], sink: &mut dyn Sink) -> Result<Protocol> {
    loquat_wire::recording::decode(bytes, sink).with_context(|| cannot_read(path))
}

/// The file at `path`, or standard input for `-`.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    open(path).and_then(|(input, length)| read(input, length)).with_context(|| cannot_read(path))
}

/// The same as a stream, with its length or 0.
pub fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((Box::new(file), length))
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { one_line(&path.to_string_lossy()) }
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

/// A number with its noun.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn read(source: impl Read, known_length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_length <= MAX_BYTES {
        bytes.reserve(known_length as usize);
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    ensure!(known_length.max(bytes.len() as u64) <= MAX_BYTES, "it is over the limit of 1 GiB");
    Ok(bytes)
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<()> {
    print_with(|out| out.write_all(text.as_bytes()))
}

/// A reader that has left, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut io::StdoutLock) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "loquat: {line}");
}

/// Names the first lines of a log that were broken or unknown.
pub fn note_faults(summary: &Summary) {
    for Diagnostic { event, rule, message, .. } in summary.diagnostics.iter().take(FAULTS_SHOWN) {
        note(&format!("line {event}: warning [{rule}]: {}", one_line(message)));
    }
    if summary.faults > FAULTS_SHOWN {
        note(&format!("and {} more", summary.faults - FAULTS_SHOWN));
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
