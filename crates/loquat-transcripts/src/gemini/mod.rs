//! Gemini CLI.

mod chat;
mod stream;

pub(crate) use chat::Chat;
pub(crate) use stream::Stream;
