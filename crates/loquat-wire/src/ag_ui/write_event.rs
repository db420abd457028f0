//! Writes events.

use loquat_core::{
    Channel, Conversation, Entity, Event, EventKind, Extension, Interrupt, Message, Role, RunOutcome,
    SubagentOutcome, Usage,
};
use serde_json::Value;

use super::write_message::{content, input, messages};
use super::{ERROR_KEY, RESTATES_KEY, VERSION, role_name, takes_tag};
use crate::encoder::{Mirror, Write};
use crate::{extension, json};

#[derive(Default)]
pub(crate) struct Writer;

impl Write for Writer {
    fn write(&mut self, item: &Event, mirror: &Mirror, out: &mut Vec<u8>) {
        write_sse(item, out);
        if let EventKind::Extension(Extension::Rewrite { .. } | Extension::Retract(_)) = item.kind {
            write_sse(&restatement(mirror.conversation.messages(), &mirror.retracted_thoughts), out);
        }
    }
}

/// Appends one SSE event to `out`, or none for an empty text delta, which early clients refuse.
///
/// Unlike an [`Encoder`](crate::Encoder) it keeps no conversation, so after a rewrite or a retraction
/// the caller sends the [`restatement`].
pub fn write_sse(item: &Event, out: &mut Vec<u8>) {
    if matches!(&item.kind, EventKind::TextDelta { delta, .. } if delta.is_empty() && item.metadata.is_none())
    {
        return;
    }
    out.extend_from_slice(b"data: ");
    event(&mut json::Writer::new(out), item);
    out.extend_from_slice(b"\n\n");
}

/// The ids among `retracted` that name reasoning of the current turn. Ask before the retraction.
pub fn thoughts_among(conversation: &Conversation, retracted: &[String]) -> Vec<String> {
    let turn = conversation.messages().rev().take_while(|message| message.role != Role::User);
    let thoughts = turn.filter(|message| message.role == Role::Reasoning && retracted.contains(&message.id));
    let mut ids: Vec<_> = thoughts.map(|message| message.id.clone()).collect();
    ids.reverse();
    ids
}

/// Takes text back from a client that knows only the standard events, by saying what `remains`.
///
/// A client keeps its activities and its reasoning if a snapshot has none. It needs the former kept,
/// as no request holds them; reasoning that must go is sent empty if no other is left.
pub fn restatement<'a>(remains: impl Iterator<Item = &'a Message>, retracted_thoughts: &[String]) -> Event {
    let mut messages: Vec<Message> =
        remains.filter(|message| message.role != Role::Activity).cloned().collect();
    if messages.iter().all(|message| message.role != Role::Reasoning) {
        messages.extend(retracted_thoughts.iter().map(|id| Message::with_text(id, Role::Reasoning, "")));
    }
    let metadata = Some(json::single(RESTATES_KEY, Value::Bool(true)));
    Event { metadata, ..EventKind::MessagesSnapshot(messages).into() }
}

/// The `type` of the AG-UI event that says `kind`.
pub fn type_name(kind: &EventKind) -> &'static str {
    match kind {
        EventKind::RunStarted { .. } => "RUN_STARTED",
        EventKind::RunFinished { .. } => "RUN_FINISHED",
        EventKind::RunError { .. } => "RUN_ERROR",
        EventKind::StepStarted { .. } => "STEP_STARTED",
        EventKind::StepFinished { .. } => "STEP_FINISHED",
        EventKind::TextStart { role: Role::Reasoning, .. } => "REASONING_MESSAGE_START",
        EventKind::TextDelta { channel: Channel::Reasoning, .. } => "REASONING_MESSAGE_CONTENT",
        EventKind::TextEnd { channel: Channel::Reasoning, .. } => "REASONING_MESSAGE_END",
        EventKind::TextStart { .. } => "TEXT_MESSAGE_START",
        EventKind::TextDelta { .. } => "TEXT_MESSAGE_CONTENT",
        EventKind::TextEnd { .. } => "TEXT_MESSAGE_END",
        EventKind::ToolCallStart { .. } => "TOOL_CALL_START",
        EventKind::ToolCallArgs { .. } => "TOOL_CALL_ARGS",
        EventKind::ToolCallEnd { .. } => "TOOL_CALL_END",
        EventKind::ToolResult { .. } => "TOOL_CALL_RESULT",
        EventKind::ReasoningStarted { .. } => "REASONING_START",
        EventKind::ReasoningFinished { .. } => "REASONING_END",
        EventKind::Encrypted { .. } => "REASONING_ENCRYPTED_VALUE",
        EventKind::StateSnapshot(_) => "STATE_SNAPSHOT",
        EventKind::StateDelta(_) => "STATE_DELTA",
        EventKind::MessagesSnapshot(_) => "MESSAGES_SNAPSHOT",
        EventKind::ActivitySnapshot { .. } => "ACTIVITY_SNAPSHOT",
        EventKind::ActivityDelta { .. } => "ACTIVITY_DELTA",
        EventKind::SubagentStarted(_) => "SUBAGENT_STARTED",
        EventKind::SubagentFinished { .. } => "SUBAGENT_FINISHED",
        EventKind::SubagentError { .. } => "SUBAGENT_ERROR",
        EventKind::Extension(_) | EventKind::Custom { .. } => "CUSTOM",
        EventKind::Raw { .. } => "RAW",
    }
}

pub(super) fn event(writer: &mut json::Writer, event: &Event) {
    fields(writer.open(b'{').text("type", type_name(&event.kind)), &event.kind);
    if takes_tag(&event.kind) {
        writer.optional("subagentRunId", &event.subagent);
    }
    if let EventKind::ToolResult { error: Some(error), .. } = &event.kind {
        let mut metadata = event.metadata.clone();
        metadata.get_or_insert_default().insert(ERROR_KEY.into(), Value::String(error.clone()));
        writer.map("metadata", &metadata);
    } else {
        writer.map("metadata", &event.metadata);
    }
    writer.any("timestamp", event.timestamp.map(Value::from).as_ref());
    writer.any("rawEvent", event.raw.as_ref()).close(b'}');
}

fn fields(writer: &mut json::Writer, kind: &EventKind) {
    match kind {
        EventKind::RunStarted { thread_id, run_id, parent_run_id, input: run_input } => {
            writer.text("threadId", thread_id).text("runId", run_id).text("protocolVersion", VERSION);
            if let Some(run_input) = run_input {
                input(writer.key("input"), run_input);
            }
            writer.optional("parentRunId", parent_run_id)
        }
        EventKind::RunFinished { thread_id, run_id, outcome, result, usage: spent } => {
            writer.text("threadId", thread_id).text("runId", run_id);
            if let Some(outcome) = outcome {
                run_outcome(writer.key("outcome"), outcome);
            }
            usage(writer, spent);
            writer.any("result", result.as_ref())
        }
        EventKind::RunError { message, code, usage: spent } => {
            usage(writer.text("message", message), spent);
            writer.optional("code", code)
        }
        EventKind::StepStarted { name } | EventKind::StepFinished { name } => writer.text("stepName", name),
        EventKind::TextStart { id, role, name } => {
            let name = if *role == Role::Reasoning { &None } else { name };
            writer.text("messageId", id).text("role", role_name(*role)).optional("name", name)
        }
        EventKind::TextDelta { id, delta, .. } => writer.text("messageId", id).text("delta", delta),
        EventKind::TextEnd { id, .. }
        | EventKind::ReasoningStarted { id }
        | EventKind::ReasoningFinished { id } => writer.text("messageId", id),
        EventKind::ToolCallStart { id, name, parent_id } => {
            writer.text("toolCallId", id).text("toolCallName", name).optional("parentMessageId", parent_id)
        }
        EventKind::ToolCallArgs { id, delta } => writer.text("toolCallId", id).text("delta", delta),
        EventKind::ToolCallEnd { id } => writer.text("toolCallId", id),
        EventKind::ToolResult { id, call_id, content: parts, listed, .. } => {
            content(writer.text("messageId", id).text("toolCallId", call_id), parts, *listed);
            writer.text("role", "tool")
        }
        EventKind::Encrypted { entity, id, value } => {
            writer.text("subtype", if *entity == Entity::Message { "message" } else { "tool-call" });
            writer.text("entityId", id).text("encryptedValue", value)
        }
        EventKind::StateSnapshot(state) => writer.any("snapshot", Some(state)),
        EventKind::StateDelta(patch) => writer.list("delta", patch, json::Writer::value),
        EventKind::MessagesSnapshot(snapshot) => {
            messages(writer.key("messages"), &mut snapshot.iter());
            writer
        }
        EventKind::ActivitySnapshot { id, activity, replace } => {
            writer
                .text("messageId", id)
                .text("activityType", &activity.kind)
                .any("content", Some(&activity.content));
            writer.any("replace", (!replace).then_some(&Value::Bool(false)))
        }
        EventKind::ActivityDelta { id, kind, patch } => {
            writer.text("messageId", id).text("activityType", kind).list("patch", patch, json::Writer::value)
        }
        EventKind::SubagentStarted(subagent) => writer
            .text("subagentRunId", &subagent.id)
            .text("name", &subagent.name)
            .optional("description", &subagent.description)
            .optional("parentSubagentRunId", &subagent.parent_subagent)
            .optional("parentToolCallId", &subagent.parent_tool_call_id)
            .optional("parentMessageId", &subagent.parent_message_id),
        EventKind::SubagentFinished { id, result, outcome } => {
            writer.text("subagentRunId", id).any("result", result.as_ref());
            match outcome {
                None => writer,
                Some(SubagentOutcome::Success) => {
                    writer.key("outcome").open(b'{').text("type", "success").close(b'}')
                }
                Some(SubagentOutcome::Suspended { interrupt_ids }) => {
                    ids(
                        writer.key("outcome").open(b'{').text("type", "suspended"),
                        "interruptIds",
                        interrupt_ids,
                    );
                    writer.close(b'}')
                }
            }
        }
        EventKind::SubagentError { id, message, code } => {
            writer.text("subagentRunId", id).text("message", message).optional("code", code)
        }
        EventKind::Extension(extension) => {
            extension::write(
                writer.text("name", extension::name(extension)).key("value").open(b'{'),
                extension,
            );
            writer.close(b'}')
        }
        EventKind::Custom { name, value } => writer.text("name", name).any("value", Some(value)),
        EventKind::Raw { event, source } => writer.any("event", Some(event)).optional("source", source),
    };
}

fn run_outcome(writer: &mut json::Writer, outcome: &RunOutcome) {
    writer.open(b'{');
    match outcome {
        RunOutcome::Success { pending_calls } => {
            ids(writer.text("type", "success"), "pendingToolCallIds", pending_calls)
        }
        RunOutcome::Interrupted(interrupts) => {
            writer.text("type", "interrupt").list("interrupts", interrupts, interrupt);
        }
        RunOutcome::Cancelled => {
            writer.text("type", "cancelled");
        }
    }
    writer.close(b'}');
}

pub(super) fn interrupt(writer: &mut json::Writer, interrupt: &Interrupt) {
    writer
        .open(b'{')
        .text("id", &interrupt.id)
        .text("reason", &interrupt.reason)
        .optional("message", &interrupt.message)
        .optional("toolCallId", &interrupt.tool_call_id)
        .any("responseSchema", interrupt.response_schema.as_ref())
        .optional("expiresAt", &interrupt.expires_at)
        .map("metadata", &interrupt.metadata)
        .optional("subagentRunId", &interrupt.subagent)
        .close(b'}');
}

fn ids(writer: &mut json::Writer, name: &'static str, ids: &Option<Vec<String>>) {
    if let Some(ids) = ids {
        writer.list(name, ids, |writer, id| writer.string(id));
    }
}

fn usage(writer: &mut json::Writer, entries: &[Usage]) {
    if entries.is_empty() {
        return;
    }
    writer.list("usage", entries, |writer, usage| {
        writer.open(b'{').optional("provider", &usage.provider).optional("model", &usage.model);
        for (name, count) in [
            ("inputTokens", usage.input),
            ("outputTokens", usage.output),
            ("totalTokens", usage.total),
            ("reasoningTokens", usage.reasoning),
            ("cachedInputTokens", usage.cached_input),
            ("cacheWriteInputTokens", usage.cache_write_input),
        ] {
            writer.any(name, count.map(Value::from).as_ref());
        }
        writer.close(b'}');
    });
}
