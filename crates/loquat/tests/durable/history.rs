//! What an upstream is sent, with and without restarts.

use std::sync::mpsc;

use loquat_core::{Conversation, Message, Role, RunInput};
use loquat_wire::{Collected, Decoder, Protocol};

use super::*;

/// For each format an answer with all that it wants back, and a piece of that.
const ANSWERS: [(Protocol, &str, &str); 4] = [
    (
        Protocol::AgUi,
        r#"{"type":"RUN_STARTED","threadId":"t","runId":"r"}
        {"type":"REASONING_MESSAGE_CHUNK","messageId":"r","delta":"Hm"}
        {"type":"REASONING_ENCRYPTED_VALUE","subtype":"message","entityId":"r","encryptedValue":"sealed"}
        {"type":"TEXT_MESSAGE_CHUNK","messageId":"a","delta":"One\u0000","metadata":{"z":0.1,"a":[null]}}
        {"type":"TOOL_CALL_CHUNK","toolCallId":"c","toolCallName":"look","parentMessageId":"a","delta":"{ \"b\":1 }"}
        {"type":"REASONING_ENCRYPTED_VALUE","subtype":"tool-call","entityId":"c","encryptedValue":"signed"}
        {"type":"TOOL_CALL_RESULT","messageId":"o","toolCallId":"c","content":[{"type":"text","text":"seen"}]}
        {"type":"STATE_SNAPSHOT","snapshot":{"z":1,"a":2}}
        {"type":"TEXT_MESSAGE_CHUNK","messageId":"b","delta":"Sunny"}
        {"type":"RUN_FINISHED","threadId":"t","runId":"r"}"#,
        "signed",
    ),
    (
        Protocol::AiSdk,
        r#"{"type":"start","messageId":"m","messageMetadata":{"z":1}}
        {"type":"start-step"}
        {"type":"reasoning-start","id":"0"}
        {"type":"reasoning-delta","id":"0","delta":"Hm"}
        {"type":"reasoning-end","id":"0","providerMetadata":{"p":{"signature":"signed"}}}
        {"type":"tool-input-available","toolCallId":"c","toolName":"look","input":{"b":1,"a":2},"title":"Looking"}
        {"type":"tool-output-available","toolCallId":"c","output":{"sky":"clear"}}
        {"type":"finish-step"}
        {"type":"start-step"}
        {"type":"source-url","sourceId":"s","url":"https://example.com/"}
        {"type":"data-forecast","id":"f","data":[21]}
        {"type":"file","url":"data:image/png;base64,AAAA","mediaType":"image/png"}
        {"type":"text-start","id":"0"}
        {"type":"text-delta","id":"0","delta":"Sunny"}
        {"type":"text-end","id":"0"}
        {"type":"finish"}"#,
        "data-forecast",
    ),
    (
        Protocol::AgentKit,
        r#"event: loaded|{"turnId":"t","provider":"p","model":"m"}
        event: token|{"delta":"Draft"}
        event: message|{"text":"Sunny"}
        event: done|{"turnId":"t"}"#,
        r#""threadId":"t""#,
    ),
    (
        Protocol::AgenticSse,
        r#"event: interim_text|{"content":"Hm"}
        event: tool_use|{"tool":"look","input":{},"round":1}
        event: tool_result|{"tool":"look","summary":"seen"}
        event: text|{"content":"Draft"}
        event: text_bulk|{"content":"Sunny"}
        event: done|{}"#,
        "Sunny",
    ),
];

const QUESTIONS: [&str; 3] = ["one", "two", "three"];

fn sse(lines: &str) -> String {
    let event = |line: &str| match line.trim().split_once('|') {
        Some((name, data)) => format!("{name}\ndata: {data}\n\n"),
        None => format!("data: {}\n\n", line.trim()),
    };
    lines.lines().map(event).collect()
}

/// The requests that the agent gets in three turns.
async fn through_server(
    protocol: Protocol,
    lines: &'static str,
    flags: &[&str],
    restarts: bool,
) -> Vec<String> {
    let (sender, requests) = mpsc::channel();
    let agent = serve_agent(move |request| (sender.send(request), sse(lines).into()).1);
    let data = tempfile::tempdir().unwrap();
    let start = || Node::start(&agent, data.path(), &[&["--protocol", protocol.name()], flags].concat());
    let mut node = start();
    for question in QUESTIONS {
        let mut body = saying(question);
        body["runId"] = format!("run-{question}").into();
        node.ok(START, body).await;
        assert_eq!(node.settled("t").await["lastRun"]["status"], "finished");
        if restarts {
            drop(node);
            node = start();
        }
    }
    requests.try_iter().collect()
}

/// The same from a client that talks straight to the agent, and keeps all in memory.
fn direct(protocol: Protocol, lines: &str) -> Vec<String> {
    let mut conversation = Conversation::default();
    let requests = QUESTIONS.map(|question| {
        conversation.push(Message::with_text(question, Role::User, question));
        let input = RunInput {
            thread_id: "t".into(),
            run_id: format!("run-{question}"),
            messages: conversation.messages().cloned().collect(),
            state: Some(conversation.state().clone()),
            forwarded_props: (protocol == Protocol::AgentKit).then(|| json!({ "threadId": "t" })),
            ..RunInput::default()
        };
        let (mut decoder, mut decoded) = (Decoder::new(protocol).answering(&input), Collected::default());
        decoder.push(sse(lines).as_bytes(), &mut decoded);
        decoder.finish(&mut decoded);
        decoded.events.into_iter().for_each(|event| conversation.apply(event).unwrap());
        protocol.request_body(&input)
    });
    requests.into()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restart_changes_nothing_that_an_agent_is_sent_in_any_format() {
    for (protocol, lines, piece) in ANSWERS {
        let expected = direct(protocol, lines);
        assert!(expected[2].contains(piece), "{}", expected[2]);
        assert_eq!(through_server(protocol, lines, &[], false).await, expected);
        assert_eq!(through_server(protocol, lines, &[], true).await, expected);
        assert_eq!(
            through_server(protocol, lines, &["--database", &postgres::database()], true).await,
            expected
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_with_a_memory_is_sent_only_each_question() {
    let requests = through_server(Protocol::AgUi, ANSWERS[0].1, &["--agent-memory"], true).await;
    let sent = requests.iter().map(|request| texts(&serde_json::from_str(request).unwrap()).join(" "));
    assert_eq!(sent.collect::<Vec<_>>(), QUESTIONS);
}
