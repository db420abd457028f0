//! The strict rules on the chunks of a UI message stream: what makes the official reader throw, or
//! leaves a part unfinished.

use loquat_core::Metadata;
use serde_json::Value;

use crate::order::{Order, Phase};
use crate::report::{clip, quote};

const BOOLEANS: &[&str] = &["dynamic", "providerExecuted", "approved", "isAutomatic"];
const OBJECTS: &[&str] = &["providerMetadata", "toolMetadata"];
const STRINGS: &[&str] = &["sourceId", "filename", "reason", "signature", "kind", "finishReason"];
/// Optional fields whose type the decoder checks, unless they are `null`.
const OPTIONAL: &[&str] = &["messageId", "title", "transient", "preliminary", "citations"];
const FINISH_REASONS: &[&str] =
    &["stop", "length", "content-filter", "tool-calls", "error", "interrupted", "other"];

pub(crate) fn check(order: &mut Order, name: &str, chunk: &Metadata) {
    let text = |field| chunk.get(field).and_then(Value::as_str).unwrap_or_default();
    // Merged streams go on after a `finish`, and the official reader follows them.
    if order.phase == Phase::NotStarted || order.phase == Phase::Ended && name == "start" {
        order.begin("finish, abort or error");
    }
    check_fields(order, clip(name), chunk);
    let (id, call) = (text("id"), text("toolCallId"));
    let sort = if name.starts_with("text") { "text part" } else { "reasoning part" };
    match name {
        "start-step" => order.learn("chunk", name),
        "reset-step" => order.close_all(),
        "text-start" | "reasoning-start" if order.is_open(sort, id) => {
            order.violation("already-open", format!("{name} for {sort} {}, which is open", quote(id)));
        }
        "text-start" | "reasoning-start" => order.open(sort, id),
        "text-delta" | "reasoning-delta" => order.go_on(name, sort, id),
        "text-end" | "reasoning-end" => order.close(name, sort, id),
        "tool-input-start" => {
            order.learn("call", call);
            order.learn("streamed call", call);
        }
        "tool-input-available" | "tool-input-error" => order.learn("call", call),
        "tool-input-delta" if !order.knows("streamed call", call) => order.go_on(name, "tool call", call),
        "tool-approval-request" | "tool-output-available" | "tool-output-error" | "tool-output-denied" => {
            order.learn("approval", text("approvalId"));
            known(order, name, "call", call);
        }
        "tool-approval-response" => {
            order.require(name, chunk, &["approved"]);
            known(order, name, "approval", text("approvalId"));
        }
        "source-url" => order.require(name, chunk, &["sourceId"]),
        "source-document" => order.require(name, chunk, &["sourceId", "mediaType", "title"]),
        "custom" => order.require(name, chunk, &["kind"]),
        "steering-message" => order.require(name, chunk, &["id", "parts"]),
        "finish" if !order.knows("chunk", "error") => order.finish(name),
        "error" | "abort" => {
            order.learn("chunk", name);
            order.phase = Phase::Ended;
        }
        _ => {}
    }
}

/// Before its first step, a stream may name what the request's last message holds.
fn known(order: &mut Order, name: &str, sort: &'static str, id: &str) {
    if !order.knows(sort, id) && order.knows("chunk", "start-step") {
        order.violation("not-open", format!("{name} for the unknown {sort} {}", quote(id)));
    }
    order.learn(sort, id);
}

fn check_fields(order: &mut Order, name: &str, chunk: &Metadata) {
    for (field, value) in chunk {
        let is = |fields: &[&str]| fields.contains(&field.as_str());
        let expected = match value.as_str() {
            Some(reason) if field == "finishReason" && !FINISH_REASONS.contains(&reason) => "a known reason",
            None if is(STRINGS) => "a string",
            _ if is(BOOLEANS) && !value.is_boolean() => "true or false",
            _ if is(OBJECTS) && !value.is_object() => "an object",
            _ if is(OPTIONAL) && value.is_null() => "left out rather than null",
            _ => continue,
        };
        order.violation("wrong-type", format!("{name}: {field} must be {expected}"));
    }
}
