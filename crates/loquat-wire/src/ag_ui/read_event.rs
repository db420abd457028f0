//! Reads the events that mean the same wherever they stand in a stream.

use loquat_core::{
    Channel, Entity, EventKind, Interrupt, Role, RunOutcome, Subagent, SubagentOutcome, Usage,
};
use serde_json::Value;

use super::read_message::{activity, content, input, messages_in};
use super::{VERSION, role_named};
use crate::extension;
use crate::json::Object;
use crate::report::quote;

/// Reads an event of the type `name`. Gives nothing if the type is unknown or too little is left.
pub(super) fn kind(name: &str, object: &mut Object) -> Option<EventKind> {
    Some(match name {
        "TEXT_MESSAGE_CONTENT" => text_delta(object, Channel::Text),
        "REASONING_MESSAGE_CONTENT" => text_delta(object, Channel::Reasoning),
        "TOOL_CALL_ARGS" => {
            EventKind::ToolCallArgs { id: object.string("toolCallId"), delta: object.string("delta") }
        }
        "RUN_STARTED" => run_started(object),
        "RUN_FINISHED" => {
            let mut outcome = None;
            object.child("outcome", &mut |object| outcome = run_outcome(object));
            EventKind::RunFinished {
                thread_id: object.string("threadId"),
                run_id: object.string("runId"),
                outcome,
                result: object.value("result"),
                usage: usage(object),
            }
        }
        "RUN_ERROR" => EventKind::RunError {
            message: object.string("message"),
            code: object.optional("code"),
            usage: usage(object),
        },
        "STEP_STARTED" => EventKind::StepStarted { name: object.string("stepName") },
        "STEP_FINISHED" => EventKind::StepFinished { name: object.string("stepName") },
        "TEXT_MESSAGE_START" => EventKind::TextStart {
            id: object.string("messageId"),
            role: text_role(object).unwrap_or_default(),
            name: object.optional("name"),
        },
        "TEXT_MESSAGE_END" => EventKind::TextEnd { id: object.string("messageId"), channel: Channel::Text },
        "TOOL_CALL_START" => EventKind::ToolCallStart {
            id: object.string("toolCallId"),
            name: object.string("toolCallName"),
            parent_id: object.optional("parentMessageId"),
        },
        "TOOL_CALL_END" => EventKind::ToolCallEnd { id: object.string("toolCallId") },
        "TOOL_CALL_RESULT" => {
            object.constant("role", "tool");
            object.require("content");
            let (content, listed) =
                object.take("content").map(|json| content(object, json)).unwrap_or_default();
            let (id, call_id) = (object.string("messageId"), object.string("toolCallId"));
            let id = if id.is_empty() { [&call_id, "-result"].concat() } else { id };
            EventKind::ToolResult { id, call_id, content, listed, error: None }
        }
        "REASONING_START" => EventKind::ReasoningStarted { id: object.string("messageId") },
        "REASONING_END" => EventKind::ReasoningFinished { id: object.string("messageId") },
        "REASONING_MESSAGE_START" => {
            object.require("role");
            object.constant("role", "reasoning");
            EventKind::TextStart { id: object.string("messageId"), role: Role::Reasoning, name: None }
        }
        "REASONING_MESSAGE_END" => {
            EventKind::TextEnd { id: object.string("messageId"), channel: Channel::Reasoning }
        }
        "REASONING_ENCRYPTED_VALUE" => {
            let (id, value) = (object.string("entityId"), object.string("encryptedValue"));
            let entity = match &*object.tag("subtype") {
                "message" => Entity::Message,
                "tool-call" => Entity::ToolCall,
                _ => {
                    object.wrong("subtype", "message or tool-call");
                    return None;
                }
            };
            EventKind::Encrypted { entity, id, value }
        }
        "STATE_SNAPSHOT" => EventKind::StateSnapshot(object.any("snapshot")?),
        "STATE_DELTA" => EventKind::StateDelta(patch(object, "delta")),
        "MESSAGES_SNAPSHOT" => EventKind::MessagesSnapshot(messages_in(object)?),
        "ACTIVITY_SNAPSHOT" => EventKind::ActivitySnapshot {
            id: object.string("messageId"),
            activity: activity(object),
            replace: object.boolean("replace").unwrap_or(true),
        },
        "ACTIVITY_DELTA" => EventKind::ActivityDelta {
            id: object.string("messageId"),
            kind: object.string("activityType"),
            patch: patch(object, "patch"),
        },
        "SUBAGENT_STARTED" => EventKind::SubagentStarted(Box::new(Subagent {
            id: object.string("subagentRunId"),
            name: object.string("name"),
            description: object.optional("description"),
            parent_subagent: object.optional("parentSubagentRunId"),
            parent_tool_call_id: object.optional("parentToolCallId"),
            parent_message_id: object.optional("parentMessageId"),
        })),
        "SUBAGENT_FINISHED" => {
            let mut outcome = None;
            object.child("outcome", &mut |object| match &*object.tag("type") {
                "success" => outcome = Some(SubagentOutcome::Success),
                "suspended" => {
                    outcome =
                        Some(SubagentOutcome::Suspended { interrupt_ids: object.strings("interruptIds") });
                }
                other => object.unknown("unknown-outcome", "type", other),
            });
            EventKind::SubagentFinished {
                id: object.string("subagentRunId"),
                result: object.value("result"),
                outcome,
            }
        }
        "SUBAGENT_ERROR" => EventKind::SubagentError {
            id: object.string("subagentRunId"),
            message: object.string("message"),
            code: object.optional("code"),
        },
        "CUSTOM" => {
            let name = object.string("name");
            match extension::read_field(&name, object, "value") {
                Some(extension) => EventKind::Extension(extension),
                None => EventKind::Custom { name, value: object.any("value").unwrap_or_default() },
            }
        }
        "RAW" => EventKind::Raw { source: object.optional("source"), event: object.any("event")? },
        _ => {
            object.label = "an event";
            object.unknown("unknown-event", "type", name);
            return None;
        }
    })
}

pub(crate) fn text_role(object: &mut Object) -> Option<Role> {
    let role = role_named(object.take("role")?.as_str().unwrap_or_default());
    if let Some(Role::Assistant | Role::User | Role::System | Role::Developer) = role {
        return role;
    }
    object.wrong("role", "assistant, user, system or developer");
    None
}

fn text_delta(object: &mut Object, channel: Channel) -> EventKind {
    EventKind::TextDelta { id: object.string("messageId"), channel, delta: object.string("delta") }
}

fn run_started(object: &mut Object) -> EventKind {
    if let Some(version) = object.optional("protocolVersion")
        && !(version == VERSION || version.starts_with("1.0.") || version.starts_with("0."))
    {
        object
            .report
            .warning("unknown-version", &["protocol version ", &quote(&version), " is read as ", VERSION]);
    }
    let mut run_input = None;
    object.child("input", &mut |object| run_input = Some(Box::new(input(object))));
    EventKind::RunStarted {
        thread_id: object.string("threadId"),
        run_id: object.string("runId"),
        parent_run_id: object.optional("parentRunId"),
        input: run_input,
    }
}

fn run_outcome(object: &mut Object) -> Option<RunOutcome> {
    match &*object.tag("type") {
        "success" => Some(RunOutcome::Success { pending_calls: object.strings("pendingToolCallIds") }),
        "cancelled" => Some(RunOutcome::Cancelled),
        "interrupt" => {
            let interrupts = interrupts(object);
            if interrupts.is_empty() {
                object.wrong("interrupts", "one or more");
            }
            Some(RunOutcome::Interrupted(interrupts))
        }
        other => {
            object.unknown("unknown-outcome", "type", other);
            None
        }
    }
}

pub(super) fn interrupts(object: &mut Object) -> Vec<Interrupt> {
    let mut interrupts = Vec::new();
    object.each("interrupts", "an interrupt", &mut |object| {
        interrupts.push(Interrupt {
            id: object.string("id"),
            reason: object.string("reason"),
            message: object.optional("message"),
            tool_call_id: object.optional("toolCallId"),
            response_schema: object.value("responseSchema"),
            expires_at: object.optional("expiresAt"),
            metadata: object.map("metadata"),
            subagent: object.optional("subagentRunId"),
        });
    });
    interrupts
}

fn usage(object: &mut Object) -> Vec<Usage> {
    let mut usage = Vec::new();
    object.each("usage", "a usage entry", &mut |object| {
        usage.push(Usage {
            provider: object.optional("provider"),
            model: object.optional("model"),
            input: object.count("inputTokens"),
            output: object.count("outputTokens"),
            total: object.count("totalTokens"),
            reasoning: object.count("reasoningTokens"),
            cached_input: object.count("cachedInputTokens"),
            cache_write_input: object.count("cacheWriteInputTokens"),
        });
    });
    usage
}

/// Unknown operations are left out. A malformed one stays, so that its patch fails as a whole.
fn patch(object: &mut Object, name: &str) -> Vec<Value> {
    object.require(name);
    let mut operations = Vec::new();
    for item in object.array(name).unwrap_or_default() {
        let is_pointer = |name| item.field(name).is_some_and(|path| path.is_empty() || path.starts_with('/'));
        let is_complete = match item.field("op") {
            Some("remove") => true,
            Some("add" | "replace" | "test") => item.get("value").is_some(),
            Some("move" | "copy") => is_pointer("from"),
            Some(other) => {
                object
                    .report
                    .warning("unknown-patch-op", &["ignored the unknown patch operation ", &quote(other)]);
                continue;
            }
            None => false,
        };
        if !is_complete || !is_pointer("path") {
            object.wrong(name, "a JSON Patch");
        }
        operations.push(item.into_value());
    }
    operations
}
