//! The turn state: what a person may do now, and what the transport must do next.
//!
//! Invariant: time and ids come from outside, and the network is asked for through [`Effect`]s.

use serde_json::Value;

use crate::{Conversation, Diagnostic, Event, Interrupt, Message, Resume, Role, RunInput, RunStatus};

/// Milliseconds on any clock that does not run backwards.
pub type Millis = u64;

/// How long a stream may stay open after its run has ended before a waiting message goes anyway.
const LINGER: Millis = 1_000;
const MAX_DIAGNOSTICS: usize = 200;

/// The result, and the error, of a tool call that was stopped or left behind by a new message.
pub const CANCELLED_CALL: &str = "The call was cancelled before it had a result.";

/// What the transport must do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Start a run.
    Start(Box<RunInput>),
    /// Drop the current request, and report nothing more from it.
    HangUp,
}

/// Where the current turn stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase<'a> {
    /// Nothing is under way.
    Idle,
    /// The agent is working.
    Running {
        /// Nothing has arrived for a long time.
        stalled: bool,
    },
    /// The agent waits for answers.
    Interrupted(&'a [Interrupt]),
    /// The turn failed and can be retried.
    Failed(&'a Failure),
}

/// Why a turn failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What sort of failure it was.
    pub kind: FailureKind,
    /// One line from the agent or the transport; may be empty.
    pub detail: String,
}

impl Failure {
    /// A failure of this kind.
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}

/// What sort of [`Failure`] it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// No answer came back.
    Unreachable,
    /// The request was answered with this HTTP status in place of a stream.
    Refused(u16),
    /// The answer is not a stream in the expected format.
    Unreadable,
    /// The agent reported an error.
    Agent,
    /// The stream ended before its run did.
    CutOff,
}

/// A conversation and the turn that is under way in it.
pub struct Chat {
    /// The messages and the shared state.
    pub conversation: Conversation,
    /// The id sent with each run.
    pub thread_id: String,
    /// How long the stream may be silent before the turn counts as stalled.
    pub patience: Millis,
    new_id: Box<dyn FnMut() -> String>,
    connection: Option<Connection>,
    failure: Option<Failure>,
    retry: Option<RetryPoint>,
    queue: Vec<String>,
    effects: Vec<Effect>,
    diagnostics: Vec<Diagnostic>,
}

struct Connection {
    last_heard: Millis,
    stalled: bool,
}

/// What the latest turn started from.
struct RetryPoint {
    message: crate::Key,
    state: Value,
    resume: Vec<Resume>,
}

impl Chat {
    /// An empty chat. `new_id` makes the ids of the thread, its runs and its messages.
    pub fn new(mut new_id: Box<dyn FnMut() -> String>) -> Self {
        Self {
            conversation: Conversation::default(),
            thread_id: new_id(),
            patience: 90_000,
            new_id,
            connection: None,
            failure: None,
            retry: None,
            queue: Vec::new(),
            effects: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// Where the current turn stands.
    pub fn phase(&self) -> Phase<'_> {
        match (&self.failure, &self.conversation.run().status, &self.connection) {
            (Some(failure), ..) => Phase::Failed(failure),
            (_, RunStatus::Open, Some(connection)) => Phase::Running { stalled: connection.stalled },
            (_, RunStatus::Interrupted(interrupts), _) => Phase::Interrupted(interrupts),
            _ => Phase::Idle,
        }
    }

    /// Messages that wait for the current turn to finish. After a stop or a failure they stay.
    pub fn queue(&self) -> &[String] {
        &self.queue
    }

    /// The first faults in the current turn's stream.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What the transport must do, in order. Look after every call that changes the chat.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Sends a message, or queues it during a run. Blank text is ignored.
    pub fn send(&mut self, text: String, now: Millis) {
        if text.trim().is_empty() {
            return;
        }
        if self.connection.is_some() {
            self.queue.push(text);
            return self.tick(now);
        }
        let resume = self.close_open_questions();
        let message = self.conversation.push(Message::with_text((self.new_id)(), Role::User, text));
        self.retry =
            Some(RetryPoint { message, state: self.conversation.state().clone(), resume: resume.clone() });
        self.start(resume, now);
    }

    /// Takes a message out of the queue.
    pub fn unqueue(&mut self, index: usize) -> Option<String> {
        (index < self.queue.len()).then(|| self.queue.remove(index))
    }

    /// Hangs up. The partial answer stays, marked as stopped.
    pub fn stop(&mut self) {
        if matches!(self.phase(), Phase::Running { .. }) {
            self.hang_up();
            self.conversation.close_run(RunStatus::Cancelled);
            self.close_open_questions();
        }
    }

    /// Runs the latest turn again. What it had produced stays in the tree as another version.
    pub fn retry(&mut self, now: Millis) {
        if matches!(self.phase(), Phase::Running { .. }) {
            return;
        }
        self.hang_up();
        let Some(point) = &self.retry else { return };
        let conversation = &mut self.conversation;
        // A snapshot may have replaced the message with the agent's own copy.
        let last_asked = || {
            conversation.path().iter().rposition(|&key| conversation.entry(key).message.role == Role::User)
        };
        let Some(position) = conversation.position(point.message).or_else(last_asked) else { return };
        conversation.rewind(position + 1);
        conversation.edit(conversation.path()[position]).ending = None;
        conversation.state = point.state.clone();
        conversation.changes.state = true;
        self.start(point.resume.clone(), now);
    }

    /// Bytes arrived, whatever they hold.
    pub fn heard(&mut self, now: Millis) {
        if let Some(connection) = &mut self.connection {
            *connection = Connection { last_heard: now, stalled: false };
        }
    }

    /// An event arrived.
    pub fn receive(&mut self, event: Event) {
        if let Err(diagnostic) = self.conversation.apply(event) {
            self.report(diagnostic);
        }
        self.failure = match &self.conversation.run().status {
            RunStatus::Failed { message, .. } => {
                Some(Failure { kind: FailureKind::Agent, detail: message.clone() })
            }
            _ => None,
        };
    }

    /// The stream had a fault that did not end it.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_DIAGNOSTICS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// The request is over. If its run is not, the turn has failed for this reason.
    pub fn disconnected(&mut self, reason: Failure, now: Millis) {
        if self.connection.is_none() {
            return;
        }
        self.hang_up();
        match self.conversation.run().status {
            RunStatus::Open => {
                self.conversation.close_run(RunStatus::Failed { message: reason.detail.clone(), code: None });
                self.failure = Some(reason);
            }
            RunStatus::Finished if !self.queue.is_empty() => {
                let text = self.queue.remove(0);
                self.send(text, now);
            }
            _ => {}
        }
    }

    /// When [`Self::tick`] next has something to do.
    pub fn deadline(&self) -> Option<Millis> {
        let connection = self.connection.as_ref()?;
        match self.conversation.run().status {
            RunStatus::Open => {
                (!connection.stalled).then(|| connection.last_heard.saturating_add(self.patience))
            }
            _ => Some(connection.last_heard + LINGER),
        }
    }

    /// Time has passed.
    pub fn tick(&mut self, now: Millis) {
        if self.deadline().is_none_or(|deadline| now < deadline) {
            return;
        }
        match &mut self.connection {
            Some(connection) if self.conversation.run().status == RunStatus::Open => {
                connection.stalled = true
            }
            _ => self.disconnected(Failure { kind: FailureKind::CutOff, detail: String::new() }, now),
        }
    }

    fn hang_up(&mut self) {
        if self.connection.take().is_some() {
            self.effects.push(Effect::HangUp);
        }
    }

    fn start(&mut self, resume: Vec<Resume>, now: Millis) {
        self.failure = None;
        self.diagnostics.clear();
        self.connection = Some(Connection { last_heard: now, stalled: false });
        self.conversation.open_run();
        self.effects.push(Effect::Start(Box::new(RunInput {
            thread_id: self.thread_id.clone(),
            run_id: (self.new_id)(),
            messages: self.conversation.messages().cloned().collect(),
            state: Some(self.conversation.state().clone()),
            resume,
            ..RunInput::default()
        })));
    }

    /// Agents refuse a history with an unanswered call or interrupt, so a new message closes them.
    fn close_open_questions(&mut self) -> Vec<Resume> {
        let interrupts = match &self.conversation.run().status {
            RunStatus::Interrupted(interrupts) => interrupts.clone(),
            _ => Vec::new(),
        };
        let turn = self.conversation.messages().rev().take_while(|message| message.role != Role::User);
        let mut unanswered: Vec<String> = turn
            .flat_map(|message| message.tool_calls().rev())
            .filter(|call| self.conversation.result_of(&call.id).is_none())
            .filter(|call| {
                interrupts.iter().all(|interrupt| interrupt.tool_call_id.as_ref() != Some(&call.id))
            })
            .map(|call| call.id.clone())
            .collect();
        while let Some(call_id) = unanswered.pop() {
            let mut result = Message::with_text((self.new_id)(), Role::Tool, CANCELLED_CALL);
            let details = result.details.edit();
            (details.tool_call_id, details.error) = (Some(call_id), Some(CANCELLED_CALL.into()));
            self.conversation.add_result(result);
        }
        let dismiss = |interrupt: Interrupt| Resume {
            interrupt_id: interrupt.id,
            cancelled: true,
            ..Resume::default()
        };
        interrupts.into_iter().map(dismiss).collect()
    }
}
