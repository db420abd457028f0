//! The strict rules on the order of AgentKit's frames.

use loquat_core::Metadata;
use serde_json::Value;

use crate::order::{Order, Phase};
use crate::report::quote;

pub(crate) fn check(order: &mut Order, name: &str, frame: &Metadata) {
    let text = |field| frame.get(field).and_then(Value::as_str).unwrap_or_default();
    match (name, order.phase) {
        ("heartbeat", _) => return,
        ("loaded", Phase::Open) => order.violation("nested-run", "loaded while a turn is open".into()),
        ("loaded", _) => order.begin("done or error"),
        (_, Phase::Open) => {}
        (_, Phase::Ended) => return order.after_run(name),
        (_, Phase::NotStarted) => {
            order.begin("done or error");
            if name != "error" {
                order.violation("first-event", format!("{} comes before loaded", quote(name)));
            }
        }
    }
    match name {
        "loaded" => order.require(name, frame, &["provider", "model"]),
        "tool" if text("phase") == "start" => order.open("tool", text("name")),
        "tool" if text("phase") == "end" => order.close(name, "tool", text("name")),
        "token" | "message" if order.knows("frame", "message") => {
            order.violation("after-message", format!("{name} comes after the final message"));
        }
        "message" => order.learn("frame", "message"),
        "done" => {
            if !order.knows("frame", "message") {
                order.warning("no-message", "done comes with no message, so the tokens stand".into());
            }
            order.finish(name);
        }
        "error" => order.phase = Phase::Ended,
        _ => {}
    }
}
