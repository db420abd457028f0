//! What the agent says while there is no run, such as while a person decides on a request.

use std::collections::VecDeque;

use serde_json::Value;

use super::link::Heard;

/// Past this many, only the updates of calls are added. Without its last one, a call that ran would
/// be shown as cancelled.
const MAX_HELD: usize = 10_000;

#[derive(Default)]
pub struct Held(VecDeque<Heard>);

impl Held {
    pub fn push(&mut self, heard: Heard) {
        if let Heard::Update(params) = &heard {
            let update = &params["update"];
            if let Some(Heard::Update(last)) = self.0.back_mut()
                && join(last, update).is_some()
            {
                return;
            }
            if self.0.len() >= MAX_HELD && update["toolCallId"].is_null() {
                return;
            }
        }
        self.0.push_back(heard);
    }

    pub fn pop(&mut self) -> Option<Heard> {
        self.0.pop_front()
    }
}

/// Adds a chunk of text to the update in `params`, if it continues that.
fn join(params: &mut Value, chunk: &Value) -> Option<()> {
    let last = params.get_mut("update")?;
    let is_speech = matches!(chunk["sessionUpdate"].as_str()?, "agent_message_chunk" | "agent_thought_chunk");
    let goes_on = is_speech && ["sessionUpdate", "messageId"].iter().all(|key| last[key] == chunk[key]);
    let more = chunk["content"]["text"].as_str().filter(|_| goes_on)?;
    let Value::String(text) = last.pointer_mut("/content/text")? else { return None };
    text.push_str(more);
    Some(())
}
