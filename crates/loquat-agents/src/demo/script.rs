//! Writes a run, step by step.

use loquat_core::{Body, Channel, Event, EventKind, Role, RunInput};

use crate::new_id;

pub struct Script {
    input: RunInput,
    /// The message that the next tool call belongs to.
    last_said: Option<String>,
    pub events: Vec<Event>,
}

impl Script {
    pub fn start(input: RunInput) -> Self {
        Self { events: vec![crate::run_started(&input).into()], last_said: None, input }
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        let id = self.open(Role::Assistant, Channel::Text, text);
        self.last_said = Some(id.clone());
        self.push(EventKind::TextEnd { id, channel: Channel::Text })
    }

    pub fn think(&mut self, text: &str) -> &mut Self {
        let span = new_id();
        self.push(EventKind::ReasoningStarted { id: span.clone() });
        let id = self.open(Role::Reasoning, Channel::Reasoning, text);
        self.push(EventKind::TextEnd { id, channel: Channel::Reasoning });
        self.push(EventKind::ReasoningFinished { id: span })
    }

    pub fn call(&mut self, name: &str, arguments: &str, result: &str) -> &mut Self {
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
        let content = vec![Body::Text(result.into()).into()];
        self.push(EventKind::ToolResult { id: new_id(), call_id: id, content, listed: false, error: None })
    }

    pub fn finish(&mut self) {
        let (thread_id, run_id) = (self.input.thread_id.clone(), self.input.run_id.clone());
        self.push(EventKind::RunFinished {
            thread_id,
            run_id,
            outcome: None,
            result: None,
            usage: Vec::new(),
        });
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
