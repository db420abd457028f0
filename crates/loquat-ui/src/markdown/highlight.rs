//! Asks the lazy highlighting module how to colour code.

use js_sys::Uint32Array;
use wasm_bindgen::JsCast;

use crate::lazy::Module;

/// More runs than this in a few lines are minified code, whose colours would freeze the page.
const MAX_RUNS: usize = 500;

/// A stretch of code in one colour.
#[derive(Clone, Copy)]
pub struct Run {
    /// 0 is plain; the others select the classes `t1` to `t9`.
    pub token: u8,
    pub bytes: usize,
}

/// Whether code in this language is worth loading the module for.
pub fn is_wanted(language: &str) -> bool {
    !["", "text", "txt", "plain", "plaintext"].iter().any(|plain| plain.eq_ignore_ascii_case(language))
}

/// The runs of `text`, which starts in the lexer state `state`, and the state after it.
pub fn highlight(language: &str, state: u32, text: &str) -> (Vec<Run>, u32) {
    let ask = || Module::Highlight.call("highlight", &[&language.into(), &state.into(), &text.into()]);
    let answer =
        is_wanted(language).then(ask).flatten().map(|answer| answer.unchecked_into::<Uint32Array>().to_vec());
    match answer.as_deref() {
        Some([state, runs @ ..]) if runs.len() <= MAX_RUNS => (
            runs.iter().map(|run| Run { token: (run & 15) as u8, bytes: (run >> 4) as usize }).collect(),
            *state,
        ),
        other => (
            vec![Run { token: 0, bytes: text.len() }],
            other.and_then(<[_]>::first).map_or(0, |state| *state),
        ),
    }
}
