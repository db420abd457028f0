//! JSON, read and written through one instance of `serde_json` each way.
//!
//! Code that shares a WebAssembly module with the decoder can use [`parse`] and [`to_string`] at no
//! cost in size.

mod object;
mod tree;
mod writer;

use serde_json::Value;

pub(crate) use object::{Names, Object, name_of};
pub(crate) use tree::{Field, Json, parse_exact, parse_tree};
pub(crate) use writer::Writer;

/// Reads JSON text. A lone surrogate becomes U+FFFD.
pub fn parse(text: &str) -> Result<Value, serde_json::Error> {
    parse_tree(text, &mut String::new(), None).map(Json::into_value)
}

/// Writes compact JSON text.
pub fn to_string(value: &Value) -> String {
    Writer::build(&mut |writer| writer.value(value))
}
