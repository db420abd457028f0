//! The formats other than AG-UI, and what passes between all four.

mod ai_sdk;
mod corpus;
mod named;
mod properties;
mod strict;

use loquat_core::{Body, Conversation, Event, Message, Role, RunInput, RunStatus};
use loquat_wire::{Collected, Decoder, Encoder, Protocol};
use serde_json::{Value, json};

use Protocol::{AgUi, AgentKit, AgenticSse, AiSdk};

fn asking(run_id: &str) -> RunInput {
    let messages = vec![Message::with_text("u1", Role::User, "Hi")];
    RunInput { thread_id: "t".into(), run_id: run_id.into(), messages, ..RunInput::default() }
}

/// Decodes in reads of `size` bytes.
fn feed(mut decoder: Decoder, bytes: &[u8], size: usize) -> Collected {
    let mut sink = Collected::default();
    bytes.chunks(size).for_each(|piece| decoder.push(piece, &mut sink));
    decoder.finish(&mut sink);
    sink
}

fn decode(protocol: Protocol, input: &RunInput, bytes: impl AsRef<[u8]>) -> Collected {
    feed(Decoder::new(protocol).answering(input), bytes.as_ref(), usize::MAX)
}

fn encode(protocol: Protocol, input: &RunInput, events: &[Event]) -> String {
    let (mut encoder, mut bytes) = (Encoder::new(protocol).answering(input), Vec::new());
    events.iter().for_each(|event| encoder.encode(event, &mut bytes));
    String::from_utf8(bytes).unwrap()
}

fn fold(input: &RunInput, events: &[Event]) -> Conversation {
    let mut conversation = Conversation::with_history(input.messages.clone(), None);
    events.iter().for_each(|event| conversation.apply(event.clone()).unwrap());
    conversation
}

/// An SSE body with one event for each line: its name, a space and its data.
fn body(protocol: Protocol, lines: &str) -> String {
    let event = |line: &str| match (protocol, line.split_once(' ').unwrap_or((line, "{}"))) {
        (AgentKit | AgenticSse, (name, data)) => format!("event: {name}\ndata: {data}\n\n"),
        (_, (name, "{}")) => format!("data: {{\"type\":\"{name}\"}}\n\n"),
        (_, (name, data)) => format!("data: {{\"type\":\"{name}\",{}\n\n", &data[1..]),
    };
    lines.trim().lines().map(str::trim).map(event).collect()
}

/// The conversation after one answer.
fn answer(protocol: Protocol, lines: &str) -> Conversation {
    fold(&asking("r"), &decode(protocol, &asking("r"), body(protocol, lines)).events)
}

/// The names and data of the events in an SSE body that Loquat wrote.
fn frames(body: &str) -> Vec<(String, Value)> {
    let frame = |event: &str| {
        let (head, data) = event.split_once("data: ")?;
        Some((head.trim_start_matches("event: ").trim().into(), serde_json::from_str(data).ok()?))
    };
    body.split("\n\n").filter_map(frame).collect()
}

/// The parts after the question, in order and in short.
fn outline(conversation: &Conversation) -> Vec<String> {
    let parts = conversation
        .messages()
        .skip(1)
        .flat_map(|message| message.parts.iter().map(|part| (message.role, part)));
    let line = |(role, part): (Role, &loquat_core::Part)| match (&part.body, role) {
        (Body::Text(text), Role::Assistant) => text.clone(),
        (Body::Text(text), Role::Tool) => format!("= {text}"),
        (Body::Text(text), _) => format!("~ {text}"),
        (Body::ToolCall(call), _) => format!("{}({})", call.name, call.arguments),
        (Body::Activity(activity), _) => format!("{} {}", activity.kind, activity.content),
        (Body::Citation(_), _) => "citation".into(),
        (Body::Questions(_), _) => "questions".into(),
        (Body::Media(_), _) => "file".into(),
    };
    parts.map(line).collect()
}

/// What every format carries.
fn gist(conversation: &Conversation) -> Value {
    let text = |role| {
        conversation.messages().filter(|message| message.role == role).map(Message::text).collect::<String>()
    };
    let tools: Vec<_> =
        conversation.messages().flat_map(Message::tool_calls).map(|call| &call.name).collect();
    let outcome = match conversation.run().status {
        RunStatus::Finished | RunStatus::Cancelled => "finished",
        RunStatus::Interrupted(_) => "interrupted",
        RunStatus::Failed { .. } => "error",
        RunStatus::NotStarted | RunStatus::Open => "truncated",
    };
    json!({"outcome": outcome, "text": text(Role::Assistant), "reasoning": text(Role::Reasoning), "tools": tools})
}

fn bodies(conversation: &Conversation) -> impl Iterator<Item = &Body> {
    conversation.messages().flat_map(|message| &message.parts).map(|part| &part.body)
}
