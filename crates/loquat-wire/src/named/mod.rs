//! What the two formats of named events share: one answer, and tool calls known only by name.

mod read;
mod write;

use loquat_core::{Message, Role, RunInput};

pub(crate) use read::Answer;
pub(crate) use write::{Calls, Step, domain_frame, frame};

/// The last thing that a person said.
pub(crate) fn last_question(input: &RunInput) -> Option<&Message> {
    input.messages.iter().rfind(|message| message.role == Role::User)
}

/// Whether a frame may have this name.
pub(crate) fn is_valid_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z', ..])
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}
