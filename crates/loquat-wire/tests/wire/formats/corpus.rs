//! Recorded streams and AgentKit's fixtures, which are kept outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};

use loquat_core::{EventKind, Resume, Severity};
use loquat_wire::{ag_ui, recording};

use super::strict::violations;
use super::*;

const FOLDERS: [(&str, Protocol); 3] = [("agentkit", AgentKit), ("aisdk", AiSdk), ("tenevent", AgenticSse)];

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    crate::corpus::files(&format!("../{folder}"), extension)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn request(protocol: Protocol, stream: &Path) -> RunInput {
    let Ok(body) = fs::read(stream.with_extension("request.json")) else { return asking("r") };
    RunInput { run_id: "r".into(), ..protocol.parse_request(&body).unwrap() }
}

/// Everything that an expected file may hold, but `uiMessage` and `lastStepText`.
fn result(conversation: &Conversation) -> Value {
    let (mut result, run) = (gist(conversation), conversation.run());
    let calls = conversation.messages().flat_map(Message::tool_calls);
    let citations = conversation.citations(*conversation.path().last().unwrap());
    let questions = bodies(conversation)
        .filter_map(|body| if let Body::Questions(card) = body { Some(card) } else { None });
    result["summaries"] = calls.map(|call| json!(call.summary)).collect();
    result["citations"] =
        citations.map(|citation| json!({"title": citation.title, "url": citation.url})).collect();
    result["questions"] =
        questions.flat_map(|card| &card.questions).map(|question| json!(question.id)).collect();
    result["followups"] = json!(run.followups);
    result["title"] = json!(conversation.title());
    result["canRetry"] = json!(run.can_retry);
    result["cancelled"] = json!(run.status == RunStatus::Cancelled);
    result
}

/// The last message of the next request.
fn ui_message(conversation: &Conversation) -> Value {
    let input = RunInput { messages: conversation.messages().cloned().collect(), ..RunInput::default() };
    let request: Value = serde_json::from_str(&AiSdk.request_body(&input)).unwrap();
    request["messages"].as_array().unwrap().last().unwrap().clone()
}

#[test]
fn streams_give_their_expected_results() {
    for (folder, protocol) in FOLDERS {
        for path in files(folder, ".sse") {
            let (bytes, input, name) = (fs::read(&path).unwrap(), request(protocol, &path), path.display());
            let whole = decode(protocol, &input, &bytes);
            for size in [1, 2, 7, 64] {
                assert_eq!(feed(Decoder::new(protocol).answering(&input), &bytes, size), whole, "{name}");
            }
            assert_eq!(recording::decode(&bytes, &mut Collected::default()).unwrap(), protocol, "{name}");
            let is_faulty =
                ["truncated", "invalid-frames"].iter().any(|word| name.to_string().contains(word));
            assert_eq!(violations(protocol, &bytes).is_empty(), !is_faulty, "{name}");

            let conversation = fold(&input, &whole.events);
            let (found, expected) = (result(&conversation), read_json(&path.with_extension("expected.json")));
            for (key, expected) in expected.as_object().unwrap() {
                if !["by", "lastStepText", "uiMessage"].contains(&key.as_str()) {
                    assert_eq!(&found[key], expected, "{name}: {key}");
                }
            }
            if protocol == AiSdk {
                // What the official reader built is what goes back, but a message needs an id and has ended.
                let text = expected["uiMessage"].to_string().replace("\"streaming\"", "\"done\"");
                let (mut expected, found): (Value, _) =
                    (serde_json::from_str(&text).unwrap(), ui_message(&conversation));
                if expected["id"] == "" {
                    expected["id"] = found["id"].clone();
                }
                assert_eq!(found, expected, "{name}");
                let request = json!({"id": "t", "messages": [expected]}).to_string();
                let parsed = AiSdk.parse_request(request.as_bytes()).unwrap();
                assert_eq!(ui_message(&fold(&parsed, &[])), found, "{name}");
            }
        }
    }
}

#[test]
fn streams_pass_through_every_format() {
    for (folder, protocol) in FOLDERS.into_iter().chain([("agui/streams", AgUi)]) {
        for path in files(folder, ".sse") {
            let (input, name) = (request(protocol, &path), path.display());
            let events = decode(protocol, &input, fs::read(&path).unwrap()).events;
            let direct = fold(&input, &events);
            let runs =
                events.iter().filter(|event| matches!(event.kind, EventKind::RunStarted { .. })).count();
            for &other in Protocol::ALL.iter().filter(|other| protocol != AgUi || **other != AgUi) {
                let bytes = encode(other, &input, &events);
                let relayed = fold(&input, &decode(other, &input, &bytes).events);
                let (mut expected, mut found) = (gist(&direct), gist(&relayed));
                let faults = violations(other, bytes.as_bytes());
                assert!(
                    faults.iter().all(|fault| fault.ends_with("truncated")),
                    "{name} {other:?}: {faults:?}"
                );
                assert_eq!(faults.is_empty(), expected["outcome"] != "truncated", "{name} {other:?}");
                if other == AgUi {
                    assert!(relayed.messages().eq(direct.messages()), "{name}");
                    assert_eq!(result(&relayed), result(&direct), "{name}");
                    let saved =
                        ag_ui::messages_from_json(&ag_ui::messages_to_json(direct.messages())).unwrap();
                    assert!(saved.iter().eq(direct.messages()), "{name}");
                } else if other == AiSdk && protocol == AiSdk {
                    assert_eq!(ui_message(&relayed)["parts"].as_array().unwrap().len(), {
                        let parts = ui_message(&direct)["parts"].as_array().unwrap().clone();
                        parts.len() + usize::from(parts[0]["type"] != "step-start")
                    });
                }
                // Named events cannot take back a call.
                if matches!(other, AgentKit | AgenticSse) && path.ends_with("reset-step.sse") {
                    expected["tools"] = json!(["weather"]);
                }
                if other == AgentKit {
                    (expected["reasoning"], found["reasoning"]) = (Value::Null, Value::Null);
                }
                if expected["outcome"] == "interrupted"
                    && found["outcome"] == "error"
                    && (other != AiSdk || protocol == AgUi)
                {
                    expected["outcome"] = json!("error");
                }
                // A stream that goes on from its request makes that request's calls again.
                if runs == 1 && input.messages.last().is_none_or(|last| last.role == Role::User)
                    || other == protocol
                {
                    assert_eq!(found, expected, "{name} {other:?}");
                }
            }
        }
    }
}

#[test]
fn ai_sdk_requests_are_reproduced() {
    for path in files("aisdk", ".request.json") {
        let input = AiSdk.parse_request(&fs::read(&path).unwrap()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&AiSdk.request_body(&input)).unwrap(), read_json(&path));
    }
    for path in files("aisdk", "approval-1.sse") {
        let first = request(AiSdk, &path);
        let asked = fold(&first, &decode(AiSdk, &first, fs::read(&path).unwrap()).events);
        let RunStatus::Interrupted(interrupts) = &asked.run().status else { panic!("not interrupted") };
        for (approved, file) in
            [(true, "approval-2-approved.request.json"), (false, "approval-2-denied.request.json")]
        {
            let (interrupt_id, payload) = (interrupts[0].id.clone(), Some(json!({"approved": approved})));
            let resume = vec![Resume { interrupt_id, payload, ..Resume::default() }];
            let input = RunInput { messages: asked.messages().cloned().collect(), resume, ..first.clone() };
            let request: Value = serde_json::from_str(&AiSdk.request_body(&input)).unwrap();
            assert_eq!(request, read_json(&path.with_file_name(file)));
        }
    }
}

#[test]
fn agentkit_fixtures_decode_and_encode() {
    for path in files("agentkit/fixtures", ".json") {
        let (fixture, file) = (read_json(&path), path.display());
        let name = fixture["event"].as_str().unwrap();
        let data = fixture["rawData"].as_str().map_or_else(|| fixture["payload"].to_string(), String::from);
        let (mut decoder, mut sink) = (Decoder::new(AgentKit), Collected::default());
        decoder.push(format!("event: {name}\ndata: {data}\n\n").as_bytes(), &mut sink);
        let is_valid = sink.diagnostics.iter().all(|found| found.severity != Severity::Violation);
        assert_eq!(fixture["valid"], is_valid, "{file}");
        if !is_valid {
            assert_eq!(sink.events, [], "{file}");
            continue;
        }
        let is_custom = sink.events.iter().any(|event| matches!(event.kind, EventKind::Custom { .. }));
        assert_eq!(fixture["kind"] == "domain", is_custom, "{file}");
        // Usage and the final text are written when the turn ends.
        if name != "done" && name != "error" {
            decoder.push_frame(Some("done"), r#"{"turnId":"end"}"#, &mut sink);
        }
        let (mut encoder, mut bytes) = (Encoder::new(AgentKit), Vec::new());
        sink.events.iter().for_each(|event| encoder.encode(event, &mut bytes));
        (0..3).for_each(|_| encoder.heartbeat(&mut bytes));
        let payload =
            if fixture["roundTrip"] == true { fixture["payload"].clone() } else { json!({"delta": "x"}) };
        let written = frames(str::from_utf8(&bytes).unwrap());
        assert!(written.contains(&(name.into(), payload)), "{file}: {written:?}");
    }
}
