//! Takes back what was sent, by resetting the step and sending what remains of it.

use super::*;
use crate::encoder::channel_of;

impl Writer {
    /// Makes the reader's message say what the conversation now does, as far as the format allows.
    /// Text is compared by content, since a snapshot may give a message a new id.
    pub(super) fn restate(&mut self, mirror: &Mirror, out: &mut Vec<u8>) {
        let mut due: HashMap<(&str, String), isize> = HashMap::new();
        for message in mirror.answer() {
            *due.entry((channel_of(message).map_or("", kind), message.text())).or_default() += 1;
        }
        let ids: HashSet<&str> = mirror
            .answer()
            .flat_map(|message| message.tool_calls().map(|call| &call.id).chain([&message.id]))
            .map(String::as_str)
            .collect();
        let step = self.step;
        let mut is_stale =
            self.calls.iter().any(|(id, call)| call.step == step && !ids.contains(id.as_str()))
                || self.cards.iter().any(|(id, at)| *at == step && !ids.contains(id.as_str()));
        for (kind, sent) in self.said() {
            let left = due.entry((kind, sent.text.clone())).or_default();
            *left -= 1;
            is_stale |= *left < 0 && sent.step == step;
        }
        if is_stale && step > 0 {
            send(out, json!({"type": "reset-step"}), None);
            for texts in self.texts.values_mut() {
                texts.retain(|_, sent| sent.step != step);
                texts.values_mut().for_each(|sent| sent.is_open = false);
            }
            self.calls.retain(|_, call| call.step != step);
            self.cards.retain(|_, at| *at != step);
            (self.step_has_result, self.step_has_reply) = (false, false);
        }

        let mut held: HashMap<(&str, String), isize> = HashMap::new();
        for (kind, sent) in self.said() {
            *held.entry((kind, sent.text.clone())).or_default() += 1;
        }
        for message in mirror.answer() {
            let (text, metadata) = (message.text(), message_metadata(message));
            if let Some(channel) = channel_of(message).filter(|_| !text.is_empty()) {
                let left = held.entry((kind(channel), text.clone())).or_default();
                *left -= 1;
                if *left < 0 {
                    self.end_text(channel, &message.id, None, out);
                    self.texts.entry(kind(channel)).or_default().remove(&message.id);
                    self.say(channel, &message.id, &text, metadata, out);
                    self.end_text(channel, &message.id, metadata, out);
                }
            } else if message.role == Role::Activity && !self.cards.contains_key(&message.id) {
                self.card(message, out);
            }
            for call in message.tool_calls() {
                match mirror.result(&call.id) {
                    _ if self.calls.get(&call.id).is_some_and(|sent| sent.is_answered) => {}
                    Some(result) => self.result(call, result, out),
                    None if self.calls.contains_key(&call.id) => {}
                    None => self.start_call(&call.id, &call.name, None, out),
                }
            }
        }
    }

    fn said(&self) -> impl Iterator<Item = (&'static str, &SentText)> {
        let all = self.texts.iter().flat_map(|(kind, texts)| texts.values().map(move |sent| (*kind, sent)));
        all.filter(|(_, sent)| !sent.text.is_empty())
    }
}
