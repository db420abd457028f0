//! Serves an [`Agent`] over HTTP. Implement the trait, then mount [`router`] in an axum app or pass
//! it to [`serve`].
//!
//! Invariant: this crate knows no particular agent, and no request header reaches one.

mod access;
mod agent;
mod attachments;
mod body;
mod guest;
mod identity;
mod listen;
mod owner;
mod problem;
mod rate;
mod run;
mod token;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};

pub use access::{Access, AllowedOrigin, PublicUrl};
pub use agent::{Agent, Cancel, Events};
pub use attachments::Attachments;
pub use guest::Guests;
pub use listen::{bind, serve};
pub use owner::Owner;
pub use problem::Problem;
pub use rate::Rate;
pub use token::{Token, bearer};

/// The most bytes that a request body may have. A request holds the whole history, images included.
pub const MAX_BODY_BYTES: usize = 32 << 20;

/// `POST /agent`, `POST /agent/{protocol}` and `GET /healthz`, under the rules of `access`.
pub fn router(agent: impl Agent, access: &Access) -> Router {
    let not_post = Problem::new(StatusCode::METHOD_NOT_ALLOWED, "Start a run by POST.");
    let runs = Router::new()
        .route("/agent", post(run::start).fallback(not_post.clone()))
        .route("/agent/{protocol}", post(run::start).fallback(not_post))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(agent) as Arc<dyn Agent>);
    access
        .private(runs)
        .merge(access.guest_route())
        .merge(access.public(Router::new().route("/healthz", get("ok\n"))))
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/server.md")]
struct Manual;
