//! The strict rules on order.

use loquat_wire::Verifier;
use serde_json::json;

use crate::decode;

/// Each step is `TYPE`, `TYPE:id` or `TYPE:id@subagent`; a tool call's parent is the message `m`.
fn violations(steps: &str) -> String {
    let (mut verifier, mut found, mut count) = (Verifier::default(), Vec::new(), 0);
    for step in steps.split_whitespace() {
        let (step, owner) = step.split_once('@').map_or((step, None), |(step, owner)| (step, Some(owner)));
        let (name, id) = step.split_once(':').unwrap_or((step, "r"));
        let owner = if name.starts_with("SUBAGENT") { Some(id) } else { owner };
        let event = json!({
            "type": name, "messageId": id, "toolCallId": id, "stepName": id, "subagentRunId": owner,
            "parentMessageId": "m",
        });
        count += 1;
        found.extend(verifier.check(count, &decode(format!("data: {event}")).events[0]));
    }
    found.extend(verifier.finish(count));
    found.iter().map(|found| format!("{} {}", found.event, found.rule)).collect::<Vec<_>>().join(", ")
}

#[test]
fn runs_open_and_close_in_order() {
    for (steps, expected) in [
        ("RUN_STARTED RUN_FINISHED RUN_ERROR RUN_STARTED RUN_FINISHED", ""),
        ("RUN_ERROR", ""),
        ("", "0 no-run"),
        ("CUSTOM CUSTOM RUN_FINISHED", "1 first-event"),
        ("RUN_STARTED RUN_STARTED RUN_FINISHED", "2 nested-run"),
        ("RUN_STARTED RUN_FINISHED CUSTOM RUN_FINISHED", "3 after-run, 4 after-run"),
        ("RUN_STARTED RUN_ERROR RUN_ERROR", "3 after-run"),
        ("RUN_STARTED RUN_FINISHED RUN_STARTED", "3 truncated"),
        (
            "RUN_STARTED TEXT_MESSAGE_START:m RUN_ERROR RUN_STARTED TEXT_MESSAGE_END:m RUN_FINISHED",
            "5 not-open",
        ),
    ] {
        assert_eq!(violations(steps), expected, "{steps}");
    }
}

#[test]
fn items_open_and_close_in_order() {
    for (steps, expected) in [
        ("TEXT_MESSAGE_START:m TOOL_CALL_START:m TEXT_MESSAGE_END:m TOOL_CALL_END:m", ""),
        ("TEXT_MESSAGE_START:m TEXT_MESSAGE_START:m TEXT_MESSAGE_END:m", "3 already-open"),
        ("TOOL_CALL_START:c TOOL_CALL_END:c TOOL_CALL_ARGS:c", "4 not-open"),
        ("REASONING_START:a REASONING_MESSAGE_START:a REASONING_END:a", "5 still-open"),
        ("REASONING_MESSAGE_START:a TEXT_MESSAGE_END:a REASONING_MESSAGE_END:a", "3 not-open"),
        ("STEP_STARTED:s STEP_STARTED:s@x STEP_FINISHED:s STEP_FINISHED:s@x", ""),
        (
            "REASONING_START:a REASONING_END:a REASONING_MESSAGE_START:a@x REASONING_MESSAGE_END:a",
            "4 wrong-owner",
        ),
        ("STEP_STARTED:s@x STEP_FINISHED:s", "3 not-open, 4 still-open"),
        ("TEXT_MESSAGE_START:m@x TEXT_MESSAGE_CONTENT:m TEXT_MESSAGE_END:m@y", "4 wrong-owner"),
        ("TEXT_MESSAGE_START:m@x TEXT_MESSAGE_END:m TOOL_CALL_START:c TOOL_CALL_END:c@x", ""),
        ("TEXT_MESSAGE_START:m TEXT_MESSAGE_END:m TOOL_CALL_START:c@x TOOL_CALL_END:c", "4 wrong-owner"),
        ("SUBAGENT_STARTED:x SUBAGENT_ERROR:x SUBAGENT_STARTED:x", "4 id-reused, 5 still-open"),
    ] {
        assert_eq!(violations(&format!("RUN_STARTED {steps} RUN_FINISHED")), expected, "{steps}");
    }
}
