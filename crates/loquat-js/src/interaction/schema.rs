//! A host's schemas, which are JSON Schema or come from a library that follows Standard Schema.

use loquat_core::schema::{self, Dialect};
use loquat_wire::json;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::handle::to_value;
use crate::js;

struct JavaScript;

impl Dialect for JavaScript {
    /// A pattern that JavaScript cannot read refuses nothing.
    fn matches(&self, pattern: &str, text: &str) -> bool {
        let compiled = js::call_method(&js_sys::global(), "RegExp", &[&pattern.into(), &"u".into()]);
        compiled.and_then(|compiled| js::call_method(&compiled, "test", &[&text.into()]))
            != Ok(JsValue::FALSE)
    }

    fn show(&self, value: &Value) -> String {
        json::to_string(value)
    }
}

/// Checks a value against a JSON Schema.
///
/// # Errors
/// Where it does not fit, and why.
pub fn check(rules: &Value, value: &Value) -> Result<(), String> {
    schema::check(rules, value, &JavaScript)
}

/// The JSON Schema of a tool's parameters. Providers refuse a tool that has none.
pub(super) fn describe(parameters: &JsValue) -> Result<Value, JsValue> {
    let standard = js::get(parameters, "~standard");
    let described = match standard.is_object() {
        true => {
            let terms = js::strings(&[("target", Some("draft-2020-12"))]);
            js::call_method(&js::get(&standard, "jsonSchema"), "input", &[&terms])?
        }
        false => parameters.clone(),
    };
    match to_value(&described)? {
        None | Some(Value::Null) => Ok(json!({ "type": "object", "properties": {} })),
        Some(described) if described.is_object() => Ok(described),
        Some(_) => Err(JsValue::UNDEFINED),
    }
}

/// The arguments for a handler, or what to tell the model about them.
pub(super) async fn arguments(parameters: &JsValue, text: &str) -> Result<JsValue, String> {
    let text = if text.trim().is_empty() { "{}" } else { text };
    let value = json::parse(text).map_err(|_| "The arguments are not valid JSON.")?;
    let unfit = |fault: String| ["The arguments do not fit the tool's schema: ", &fault].concat();
    let standard = js::get(parameters, "~standard");
    if !standard.is_object() {
        check(&describe(parameters).unwrap_or_default(), &value).map_err(unfit)?;
        return Ok(js::parse(text));
    }
    let outcome = js::settled(js::call_method(&standard, "validate", &[&js::parse(text)])).await;
    let outcome = outcome.map_err(|error| unfit(js::text(&error, "message")))?;
    let issues = js::get(&outcome, "issues");
    if !issues.is_truthy() {
        return Ok(js::get(&outcome, "value"));
    }
    Err(unfit(js::items(&issues).iter().map(describe_issue).collect::<Vec<_>>().join("; ")))
}

fn describe_issue(issue: &JsValue) -> String {
    let step = |step: &JsValue| {
        let key = if step.is_object() { js::get(step, "key") } else { step.clone() };
        ["/", &key.as_string().unwrap_or_else(|| js::stringify(&key))].concat()
    };
    let path: String = js::items(&js::get(issue, "path")).iter().map(step).collect();
    [&path, " ", &js::text(issue, "message")].concat().trim().into()
}
