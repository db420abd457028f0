//! What a run leaves open, and how that is closed.

use std::collections::HashSet;

use loquat_core::{CANCELLED_CALL, Channel, Event, EventKind, Message, Role};

use super::new_id;

/// The events that would close all that a run has opened, oldest first.
#[derive(Default)]
pub struct OpenItems(Vec<Event>);

impl OpenItems {
    pub fn note(&mut self, event: &Event) {
        use EventKind::*;
        let closer = match &event.kind {
            TextStart { id, role, .. } => {
                let channel = if *role == Role::Reasoning { Channel::Reasoning } else { Channel::Text };
                TextEnd { id: id.clone(), channel }
            }
            ToolCallStart { id, .. } => ToolCallEnd { id: id.clone() },
            ReasoningStarted { id } => ReasoningFinished { id: id.clone() },
            StepStarted { name } => StepFinished { name: name.clone() },
            SubagentStarted(subagent) => stopped_subagent(&subagent.id),
            SubagentFinished { id, .. } | SubagentError { id, .. } => {
                return self.close(&stopped_subagent(id));
            }
            end @ (TextEnd { .. } | ToolCallEnd { .. } | ReasoningFinished { .. } | StepFinished { .. }) => {
                return self.close(end);
            }
            _ => return,
        };
        self.0.push(Event { subagent: event.subagent.clone(), ..closer.into() });
    }

    fn close(&mut self, closer: &EventKind) {
        if let Some(at) = self.0.iter().rposition(|open| open.kind == *closer) {
            self.0.remove(at);
        }
    }

    /// The events that close it all, innermost first.
    pub fn closers(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.0).into_iter().rev()
    }
}

fn stopped_subagent(id: &str) -> EventKind {
    let (message, code) = ("The run was stopped.".into(), Some("cancelled".into()));
    EventKind::SubagentError { id: id.into(), message, code }
}

/// A result that says "cancelled" for each call of the last turn that has none. Agents refuse a
/// history with such a call.
pub fn cancelled_results<'a>(messages: impl DoubleEndedIterator<Item = &'a Message>) -> Vec<Message> {
    let (mut answered, mut results) = (HashSet::new(), Vec::new());
    for message in messages.rev().take_while(|message| message.role != Role::User) {
        answered.extend(message.tool_call_id());
        for call in message.tool_calls().rev().filter(|call| !answered.remove(call.id.as_str())) {
            let mut result = Message::with_text(new_id(), Role::Tool, CANCELLED_CALL);
            let details = result.details.edit();
            (details.tool_call_id, details.error) = (Some(call.id.clone()), Some(CANCELLED_CALL.into()));
            results.push(result);
        }
    }
    results.reverse();
    results
}
