//! The store and its transports, for any JavaScript runtime.
//!
//! Invariant: no DOM, so the same code serves the elements, a worker and Node.

mod exchange;
pub mod js;
mod reader;
mod refusal;
mod store;
pub mod tasks;
mod worker;

pub use store::{Endpoint, FLUSH_INTERVAL, Store};
pub use worker::{set_worker_source, warm_worker};
