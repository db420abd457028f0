//! What is wrong with a message or a surface.

/// A fault, in words that a model can act on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The kind, such as `missing-child`.
    pub code: &'static str,
    /// The surface's id, if it is known.
    pub surface: String,
    /// Where: `/components/ID/PROPERTY`, or a place in the message.
    pub path: String,
    /// What was found and what was expected.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(code: &'static str, surface: &str, path: &[&str], words: &[&str]) -> Self {
        let path = ["/", &path.join("/")].concat();
        Self { code, surface: surface.into(), path, message: words.concat() }
    }

    /// Whether a later message may mend it, so that it is no fault while the agent is writing.
    pub fn may_pass(&self) -> bool {
        matches!(self.code, "missing-root" | "missing-child" | "missing-data")
    }
}

/// A problem whose place the caller knows.
pub(crate) struct Fault(pub &'static str, pub String);

pub(crate) fn fault<T>(code: &'static str, words: &[&str]) -> Result<T, Fault> {
    Err(Fault(code, words.concat()))
}
