//! One reply, from chunks to events.
//!
//! Text streams as the answer, since most text is one. If a step follows, the text was planning: it is
//! taken back and said again as reasoning.

use std::collections::HashSet;

use loquat_core::{Channel, Event, EventKind, Extension, Metadata, Role};

use super::history::PLANNING;
use super::out::Out;
use super::text::is_name;
use super::toolbox::{Kind, Toolbox};
use super::{Call, MADE_UP_CALL, Reply};
use crate::new_id;

#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Answer,
    Planning,
    Reasoning,
}

pub struct Writer<'a> {
    out: &'a Out,
    toolbox: &'a mut Toolbox,
    /// The ids of all the calls in the conversation.
    call_ids: &'a mut HashSet<String>,
    /// The message that holds the calls.
    parent: &'a str,
    reply: Reply,
    open: Option<(Voice, String)>,
    /// The messages of text, until a step shows that they were planning.
    answers: Option<Vec<String>>,
}

impl<'a> Writer<'a> {
    pub fn new(
        out: &'a Out,
        toolbox: &'a mut Toolbox,
        call_ids: &'a mut HashSet<String>,
        parent: &'a str,
    ) -> Self {
        Self {
            out,
            toolbox,
            call_ids,
            parent,
            reply: Reply::default(),
            open: None,
            answers: Some(Vec::new()),
        }
    }

    pub fn text(&mut self, delta: String) {
        self.reply.text += &delta;
        self.say(if self.answers.is_some() { Voice::Answer } else { Voice::Planning }, delta);
    }

    pub fn reasoning(&mut self, delta: String) {
        self.say(Voice::Reasoning, delta);
    }

    pub fn call(&mut self, mut id: String, name: String) {
        self.close();
        if !is_name(&id) || self.call_ids.contains(&id) {
            id = [MADE_UP_CALL, &new_id()].concat();
        }
        self.call_ids.insert(id.clone());
        // Sent back as it is, a name that no provider takes would end the thread for good.
        let name = if is_name(&name) { name } else { "unnamed".into() };
        let call = Call { id, name, ..Call::default() };
        if self.toolbox.is_step(&call.name) {
            if let Some(answers) = self.answers.take().filter(|answers| !answers.is_empty()) {
                self.out.extend(Extension::Retract(answers));
                self.say(Voice::Planning, self.reply.text.clone());
                self.close();
            }
            self.out.start_call(&call, self.parent, self.toolbox.kind(&call.name).and_then(Kind::label));
        } else if matches!(self.toolbox.kind(&call.name), Some(Kind::Surface)) {
            self.toolbox.surfaces.begin().into_iter().for_each(|event| self.out.send(event));
        }
        self.reply.calls.push(call);
    }

    pub fn arguments(&mut self, index: usize, delta: String) {
        let Some(call) = self.reply.calls.get_mut(index).filter(|_| !delta.is_empty()) else { return };
        call.arguments += &delta;
        if self.toolbox.is_step(&call.name) {
            self.out.send(EventKind::ToolCallArgs { id: call.id.clone(), delta });
        }
    }

    pub fn finish(mut self) -> Reply {
        self.close();
        for index in 0..self.reply.calls.len() {
            if self.reply.calls[index].arguments.trim().is_empty() {
                self.arguments(index, "{}".into());
            }
        }
        for call in self.reply.calls.iter().filter(|call| self.toolbox.is_step(&call.name)) {
            self.out.send(EventKind::ToolCallEnd { id: call.id.clone() });
        }
        self.reply
    }

    fn say(&mut self, voice: Voice, delta: String) {
        let id = match &self.open {
            _ if delta.is_empty() => return,
            Some((open, id)) if *open == voice => id.clone(),
            _ if delta.trim_matches(['\r', '\n']).is_empty() => return,
            _ => self.start(voice),
        };
        let channel = if voice == Voice::Answer { Channel::Text } else { Channel::Reasoning };
        self.out.send(EventKind::TextDelta { id, channel, delta });
    }

    fn start(&mut self, voice: Voice) -> String {
        self.close();
        let id = new_id();
        let role = if voice == Voice::Answer {
            self.answers.iter_mut().for_each(|answers| answers.push(id.clone()));
            Role::Assistant
        } else {
            self.out.send(EventKind::ReasoningStarted { id: span(&id) });
            Role::Reasoning
        };
        let metadata =
            (voice == Voice::Planning).then(|| Metadata::from_iter([(PLANNING.into(), true.into())]));
        self.out.send(Event { metadata, ..EventKind::TextStart { id: id.clone(), role, name: None }.into() });
        self.open = Some((voice, id.clone()));
        id
    }

    fn close(&mut self) {
        match self.open.take() {
            Some((Voice::Answer, id)) => self.out.send(EventKind::TextEnd { id, channel: Channel::Text }),
            Some((_, id)) => {
                self.out.send(EventKind::TextEnd { id: id.clone(), channel: Channel::Reasoning });
                self.out.send(EventKind::ReasoningFinished { id: span(&id) });
            }
            None => {}
        }
    }
}

fn span(message: &str) -> String {
    format!("span-{message}")
}
