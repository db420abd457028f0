//! The contract of ten named events, with one channel for planning and one for the answer.

mod reader;
#[cfg(not(target_family = "wasm"))]
mod rules;
mod writer;

use loquat_core::{Diagnostic, Message, Role, RunInput};

use crate::ag_ui::{role_name, text_role};
use crate::{named, request};

pub(crate) use reader::reader;
#[cfg(not(target_family = "wasm"))]
pub(crate) use rules::check;
pub(crate) use writer::Writer;

pub(crate) const NAME: &str = "agentic-sse";

/// The events, each with a field that it must hold, or `*`.
pub(crate) const SIGNS: &str = "status step phase phase tool_use tool tool_result tool interim_text content \
    text content text_bulk content interim_commit_final length error message error canRetry done *";

const EVENTS: &[&str] = &[
    "status",
    "phase",
    "tool_use",
    "tool_result",
    "interim_text",
    "text",
    "text_bulk",
    "interim_commit_final",
    "error",
    "done",
];

/// The contract leaves the body open. This one suits servers that keep the history and those that
/// do not.
pub(crate) fn request_body(input: &RunInput) -> String {
    request::body(input, &["message", "messages", "conversationId"], &mut |writer| {
        writer.text("message", &named::last_question(input).map(Message::text).unwrap_or_default());
        writer.key("messages").open(b'[');
        let mut content = String::new();
        let is_said = |message: &&Message| {
            matches!(message.role, Role::User | Role::Assistant | Role::System | Role::Developer)
        };
        let mut messages = input.messages.iter().filter(is_said).peekable();
        while let Some(message) = messages.next() {
            let text = message.text();
            if !content.is_empty() && !text.is_empty() {
                content.push_str("\n\n");
            }
            content.push_str(&text);
            let goes_on = messages.peek().is_some_and(|next| next.role == Role::Assistant);
            if !(content.is_empty() || message.role == Role::Assistant && goes_on) {
                let role = if message.role == Role::Developer { Role::System } else { message.role };
                writer.open(b'{').text("role", role_name(role)).text("content", &content).close(b'}');
                content.clear();
            }
        }
        writer.close(b']').text("conversationId", &input.thread_id);
    })
}

/// Takes `message`, `messages` or both.
pub(crate) fn parse_request(body: &[u8]) -> Result<RunInput, Diagnostic> {
    request::parse(body, |request| {
        let mut messages = Vec::new();
        request.each("messages", "a message", &mut |message| {
            message.require("role");
            let (id, role) = (message.optional("id").unwrap_or_default(), text_role(message));
            messages.push(Message::with_text(id, role.unwrap_or_default(), message.string("content")));
        });
        let is_listed = |text: &String| {
            messages.last().is_some_and(|last: &Message| last.role == Role::User && last.text() == *text)
        };
        match request.optional("message") {
            Some(text) if !is_listed(&text) => messages.push(Message::with_text("", Role::User, text)),
            None if messages.is_empty() => request.missing("message"),
            _ => {}
        }
        let thread_id = request.optional("conversationId").unwrap_or_default();
        RunInput { thread_id, messages, ..RunInput::default() }
    })
}
