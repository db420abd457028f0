//! JSON, read and written through one instance of `serde_json` each way.
//!
//! Code that shares a WebAssembly module with the decoder can use [`parse`] and [`to_string`] at no
//! cost in size.

mod object;
mod tree;
mod writer;

use loquat_core::{Diagnostic, Metadata};
use serde_json::Value;

use crate::report::Report;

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

/// A call's arguments as a value, if they are whole. None at all are an empty object.
pub(crate) fn arguments(text: &str) -> Option<Value> {
    if text.is_empty() { Some(Value::Object(Metadata::new())) } else { parse(text).ok() }
}

pub(crate) fn set(map: &mut Metadata, key: &str, value: Value) {
    map.insert(key.into(), value);
}

pub(crate) fn set_text(map: &mut Metadata, key: &str, text: &str) {
    set(map, key, text.into());
}

pub(crate) fn single(key: &str, value: Value) -> Metadata {
    let mut map = Metadata::new();
    set(&mut map, key, value);
    map
}

/// Calls `read` on the JSON in `text`, and gives the first violation that it reports.
pub(crate) fn read_strictly(
    text: &str,
    read: &mut dyn for<'a> FnMut(Json<'a>, &'a Report),
) -> Result<(), Diagnostic> {
    let report = Report::default();
    match parse_tree(text.strip_prefix('\u{feff}').unwrap_or(text), &mut String::new(), None) {
        Ok(json) => read(json, &report),
        Err(error) => report.invalid_json(&error),
    }
    report.into_result()
}
