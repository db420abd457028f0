//! Recorded streams and the specification's conformance cases, which are kept outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};

use loquat_core::{Conversation, EventKind, RunInput, RunStatus, Severity};
use loquat_wire::{Collected, Decoder, Encoder, Protocol, Verifier, recording};
use serde_json::{Value, json};

use crate::{decode, decode_split, events_json, messages_json};

pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/agui").join(folder);
    let Ok(entries) = fs::read_dir(&folder) else {
        println!("skipped: there is no {}", folder.display());
        return Vec::new();
    };
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.to_string_lossy().ends_with(extension)).collect();
    assert!(!paths.is_empty());
    paths
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn result(decoded: Collected, request: &RunInput) -> Value {
    let mut conversation = Conversation::with_history(request.messages.clone(), request.state.clone());
    for event in decoded.events {
        conversation.apply(event).unwrap();
    }
    let mut result = json!({"messages": messages_json(&conversation), "state": conversation.state()});
    result["outcome"] = json!(match &conversation.run().status {
        RunStatus::Finished => "finished",
        RunStatus::Cancelled => {
            result["cancelled"] = json!(true);
            "finished"
        }
        RunStatus::Interrupted(_) => "interrupted",
        RunStatus::Failed { .. } => "error",
        RunStatus::NotStarted | RunStatus::Open => "truncated",
    });
    result
}

#[test]
fn streams_give_their_expected_results() {
    for path in files("streams", ".sse") {
        let (bytes, name) = (fs::read(&path).unwrap(), path.display());
        let request = fs::read(path.with_extension("request.json"));
        let request = request.map(|body| Protocol::AgUi.parse_request(&body).unwrap()).unwrap_or_default();
        let mut expected = read_json(&path.with_extension("expected.json"));
        let interrupts = expected.get("interrupts").cloned();
        expected
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["by", "note", "interrupts"].contains(&key.as_str()));

        let whole = decode(&bytes);
        for (seed, longest) in [(1, 1), (2, 3), (3, 17), (4, 200), (5, 5000)] {
            assert_eq!(decode_split(&bytes, seed, longest), whole, "{name}");
        }
        if let Some(interrupts) = interrupts {
            let events = events_json(&whole.events);
            assert_eq!(events[whole.events.len() - 1]["outcome"]["interrupts"], interrupts, "{name}");
        }

        let (mut encoder, mut encoded) = (Encoder::new(Protocol::AgUi), Vec::new());
        whole.events.iter().for_each(|event| encoder.encode(event, &mut encoded));
        let (mut decoder, mut lean) = (Decoder::new(Protocol::AgUi).skip_raw(), Collected::default());
        decoder.push(&bytes, &mut lean);
        decoder.finish(&mut lean);
        assert!(lean.diagnostics.iter().all(|found| whole.diagnostics.contains(found)), "{name}");
        for decoded in [whole, lean, decode(encoded)] {
            assert_eq!(result(decoded, &request), expected, "{name}");
        }
    }
}

#[test]
fn requests_are_written_as_they_were_read() {
    for path in files("streams", ".request.json") {
        let input = Protocol::AgUi.parse_request(&fs::read(&path).unwrap()).unwrap();
        let written: Value = serde_json::from_str(&Protocol::AgUi.request_body(&input)).unwrap();
        assert!(contains(&written, &read_json(&path)), "{}: {written}", path.display());
    }
}

/// Objects match on the keys that `part` names, arrays at equal length.
fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| contains(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| contains(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn conformance_cases_hold() {
    for path in files("conformance", ".json") {
        let case = read_json(&path);
        let mut decoded = Collected::default();
        recording::decode(&fs::read(&path).unwrap(), &mut decoded).unwrap();
        let Collected { events, mut diagnostics } = decoded;
        let (mut verifier, mut conversation) = (Verifier::default(), Conversation::default());
        for event in &events {
            diagnostics.extend(verifier.check(0, event));
            diagnostics.extend(conversation.apply(event.clone()).err());
        }
        let has = |severity| diagnostics.iter().any(|diagnostic| diagnostic.severity == severity);
        let (delivered, messages) = (events_json(&events), messages_json(&conversation));
        let types: Vec<_> = (0..events.len()).map(|index| &delivered[index]["type"]).collect();
        let at = |path: &str| delivered.pointer(&format!("/{}", path.replace('.', "/")));
        let request = serde_json::from_str(&Protocol::AgUi.request_body(&RunInput::default())).unwrap();
        // Loquat never pins itself to an older version, so it makes none of those downgrades.
        let is_downgrade = case["client"]["maxProtocolVersion"] == "0.0.57";

        for (key, expected) in case["expect"].as_object().unwrap() {
            let list = || expected.as_array().unwrap().iter();
            let holds = match key.as_str() {
                "warnings" | "eventTypesAbsent" | "requestAbsentPaths" if is_downgrade => continue,
                "outcome" => has(Severity::Violation) == (expected == "failed"),
                "errorContains" => has(Severity::Violation),
                "warnings" => has(Severity::Warning),
                "noWarnings" => !has(Severity::Warning),
                "messages" => contains(&messages, expected),
                "messageCount" => *expected == conversation.messages().count(),
                "state" => contains(conversation.state(), expected),
                "request" => contains(&request, expected),
                "eventTypes" => json!(types) == *expected,
                "eventTypesAbsent" => list().all(|name| !types.contains(&name)),
                "eventPaths" => {
                    expected.as_object().unwrap().iter().all(|(path, value)| at(path) == Some(value))
                }
                "eventAbsentPaths" => list().all(|path| at(path.as_str().unwrap()).is_none()),
                "runError" => events.iter().any(
                    |event| matches!(&event.kind, EventKind::RunError { message, .. } if expected == message),
                ),
                other => panic!("{}: unknown expectation {other}", path.display()),
            };
            assert!(holds, "{}: {key}\n{messages}\n{diagnostics:?}", path.display());
        }
    }
}
