//! Logs read through the crate's public interface.

mod corpus;
mod files;
mod formats;

use loquat_core::{Body, Message, Role};
use loquat_transcripts::{Log, Summary};
use serde_json::Value;

fn read(log: impl AsRef<[u8]>) -> (Vec<Message>, Summary) {
    let mut messages = Vec::new();
    let summary = Log::new(log.as_ref()).unwrap().read(&mut |message| messages.push(message)).unwrap();
    (messages, summary)
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// A line for each message.
fn outline(messages: &[Message]) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let line = |message: &Message| match (message.parts.first().map(|part| &part.body), message.error()) {
        (Some(Body::ToolCall(call)), _) => format!("call: {}", call.name),
        (Some(Body::Activity(activity)), _) => {
            let entries = activity.content["entries"].as_array().into_iter().flatten();
            let entries = entries.map(|entry| format!("{} {}", word(&entry["text"]), word(&entry["status"])));
            let words =
                ["text", "name", "hash", "subject"].map(|name| word(&activity.content[name])).join(" ");
            let kind = activity.kind.trim_start_matches("loquat.");
            format!("{kind}: {}{}", words.trim(), entries.collect::<Vec<_>>().join(", "))
        }
        (_, Some(error)) => format!("failure: {error}"),
        _ if message.role == Role::Tool => format!("result: {}", message.text()),
        _ => format!("{}: {}", loquat_wire::ag_ui::role_name(message.role), message.text()),
    };
    let owner = |message: &Message| message.details.get()?.subagent.as_ref().map(|id| format!("{id} > "));
    messages.iter().map(|message| owner(message).unwrap_or_default() + &line(message)).collect()
}
