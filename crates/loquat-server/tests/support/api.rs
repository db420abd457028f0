//! A client of the API, written from `docs/http.md`.

#![allow(dead_code, reason = "each test program uses a part of it")]

use std::time::Duration;

use loquat_core::{Conversation, EventKind, Message};
use loquat_wire::ag_ui::{messages_from_json, messages_to_json};
use loquat_wire::{Collected, Decoder, Protocol};
use reqwest::{Client, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

/// Only a test that has failed waits this long.
pub const PATIENCE: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Api {
    pub origin: String,
    pub token: String,
    client: Client,
}

impl Api {
    pub fn new(origin: &str, token: &str) -> Self {
        #[allow(deprecated, reason = "no TLS is spoken here")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().tls_certs_only([]).read_timeout(PATIENCE).build().unwrap();
        Self { origin: origin.trim_end_matches('/').into(), token: token.into(), client }
    }

    /// `route` is a method and a path.
    pub fn request(&self, route: &str) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        self.client.request(method.parse().unwrap(), self.origin.clone() + path).bearer_auth(&self.token)
    }

    /// The status, and the body as JSON or else as a string.
    pub async fn call(&self, route: &str, body: Value) -> (u16, Value) {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let response = self.request(route).body(body).send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        (status, serde_json::from_str(&text).unwrap_or(text.into()))
    }

    pub async fn ok(&self, route: &str, body: Value) -> Value {
        let (status, answer) = self.call(route, body).await;
        assert!(status < 300, "{route}: {status} {answer}");
        answer
    }

    /// The status and the code of a refusal.
    pub async fn refusal(&self, route: &str, body: Value) -> String {
        let (status, problem) = self.call(route, body).await;
        format!("{status} {}", problem["code"].as_str().unwrap_or_default())
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    pub async fn page(&self, thread: &str) -> Value {
        self.get(&format!("/threads/{thread}/messages?limit=500")).await
    }

    /// The page, once no run is active.
    pub async fn settled(&self, thread: &str) -> Value {
        eventually(async || Some(self.page(thread).await).filter(|page| page["running"] == false)).await
    }

    pub async fn follow(&self, thread: &str, after: Option<i64>) -> Stream {
        let mut request = self.request(&format!("GET /threads/{thread}/events"));
        if let Some(after) = after {
            request = request.header("last-event-id", after);
        }
        Stream::new(request.send().await.unwrap())
    }
}

pub async fn eventually<T>(mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let found = timeout(PATIENCE, async {
        loop {
            match check().await {
                Some(found) => return found,
                None => sleep(Duration::from_millis(20)).await,
            }
        }
    });
    found.await.expect("it never happened")
}

/// The body that starts a run with one message, whose id is its text.
pub fn saying(text: &str) -> Value {
    json!({ "messages": [{ "id": text, "role": "user", "content": text }] })
}

/// The same body, as a branch after `parent`.
pub fn under(parent: impl Into<Value>, mut body: Value) -> Value {
    body["forwardedProps"] = json!({ "loquat": { "parentId": parent.into() } });
    body
}

/// The text of each message of a page.
pub fn texts(page: &Value) -> Vec<String> {
    messages(page).iter().map(Message::text).collect()
}

pub fn messages(page: &Value) -> Vec<Message> {
    messages_from_json(&page["messages"].to_string()).unwrap()
}

/// An event and its id, which is 0 if it has none.
pub type Frame = (i64, Value);

pub struct Stream {
    pub response: Response,
    pub bytes: usize,
    pub heartbeats: usize,
    unread: Vec<u8>,
}

impl Stream {
    pub fn new(response: Response) -> Self {
        assert_eq!(response.status(), 200);
        Self { response, bytes: 0, heartbeats: 0, unread: Vec::new() }
    }

    /// The next event, or a heartbeat as a null. `None` once the stream has ended or broken.
    pub async fn next_or_heartbeat(&mut self) -> Option<Frame> {
        let end = loop {
            match memchr::memmem::find(&self.unread, b"\n\n") {
                Some(end) => break end + 2,
                None => self.unread.extend(self.response.chunk().await.ok()??),
            }
        };
        self.bytes += end;
        let text = String::from_utf8(self.unread.drain(..end).collect()).unwrap();
        self.heartbeats += usize::from(text.starts_with(':'));
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let event = field("data: ").map_or(Value::Null, |data| serde_json::from_str(data).unwrap());
        Some((field("id: ").map_or(0, |id| id.parse().unwrap()), event))
    }

    pub async fn next(&mut self) -> Option<Frame> {
        let next = timeout(PATIENCE, async {
            loop {
                let frame = self.next_or_heartbeat().await?;
                if !frame.1.is_null() {
                    return Some(frame);
                }
            }
        });
        next.await.expect("no event came")
    }

    /// The events up to and with the next whose type is among `types`.
    pub async fn until(&mut self, types: &str) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        while frames.last().is_none_or(|(_, event)| types.split(' ').all(|name| event["type"] != name)) {
            frames.push(self.next().await.unwrap_or_else(|| panic!("the stream ended after {frames:?}")));
        }
        frames
    }

    pub async fn rest_of_run(&mut self) -> Vec<Frame> {
        self.until("RUN_FINISHED RUN_ERROR").await
    }
}

/// What a client that began with `page` has after `frames`, as a page's messages and state.
pub fn fold<'a>(page: &Value, frames: impl IntoIterator<Item = &'a Frame>) -> [Value; 2] {
    let mut conversation = Conversation::with_history(messages(page), page.get("state").cloned());
    let mut last = 0;
    for (id, event) in frames {
        assert!(*id > std::mem::replace(&mut last, *id), "ids must grow, and {id} does not");
        let mut decoded = Collected::default();
        Decoder::new(Protocol::AgUi).push_frame(None, &event.to_string(), &mut decoded);
        assert_eq!(decoded.diagnostics, [], "{event}");
        for mut decoded in decoded.events {
            if let EventKind::RunStarted { input, .. } = &mut decoded.kind {
                let place = &event["input"]["forwardedProps"]["loquat"];
                conversation.rewind(place["position"].as_u64().unwrap() as usize);
                assert_eq!(json!(conversation.messages().last().map(|parent| &parent.id)), place["parentId"]);
                input.take().unwrap().messages.into_iter().for_each(|message| _ = conversation.push(message));
            }
            conversation.apply(decoded).unwrap();
        }
    }
    [serde_json::from_str(&messages_to_json(conversation.messages())).unwrap(), conversation.state().clone()]
}

/// What [`fold`] must give.
pub fn shown(page: &Value) -> [Value; 2] {
    [page["messages"].clone(), page["state"].clone()]
}

pub fn empty_page() -> Value {
    json!({ "messages": [] })
}
