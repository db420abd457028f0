//! The events that AG-UI lacks, and how they change a conversation.

use crate::reducer::{call_part, merge_into_message, unknown};
use crate::{Body, Channel, Citation, Conversation, Diagnostic, Key, Metadata, Part, Role};

/// An event of other formats that AG-UI has no type for.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Extension {
    /// Sets or clears [`crate::Run::status_line`].
    Status(Option<Status>),
    /// Replaces [`crate::Run::followups`].
    Followups(Vec<String>),
    /// Names the thread.
    Title(String),
    /// Says whether the error that follows may be retried.
    CanRetry(bool),
    /// A citation, questions or a file becomes the activity message `id`, or replaces it. A citation
    /// that the run has given before is left out.
    Card { id: String, body: Body },
    /// Sets those fields of a [`crate::ToolCall`] that are given.
    ToolNote { id: String, label: Option<String>, summary: Option<String>, preview: Option<String> },
    /// Replaces the text of a message or, with no channel, the arguments of a call.
    Rewrite { id: String, channel: Option<Channel>, text: String },
    /// These messages of the current turn leave the path, with the results of their calls.
    Retract(Vec<String>),
    /// The event's metadata is merged into a message.
    Annotate { id: String },
}

/// What an agent is doing now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// One line, for a person.
    pub text: String,
    /// The number of the model call.
    pub round: Option<u64>,
    /// The number of the try.
    pub attempt: Option<u64>,
}

impl Conversation {
    /// The citations of the turn that holds the message `key`, in order.
    pub fn citations(&self, key: Key) -> impl Iterator<Item = &Citation> {
        let turn = self.position(key).map_or(self.path().len(), |position| self.turn_start(position + 1));
        let messages = self.path().iter().skip(turn).map(|&key| &self.entry(key).message);
        messages.take_while(|message| message.role != Role::User).filter_map(|message| {
            match &message.parts.first()?.body {
                Body::Citation(citation) => Some(&**citation),
                _ => None,
            }
        })
    }

    pub(crate) fn extend(
        &mut self,
        extension: Extension,
        subagent: Option<String>,
        metadata: Option<Metadata>,
    ) -> Result<(), Diagnostic> {
        match extension {
            Extension::Status(status) => self.run.status_line = status,
            Extension::Followups(prompts) => self.run.followups = prompts,
            Extension::Title(title) => self.set_title(Some(title)),
            Extension::CanRetry(can_retry) => self.run.can_retry = Some(can_retry),
            Extension::Card { id, body } => {
                let source = if let Body::Citation(citation) = &body { Some(citation.key()) } else { None };
                let known = source.as_ref().and_then(|source| self.run.cited.get(source));
                if known.is_none_or(|&key| self.position(key).is_none()) {
                    let key = self.set_activity(id, body, true, subagent);
                    merge_into_message(&mut self.write(key).message, metadata);
                    if let Some(source) = source {
                        self.run.cited.insert(source, key);
                    }
                }
            }
            Extension::ToolNote { id, label, summary, preview } => {
                let owner = self.call_owner(&id).ok_or_else(|| unknown("tool call", &id))?;
                if let Some(Part { body: Body::ToolCall(call), .. }) =
                    call_part(&mut self.edit(owner).message, &id)
                {
                    for (field, value) in
                        [(&mut call.label, label), (&mut call.summary, summary), (&mut call.preview, preview)]
                    {
                        if value.is_some() {
                            *field = value;
                        }
                    }
                }
            }
            Extension::Rewrite { id, channel: None, text } => {
                let entry = self.edit(self.call_owner(&id).ok_or_else(|| unknown("tool call", &id))?);
                entry.rewrites += 1;
                if let Some(Part { body: Body::ToolCall(call), .. }) = call_part(&mut entry.message, &id) {
                    call.arguments = text;
                }
            }
            Extension::Rewrite { id, channel: Some(channel), text } => self.rewrite(&id, channel, text)?,
            Extension::Retract(ids) => self.retract(&ids),
            Extension::Annotate { id } => {
                let key = self.find(&id).ok_or_else(|| unknown("message", &id))?;
                merge_into_message(&mut self.edit(key).message, metadata);
            }
        }
        Ok(())
    }

    /// The position after the last message from a person that comes before `end`.
    fn turn_start(&self, end: usize) -> usize {
        let before = self.path().get(..end).unwrap_or_default();
        before.iter().rposition(|&key| self.entry(key).message.role == Role::User).map_or(0, |at| at + 1)
    }

    /// The text takes the place of the message's first text part, and the others go.
    fn rewrite(&mut self, id: &str, channel: Channel, text: String) -> Result<(), Diagnostic> {
        let key =
            self.text_target(id, channel == Channel::Reasoning).ok_or_else(|| unknown("message", id))?;
        if channel == Channel::Text {
            self.run.status_line = None;
        }
        let entry = self.edit(key);
        entry.rewrites += 1;
        let parts = &mut entry.message.parts;
        let first = parts.iter().position(|part| matches!(part.body, Body::Text(_))).unwrap_or(parts.len());
        parts.retain(|part| !matches!(part.body, Body::Text(_)));
        parts.insert(first, Body::Text(text).into());
        Ok(())
    }

    fn retract(&mut self, ids: &[String]) {
        let start = self.turn_start(self.path().len());
        let mut gone = vec![false; self.path().len()];
        for key in ids.iter().filter_map(|id| self.find(id)) {
            let results =
                self.entry(key).message.tool_calls().filter_map(|call| self.result_key(key, &call.id));
            for position in results.chain([key]).filter_map(|key| self.position(key)) {
                gone[position] = position >= start;
            }
        }
        let mut path = self.path().to_vec();
        let mut gone = gone.into_iter();
        path.retain(|_| gone.next() == Some(false));
        self.set_path(&path);
    }
}

impl Citation {
    /// The same for two citations of one source.
    fn key(&self) -> String {
        [self.title.as_deref().unwrap_or_default(), "\0", self.url.as_deref().unwrap_or_default()].concat()
    }
}
