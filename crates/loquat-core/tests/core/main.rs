//! The conversation and the turn state, through their public interface.

mod history;
mod reducer;
mod schema;
mod stored;
mod turns;
mod versions;
mod work;

use loquat_core::{Body, Channel, Conversation, Event, EventKind, Role};

fn started() -> EventKind {
    EventKind::RunStarted { thread_id: "t".into(), run_id: "r".into(), parent_run_id: None, input: None }
}

fn ended(outcome: Option<loquat_core::RunOutcome>) -> EventKind {
    EventKind::RunFinished {
        thread_id: "t".into(),
        run_id: "r".into(),
        outcome,
        result: None,
        usage: Vec::new(),
    }
}

fn say(id: &str, delta: &str) -> EventKind {
    EventKind::TextDelta { id: id.into(), channel: Channel::Text, delta: delta.into() }
}

fn think(id: &str, delta: &str) -> EventKind {
    EventKind::TextDelta { id: id.into(), channel: Channel::Reasoning, delta: delta.into() }
}

fn call(id: &str, parent: &str) -> EventKind {
    EventKind::ToolCallStart { id: id.into(), name: "look".into(), parent_id: Some(parent.into()) }
}

fn arguments(id: &str, delta: &str) -> EventKind {
    EventKind::ToolCallArgs { id: id.into(), delta: delta.into() }
}

fn result(call_id: &str, text: &str) -> EventKind {
    let content = vec![Body::Text(text.into()).into()];
    EventKind::ToolResult {
        id: format!("{call_id}-result"),
        call_id: call_id.into(),
        content,
        listed: false,
        error: None,
    }
}

fn apply(conversation: &mut Conversation, events: impl IntoIterator<Item = EventKind>) {
    for kind in events {
        conversation.apply(Event::from(kind)).unwrap();
    }
}

/// The active path, a line a message.
fn outline(conversation: &Conversation) -> Vec<String> {
    let line = |message: &loquat_core::Message| {
        let parts = message.parts.iter().map(|part| match &part.body {
            Body::Text(text) => text.clone(),
            Body::ToolCall(call) => format!("{}({})", call.id, call.arguments),
            other => format!("{other:?}"),
        });
        let role = match message.role {
            Role::Tool if message.error().is_some() => "failed".into(),
            role => format!("{role:?}").to_lowercase(),
        };
        format!("{role}: {}", parts.collect::<Vec<_>>().join(" | "))
    };
    conversation.messages().map(line).collect()
}
