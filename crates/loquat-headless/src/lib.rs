//! What `loquat/core` and `loquat/server` run on, besides the store: a WebAssembly module of its own.
//!
//! Invariant: no I/O. Values cross as JSON text in the shapes of `packages/loquat/src/wire.d.ts`.

pub mod attachments;
mod decoder;
mod producer;
mod projection;

use loquat_core::{Diagnostic, Severity};
use loquat_wire::Protocol;
use serde_json::{Value, json};

pub use decoder::StreamDecoder;
pub use producer::Producer;
pub use projection::Projection;

fn protocol_named(name: &str) -> Result<Protocol, String> {
    Protocol::from_name(name).ok_or_else(|| {
        let names: Vec<_> = Protocol::ALL.iter().map(|protocol| protocol.name()).collect();
        format!("There is no protocol {name:?}: it is one of {}.", names.join(", "))
    })
}

/// A fault as JavaScript sees it.
pub fn describe(Diagnostic { event, severity, rule, message }: &Diagnostic) -> Value {
    let severity = if *severity == Severity::Violation { "violation" } else { "warning" };
    json!({ "event": event, "severity": severity, "rule": rule, "message": message })
}
