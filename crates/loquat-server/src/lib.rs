//! Serves an [`Agent`] over HTTP. Implement the trait, start a [`Service`] with it and a [`Store`], and
//! mount [`Service::router`] in an axum app or pass it to [`Service::serve`].
//!
//! Invariant: this crate knows no particular agent, and no request header reaches one.

mod access;
mod agent;
mod attachments;
mod body;
mod catalog;
mod guest;
mod identity;
mod linger;
mod listen;
mod metrics;
mod owner;
mod problem;
mod rate;
pub mod reading;
mod routes;
mod runs;
mod scope;
mod service;
mod store;
mod token;

pub use access::{Access, AllowedOrigin, PublicUrl};
pub use agent::{Agent, Cancel, Events};
pub use attachments::Attachments;
pub use catalog::{Catalog, Choice, ModeOption, ModelOption, SlashCommand};
pub use guest::Guests;
pub use listen::{bind, serve};
pub use owner::Owner;
pub use problem::Problem;
pub use rate::Rate;
pub use service::{Service, Settings};
pub use store::{FORMAT_VERSION, Store, StoreError};
pub use token::{Token, bearer};

/// [`Settings::max_body_bytes`] at first. A plain client's request holds the whole history, images included.
pub const MAX_BODY_BYTES: usize = 32 << 20;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/server.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/deployment.md")]
struct Deployment;

/// Keeps disk access, and work on a whole file or thread, from holding up other streams.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(|_| runs::shutting_down())
}
