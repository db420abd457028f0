//! Chunks of text, gathered into messages.

use loquat_core::{Body, Channel, EventKind, Extension, Role};
use serde_json::Value;

use super::out::Out;
use super::{content, text};

#[derive(Default)]
pub struct Speech {
    open: Option<Said>,
    /// The latest answer that had a `messageId`, which more chunks may continue.
    resumable: Option<Said>,
}

struct Said {
    role: Role,
    id: String,
    wire_id: Option<String>,
    ends_sentence: bool,
}

impl Said {
    fn channel(&self) -> Channel {
        if self.role == Role::Reasoning { Channel::Reasoning } else { Channel::Text }
    }
}

impl Speech {
    pub fn is_from(&self, role: Role) -> bool {
        self.open.as_ref().is_some_and(|said| said.role == role)
    }

    pub fn chunk(&mut self, role: Role, update: &Value, out: &mut Out) {
        match content::body(&update["content"]) {
            Some(Body::Text(delta)) => self.say(role, text(update, "messageId"), delta, out),
            Some(body) => {
                self.close(out);
                let id = out.make_id();
                out.send_timed(EventKind::Extension(Extension::Card { id, body }), None);
            }
            None => {}
        }
    }

    fn say(&mut self, role: Role, wire_id: Option<&str>, delta: String, out: &mut Out) {
        let is_same = |said: &Said| said.role == role && said.wire_id.as_deref() == wire_id;
        let goes_on = |said: &Said| is_same(said) || said.role == role && wire_id.is_none();
        if !self.open.as_ref().is_some_and(goes_on) {
            let known = self.resumable.take_if(|said| is_same(said));
            if known.is_none() && delta.trim().is_empty() {
                return;
            }
            self.close(out);
            let start = |id: &String| EventKind::TextStart { id: id.clone(), role, name: None };
            known.iter().for_each(|said| out.send(start(&said.id)));
            self.open = known.or_else(|| {
                let id = out.make_id();
                out.send_timed(start(&id), None);
                Some(Said { role, id, wire_id: wire_id.map(Into::into), ends_sentence: false })
            });
        }
        if let Some(said) = &mut self.open {
            if let Some(last) = delta.trim_end_matches(' ').chars().next_back() {
                said.ends_sentence = ".!?:\n。".contains(last);
            }
            out.send(EventKind::TextDelta { id: said.id.clone(), channel: said.channel(), delta });
        }
    }

    /// Closes the text for a call, and gives the message that the call belongs in. A call that lands
    /// in mid-sentence belongs in none, so that the rest of the sentence comes before it.
    pub fn make_room(&mut self, out: &mut Out) -> Option<String> {
        let holder = self.open.as_ref().filter(|said| said.role == Role::Assistant && said.ends_sentence);
        let id = holder.map(|said| said.id.clone());
        self.close(out);
        id
    }

    pub fn close(&mut self, out: &mut Out) {
        let Some(said) = self.open.take() else { return };
        out.send(EventKind::TextEnd { id: said.id.clone(), channel: said.channel() });
        if said.role == Role::Assistant {
            self.resumable = said.wire_id.is_some().then_some(said);
        }
    }

    /// Closes the text for good.
    pub fn forget(&mut self, out: &mut Out) {
        self.close(out);
        self.resumable = None;
    }
}
