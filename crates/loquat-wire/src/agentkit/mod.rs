//! AgentKit's wire format, version 2: twelve named frames, and any of the host's own.

mod reader;
#[cfg(not(target_family = "wasm"))]
mod rules;
mod writer;

use loquat_core::{Body, Diagnostic, Media, MediaKind, Message, Part, Role, RunInput, Source};

use crate::{named, request};

pub(crate) use reader::reader;
#[cfg(not(target_family = "wasm"))]
pub(crate) use rules::check;
pub(crate) use writer::Writer;

pub(crate) const NAME: &str = "agentkit";

/// The frames that no other format has, each with a field that it must hold.
pub(crate) const SIGNS: &str = "loaded turnId token delta tool phase question question questionForm form \
    followups prompts heartbeat seq message text done turnId error code";

const CANCELLED: &str = "turn_canceled";

/// The server keeps the history, so only the last message goes.
pub(crate) fn request_body(input: &RunInput) -> String {
    request::body(input, &["text", "attachmentAssetIds"], &mut |writer| {
        let question = named::last_question(input);
        writer.text("text", &question.map(Message::text).unwrap_or_default());
        let parts = question.map_or(&[][..], |message| &message.parts);
        if parts.iter().any(|part| asset_id(part).is_some()) {
            writer.list("attachmentAssetIds", parts, |writer, part| {
                if let Some(id) = asset_id(part) {
                    writer.string(id);
                }
            });
        }
    })
}

fn asset_id(part: &Part) -> Option<&str> {
    let Body::Media(media) = &part.body else { return None };
    if let Source::File { handle, .. } = &media.source { Some(handle) } else { None }
}

pub(crate) fn parse_request(body: &[u8]) -> Result<RunInput, Diagnostic> {
    request::parse(body, |request| {
        let mut message = Message::with_text("", Role::User, request.string("text"));
        for handle in request.strings("attachmentAssetIds").unwrap_or_default() {
            let source = Source::File { handle, provider: None };
            let media = Media { kind: MediaKind::Document, source, mime_type: None };
            message.parts.push(Body::Media(Box::new(media)).into());
        }
        let thread_id = request.peek("threadId").unwrap_or_default().into();
        RunInput { thread_id, messages: vec![message], ..RunInput::default() }
    })
}
