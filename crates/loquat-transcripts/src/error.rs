//! Why a log is refused, and the limits.

use std::{fmt, io};

/// The longest line of a log.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// The largest log that is one JSON document rather than lines.
pub const MAX_DOCUMENT_BYTES: usize = 256 << 20;
/// The most that a compressed log may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// Why a log could not be read. A broken or unknown record is none of these, but a diagnostic.
#[derive(Debug)]
pub enum Error {
    /// It holds nothing but white space.
    Empty,
    /// It is in no known format.
    Unknown,
    /// The line with this number is longer than [`MAX_LINE_BYTES`].
    LongLine(usize),
    /// It is larger than [`MAX_DOCUMENT_BYTES`].
    LargeDocument,
    /// Reading or unpacking failed.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => formatter.write_str("it is empty"),
            Self::Unknown => formatter.write_str(
                "unknown format: expected a log of Claude Code, Codex, Gemini CLI or ACP, a runner's evidence \
                 or conversation events",
            ),
            Self::LongLine(number) => write!(formatter, "line {number} is over the limit of 64 MiB"),
            Self::LargeDocument => formatter.write_str("as one JSON document, it is over the limit of 256 MiB"),
            Self::Io(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
