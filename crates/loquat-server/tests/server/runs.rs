use std::sync::mpsc;
use std::time::Duration;

use loquat_server::MAX_BODY_BYTES;
use tokio::time::timeout;

use super::*;

#[tokio::test]
async fn events_arrive_as_an_unbuffered_stream() {
    let response = Server::start(echo, |_| {}).run(&[]).await;
    let headers = response.headers();
    assert_eq!(headers["content-type"], "text/event-stream");
    assert_eq!(headers["cache-control"], "no-cache, no-transform");
    assert_eq!(headers["x-accel-buffering"], "no");
    assert_eq!(response.text().await.unwrap(), "data: {\"type\":\"STEP_STARTED\",\"stepName\":\"Hi\"}\n\n");
}

#[tokio::test]
async fn ready_events_go_out_together_without_waiting_for_more() {
    let agent = |_, _| stream::iter(["a", "b", "c"].map(step)).chain(stream::pending()).boxed();
    let first = Server::start(agent, |_| {}).run(&[]).await.chunk().await.unwrap().unwrap();
    assert_eq!(str::from_utf8(&first).unwrap().matches("data: ").count(), 3);
}

#[tokio::test]
async fn an_endless_agent_is_sent_in_order() {
    let agent = |_, _| stream::iter(0u64..).map(|number| step(number.to_string())).boxed();
    let mut response = Server::start(agent, |_| {}).run(&[]).await;
    let mut text = String::new();
    while text.len() < 200_000 {
        text += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    for (number, event) in text.split("\n\n").take(3000).enumerate() {
        assert!(event.ends_with(&format!("\"{number}\"}}")), "{event}");
    }
}

#[tokio::test]
async fn a_silent_run_has_heartbeats() {
    let mut response = Server::start(|_, _| stream::pending().boxed(), |_| {}).run(&[]).await;
    tokio::time::pause();
    for _ in 0..2 {
        assert!(response.chunk().await.unwrap().unwrap().starts_with(loquat_wire::HEARTBEAT));
    }
}

#[tokio::test]
async fn hanging_up_cancels_a_silent_run() {
    let (sender, receiver) = mpsc::channel();
    let agent = move |_, cancel| {
        sender.send(cancel).unwrap();
        stream::pending().boxed()
    };
    let response = Server::start(agent, |_| {}).run(&[]).await;
    let cancel: Cancel = receiver.recv().unwrap();
    assert!(!cancel.is_cancelled());
    drop(response);
    timeout(Duration::from_secs(10), cancel.cancelled()).await.expect("cancelled before any heartbeat");
}

#[tokio::test]
async fn bad_requests_are_refused_with_a_reason() {
    let server = Server::start(echo, |_| {});
    let post = |body: String| server.request(Method::POST, "/agent").body(body).send();
    for body in ["", "{", "[]", r#"{"threadId":"t","runId":"r","messages":7}"#] {
        let detail = refusal(post(body.into()).await.unwrap(), 400).await;
        assert!(detail.starts_with("This is not an AG-UI request: "), "{detail}");
    }
    assert!(refusal(post(" ".repeat(MAX_BODY_BYTES + 1)).await.unwrap(), 413).await.contains("32 MiB"));
    assert_eq!(post(RUN.to_owned() + &" ".repeat(3 << 20)).await.unwrap().status(), 200);
    assert!(refusal(server.request(Method::GET, "/agent").send().await.unwrap(), 405).await.contains("POST"));
}

#[tokio::test]
async fn other_formats_have_their_own_route_header_and_heartbeat() {
    let (sender, inputs) = mpsc::channel();
    let agent = move |input, _| {
        sender.send(input).unwrap();
        stream::pending().boxed()
    };
    let server = Server::start(agent, |_| {});
    let post = |path, body: &'static str| server.request(Method::POST, path).body(body).send();
    assert!(refusal(post("/agent/soap", "{}").await.unwrap(), 404).await.contains("agentic-sse"));
    assert!(refusal(post("/agent/agentkit", RUN).await.unwrap(), 400).await.contains("text is missing"));

    let ai_sdk = post("/agent/ai-sdk", r#"{"messages":[]}"#).await.unwrap();
    assert_eq!(ai_sdk.headers()["x-vercel-ai-ui-message-stream"], "v1");
    let mut agentkit = post("/agent/agentkit", r#"{"text":"Hi"}"#).await.unwrap();
    let [first, second]: [loquat_core::RunInput; 2] = [(); 2].map(|()| inputs.recv().unwrap());
    assert!(first.thread_id != second.thread_id && first.run_id != second.run_id);

    tokio::time::pause();
    assert!(agentkit.chunk().await.unwrap().unwrap().starts_with(b"event: heartbeat\ndata: {\"seq\":1}\n\n"));
}
