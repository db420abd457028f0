//! Cuts one answer into messages, so that text and tool calls keep their order.

use std::mem::take;

use loquat_core::{Body, Channel, EventKind, Extension, Metadata};

use crate::turn::{Item, MAX_OPEN, Turn};

/// What a run has said, apart from its open items.
#[derive(Default)]
pub(crate) struct Answer {
    texts: Vec<Item>,
    thoughts: Vec<Item>,
    /// The calls that have no result yet.
    calls: Vec<Item>,
}

impl Answer {
    pub fn say(&mut self, turn: &mut Turn, channel: Channel, delta: String) {
        if delta.is_empty() {
            return;
        }
        if channel == Channel::Text {
            self.close(turn, Channel::Reasoning);
        }
        let at =
            turn.find(Some(channel), "").unwrap_or_else(|| turn.start_text(channel, "", Metadata::new()));
        turn.append(at, delta, Metadata::new());
    }

    /// Ends the open messages, so that later text comes after what follows.
    pub fn pause(&mut self, turn: &mut Turn) {
        self.close(turn, Channel::Reasoning);
        self.close(turn, Channel::Text);
    }

    fn close(&mut self, turn: &mut Turn, channel: Channel) {
        if let Some(at) = turn.find(Some(channel), "") {
            let closed = if channel == Channel::Text { &mut self.texts } else { &mut self.thoughts };
            closed.push(turn.close(at, Metadata::new()));
        }
    }

    /// Makes `text` the whole answer, and takes back no more than it must.
    pub fn replace(&mut self, turn: &mut Turn, text: String) {
        if text.is_empty() {
            self.close(turn, Channel::Text);
        }
        let open = turn.find(Some(Channel::Text), "");
        if let Some(at) = open {
            turn.release(at);
        }
        let open = open.and_then(|at| turn.items.get_mut(at));
        let mut rest = Some(text.as_str());
        for item in self.texts.iter().chain(open.as_deref()) {
            rest = rest.and_then(|rest| rest.strip_prefix(item.text.as_str()));
        }
        if let Some(rest) = rest {
            return self.say(turn, Channel::Text, rest.into());
        }
        let (mut kept, mut rewrite, mut rest) = (None, None, "");
        match open {
            Some(item) if item.text == text => {}
            Some(item) => {
                item.text.clone_from(&text);
                let (id, channel) = (item.id.clone(), item.channel);
                rewrite = Some(Extension::Rewrite { id, channel, text: text.clone() });
            }
            None if self.texts.last().is_some_and(|last| last.text == text) => kept = self.texts.pop(),
            None => rest = &text,
        }
        let mut gone = Vec::new();
        while let Some(item) = self.texts.pop() {
            gone.push(item.id);
        }
        if let Some(item) = kept {
            self.texts.push(item);
        }
        retract(turn, gone);
        if let Some(rewrite) = rewrite {
            turn.extend(rewrite);
        }
        self.say(turn, Channel::Text, rest.into());
    }

    /// Takes back the last `units` UTF-16 code units of reasoning, or all that there is.
    pub fn unthink(&mut self, turn: &mut Turn, mut units: u64) {
        self.close(turn, Channel::Reasoning);
        let mut gone = Vec::new();
        while units > 0
            && let Some(item) = self.thoughts.last_mut()
        {
            while units > 0
                && let Some(last) = item.text.pop()
            {
                units = units.saturating_sub(last.len_utf16() as u64);
            }
            if item.text.is_empty() {
                gone.push(take(&mut item.id));
                self.thoughts.pop();
            } else {
                let (id, channel, text) = (item.id.clone(), item.channel, item.text.clone());
                turn.extend(Extension::Rewrite { id, channel, text });
            }
        }
        retract(turn, gone);
    }

    pub fn start_call(&mut self, turn: &mut Turn, name: &str, arguments: String, label: Option<String>) {
        self.pause(turn);
        if self.calls.len() >= MAX_OPEN {
            self.answer_call(turn, 0, None);
        }
        let id = turn.make_id();
        turn.send(EventKind::ToolCallStart { id: id.clone(), name: name.into(), parent_id: None });
        if label.is_some() {
            turn.extend(Extension::ToolNote { id: id.clone(), label, summary: None, preview: None });
        }
        let at = turn.track(None, name, id);
        turn.append(at, arguments, Metadata::new());
        self.calls.push(turn.close(at, Metadata::new()));
    }

    /// Answers the latest open call of this name, or one that was never announced.
    pub fn end_call(&mut self, turn: &mut Turn, name: &str, summary: Option<String>) {
        let at = self.calls.iter().rposition(|call| call.name == name).unwrap_or_else(|| {
            self.start_call(turn, name, String::new(), None);
            self.calls.len() - 1
        });
        self.answer_call(turn, at, summary);
    }

    fn answer_call(&mut self, turn: &mut Turn, at: usize, summary: Option<String>) {
        let call_id = self.calls.remove(at).id;
        let content = vec![Body::Text(summary.clone().unwrap_or_default()).into()];
        if summary.is_some() {
            turn.extend(Extension::ToolNote { id: call_id.clone(), label: None, summary, preview: None });
        }
        let id = turn.make_id();
        turn.send(EventKind::ToolResult { id, call_id, content, listed: false, error: None });
    }

    /// Ends the run. These formats run every tool on the server, so success means that all have ended.
    pub fn end(&mut self, turn: &mut Turn) {
        while !self.calls.is_empty() && turn.ending.error.is_none() && !turn.ending.cancelled {
            self.answer_call(turn, 0, None);
        }
        *self = Self::default();
        turn.end();
    }
}

fn retract(turn: &mut Turn, ids: Vec<String>) {
    if !ids.is_empty() {
        turn.extend(Extension::Retract(ids));
    }
}
