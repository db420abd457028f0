//! What a run leaves open, and how that is closed.

use loquat_core::{Channel, Event, EventKind, Role};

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
