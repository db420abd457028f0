//! What the selector says itself.

use crate::context::Context;
use crate::words::{Words, say};

pub const CLI: Words = ["selectorAgent", "Agent", "Agent"];
pub const MODEL: Words = ["selectorModel", "Model", "Modell"];
pub const LEVEL: Words = ["selectorLevel", "Reasoning", "Denktiefe"];
pub const MODE: Words = ["selectorMode", "Mode", "Modus"];
pub const DEFAULT: Words = ["selectorDefault", "Default", "Standard"];
pub const REFRESH: Words = ["selectorRefresh", "Refresh the models", "Modelle aktualisieren"];
pub const LOADING: Words = ["selectorLoading", "Loading the models…", "Modelle werden geladen…"];
pub const FAILED: Words =
    ["selectorFailed", "The models could not be loaded.", "Die Modelle konnten nicht geladen werden."];

/// Any other level is shown as the catalog spells it.
pub fn level(context: &Context, id: &str) -> String {
    let words = match id {
        "low" => ["selectorLow", "low", "niedrig"],
        "medium" => ["selectorMedium", "medium", "mittel"],
        "high" => ["selectorHigh", "high", "hoch"],
        "xhigh" => ["selectorXhigh", "extra high", "sehr hoch"],
        _ => return id.into(),
    };
    say(context, words)
}
