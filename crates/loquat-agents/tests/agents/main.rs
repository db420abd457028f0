//! The agents, through the `Agent` trait.

mod demo;
mod replay;
mod upstream;

use futures_util::StreamExt;
use loquat_core::{Event, EventKind, Message, Role, RunInput};
use loquat_server::{Agent, Cancel};

fn asking(prompt: &str) -> RunInput {
    let messages = vec![Message::with_text("question", Role::User, prompt)];
    RunInput { thread_id: "thread".into(), run_id: "run".into(), messages, ..RunInput::default() }
}

async fn run(agent: &impl Agent, input: RunInput) -> Vec<EventKind> {
    agent.run(input, Cancel::new()).map(|event: Event| event.kind).collect().await
}

fn text(events: &[EventKind]) -> String {
    let deltas = events.iter().filter_map(|event| match event {
        EventKind::TextDelta { delta, .. } => Some(delta.as_str()),
        _ => None,
    });
    deltas.collect()
}

fn sse(events: &[&str]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

const STARTED: &str = r#"{"type":"RUN_STARTED","threadId":"old","runId":"old"}"#;
const HELLO: &str = r#"{"type":"TEXT_MESSAGE_CHUNK","messageId":"a","delta":"Hello"}"#;
const FINISHED: &str = r#"{"type":"RUN_FINISHED","threadId":"old","runId":"old"}"#;
