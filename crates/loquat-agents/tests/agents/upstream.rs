use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{any, post};
use futures_util::stream;
use loquat_agents::Upstream;
use loquat_wire::Protocol;

use super::*;

/// Serves `routes`, and returns the host and port.
fn serve(routes: Router) -> String {
    let listener = loquat_server::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let host = listener.local_addr().unwrap().to_string();
    tokio::spawn(loquat_server::serve(listener, routes));
    host
}

fn upstream(host: &str, path: &str) -> Upstream {
    let headers = HeaderMap::from_iter([("x-key".parse().unwrap(), "secret".parse().unwrap())]);
    let url = format!("http://user:secret@{host}{path}?key=secret");
    Upstream::new(url.parse().unwrap(), Protocol::AgUi, headers).unwrap()
}

fn events(body: impl Into<Body>) -> impl IntoResponse {
    ([("content-type", "Text/Event-Stream; charset=utf-8")], body.into())
}

async fn failure(upstream: Upstream) -> String {
    match &run(&upstream, asking("Hi")).await[..] {
        [EventKind::RunError { message, .. }] if !message.contains("secret") && !message.contains('\n') => {
            message.clone()
        }
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn input_and_headers_reach_the_agent_also_after_a_redirect_within_it() {
    let agent = async |headers: HeaderMap, body: String| {
        assert_eq!(headers["x-key"], "secret");
        assert_eq!(headers["authorization"], "Basic dXNlcjpzZWNyZXQ=");
        assert_eq!(headers["content-type"], "application/json");
        assert_eq!(Protocol::AgUi.parse_request(body.as_bytes()).unwrap().messages, asking("Hi").messages);
        events(sse(&[STARTED, HELLO, FINISHED]))
    };
    let host =
        serve(Router::new().route("/run/", post(agent)).route("/run", post(Redirect::temporary("/run/"))));
    for path in ["/run/", "/run"] {
        let answer = run(&upstream(&host, path), asking("Hi")).await;
        assert_eq!(text(&answer), "Hello");
        assert!(matches!(answer.last(), Some(EventKind::RunFinished { .. })));
    }
}

#[tokio::test]
async fn a_redirect_elsewhere_is_not_followed() {
    let reached = Arc::new(AtomicBool::new(false));
    let mark = Arc::clone(&reached);
    let other =
        serve(Router::new().route("/", any(move || async move { mark.store(true, Ordering::SeqCst) })));
    let host = serve(Router::new().route("/", post(Redirect::temporary(&format!("http://{other}/")))));
    assert!(failure(upstream(&host, "/")).await.contains("307"));
    assert!(!reached.load(Ordering::SeqCst));
}

#[tokio::test]
async fn each_failure_is_one_line_without_credentials() {
    let host = serve(
        Router::new()
            .route("/locked", post((StatusCode::UNAUTHORIZED, "The key secret is wrong")))
            .route("/page", post(Html("<p>secret")))
            .route("/loop", post(Redirect::temporary("/loop")))
            .route("/unknown", post(async || events(sse(&[r#"{"choices":[]}"#]))))
            .route("/other", post(async || events(sse(&[r#"{"type":"text-start","id":"a"}"#])))),
    );
    for (path, cause) in [
        ("/locked", "answered 401 Unauthorized; check its credentials"),
        ("/missing", "answered 404 Not Found; check the path"),
        ("/page", "answered with text/html, not text/event-stream"),
        ("/loop", "answered 307"),
        ("/other", "answered in ai-sdk, not ag-ui; start Loquat with --protocol ai-sdk"),
        ("/unknown", "sent events that are not ag-ui"),
    ] {
        let message = failure(upstream(&host, path)).await;
        assert!(message.starts_with(&format!("The agent at {host} {cause}")), "{message}");
    }

    // Bound but not listening: the port is ours, and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let message = failure(upstream(&socket.local_addr().unwrap().to_string(), "/")).await;
    assert!(message.contains("cannot be reached") && message.contains("refused"), "{message}");
}

#[tokio::test]
async fn a_cut_stream_stays_cut() {
    let broken = async || {
        let cut = async {
            tokio::time::sleep(Duration::from_millis(50)).await;
            Err(io::Error::other("cut"))
        };
        events(Body::from_stream(stream::iter([Ok(sse(&[STARTED, HELLO]))]).chain(stream::once(cut))))
    };
    let ended = async || events(sse(&[STARTED, HELLO]) + "data: {\"type\":\"RUN_FIN");
    let host = serve(Router::new().route("/broken", post(broken)).route("/ended", post(ended)));
    for path in ["/broken", "/ended"] {
        let answer = run(&upstream(&host, path), asking("Hi")).await;
        assert_eq!(text(&answer), "Hello");
        assert!(
            !answer
                .iter()
                .any(|event| matches!(event, EventKind::RunFinished { .. } | EventKind::RunError { .. }))
        );
    }
}

#[tokio::test]
async fn giving_up_a_run_hangs_up_on_the_agent() {
    let hung_up = Cancel::new();
    let signal = hung_up.clone();
    let agent = move || async move {
        let guard = signal.drop_guard();
        let silence = stream::once(async move {
            let _guard = guard;
            std::future::pending().await
        });
        events(Body::from_stream(stream::iter([io::Result::Ok(sse(&[STARTED]))]).chain(silence)))
    };
    let upstream = upstream(&serve(Router::new().route("/", post(agent))), "/");
    let mut answer = upstream.run(asking("Hi"), Cancel::new());
    assert!(matches!(answer.next().await.unwrap().kind, EventKind::RunStarted { .. }));
    assert!(!hung_up.is_cancelled());
    drop(answer);
    tokio::time::timeout(Duration::from_secs(10), hung_up.cancelled()).await.unwrap();
}

#[tokio::test]
async fn silence_fails_a_run_where_heartbeats_are_promised() {
    let start = || stream::iter([io::Result::Ok("event: loaded\ndata: {\"turnId\":\"t\"}\n\n")]);
    let agent = async move || events(Body::from_stream(start().chain(stream::pending())));
    let url = format!("http://{}/", serve(Router::new().route("/", post(agent))));
    let upstream = Upstream::new(url.parse().unwrap(), Protocol::AgentKit, HeaderMap::new()).unwrap();
    let mut events = upstream.run(asking("Hi"), Default::default());
    assert!(matches!(events.next().await.unwrap().kind, EventKind::RunStarted { .. }));
    tokio::time::pause();
    let last = events.next().await.unwrap().kind;
    assert!(
        matches!(&last, EventKind::RunError { message, .. } if message.ends_with("for 90 seconds.")),
        "{last:?}"
    );
}
