//! A person's messages as content blocks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use loquat_core::{Body, Context, Media, MediaKind, Message, Role, Source};
use serde_json::{Value, json};

pub struct Prompt {
    pub blocks: Vec<Value>,
    /// The types of the files that the agent does not take.
    pub left_out: Vec<String>,
}

/// The messages that have no answer yet. A plain client sends the whole history.
pub fn unanswered(messages: &[Message]) -> &[Message] {
    let is_said = |message: &Message| matches!(message.role, Role::User | Role::Developer);
    &messages[messages.iter().rposition(|message| !is_said(message)).map_or(0, |at| at + 1)..]
}

impl Prompt {
    /// `takes` is the agent's `promptCapabilities`. Text comes first, where a command is looked for.
    pub fn new(messages: &[Message], context: &[Context], takes: &Value) -> Self {
        let parts = || messages.iter().flat_map(|message| &message.parts);
        let texts = messages.iter().flat_map(Message::texts).filter(|text| !text.trim().is_empty());
        let mut prompt = Self { blocks: texts.map(text_block).collect(), left_out: Vec::new() };
        for (index, part) in parts().enumerate() {
            let Body::Media(media) = &part.body else { continue };
            let metadata = part.details.get().and_then(|details| details.opaque.metadata.as_ref());
            let name = metadata.and_then(|metadata| metadata.get(loquat_core::FILE_NAME)?.as_str());
            let name = name.map_or_else(|| format!("attachment-{index}"), Into::into);
            match file_block(media, &name, takes) {
                Some(block) => prompt.blocks.push(block),
                None => prompt.left_out.push(media.mime_type.clone().unwrap_or(name)),
            }
        }
        let fact = |fact: &Context| embedded("context", &fact.description, "text/plain", &fact.value, takes);
        prompt.blocks.extend(context.iter().map(fact));
        prompt
    }
}

fn file_block(media: &Media, name: &str, takes: &Value) -> Option<Value> {
    let mime_type = media.mime_type.as_deref().unwrap_or("application/octet-stream");
    let data = match &media.source {
        Source::Data(data) => data,
        Source::Url(url) => match url.strip_prefix("data:") {
            Some(inline) => inline.split_once(";base64,")?.1,
            None => return Some(json!({ "type": "resource_link", "uri": url, "name": name })),
        },
        Source::File { .. } => return None,
    };
    let kind = match media.kind {
        MediaKind::Image => "image",
        MediaKind::Audio => "audio",
        _ => {
            let text = STANDARD.decode(data).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(text) = text.filter(|text| !text.contains('\0')) {
                return Some(embedded("attachment", name, mime_type, &text, takes));
            }
            let resource = json!({ "uri": uri("attachment", name), "mimeType": mime_type, "blob": data });
            return (takes["embeddedContext"] == true)
                .then(|| json!({ "type": "resource", "resource": resource }));
        }
    };
    (takes[kind] == true).then(|| json!({ "type": kind, "mimeType": mime_type, "data": data }))
}

fn embedded(scheme: &str, name: &str, mime_type: &str, text: &str, takes: &Value) -> Value {
    if takes["embeddedContext"] != true {
        return text_block(&format!("\n\n{name}:\n{text}"));
    }
    json!({ "type": "resource", "resource": { "uri": uri(scheme, name), "mimeType": mime_type, "text": text } })
}

fn uri(scheme: &str, name: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'-');
    format!("{scheme}:{}", percent_encoding::utf8_percent_encode(name, ESCAPED))
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
