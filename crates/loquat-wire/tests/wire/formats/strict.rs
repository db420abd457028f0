//! The strict rules, and answers in another format than the expected one.

use loquat_core::{Diagnostic, Severity};
use loquat_wire::{Sink, Verifier};

use super::*;

#[derive(Default)]
struct Checker {
    verifier: Verifier,
    number: usize,
    found: Vec<Diagnostic>,
}

impl Sink for Checker {
    fn event(&mut self, event: Event) {
        self.found.extend(self.verifier.check(self.number, &event));
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.found.push(diagnostic);
    }

    fn position(&mut self, number: usize) {
        self.number = number;
    }

    fn frame(&mut self, protocol: Protocol, name: &str, data: &str) {
        self.found.extend(self.verifier.check_frame(self.number, protocol, name, data));
    }
}

/// Each violation, as its event's number and its rule.
pub fn violations(protocol: Protocol, bytes: &[u8]) -> Vec<String> {
    let (mut decoder, mut checker) = (Decoder::new(protocol), Checker::default());
    decoder.push(bytes, &mut checker);
    decoder.finish(&mut checker);
    checker.found.extend(checker.verifier.finish(checker.number));
    let found = checker.found.iter().filter(|found| found.severity == Severity::Violation);
    found.map(|found| format!("{} {}", found.event, found.rule)).collect()
}

#[test]
fn each_rule_is_found_at_its_event() {
    let short = [
        ("LOADED", r#"loaded {"turnId":"t","provider":"p","model":"m"}"#),
        ("DONE", r#"done {"turnId":"t"}"#),
        ("TOKEN", r#"token {"delta":"a"}"#),
        ("USE", r#"tool_use {"tool":"a","input":{},"round":1}"#),
        ("FAIL", r#"error {"message":"m","canRetry":true}"#),
        ("OPEN", r#"text-start {"id":"0"}"#),
        ("OUTPUT", r#"tool-output-available {"toolCallId":"c","output":null}"#),
    ];
    for (protocol, steps, expected) in [
        (
            AgentKit,
            r#"heartbeat {"seq":1}; LOADED; TOKEN; DONE; LOADED; error {"code":"c","detail":null}"#,
            "",
        ),
        (AgentKit, "TOKEN; LOADED; DONE; TOKEN", "1 first-event, 2 nested-run, 4 after-run"),
        (AgentKit, r#"LOADED; message {"text":""}; TOKEN"#, "3 after-message, 3 truncated"),
        (
            AgentKit,
            r#"LOADED; tool {"name":"a","phase":"end"}; tool {"name":"a","phase":"start"}; DONE"#,
            "2 not-open, 4 still-open",
        ),
        (
            AgentKit,
            r#"LOADED; token {"delta":1}; Bad {}; question {}; DONE"#,
            "2 wrong-type, 3 invalid-name, 4 missing-field",
        ),
        (AgenticSse, r#"USE; FAIL; done; status {"step":"s"}; own; done"#, ""),
        (
            AgenticSse,
            r#"tool_result {"tool":"a","summary":""}; USE; done; USE"#,
            "1 not-open, 3 still-open, 4 after-run",
        ),
        (
            AgenticSse,
            r#"interim_text {"content":"🙂"}; interim_commit_final {"length":3}"#,
            "2 too-long, 2 truncated",
        ),
        (AiSdk, "start; OUTPUT; OPEN; reset-step; OPEN; abort", ""),
        (AiSdk, "start-step; OUTPUT; OPEN; OPEN; finish", "2 not-open, 4 already-open, 5 still-open"),
        (
            AiSdk,
            r#"start {"messageId":null}; novel; text-delta {"id":"0","delta":""}"#,
            "1 wrong-type, 2 unknown-event, 3 not-open, 3 truncated",
        ),
        (
            AiSdk,
            r#"start; source-url {"url":"u"}; finish {"finishReason":"bored"}"#,
            "2 missing-field, 3 wrong-type",
        ),
    ] {
        let lines =
            short.iter().fold(steps.replace("; ", "\n"), |lines, (word, line)| lines.replace(word, line));
        assert_eq!(violations(protocol, body(protocol, &lines).as_bytes()).join(", "), expected, "{steps}");
    }
    let unnamed = b"data: {\"type\":\"done\"}\n\n";
    assert_eq!(violations(AgenticSse, unnamed), ["1 missing-name"]);
}

#[test]
fn an_answer_in_another_format_names_it_once_and_gives_nothing() {
    for (actual, lines) in [
        (AgUi, "RUN_STARTED\nRUN_FINISHED"),
        (AgUi, r#"RUN_ERROR {"message":"m","code":"c"}"#),
        (AiSdk, "start\nfinish"),
        (AiSdk, r#"data-note {"data":1}"#),
        (AiSdk, r#"error {"errorText":"e"}"#),
        (AgentKit, "loaded {\"turnId\":\"t\"}\ndone {\"turnId\":\"t\"}"),
        (AgentKit, r#"error {"code":"c"}"#),
        (AgentKit, r#"done {"turnId":"t"}"#),
        (AgenticSse, "status {\"step\":\"s\"}\ndone"),
        (AgenticSse, r#"error {"message":"m","canRetry":true}"#),
        (AgenticSse, "done"),
    ] {
        for &expected in Protocol::ALL {
            let (mut decoder, mut sink) = (Decoder::new(expected), Collected::default());
            decoder.push(body(actual, lines).as_bytes(), &mut sink);
            decoder.finish(&mut sink);
            assert_eq!(decoder.other_protocol(), (expected != actual).then_some(actual), "{lines}");
            assert_eq!(sink.events.is_empty(), expected != actual, "{lines}");
            if expected != actual {
                let [found] = &sink.diagnostics[..] else { panic!("{sink:?}") };
                let message =
                    format!("the answer is in the {} format, not {}", actual.name(), expected.name());
                assert_eq!((found.rule, &found.message), ("wrong-protocol", &message));
            }
        }
    }
}
