//! Expands `*_CHUNK` events to start, content and end.
//!
//! The agent and each subagent have one lane, which holds the item that their chunks continue.

use loquat_core::{Channel, Event, EventKind, Role};

use super::read_event::text_role;
use crate::json::Object;
use crate::report::Report;
use crate::surrogate;

/// Past this many open lanes, the oldest is closed.
const MAX_LANES: usize = 1024;

/// What a chunk says of its item: a message or, with no channel, a tool call.
pub(super) struct Item {
    pub channel: Option<Channel>,
    pub id: Option<String>,
    pub owner: Option<String>,
    role: Option<Role>,
    name: Option<String>,
    parent_id: Option<String>,
}

impl Item {
    pub fn read(object: &mut Object, channel: Option<Channel>) -> Self {
        let (role, name, parent_id) = match channel {
            Some(Channel::Text) => (text_role(object), object.optional("name"), None),
            Some(Channel::Reasoning) => (Some(Role::Reasoning), None, None),
            None => (None, object.optional("toolCallName"), object.optional("parentMessageId")),
        };
        let id = object.optional(id_field(channel));
        Self { channel, id, owner: object.optional("subagentRunId"), role, name, parent_id }
    }

    /// The event that opens it.
    pub fn start(&self, object: &Object) -> Event {
        let (id, name) = (self.id.clone().unwrap_or_default(), self.name.clone());
        self.event(if self.channel.is_some() {
            EventKind::TextStart { id, role: self.role.unwrap_or_default(), name }
        } else {
            if name.is_none() {
                object.missing("toolCallName");
            }
            EventKind::ToolCallStart { id, name: name.unwrap_or_default(), parent_id: self.parent_id.clone() }
        })
    }

    pub fn content(&self, delta: String) -> Event {
        self.event(surrogate::delta(self.channel, self.id.clone().unwrap_or_default(), delta))
    }

    fn event(&self, kind: EventKind) -> Event {
        Event { subagent: self.owner.clone(), ..kind.into() }
    }

    /// Reports a later chunk that changes what the first one said.
    pub fn compare(&self, later: &Self, report: &Report) {
        let differs = |later: &Option<String>, first| later.is_some() && later != first;
        if later.role.is_some_and(|role| role != self.role.unwrap_or_default())
            || differs(&later.name, &self.name)
            || differs(&later.parent_id, &self.parent_id)
            || differs(&later.owner, &self.owner)
        {
            report.violation(
                "chunk-conflict",
                &["a chunk changes the role, name, parent or subagent of its item"],
            );
        }
    }
}

/// For the type of a chunk, its [`Item::channel`].
pub(super) fn channel_of(name: &str) -> Option<Option<Channel>> {
    match name {
        "TEXT_MESSAGE_CHUNK" => Some(Some(Channel::Text)),
        "REASONING_MESSAGE_CHUNK" => Some(Some(Channel::Reasoning)),
        "TOOL_CALL_CHUNK" => Some(None),
        _ => None,
    }
}

pub(super) fn id_field(channel: Option<Channel>) -> &'static str {
    if channel.is_some() { "messageId" } else { "toolCallId" }
}

/// The open items, at most one for each owner.
#[derive(Default)]
pub(super) struct Lanes(Vec<Item>);

impl Lanes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The open item that `chunk` continues.
    pub fn continued_by(&self, chunk: &Item) -> Option<&Item> {
        let (mut candidates, mut last) = (0, None);
        for item in self.0.iter().filter(|item| item.channel == chunk.channel) {
            let is_meant = if chunk.id.is_some() { item.id == chunk.id } else { item.owner == chunk.owner };
            if is_meant {
                return Some(item);
            }
            candidates += 1;
            last = Some(item);
        }
        last.filter(|_| candidates == 1 && chunk.id.is_none() && chunk.owner.is_none())
    }

    pub fn open(&mut self, item: Item) {
        self.0.push(item);
    }

    /// Closes the next item that must end before `event`.
    pub fn close_before(&mut self, event: &Event) -> Option<Event> {
        let owner = match &event.kind {
            EventKind::Raw { .. }
            | EventKind::ActivitySnapshot { .. }
            | EventKind::ActivityDelta { .. }
            | EventKind::Encrypted { .. }
            | EventKind::SubagentStarted(_) => return None,
            EventKind::RunStarted { .. }
            | EventKind::RunFinished { .. }
            | EventKind::RunError { .. }
            | EventKind::MessagesSnapshot(_) => return self.close(0),
            EventKind::SubagentFinished { id, .. } | EventKind::SubagentError { id, .. } => Some(id),
            _ => event.subagent.as_ref(),
        };
        let own = self.0.iter().position(|item| item.owner.as_ref() == owner);
        self.close(own.or((self.0.len() > MAX_LANES).then_some(0))?)
    }

    fn close(&mut self, at: usize) -> Option<Event> {
        let item = (at < self.0.len()).then(|| self.0.remove(at))?;
        let id = item.id.clone().unwrap_or_default();
        Some(item.event(surrogate::end(item.channel, id)))
    }
}
