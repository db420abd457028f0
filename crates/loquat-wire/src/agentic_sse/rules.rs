//! The strict rules on the order of the ten events.

use loquat_core::Metadata;
use serde_json::Value;

use super::EVENTS;
use crate::order::{Order, Phase};
use crate::report::quote;

pub(crate) fn check(order: &mut Order, name: &str, frame: &Metadata) {
    let text = |field| frame.get(field).and_then(Value::as_str).unwrap_or_default();
    let starts_turn = name == "status" || name == "phase" && text("phase") == "planning";
    match order.phase {
        Phase::Open => {}
        Phase::Ended if name == "done" && order.knows("event", "error") => return,
        Phase::Ended if !starts_turn => return order.after_run(name),
        _ => order.begin("done or error"),
    }
    let units = text("content").encode_utf16().count() as u64;
    match name {
        "tool_use" => {
            order.require(name, frame, &["input", "round"]);
            order.open("tool", text("tool"));
        }
        "tool_result" => order.close(name, "tool", text("tool")),
        "interim_text" => order.interim_units += units,
        "interim_commit_final" => {
            let (length, held) =
                (frame.get("length").and_then(Value::as_u64).unwrap_or(0), order.interim_units);
            if length > held {
                order.violation("too-long", format!("{name} cuts {length} UTF-16 code units from {held}"));
            }
            order.interim_units = held.saturating_sub(length);
        }
        "error" => {
            order.require(name, frame, &["canRetry"]);
            order.learn("event", "error");
            order.phase = Phase::Ended;
        }
        "done" => order.finish(name),
        _ if EVENTS.contains(&name) || order.knows("event", name) => {}
        _ => {
            order.learn("event", name);
            order.warning("unknown-event", format!("{} is not one of the ten events", quote(name)));
        }
    }
}
