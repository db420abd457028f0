//! The routes. `docs/http.md` and `openapi.json` describe them.

mod agent;
mod claim;
mod messages;
mod models;
pub(crate) mod request;
mod runs;
mod threads;
mod transfer;
mod unpacker;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::middleware::map_response_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use serde_json::json;

use crate::runs::{Runs, shutting_down};
use crate::{Access, Owner, Problem};

const OPENAPI: &str = include_str!("../openapi.json");

type Shared = State<Arc<Runs>>;
type Answer = Result<Response, Problem>;

pub fn router(runs: &Arc<Runs>, access: &Access) -> Router {
    let not_post = Problem::new(StatusCode::METHOD_NOT_ALLOWED, "Start a run by POST.");
    let private = Router::new()
        .route("/agent", post(agent::start).fallback(not_post.clone()))
        .route("/agent/{protocol}", post(agent::start).fallback(not_post))
        .route("/capabilities", get(capabilities))
        .route("/metrics", get(metrics))
        .route("/models", get(models::catalog))
        .route("/search", get(threads::search))
        .route("/stats", get(threads::all_stats))
        .route("/threads", get(threads::list))
        .route("/threads/{id}", get(threads::get).patch(threads::rename).delete(threads::delete))
        .route("/threads/{id}/cancel", post(runs::cancel))
        .route("/threads/{id}/claim", post(claim::claim))
        .route("/threads/{id}/events", get(runs::events))
        .route("/threads/{id}/export", get(transfer::export))
        .route("/threads/{id}/import", post(transfer::import))
        .route("/threads/{id}/messages", get(messages::page))
        .route("/threads/{id}/messages/{message}/feedback", put(messages::rate).delete(messages::unrate))
        .route("/threads/{id}/messages/{message}/select", post(messages::select))
        .route("/threads/{id}/runs", post(runs::start))
        .route("/threads/{id}/search", get(messages::search))
        .route("/threads/{id}/stats", get(threads::stats))
        .with_state(Arc::clone(runs))
        .merge(runs.settings.attachments.as_ref().map(|attachments| attachments.routes()).unwrap_or_default())
        .method_not_allowed_fallback(Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "This route takes another method.",
        ));
    let public = Router::new()
        .route("/healthz", get(health))
        .route("/openapi.json", get(async || json_text(OPENAPI)))
        .with_state(Arc::clone(runs));
    let count = async |State(runs): Shared, response: Response| {
        runs.metrics.responded(response.status());
        response
    };
    let routes = access.private(private).merge(access.guest_route()).merge(access.public(public));
    routes.route_layer(map_response_with_state(Arc::clone(runs), count))
}

async fn capabilities(State(runs): Shared) -> Response {
    let settings = &runs.settings;
    json_of(&json!({
        "branching": !runs.agent.remembers(),
        "catalog": models::is_offered(&*runs.agent),
        "attachments": settings.attachments.is_some(),
        "maxUploadBytes": settings.attachments.as_ref().map_or(0, |attachments| attachments.max_bytes),
        "maxBodyBytes": settings.max_body_bytes,
        "heartbeatMs": settings.heartbeat.as_millis() as u64,
    }))
}

async fn health(State(runs): Shared) -> Answer {
    if runs.is_draining() {
        return Err(shutting_down());
    }
    runs.store.check().await?;
    Ok("ok\n".into_response())
}

async fn metrics(State(runs): Shared, owner: Owner) -> Answer {
    if !owner.is_operator() {
        return Err(Problem::new(StatusCode::FORBIDDEN, "The metrics are for the operator."));
    }
    let text = runs.metrics.render(runs.active());
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response())
}

pub(crate) fn json_of(value: &serde_json::Value) -> Response {
    json_text(value.to_string())
}

/// A response of JSON that is not to be cached.
pub fn json_text(text: impl Into<Body>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, text.into()).into_response()
}

/// The headers that keep a proxy from holding a stream back.
pub const STREAM_HEADERS: [(&str, &str); 3] = [
    ("content-type", "text/event-stream"),
    ("cache-control", "no-cache, no-transform"),
    ("x-accel-buffering", "no"),
];
