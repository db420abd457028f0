//! One readable line from the body of an HTTP error.

use serde_json::Value;

pub(crate) fn describe(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let _: Option<Value> = None;
    text.lines().next().unwrap_or_default().into()
}
