//! Generates `packages/loquat/src/wire.d.ts` from the Rust types, and fails if the file differs.
//!
//! The types are written to JSON by hand, so no derive knows their shape. Instead each is written
//! with all of its optional fields and with none, and the declarations are read off the result.
//! `LOQUAT_UPDATE=1` rewrites the file.

mod samples;
mod shape;

use std::path::Path;
use std::{env, fs};

use loquat_core::attachment::{Layout, Reference, Tombstone};
use loquat_core::{Diagnostic, Severity};
use loquat_wire::{Protocol, ag_ui, json};
use serde_json::{Value, json};

use samples::{Fill, TEXT};
use shape::Declarations;

fn declarations() -> String {
    let parse = |text: String| json::parse(&text).unwrap();
    let both = |make: &dyn Fn(Fill) -> Vec<Value>| [make(Fill(false)), make(Fill(true))].concat();
    let mut types = Declarations::default();

    types.add("Protocol", Protocol::ALL.iter().map(|protocol| protocol.name().into()).collect());
    types.add(
        "AgentEvent",
        both(&|fill| fill.events().iter().map(|event| parse(ag_ui::event_to_json(event))).collect()),
    );
    types.add(
        "Message",
        both(&|fill| fill.messages().iter().map(|message| parse(ag_ui::message_to_json(message))).collect()),
    );
    types.add("RunInput", both(&|fill| vec![parse(Protocol::AgUi.request_body(&fill.input()))]));

    let fault = |severity| Diagnostic { event: 1, severity, rule: TEXT, message: TEXT.into() };
    let faults = [Severity::Warning, Severity::Violation].map(fault);
    types.add("Diagnostic", faults.iter().map(loquat_headless::describe).collect());

    let mut stored = Reference::new(&Layout::default(), TEXT, b"", Default::default(), TEXT).to_json();
    for derived in ["relativePath", "contentHash", "mime"] {
        stored[derived] = json!(TEXT);
    }
    types.add("StoredAttachment", vec![stored]);
    let lost = |fill: Fill| Tombstone { name: TEXT.into(), reason: TEXT.into(), locator: fill.text() };
    types.add("UnavailableAttachment", both(&|fill| vec![lost(fill).to_json()]));
    types.write()
}

#[test]
fn the_declarations_are_those_of_the_rust_types() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packages/loquat/src/wire.d.ts");
    let generated = declarations();
    if env::var_os("LOQUAT_UPDATE").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "wire.d.ts is out of date: run this test with LOQUAT_UPDATE=1");
}
