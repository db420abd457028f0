//! Each format behind `--agent`, and at `/agent/{protocol}`.

use std::sync::mpsc;

use axum::Router;
use axum::routing::post;
use loquat_core::{Conversation, Message, Role, RunInput, RunStatus};
use loquat_wire::{Collected, Decoder, Protocol};

use super::*;

/// The same answer in each format: a call of `look`, then a draft that is replaced by "Sunny".
const ANSWERS: [(Protocol, &str); 4] = [
    (
        Protocol::AgUi,
        r#"{"type":"RUN_STARTED","threadId":"t","runId":"r"}
        {"type":"TOOL_CALL_CHUNK","toolCallId":"c","toolCallName":"look","delta":"{}"}
        {"type":"TOOL_CALL_RESULT","messageId":"o","toolCallId":"c","content":"seen"}
        {"type":"TEXT_MESSAGE_CHUNK","messageId":"a","delta":"Draft"}
        {"type":"CUSTOM","name":"loquat.rewrite","value":{"id":"a","of":"text","text":"Sunny"}}
        {"type":"RUN_FINISHED","threadId":"t","runId":"r"}"#,
    ),
    (
        Protocol::AiSdk,
        r#"{"type":"start-step"}
        {"type":"tool-input-available","toolCallId":"c","toolName":"look","input":{}}
        {"type":"tool-output-available","toolCallId":"c","output":"seen"}
        {"type":"start-step"}
        {"type":"text-delta","id":"0","delta":"Draft"}
        {"type":"reset-step"}
        {"type":"text-delta","id":"0","delta":"Sunny"}
        {"type":"finish"}"#,
    ),
    (
        Protocol::AgentKit,
        r#"loaded {"turnId":"t","provider":"p","model":"m"}
        tool {"name":"look","phase":"start"}
        tool {"name":"look","phase":"end"}
        token {"delta":"Draft"}
        message {"text":"Sunny"}
        done {"turnId":"t"}"#,
    ),
    (
        Protocol::AgenticSse,
        r#"tool_use {"tool":"look","input":{},"round":1}
        tool_result {"tool":"look","summary":"seen"}
        text {"content":"Draft"}
        text_bulk {"content":"Sunny"}
        done {}"#,
    ),
];

fn sse(lines: &str) -> String {
    let event = |line: &str| match line.trim().split_once(' ') {
        Some((name, data)) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {}\n\n", line.trim()),
    };
    lines.lines().map(event).collect()
}

/// The URL of an agent that always gives this answer, and the requests that it gets.
fn agent(lines: &'static str) -> (String, mpsc::Receiver<String>) {
    let (sender, requests) = mpsc::channel();
    let agent = move |body: String| async move {
        let _ = sender.send(body);
        ([("content-type", "text/event-stream")], sse(lines))
    };
    let listener = loquat_server::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(loquat_server::serve(listener, Router::new().route("/", post(agent))));
    (url, requests)
}

async fn ask(server: &Server, protocol: Protocol) -> Conversation {
    let messages = vec![Message::with_text("u", Role::User, "Weather?")];
    let input = RunInput { thread_id: "t".into(), run_id: "r".into(), messages, ..RunInput::default() };
    let request = server.client.post(server.url.join(&format!("/agent/{}", protocol.name())).unwrap());
    let token = server.url.query().map_or("", |_| server.token());
    let answer = text(request.bearer_auth(token).body(protocol.request_body(&input))).await;
    let (mut decoder, mut decoded) = (Decoder::new(protocol).answering(&input), Collected::default());
    decoder.push(answer.as_bytes(), &mut decoded);
    decoder.finish(&mut decoded);
    assert_eq!(decoded.diagnostics, [], "{answer}");
    let mut conversation = Conversation::with_history(input.messages, None);
    decoded.events.into_iter().for_each(|event| conversation.apply(event).unwrap());
    conversation
}

fn assert_answered(conversation: &Conversation, case: &str) {
    let said = conversation.messages().filter(|message| message.role != Role::Tool).map(Message::text);
    let calls = conversation.messages().flat_map(Message::tool_calls);
    let calls: Vec<_> = calls.map(|call| (&*call.name, conversation.result_of(&call.id).is_some())).collect();
    assert_eq!((said.collect::<String>(), calls), ("Weather?Sunny".into(), vec![("look", true)]), "{case}");
    assert_eq!(conversation.run().status, RunStatus::Finished, "{case}");
}

#[tokio::test]
async fn each_format_reaches_clients_of_each() {
    for (upstream, lines) in ANSWERS {
        let (url, requests) = agent(lines);
        let server = Server::start(&mut loquat(&["serve", "--agent", &url, "--protocol", upstream.name()]));
        for &downstream in Protocol::ALL {
            assert_answered(&ask(&server, downstream).await, &format!("{upstream:?} to {downstream:?}"));
            let request = upstream.parse_request(requests.recv().unwrap().as_bytes()).unwrap();
            assert_eq!(request.messages.iter().map(Message::text).collect::<Vec<_>>(), ["Weather?"]);
        }
        assert_eq!(status(server.client.post(server.url.join("/agent/ai-sdk").unwrap())).await, 401);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_format_is_replayed_exported_and_checked() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.sse");
    for (protocol, lines) in ANSWERS {
        std::fs::write(&file, sse(lines)).unwrap();
        let exported = loquat(&["export"]).arg(&file).output().unwrap();
        let exported = String::from_utf8(exported.stdout).unwrap();
        assert!(
            exported.contains("\"finished\"") && exported.contains("Sunny") && !exported.contains("Draft")
        );

        let server = Server::start(loquat(&["serve", "--replay"]).arg(&file));
        assert_answered(&ask(&server, Protocol::AgUi).await, protocol.name());
        let url = server.url.join(&format!("/agent/{}", protocol.name())).unwrap();
        let checked = loquat(&["check", url.as_str(), "--protocol", protocol.name()]).output().unwrap();
        let report = String::from_utf8(checked.stdout).unwrap();
        assert!(report.ends_with(" 0 violations, 0 warnings\n"), "{report}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_in_another_format_names_the_flag() {
    let (url, _) = agent(ANSWERS[2].1);
    let server = Server::start(&mut loquat(&["serve", "--agent", &url]));
    for &protocol in Protocol::ALL {
        let status = ask(&server, protocol).await.run().status.clone();
        assert!(
            matches!(&status, RunStatus::Failed { message, .. } if message.ends_with("--protocol agentkit.")),
            "{status:?}"
        );
    }
    let checked = loquat(&["check", &url]).output().unwrap();
    let report = String::from_utf8(checked.stdout).unwrap();
    assert_eq!(checked.status.code(), Some(1));
    assert!(
        report.starts_with("event 1: violation [wrong-protocol]: the answer is in the agentkit format"),
        "{report}"
    );
}
