//! The export of the WebAssembly module.

use wasm_bindgen::prelude::wasm_bindgen;

use crate::Step;

/// Returns each step as one string (`<name`, `=name value`, `"text` or `>`),
/// or nothing if the formula is refused.
#[wasm_bindgen]
pub fn mathml(tex: &str, display: bool) -> Vec<String> {
    let steps = crate::to_mathml(tex, display).unwrap_or_default();
    steps.iter().map(encode).collect()
}

fn encode(step: &Step) -> String {
    let parts = match step {
        Step::Open(name) => ["<", name, "", ""],
        Step::Attribute(name, value) => ["=", name, " ", value],
        Step::Text(text) => ["\"", text, "", ""],
        Step::Close => [">", "", "", ""],
    };
    parts.into_iter().collect()
}
