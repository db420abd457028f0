//! The export of the WebAssembly module.

use wasm_bindgen::prelude::wasm_bindgen;

// The default allocator would be a fifth of the download.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Returns `[end_state, run, run, …]` with `run = (utf8_byte_length << 4) | token`,
/// or nothing for an unknown language.
#[wasm_bindgen]
pub fn highlight(language: &str, state: u32, text: &str) -> Vec<u32> {
    let Some(language) = crate::language(language) else {
        return Vec::new();
    };
    let mut runs = vec![0];
    let end = crate::highlight(language, crate::State(state), text, &mut |token, slice| {
        runs.push((slice.len() as u32) << 4 | token as u32);
    });
    if let Some(first) = runs.first_mut() {
        *first = end.0;
    }
    runs
}
