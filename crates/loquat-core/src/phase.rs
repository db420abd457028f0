//! Where a turn stands, and the rules that its transport sets.

use crate::{Interrupt, Millis};

/// Where the current turn stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase<'a> {
    /// Nothing is under way.
    Idle,
    /// The agent is working.
    Running(Progress),
    /// The agent waits for answers.
    Interrupted(&'a [Interrupt]),
    /// The turn failed.
    Failed(&'a Failure),
}

/// How a running turn is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// As usual.
    Working,
    /// Nothing has arrived for a long time.
    Stalled,
    /// The connection to a run that goes on was lost, and is being made anew.
    Reconnecting,
    /// The server was asked to stop, and has not confirmed it.
    Stopping,
    /// The server was asked to stop, and did not.
    NotStopped,
}

/// Why a turn failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What sort of failure it was.
    pub kind: FailureKind,
    /// One line from the agent or the transport; may be empty.
    pub detail: String,
    /// How long the server asked to be left alone.
    pub retry_after: Option<Millis>,
}

impl Failure {
    /// A failure of this kind.
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }
}

/// What sort of [`Failure`] it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The host's settings or code kept the request from being made.
    Setup,
    /// No answer came back.
    Unreachable,
    /// The person must sign in first.
    Login,
    /// The thread already has a run.
    Busy,
    /// Too many requests were made.
    RateLimited,
    /// The agent is out of service.
    Unavailable,
    /// The request was answered with this other HTTP status in place of a stream.
    Refused(u16),
    /// The answer is not a stream in the expected format.
    Unreadable,
    /// The agent reported an error.
    Agent,
    /// A stream that promises heartbeats went silent.
    Silent,
    /// The stream ended before its run did.
    CutOff,
}

impl FailureKind {
    /// What a refusal with this HTTP status means.
    pub fn of_status(status: u16, requires_login: bool) -> Self {
        match status {
            401 if requires_login => Self::Login,
            409 => Self::Busy,
            429 => Self::RateLimited,
            503 => Self::Unavailable,
            _ => Self::Refused(status),
        }
    }
}

/// What a transport promises and can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// How long a stream may be silent.
    pub silence: Millis,
    /// Whether it promises heartbeats. Then silence is a failure; otherwise it is only said.
    pub heartbeats: bool,
    /// What Stop does.
    pub cancel: Cancel,
}

impl Default for Rules {
    fn default() -> Self {
        Self { silence: 90_000, heartbeats: false, cancel: Cancel::Disconnect }
    }
}

/// How a transport stops a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancel {
    /// It cannot, so there is no Stop.
    None,
    /// By hanging up.
    Disconnect,
    /// By asking the server, which confirms.
    Server,
}
