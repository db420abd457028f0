//! Uploads in the life of a thread.

use std::fs;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use axum::Router;
use axum::routing::post;
use reqwest::Method;
use serde_json::{Value, json};

use super::uploads::{ABC, Caller, json, rooted};
use super::*;

/// An agent that says nothing, and keeps what it was asked.
pub struct Listener {
    pub url: String,
    requests: Receiver<String>,
}

impl Listener {
    pub fn start() -> Self {
        let (sender, requests) = mpsc::channel();
        let agent = move |body: String| async move {
            sender.send(body).unwrap();
            let event =
                |name| format!("data: {}\n\n", json!({ "type": name, "threadId": "t", "runId": "r" }));
            ([("content-type", "text/event-stream")], event("RUN_STARTED") + &event("RUN_FINISHED"))
        };
        let listener = loquat_server::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(loquat_server::serve(listener, Router::new().route("/", post(agent))));
        Self { url, requests }
    }

    /// Sends a message with these uploads, and returns the content of each message that the agent got.
    async fn turn(&self, caller: &Caller<'_>, thread: &str, uploads: &[&Value]) -> Vec<Value> {
        assert_eq!(status(caller.post(&format!("/threads/{thread}/runs"), naming(uploads))).await, 202);
        while json(caller.get(&format!("/threads/{thread}"))).await["running"] == true {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        self.contents()
    }

    fn contents(&self) -> Vec<Value> {
        let request: Value = serde_json::from_str(&self.requests.try_recv().unwrap()).unwrap();
        request["messages"].as_array().unwrap().iter().map(|message| message["content"].clone()).collect()
    }
}

fn naming(uploads: &[&Value]) -> Value {
    let file = |upload: &&Value| json!({ "type": "document", "source": { "type": "file", "value": upload["assetId"] } });
    let parts = [json!({ "type": "text", "text": "Look" })].into_iter().chain(uploads.iter().map(file));
    json!({ "messages": [{ "id": "m", "role": "user", "content": parts.collect::<Value>() }] })
}

/// What must hold wherever the files are kept.
pub async fn life_of_a_thread(server: &Server, agent: &Listener) {
    let (ann, bob) = (Caller::guest(server).await, Caller::guest(server).await);
    let (thread, neighbour) = ("%E6%9E%87%20a%2Fb", "%E6%9E%87%20a%2Fbc");
    let mut upload = ann.upload(thread, "a.png", "image/png", "abc").await;
    let kept = ann.upload(neighbour, "a.png", "image/png", "abc").await;

    assert_eq!(status(bob.post(&format!("/threads/{thread}/runs"), naming(&[&upload]))).await, 400);
    assert_eq!(status(bob.get(&format!("/threads/{thread}"))).await, 404);

    let source = json!({ "type": "data", "value": "YWJj", "mimeType": "image/png" });
    let inline = json!({ "type": "image", "source": source, "metadata": { "filename": "a.png" } });
    assert_eq!(agent.turn(&ann, thread, &[&upload]).await[0][1], inline);
    assert_eq!(agent.turn(&ann, thread, &[]).await[0][1], inline);

    let page = json(ann.get(&format!("/threads/{thread}/messages"))).await;
    let part = &page["messages"][0]["content"][1];
    assert_eq!(part["source"]["value"], upload.as_object_mut().unwrap().remove("assetId").unwrap());
    assert_eq!(part["metadata"]["loquat.attachment"], upload);

    let export = text(ann.get(&format!("/threads/{thread}/export"))).await;
    assert_eq!(status(bob.post("/threads/copy/import", export.replace("YWJj", "YWJk"))).await, 400);
    assert_eq!(status(bob.get("/threads/copy")).await, 404);
    assert_eq!(status(bob.post("/threads/copy/import", &export)).await, 201);
    let page = json(bob.get("/threads/copy/messages")).await;
    let path = &page["messages"][0]["content"][1]["metadata"]["loquat.attachment"]["relativePath"];
    assert!(path.as_str().unwrap().ends_with(&format!("/copy/attachments/{ABC}.png")), "{path}");

    assert_eq!(status(bob.request(Method::DELETE, &format!("/threads/{thread}"))).await, 404);
    assert_eq!(text(ann.download(thread, &kept)).await, "abc");
    assert_eq!(status(ann.request(Method::DELETE, &format!("/threads/{thread}"))).await, 204);
    assert_eq!(status(ann.download(thread, &kept)).await, 404);
    assert_eq!(text(ann.download(neighbour, &kept)).await, "abc");
    assert_eq!(agent.turn(&bob, "copy", &[]).await[0][1], inline);

    // Nothing was ever sent in this one.
    status(ann.request(Method::DELETE, &format!("/threads/{neighbour}"))).await;
    assert_eq!(status(ann.download(neighbour, &kept)).await, 404);
}

#[tokio::test]
async fn files_follow_their_thread() {
    let (root, agent) = (tempfile::tempdir().unwrap(), Listener::start());
    life_of_a_thread(&rooted(root.path(), &["--agent", &agent.url]), &agent).await;
    let owners = fs::read_dir(root.path().join(".loquat/owners")).unwrap();
    let threads = owners.flat_map(|owner| fs::read_dir(owner.unwrap().path().join("conversations")).unwrap());
    assert_eq!(threads.map(|thread| thread.unwrap().file_name()).collect::<Vec<_>>(), ["copy"]);
}

#[tokio::test]
async fn a_lost_file_or_too_many_do_not_end_a_thread() {
    let (root, agent) = (tempfile::tempdir().unwrap(), Listener::start());
    let server = rooted(root.path(), &["--agent", &agent.url, "--max-upload", "3"]);
    let me = Caller::operator(&server);
    let (old, new) =
        (me.upload("t", "old", "text/csv", "abc").await, me.upload("t", "new", "text/csv", "def").await);
    assert_eq!(status(me.post("/threads/t/runs", naming(&[&new; 4]))).await, 413);
    assert_eq!(status(me.post("/threads/t/runs", naming(&[&json!({ "assetId": "../a" })]))).await, 400);

    agent.turn(&me, "t", &[&old]).await;
    let contents = agent.turn(&me, "t", &[&new; 3]).await;
    assert!(contents[0].to_string().contains("left out"), "{}", contents[0]);
    assert_eq!(contents[1][3]["source"]["value"], "ZGVm");

    fs::write(root.path().join(new["relativePath"].as_str().unwrap()), "deg").unwrap();
    let contents = agent.turn(&me, "t", &[]).await;
    assert_eq!(contents[0][1]["source"]["value"], "YWJj");
    assert!(contents[1].to_string().contains("no longer available"), "{}", contents[1]);
}

#[tokio::test]
async fn a_plain_client_can_name_an_upload_too() {
    let (root, agent) = (tempfile::tempdir().unwrap(), Listener::start());
    let server = rooted(root.path(), &["--agent", &agent.url]);
    let me = Caller::operator(&server);
    let upload = me.upload("t", "a", "image/png", "abc").await;
    let mut request = naming(&[&upload, &json!({ "assetId": "the-agent's-own" })]);
    (request["threadId"], request["runId"]) = ("t".into(), "r".into());
    text(me.post("/agent", &request)).await;
    let content = &agent.contents()[0];
    assert_eq!([&content[1]["source"]["value"], &content[2]["source"]["value"]], ["YWJj", "the-agent's-own"]);

    (request["messages"], request["runId"]) = (naming(&[&upload; 1001])["messages"].take(), "r2".into());
    text(me.post("/agent", request)).await;
    let content = &agent.contents()[0];
    assert_eq!([&content[1]["type"], &content[2]["type"]], ["text", "document"]);
}
