//! The server, through real HTTP.

mod access;
mod catalog;
mod identity;
mod runs;

use futures_util::{StreamExt, stream};
use loquat_core::{Event, EventKind, RunInput};
use loquat_server::{Access, Agent, Cancel, Events, Service, Settings, Store};
use reqwest::{Client, Method, RequestBuilder, Response, redirect};
use serde_json::Value;

const RUN: &str = r#"{"threadId":"t","runId":"r","messages":[{"id":"m","role":"user","content":"Hi"}]}"#;

struct FromFn<F>(F);

impl<F: Fn(RunInput, Cancel) -> Events + Send + Sync + 'static> Agent for FromFn<F> {
    fn run(&self, input: RunInput, cancel: Cancel) -> Events {
        self.0(input, cancel)
    }
}

fn step(name: impl Into<String>) -> Event {
    EventKind::StepStarted { name: name.into() }.into()
}

fn echo(input: RunInput, _: Cancel) -> Events {
    stream::iter([step(input.messages[0].text())]).boxed()
}

struct Server {
    port: u16,
    client: Client,
}

impl Server {
    fn start(
        agent: impl Fn(RunInput, Cancel) -> Events + Send + Sync + 'static,
        rules: impl FnOnce(&mut Access),
    ) -> Self {
        Self::of(FromFn(agent), rules)
    }

    fn of(agent: impl Agent, rules: impl FnOnce(&mut Access)) -> Self {
        let listener = loquat_server::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = listener.local_addr().unwrap();
        let mut access = Access::new(address);
        rules(&mut access);
        tokio::spawn(async move {
            let data = tempfile::tempdir().unwrap();
            let store = Store::open(&data).await.unwrap();
            let service = Service::start(agent, store, Settings::default()).await;
            loquat_server::serve(listener, service.router(&access)).await
        });
        #[allow(deprecated, reason = "no TLS is spoken here")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().tls_certs_only([]).redirect(redirect::Policy::none());
        Self { port: address.port(), client: client.build().unwrap() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("http://127.0.0.1:{}{path}", self.port))
    }

    async fn run(&self, headers: &[(&str, &str)]) -> Response {
        let request = self.request(Method::POST, "/agent").body(RUN);
        headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value.as_bytes()))
            .send()
            .await
            .unwrap()
    }
}

/// The `detail` of a refusal with this status.
async fn refusal(response: Response, status: u16) -> String {
    assert_eq!(response.status(), status);
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let problem: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
    assert_eq!(problem["status"], status);
    problem["detail"].as_str().unwrap().into()
}
