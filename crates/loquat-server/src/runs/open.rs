//! What a run leaves open, and how that is closed.

use std::collections::HashSet;

use loquat_core::{CANCELLED_CALL, Channel, Event, EventKind, Interrupt, Message, Resume, Role};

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

/// The ids of the last turn's calls that have no result, in order.
pub fn open_calls<'a>(messages: impl DoubleEndedIterator<Item = &'a Message>) -> Vec<&'a str> {
    let (mut answered, mut open) = (HashSet::new(), Vec::new());
    for message in messages.rev().take_while(|message| message.role != Role::User) {
        answered.extend(message.tool_call_id());
        open.extend(
            message.tool_calls().rev().map(|call| call.id.as_str()).filter(|id| !answered.remove(id)),
        );
    }
    open.reverse();
    open
}

/// Closes the last turn of `messages`, since agents refuse a history with an open call or interrupt.
///
/// Each interrupt that `resume` omits is cancelled there. It gives a result for each other open call.
pub fn close_turn<'a>(
    messages: impl DoubleEndedIterator<Item = &'a Message>,
    interrupts: &[Interrupt],
    resume: &mut Vec<Resume>,
) -> Vec<Message> {
    let answered: HashSet<_> = resume.iter().map(|entry| entry.interrupt_id.clone()).collect();
    let omitted = interrupts.iter().map(|interrupt| interrupt.id.clone()).filter(|id| !answered.contains(id));
    resume.extend(omitted.map(|interrupt_id| Resume { interrupt_id, cancelled: true, ..Resume::default() }));

    let asked: HashSet<_> =
        interrupts.iter().filter_map(|interrupt| interrupt.tool_call_id.as_deref()).collect();
    let cancelled = |id: &str| {
        let mut result = Message::with_text(new_id(), Role::Tool, CANCELLED_CALL);
        let details = result.details.edit();
        (details.tool_call_id, details.error) = (Some(id.into()), Some(CANCELLED_CALL.into()));
        result
    };
    open_calls(messages).into_iter().filter(|id| !asked.contains(id)).map(cancelled).collect()
}
