//! The body that starts a run.

use loquat_core::{Message, Role, RunInput};
use loquat_wire::Protocol;
use serde_json::{Value, json};

#[test]
fn protocols_are_found_by_name() {
    assert_eq!(Protocol::from_name("AG-UI"), Some(Protocol::AgUi));
    assert_eq!(Protocol::from_name("agui"), None);
}

#[test]
fn activities_are_stripped_and_empty_fields_are_sent() {
    let messages = vec![Message::new("a", Role::Activity), Message::with_text("u", Role::User, "Hi")];
    let input = RunInput { thread_id: "t".into(), run_id: "r".into(), messages, ..RunInput::default() };
    assert_eq!(
        serde_json::from_str::<Value>(&Protocol::AgUi.request_body(&input)).unwrap(),
        json!({
            "threadId": "t", "runId": "r", "protocolVersion": "1.0", "state": {}, "tools": [], "context": [],
            "forwardedProps": {}, "messages": [{"id": "u", "role": "user", "content": "Hi"}],
        })
    );
}

#[test]
fn a_bad_request_names_its_fault() {
    for (body, message) in [
        ("", "the JSON stops before its end"),
        ("[]", "the request must be an object"),
        (r#"{"threadId":"t","messages":[]}"#, "the request: runId is missing"),
        (r#"{"threadId":"t","runId":"r","messages":{}}"#, "the request: messages must be an array"),
        (
            r#"{"threadId":"t","runId":"r","messages":[{"id":"u","role":"user"}]}"#,
            "a message: content is missing",
        ),
    ] {
        assert_eq!(Protocol::AgUi.parse_request(body.as_bytes()).unwrap_err().message, message);
    }
    let odd = "\u{feff}{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[],\"tools\":null,\"extra\":1}";
    assert_eq!(Protocol::AgUi.parse_request(odd.as_bytes()).unwrap().run_id, "r");
}
