//! The short form of a run whose log is gone, made from the messages that it left.

use loquat_core::{Body, Channel, Entity, Event, EventKind, Extension, Message, Opaque, Role};

use super::begin::{read_resume, run_started};
use super::read_events;
use crate::store::runs::Run;
use crate::store::threads::Thread;
use crate::store::{Result, Sql, messages};

/// All its events but the terminal one.
pub fn short_form(sql: &mut dyn Sql, thread: &Thread, run: &Run) -> Result<Vec<Event>> {
    let chain = messages::chain(sql, thread.key, run.base.saturating_sub(1), run.leaf)?;
    let mut chain = chain.iter().map(messages::Node::message);
    let parent = if run.base > 0 { chain.next().map(|parent| parent.id) } else { None };
    let mut given: Vec<_> = chain.collect();
    let is_given = |message: &Message| matches!(message.role, Role::User | Role::System | Role::Developer);
    let answer = given.split_off(given.iter().rposition(is_given).map_or(0, |at| at + 1));
    let resume = run.resume.as_deref().map(read_resume).unwrap_or_default();

    let mut events = vec![run_started(&thread.name.id, &run.id, run.base, parent.as_deref(), given, resume)];
    answer.into_iter().for_each(|message| retell(message, &mut events));
    events.extend(read_events(run.closing.lines()));
    events.pop();
    // Only the latest state is kept. Coming last, it moves no other event's id by being absent.
    if thread.running.is_none() && crate::store::runs::begun_after(sql, thread.key, run.last)?.is_none() {
        let [state, _] = thread.states(sql)?;
        events.extend(serde_json::from_str(&state).map(|state| EventKind::StateSnapshot(state).into()));
    }
    Ok(events)
}

/// The event that makes a tool's message.
pub fn result_event(mut message: Message) -> Event {
    let details = std::mem::take(message.details.edit());
    let (call_id, listed, error) = (details.tool_call_id.unwrap_or_default(), details.listed, details.error);
    let kind = EventKind::ToolResult { id: message.id, call_id, content: message.parts, listed, error };
    Event { subagent: details.subagent, metadata: details.opaque.metadata, ..kind.into() }
}

/// Adds the events that make `message`.
fn retell(message: Message, events: &mut Vec<Event>) {
    let details = message.details.get().cloned().unwrap_or_default();
    let Opaque { mut metadata, encrypted } = details.opaque;
    let (id, role) = (message.id.clone(), message.role);
    let parts = if role == Role::Tool {
        metadata = None;
        events.push(result_event(message));
        Vec::new()
    } else {
        message.parts
    };
    let mut add = |kind: EventKind, metadata| {
        events.push(Event { subagent: details.subagent.clone(), metadata, ..kind.into() });
    };
    for mut part in parts {
        match part.body {
            Body::Text(delta) => {
                let channel = if role == Role::Reasoning { Channel::Reasoning } else { Channel::Text };
                add(
                    EventKind::TextStart { id: id.clone(), role, name: details.name.clone() },
                    metadata.take(),
                );
                if !delta.is_empty() {
                    add(EventKind::TextDelta { id: id.clone(), channel, delta }, None);
                }
                add(EventKind::TextEnd { id: id.clone(), channel }, None);
            }
            Body::ToolCall(call) => {
                let (opaque, parent_id) = (std::mem::take(&mut part.details.edit().opaque), Some(id.clone()));
                let (id, label, summary) = (call.id, call.label, call.summary);
                add(EventKind::ToolCallStart { id: id.clone(), name: call.name, parent_id }, opaque.metadata);
                if !call.arguments.is_empty() {
                    add(EventKind::ToolCallArgs { id: id.clone(), delta: call.arguments }, None);
                }
                add(EventKind::ToolCallEnd { id: id.clone() }, None);
                if label.is_some() || summary.is_some() {
                    let note = Extension::ToolNote { id: id.clone(), label, summary, preview: None };
                    add(EventKind::Extension(note), None);
                }
                if let Some(value) = opaque.encrypted {
                    add(EventKind::Encrypted { entity: Entity::ToolCall, id, value }, None);
                }
            }
            Body::Activity(activity) => {
                let snapshot =
                    EventKind::ActivitySnapshot { id: id.clone(), activity: *activity, replace: true };
                add(snapshot, metadata.take());
            }
            body => add(EventKind::Extension(Extension::Card { id: id.clone(), body }), metadata.take()),
        }
    }
    if metadata.is_some() {
        add(EventKind::Extension(Extension::Annotate { id: id.clone() }), metadata);
    }
    if let Some(value) = encrypted {
        add(EventKind::Encrypted { entity: Entity::Message, id, value }, None);
    }
}
