//! What was wrong with a stream that was read anyway.

/// A fault in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The number of the event in its stream, from 1; 0 if it concerns no one event.
    pub event: usize,
    /// Whether a strict reader would have stopped.
    pub severity: Severity,
    /// A stable kebab-case name for the rule.
    pub rule: &'static str,
    /// What happened, in one line.
    pub message: String,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The format allows it, but something was ignored.
    Warning,
    /// The format forbids it.
    Violation,
}
