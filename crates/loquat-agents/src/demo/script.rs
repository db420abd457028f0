//! Writes a run, step by step.

use loquat_core::{
    Body, Channel, Event, EventKind, Extension, Interrupt, Role, RunInput, RunOutcome, Status, Usage,
};
use serde_json::Value;

use crate::new_id;

pub struct Script {
    pub input: RunInput,
    /// The message that the next tool call belongs to.
    last_said: Option<String>,
    usage: Vec<Usage>,
    pub events: Vec<Event>,
}

impl Script {
    pub fn start(input: RunInput) -> Self {
        Self { events: vec![crate::run_started(&input).into()], last_said: None, usage: Vec::new(), input }
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        let id = self.open(Role::Assistant, Channel::Text, text);
        self.last_said = Some(id.clone());
        self.push(EventKind::TextEnd { id, channel: Channel::Text })
    }

    pub fn think(&mut self, text: &str) -> &mut Self {
        // A call that follows belongs after this, and so not to the text before it.
        self.last_said = None;
        let span = new_id();
        self.push(EventKind::ReasoningStarted { id: span.clone() });
        let id = self.open(Role::Reasoning, Channel::Reasoning, text);
        self.push(EventKind::TextEnd { id, channel: Channel::Reasoning });
        self.push(EventKind::ReasoningFinished { id: span })
    }

    pub fn call(&mut self, name: &str, arguments: &str, result: Result<&str, &str>) -> &mut Self {
        let id = self.open_call(name, arguments);
        self.result(&id, result)
    }

    /// Makes a call with no result, and gives its id.
    pub fn open_call(&mut self, name: &str, arguments: &str) -> String {
        let id = new_id();
        self.push(EventKind::ToolCallStart {
            id: id.clone(),
            name: name.into(),
            parent_id: self.last_said.clone(),
        });
        for delta in deltas(arguments) {
            self.push(EventKind::ToolCallArgs { id: id.clone(), delta });
        }
        self.push(EventKind::ToolCallEnd { id: id.clone() });
        id
    }

    pub fn result(&mut self, id: &str, result: Result<&str, &str>) -> &mut Self {
        let (Ok(text) | Err(text)) = result;
        let (content, error) = (vec![Body::Text(text.into()).into()], result.err().map(String::from));
        self.push(EventKind::ToolResult { id: new_id(), call_id: id.into(), content, listed: false, error })
    }

    pub fn status(&mut self, text: &str, round: u64) -> &mut Self {
        let status = Status { text: text.into(), round: Some(round), attempt: None };
        self.push(EventKind::Extension(Extension::Status(Some(status))))
    }

    pub fn card(&mut self, body: Body) -> &mut Self {
        self.push(EventKind::Extension(Extension::Card { id: new_id(), body }))
    }

    pub fn activity(&mut self, kind: &str, content: Value) -> &mut Self {
        let activity = loquat_core::Activity { kind: kind.into(), content };
        self.push(EventKind::ActivitySnapshot { id: new_id(), activity, replace: true })
    }

    pub fn suggest(&mut self, prompts: &[&str]) -> &mut Self {
        self.push(EventKind::Extension(Extension::Followups(
            prompts.iter().copied().map(String::from).collect(),
        )))
    }

    pub fn spend(&mut self, input: u64, output: u64) -> &mut Self {
        self.usage.push(Usage { input: Some(input), output: Some(output), ..Usage::default() });
        self
    }

    pub fn finish(&mut self) {
        self.end(None);
    }

    pub fn interrupt(&mut self, interrupt: Interrupt) {
        self.end(Some(RunOutcome::Interrupted(vec![interrupt])));
    }

    fn end(&mut self, outcome: Option<RunOutcome>) {
        let (thread_id, run_id) = (self.input.thread_id.clone(), self.input.run_id.clone());
        let usage = std::mem::take(&mut self.usage);
        self.push(EventKind::RunFinished { thread_id, run_id, outcome, result: None, usage });
    }

    pub fn fail(&mut self, message: &str) {
        self.push(EventKind::RunError {
            message: message.into(),
            code: Some("demo".into()),
            usage: Vec::new(),
        });
    }

    /// Closes neither the message nor the run.
    pub fn trail_off(&mut self, text: &str) {
        self.open(Role::Assistant, Channel::Text, text);
    }

    fn open(&mut self, role: Role, channel: Channel, text: &str) -> String {
        let id = new_id();
        self.push(EventKind::TextStart { id: id.clone(), role, name: None });
        for delta in deltas(text.trim_end()) {
            self.push(EventKind::TextDelta { id: id.clone(), channel, delta });
        }
        id
    }

    fn push(&mut self, kind: EventKind) -> &mut Self {
        self.events.push(kind.into());
        self
    }
}

/// Pieces about as long as a model's tokens, which likewise ignore where syntax begins and ends.
fn deltas(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}
