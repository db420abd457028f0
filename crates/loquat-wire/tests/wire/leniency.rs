//! Chunks, the shapes of 0.x, and streams that break the rules.

use loquat_core::{EventKind, RunStatus};
use loquat_wire::{Collected, Decoder, Protocol, ag_ui};
use serde_json::json;

use crate::{decode, events_json, fold, messages_json, rules, sse, texts};

#[test]
fn each_owner_has_its_own_lane_of_chunks() {
    let decoded = decode(sse(r#"
        {"type":"TEXT_MESSAGE_CHUNK","messageId":"s","delta":"1","subagentRunId":"x"}
        {"type":"TEXT_MESSAGE_CHUNK","delta":"2"}
        {"type":"TEXT_MESSAGE_CHUNK","messageId":"p","role":"user"}
        {"type":"TEXT_MESSAGE_CHUNK","delta":"3"}
        {"type":"TEXT_MESSAGE_CHUNK","delta":"4","subagentRunId":"x"}
        {"type":"REASONING_MESSAGE_CHUNK","messageId":"r"}
        {"type":"STEP_STARTED","stepName":"n","subagentRunId":"x"}
        {"type":"RUN_ERROR","message":"no"}
    "#));
    assert_eq!(rules(&decoded), []);
    assert_eq!(
        events_json(&decoded.events),
        json!([
            {"type": "TEXT_MESSAGE_START", "messageId": "s", "role": "assistant", "subagentRunId": "x"},
            {"type": "TEXT_MESSAGE_CONTENT", "messageId": "s", "delta": "1", "subagentRunId": "x"},
            {"type": "TEXT_MESSAGE_CONTENT", "messageId": "s", "delta": "2", "subagentRunId": "x"},
            {"type": "TEXT_MESSAGE_START", "messageId": "p", "role": "user"},
            {"type": "TEXT_MESSAGE_CONTENT", "messageId": "p", "delta": "3"},
            {"type": "TEXT_MESSAGE_CONTENT", "messageId": "s", "delta": "4", "subagentRunId": "x"},
            {"type": "TEXT_MESSAGE_END", "messageId": "p"},
            {"type": "REASONING_MESSAGE_START", "messageId": "r", "role": "reasoning"},
            {"type": "TEXT_MESSAGE_END", "messageId": "s", "subagentRunId": "x"},
            {"type": "STEP_STARTED", "stepName": "n", "subagentRunId": "x"},
            {"type": "REASONING_MESSAGE_END", "messageId": "r"},
            {"type": "RUN_ERROR", "message": "no"},
        ])
    );
}

#[test]
fn thinking_gets_ids_that_differ_between_runs() {
    let run = |id: &str| {
        let lines = r#"
            {"type":"RUN_STARTED","threadId":"t","runId":"RUN"}
            {"type":"THINKING_START","title":"Hm"}
            {"type":"THINKING_TEXT_MESSAGE_START"}
            {"type":"THINKING_TEXT_MESSAGE_CONTENT","delta":"RUN"}
            {"type":"THINKING_TEXT_MESSAGE_END"}
            {"type":"THINKING_END"}"#;
        decode(sse(&lines.replace("\"RUN\"", &format!("\"{id}\""))))
    };
    let mut both = run("one");
    both.events.extend(run("two").events);
    assert_eq!(texts(&both), json!(["one", "two"]));
    assert_eq!(messages_json(&fold(&both))[0]["role"], "reasoning");
    assert_eq!(rules(&both), [(2, "legacy-event")]);
}

#[test]
fn binary_parts_become_media() {
    let messages = json!([{"id": "u", "role": "user", "content": [
        {"type": "binary", "mimeType": "image/png", "data": "AA==", "filename": "a.png"},
        {"type": "binary", "mimeType": "audio/wav", "url": "https://example.com/a", "data": null},
        {"type": "binary", "mimeType": "application/pdf", "id": "file-1"},
    ]}]);
    let read = ag_ui::messages_from_json(&messages.to_string()).unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&ag_ui::messages_to_json(&read)).unwrap()[0]["content"],
        json!([
            {"type": "image", "source": {"type": "data", "value": "AA==", "mimeType": "image/png"},
             "metadata": {"filename": "a.png"}},
            {"type": "audio", "source": {"type": "url", "value": "https://example.com/a", "mimeType": "audio/wav"}},
            {"type": "document", "source": {"type": "file", "value": "file-1", "mimeType": "application/pdf"}},
        ])
    );
}

#[test]
fn content_survives_wrong_and_missing_fields() {
    let decoded = decode(sse(r#"
        {"type":"TEXT_MESSAGE_CONTENT","messageId":1,"delta":"a"}
        {"type":"TEXT_MESSAGE_CONTENT","messageId":1,"delta":"b"}
        {"type":"TEXT_MESSAGE_CONTENT","messageId":"1","delta":42,"timestamp":1.5}
        {"type":"TOOL_CALL_RESULT","toolCallId":"c","content":[{"rows":2}]}
        {"type":"TEXT_MESSAGE_CHUNK","delta":"no id"}
        {"type":"MESSAGES_SNAPSHOT","messages":null}
        {"type":"STATE_SNAPSHOT"}
        {"delta":"no type"}
        {"type":""}
    "#));
    assert_eq!(texts(&decoded), json!(["ab42", "[{\"rows\":2}]", "no id"]));
    let (wrong, missing) = ("wrong-type", "missing-field");
    assert_eq!(
        rules(&decoded),
        [(1, wrong), (2, wrong), (3, wrong), (3, wrong), (4, wrong), (4, missing)]
            .into_iter()
            .chain((5..=9).map(|number| (number, missing)))
            .collect::<Vec<_>>()
    );
}

#[test]
fn unknown_material_is_stripped_and_named_once() {
    let decoded = decode(sse(r#"
        {"type":"MESSAGES_SNAPSHOT","messages":[{"id":"x","role":"robot"},{"id":"u","role":"user","content":[{"type":"smell"},{"type":"text","text":"hi"}]}]}
        {"type":"STEP_STARTED","stepName":"a","extra":1,"unset":null}
        {"type":"STEP_STARTED","stepName":"b","extra":1}
        {"type":"NEW\n\u001b[2J"}
    "#));
    assert_eq!(texts(&decoded), json!(["hi"]));
    assert_eq!(
        rules(&decoded),
        [(1, "unknown-role"), (1, "unknown-part"), (2, "unknown-field"), (4, "unknown-event")]
    );
    assert!(!decoded.diagnostics[3].message.contains(char::is_control));
}

#[test]
fn null_is_absent_with_a_warning() {
    let decoded = decode(sse(r#"{"type":"TEXT_MESSAGE_START","messageId":"m","role":null}"#));
    assert_eq!(decoded.events, decode(sse(r#"{"type":"TEXT_MESSAGE_START","messageId":"m"}"#)).events);
    assert_eq!(rules(&decoded), [(1, "null-field")]);
}

#[test]
fn a_malformed_patch_changes_nothing() {
    let decoded =
        decode(sse(r#"{"type":"STATE_DELTA","delta":[{"op":"add","path":"/a","value":1},{"op":"add"}]}"#));
    assert_eq!(rules(&decoded), [(1, "wrong-type")]);
    let mut conversation = loquat_core::Conversation::default();
    assert!(conversation.apply(decoded.events[0].clone()).is_err());
    assert_eq!(conversation.state(), &json!({}));
}

#[test]
fn skipping_raw_events_keeps_a_langgraph_interrupt() {
    let body = sse(r#"
        {"type":"RUN_STARTED","threadId":"t","runId":"r","rawEvent":{"a":[1]}}
        {"type":"RAW","event":{"a":"\ud83d"}}
        {"type":"CUSTOM","rawEvent":{"id":"i"},"name":"on_interrupt","value":"\"Go on?\""}
        {"type":"RUN_FINISHED","threadId":"t","runId":"r"}
    "#);
    let mut decoded = Collected::default();
    Decoder::new(Protocol::AgUi).skip_raw().push(body.as_bytes(), &mut decoded);
    assert_eq!(decoded.events[0].raw, None);
    assert!(!decoded.events.iter().any(|event| matches!(event.kind, EventKind::Raw { .. })));
    let RunStatus::Interrupted(interrupts) = fold(&decoded).run().status.clone() else {
        panic!("{decoded:?}")
    };
    assert_eq!((interrupts[0].id.as_str(), interrupts[0].message.as_deref()), ("i", Some("Go on?")));
}
