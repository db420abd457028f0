//! Writes messages, their parts and the input of a run.

use loquat_core::{Body, Media, Message, Opaque, Part, Role, RunInput, Source};
use serde_json::Value;

use super::{LABEL_KEY, MEDIA_KINDS, SUMMARY_KEY, VERSION, role_name};
use crate::extension;
use crate::json::{Writer, name_of, set_text};

/// Servers of 0.x require `state`, `tools`, `context` and `forwardedProps`, so they are always there.
pub(super) fn input(writer: &mut Writer, input: &RunInput) {
    let empty = Value::Object(serde_json::Map::new());
    writer.open(b'{').text("threadId", &input.thread_id).text("runId", &input.run_id);
    writer.text("protocolVersion", VERSION).optional("parentRunId", &input.parent_run_id);
    writer.any("state", input.state.as_ref().or(Some(&empty)));
    messages(
        writer.key("messages"),
        &mut input.messages.iter().filter(|message| message.role != Role::Activity),
    );
    writer.list("tools", &input.tools, |writer, tool| {
        writer.open(b'{').text("name", &tool.name).text("description", &tool.description);
        writer.any("parameters", tool.parameters.as_ref()).map("metadata", &tool.metadata).close(b'}');
    });
    writer.list("context", &input.context, |writer, entry| {
        writer.open(b'{').text("description", &entry.description).text("value", &entry.value).close(b'}');
    });
    writer.any("forwardedProps", input.forwarded_props.as_ref().or(Some(&empty)));
    if !input.resume.is_empty() {
        writer.list("resume", &input.resume, |writer, entry| {
            writer.open(b'{').text("interruptId", &entry.interrupt_id);
            writer.text("status", if entry.cancelled { "cancelled" } else { "resolved" });
            writer.any("payload", entry.payload.as_ref()).map("metadata", &entry.metadata).close(b'}');
        });
    }
    writer.close(b'}');
}

pub(super) fn messages(writer: &mut Writer, messages: &mut dyn Iterator<Item = &Message>) {
    writer.open(b'[');
    for item in messages {
        message(writer, item);
    }
    writer.close(b']');
}

pub(super) fn message(writer: &mut Writer, message: &Message) {
    let details = message.details.get();
    writer.open(b'{').text("id", &message.id).text("role", role_name(message.role));
    match message.role {
        Role::User | Role::Tool => {
            content(writer, &message.parts, details.is_some_and(|details| details.listed))
        }
        Role::Activity => match message.parts.first().map(|part| &part.body) {
            Some(Body::Activity(activity)) => {
                writer.text("activityType", &activity.kind).any("content", Some(&activity.content));
            }
            Some(card) => {
                writer.text("activityType", extension::card_name(card)).key("content").open(b'{');
                extension::write_card(writer, card);
                writer.close(b'}');
            }
            None => {}
        },
        Role::Assistant => {
            if message.texts().next().is_some() {
                joined_text(writer, &message.parts);
            }
            if message.tool_calls().next().is_some() {
                writer.list("toolCalls", &message.parts, tool_call);
            }
        }
        Role::System | Role::Developer | Role::Reasoning => joined_text(writer, &message.parts),
    }
    if message.role == Role::Tool {
        writer.text("toolCallId", message.tool_call_id().unwrap_or_default());
    }
    if let Some(details) = details {
        match message.role {
            Role::Tool => writer.optional("error", &details.error),
            Role::Reasoning | Role::Activity => writer,
            _ => writer.optional("name", &details.name),
        };
        opaque(writer.optional("subagentRunId", &details.subagent), &details.opaque);
    }
    writer.close(b'}');
}

/// The `content` of a user or a tool: a string unless it came as a list or needs one.
pub(super) fn content(writer: &mut Writer, parts: &[Part], listed: bool) {
    if listed || parts.iter().any(|part| matches!(part.body, Body::Media(_))) {
        writer.list("content", parts, part);
    } else {
        joined_text(writer, parts);
    }
}

fn joined_text(writer: &mut Writer, parts: &[Part]) {
    let mut joined = std::borrow::Cow::Borrowed("");
    for part in parts {
        if let Body::Text(text) = &part.body {
            joined += text.as_str();
        }
    }
    writer.text("content", &joined);
}

fn part(writer: &mut Writer, part: &Part) {
    match &part.body {
        Body::Text(text) => {
            writer.open(b'{').text("type", "text").text("text", text);
        }
        Body::Media(media) => write_media(writer.open(b'{'), media),
        Body::ToolCall(_) | Body::Activity(_) | Body::Citation(_) | Body::Questions(_) => return,
    }
    if let Some(details) = part.details.get() {
        writer.optional("id", &details.id).map("metadata", &details.opaque.metadata);
    }
    writer.close(b'}');
}

/// Writes the `type` and `source` of a media part.
pub(crate) fn write_media(writer: &mut Writer, media: &Media) {
    writer.text("type", name_of(MEDIA_KINDS, media.kind));
    let (name, value, provider, default_type) = match &media.source {
        Source::Data(data) => ("data", data, &None, Some("application/octet-stream")),
        Source::Url(url) => ("url", url, &None, None),
        Source::File { handle, provider } => ("file", handle, provider, None),
    };
    writer.key("source").open(b'{').text("type", name).text("value", value).optional("provider", provider);
    if let Some(mime_type) = media.mime_type.as_deref().or(default_type) {
        writer.text("mimeType", mime_type);
    }
    writer.close(b'}');
}

fn tool_call(writer: &mut Writer, part: &Part) {
    let Body::ToolCall(call) = &part.body else { return };
    writer.open(b'{').text("id", &call.id).text("type", "function");
    writer.key("function").open(b'{').text("name", &call.name).text("arguments", &call.arguments).close(b'}');
    let mut carried = part.details.get().map(|details| details.opaque.clone()).unwrap_or_default();
    for (key, note) in [(LABEL_KEY, &call.label), (SUMMARY_KEY, &call.summary)] {
        if let Some(note) = note {
            set_text(carried.metadata.get_or_insert_default(), key, note);
        }
    }
    opaque(writer, &carried);
    writer.close(b'}');
}

fn opaque(writer: &mut Writer, opaque: &Opaque) {
    writer.optional("encryptedValue", &opaque.encrypted).map("metadata", &opaque.metadata);
}
