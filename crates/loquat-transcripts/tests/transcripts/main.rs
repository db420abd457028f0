//! Logs read through the crate's public interface.

mod corpus;

use loquat_core::{Message, Role};
use loquat_transcripts::{Log, Summary};

fn read(log: impl AsRef<[u8]>) -> (Vec<Message>, Summary) {
    let mut messages = Vec::new();
    let summary = Log::new(log.as_ref()).unwrap().read(&mut |message| messages.push(message)).unwrap();
    (messages, summary)
}

fn is_own(message: &Message) -> bool {
    message.details.get().is_none_or(|details| details.subagent.is_none())
}

fn said(messages: &[Message], role: Role) -> Vec<String> {
    let own = messages.iter().filter(|message| message.role == role && is_own(message));
    own.map(Message::text).filter(|text| !text.is_empty()).collect()
}
