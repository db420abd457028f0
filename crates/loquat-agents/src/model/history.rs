//! A thread's messages as a model's turns.
//!
//! Invariant: nothing from the client becomes a system message, and no URL becomes a file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use loquat_a2ui::tools::CUSTOM_CATALOG;
use loquat_core::{Body, CANCELLED_CALL, Media, Message, Metadata, Opaque, Part, Role, RunInput, Source};
use serde_json::{Value, json};

use super::{Call, Content, Reply, Turn};

/// In the metadata of a reasoning message: the model said this as text, before it called a tool.
pub const PLANNING: &str = "loquat.planning";
/// In the metadata of a person's message: the action on a surface that it stands for.
const ACTION: &str = "loquat.action";
/// What all providers read.
const FILE_TYPES: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"];

/// Notes the run's action on its message, so that later runs still know what was entered. It gives the
/// message's id and what was added to its metadata.
pub fn note_action(input: &mut RunInput) -> Option<(String, Metadata)> {
    let action = input.forwarded_props.as_ref()?["a2uiAction"].get("userAction")?;
    let message = input.messages.last_mut().filter(|message| message.role == Role::User)?;
    let action = json!({ "name": action["name"], "context": action["context"] });
    let added = Metadata::from_iter([(ACTION.into(), action)]);
    message.details.edit().opaque.metadata.get_or_insert_default().extend(added.clone());
    Some((message.id.clone(), added))
}

/// Only the last reply's calls may lack a result.
pub fn turns(messages: Vec<Message>) -> Vec<Turn> {
    let mut turns = Vec::new();
    for message in messages {
        let opaque = message.details.get().map(|details| &details.opaque);
        match message.role {
            Role::User | Role::System | Role::Developer => {
                let action = noted(opaque, ACTION).map(|action| format!("[Sent by a button: {action}]"));
                say(&mut turns, contents(message.parts).chain(action.map(Content::Text)).collect());
            }
            Role::Assistant => add_reply(&mut turns, message.parts),
            Role::Reasoning if noted(opaque, PLANNING).is_some() => add_reply(&mut turns, message.parts),
            Role::Tool => add_result(&mut turns, message),
            Role::Reasoning | Role::Activity => {}
        }
    }
    let replies = turns.iter_mut().rev().filter_map(Turn::as_reply).skip(1);
    for call in replies.flat_map(|reply| &mut reply.calls) {
        call.result.get_or_insert_with(|| Err(CANCELLED_CALL.into()));
    }
    if !matches!(turns.first(), Some(Turn::User(_))) {
        turns.insert(0, Turn::User(vec![Content::Text("[The conversation begins.]".into())]));
    }
    if matches!(turns.last(), Some(Turn::Model(reply)) if reply.calls.is_empty()) {
        say(&mut turns, vec![Content::Text("[Go on.]".into())]);
    }
    turns
}

/// Puts what the page says of itself before the person's latest words, with no more weight than those.
pub fn add_context(turns: &mut [Turn], input: &RunInput, components: Option<String>) {
    let entries = input.context.iter().filter(|entry| entry.description != CUSTOM_CATALOG);
    let state = input.state.as_ref().filter(|state| !state.is_null() && **state != json!({}));
    let lines: Vec<_> = (entries.map(|entry| format!("{}: {}", entry.description, entry.value)))
        .chain(state.map(|state| format!("Shared state: {state}")))
        .chain(components)
        .collect();
    let latest = turns.iter_mut().rfind(|turn| matches!(turn, Turn::User(_)));
    if let Some(Turn::User(contents)) = latest.filter(|_| !lines.is_empty()) {
        contents.insert(0, Content::Text(format!("[From the page:\n{}]", lines.join("\n"))));
    }
}

impl Turn {
    pub(super) fn as_reply(&mut self) -> Option<&mut Reply> {
        if let Self::Model(reply) = self { Some(reply) } else { None }
    }
}

fn noted<'a>(opaque: Option<&'a Opaque>, key: &str) -> Option<&'a Value> {
    opaque?.metadata.as_ref()?.get(key)
}

/// Many chat templates demand that the two sides alternate.
fn say(turns: &mut Vec<Turn>, mut contents: Vec<Content>) {
    match turns.last_mut() {
        Some(Turn::User(earlier)) => earlier.append(&mut contents),
        _ if contents.is_empty() => {}
        _ => turns.push(Turn::User(contents)),
    }
}

fn add_reply(turns: &mut Vec<Turn>, parts: Vec<Part>) {
    // Text that followed a reply's calls is stored after their results.
    let is_open =
        |reply: &mut Reply| reply.calls.is_empty() || reply.calls.iter().any(|call| call.result.is_none());
    let goes_on = |turn: &mut Turn| turn.as_reply().is_some_and(is_open);
    let mut reply = match turns.pop_if(goes_on) {
        Some(Turn::Model(reply)) => reply,
        _ => Reply::default(),
    };
    for Part { body, details } in parts {
        match body {
            Body::Text(text) if text.trim().is_empty() => {}
            Body::Text(text) if reply.text.is_empty() => reply.text = text,
            Body::Text(text) => reply.text.extend(["\n\n", &text]),
            Body::ToolCall(call) => {
                reply.echo = details.get().and_then(|it| it.opaque.encrypted.clone()).or(reply.echo);
                reply.calls.push(Call {
                    id: call.id,
                    name: call.name,
                    arguments: call.arguments,
                    result: None,
                });
            }
            _ => {}
        }
    }
    if reply != Reply::default() {
        turns.push(Turn::Model(reply));
    }
}

fn add_result(turns: &mut [Turn], message: Message) {
    let Some(reply) = turns.iter_mut().rev().take(2).find_map(Turn::as_reply) else { return };
    let is_its = |call: &&mut Call| call.result.is_none() && Some(&*call.id) == message.tool_call_id();
    if let Some(call) = reply.calls.iter_mut().find(is_its) {
        call.result = Some(match message.error() {
            Some(error) => Err(error.into()),
            None => Ok(contents(message.parts).collect()),
        });
    }
}

fn contents(parts: Vec<Part>) -> impl Iterator<Item = Content> {
    parts.into_iter().filter_map(|Part { body, details }| match body {
        Body::Text(text) if !text.trim().is_empty() => Some(Content::Text(text)),
        Body::Media(media) => {
            let name = noted(details.get().map(|details| &details.opaque), loquat_core::FILE_NAME)
                .and_then(Value::as_str);
            Some(file(name.unwrap_or("attachment"), *media))
        }
        _ => None,
    })
}

pub fn file(name: &str, media: Media) -> Content {
    let inline = |url: &str| {
        let (mime_type, data) = url.strip_prefix("data:")?.split_once(";base64,")?;
        Some((mime_type.to_owned(), data.to_owned()))
    };
    let (mime_type, data) = match media.source {
        Source::Data(data) => (media.mime_type.unwrap_or_default(), data),
        Source::Url(url) => match inline(&url) {
            Some(inline) => inline,
            // A local model server would fetch it from inside the operator's network.
            None => return Content::Text(format!("[A link, which was not opened: {url:.2000}]")),
        },
        Source::File { .. } => return Content::Text(format!("[The file {name:?} is not available.]")),
    };
    let mime_type = mime_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    if FILE_TYPES.contains(&&*mime_type) {
        return Content::File { mime_type, base64: data.into() };
    }
    let text = BASE64_STANDARD.decode(data).ok().and_then(decode).filter(|text| !text.contains('\0'));
    Content::Text(match text {
        Some(text) => {
            format!("[The file {name:?}:]\n{}\n[End of the file.]", text.trim_start_matches('\u{feff}'))
        }
        None => format!("[The file {name:?} is of a type that cannot be read: {mime_type}]"),
    })
}

/// UTF-8, or UTF-16 with a BOM.
fn decode(bytes: Vec<u8>) -> Option<String> {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).ok(),
    };
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}
