//! Keeps named steps and subagents in the conversation, as activities, so that they are stored with it.

use serde_json::{Map, Value};

use crate::reducer::new_message;
use crate::{Activity, Body, Conversation, Event, EventKind, Key, Message, Part, Role, SubagentOutcome};

/// The type of the activity that stands where a named step began.
///
/// Its content is `{name, depth, status, error?, size?}`. `depth` counts the steps that were open
/// then, and `size` the messages that came before it ended.
pub const STEP_MARK: &str = "loquat.step";
/// The type of the activity that stands where a subagent began.
///
/// Its content is `{id, name, description?, toolCallId?, status, error?}`, and its message belongs
/// to the subagent that started this one.
pub const SUBAGENT_MARK: &str = "loquat.subagent";

impl Conversation {
    /// Records the start or the end of a step or a subagent. Call it before [`Self::apply`].
    /// It gives the one mark that was made or ended.
    ///
    /// A mark's `status` is `running`, `done`, `failed`, `cancelled` or `suspended`. Whoever marks
    /// the same events gets the same ids, so a page from the server replaces a client's own marks.
    pub fn mark(&mut self, event: &Event) -> Option<Key> {
        let owner = &event.subagent;
        match &event.kind {
            EventKind::StepStarted { name } => {
                let mut content = Value::Object(Map::new());
                set(&mut content, "depth", self.run.steps.len().into());
                Some(self.open_mark(STEP_MARK, name, owner, content))
            }
            EventKind::SubagentStarted(subagent) => {
                let mut content = Value::Object(Map::new());
                set_text(&mut content, "id", Some(&subagent.id));
                set_text(&mut content, "description", subagent.description.as_deref());
                set_text(&mut content, "toolCallId", subagent.parent_tool_call_id.as_deref());
                Some(self.open_mark(SUBAGENT_MARK, &subagent.name, &subagent.parent_subagent, content))
            }
            EventKind::StepFinished { name } => self.close_marks(Some((name, Some(owner))), "done", None),
            EventKind::SubagentFinished { id, outcome, .. } => {
                let waits = matches!(outcome, Some(SubagentOutcome::Suspended { .. }));
                self.close_marks(Some((id, None)), if waits { "suspended" } else { "done" }, None)
            }
            EventKind::SubagentError { id, code, .. } if code.as_deref() == Some("cancelled") => {
                self.close_marks(Some((id, None)), "cancelled", None)
            }
            EventKind::SubagentError { id, message, .. } => {
                self.close_marks(Some((id, None)), "failed", Some(message))
            }
            EventKind::RunError { message, .. } => self.close_marks(None, "failed", Some(message)),
            _ => None,
        }
    }

    fn open_mark(&mut self, kind: &str, name: &str, owner: &Option<String>, mut content: Value) -> Key {
        self.run.marks += 1;
        let id = [&self.run.id, "-mark-", &self.run.marks.to_string()].concat();
        set_text(&mut content, "name", Some(name));
        set_text(&mut content, "status", Some("running"));
        let mut message = new_message(id, Role::Activity, owner.clone());
        message.parts.push(Body::Activity(Box::new(Activity { kind: kind.into(), content })).into());
        let key = self.push(message);
        self.write(key);
        key
    }

    /// Ends the step with this name and owner, the subagent with this id or, with neither, all.
    fn close_marks(
        &mut self,
        which: Option<(&str, Option<&Option<String>>)>,
        status: &str,
        error: Option<&str>,
    ) -> Option<Key> {
        for (size, position) in (0..self.path().len()).rev().enumerate() {
            let key = self.path()[position];
            let message = &self.entry(key).message;
            if message.role == Role::User {
                break;
            }
            let Some(mark) = mark_of(message) else { continue };
            let text = |name| mark.content.get(name).and_then(Value::as_str);
            let is_running = text("status") == Some("running");
            let is_meant = match which {
                Some((name, Some(owner))) => {
                    is_running
                        && mark.kind == STEP_MARK
                        && text("name") == Some(name)
                        && message.subagent() == owner.as_deref()
                }
                Some((id, None)) => text("id") == Some(id),
                None => is_running,
            };
            if !is_meant {
                continue;
            }
            let entry = self.edit(key);
            entry.rewrites += 1;
            if let Body::Activity(mark) = &mut entry.message.parts[0].body {
                set_text(&mut mark.content, "status", Some(status));
                set_text(&mut mark.content, "error", error);
                set(&mut mark.content, "size", size.into());
            }
            if which.is_some() {
                return Some(key);
            }
        }
        None
    }
}

/// The content of a message that is a mark.
pub fn mark_of(message: &Message) -> Option<&Activity> {
    match message.parts.first()? {
        Part { body: Body::Activity(mark), .. } if mark.kind == STEP_MARK || mark.kind == SUBAGENT_MARK => {
            Some(mark)
        }
        _ => None,
    }
}

fn set(content: &mut Value, name: &str, value: Value) {
    if let Value::Object(content) = content {
        content.insert(name.into(), value);
    }
}

fn set_text(content: &mut Value, name: &str, text: Option<&str>) {
    if let Some(text) = text {
        set(content, name, text.into());
    }
}
