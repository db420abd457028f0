//! What surfaces say themselves: a host's key, the English and the German.

use loquat_js::js;
use wasm_bindgen::JsValue;

use crate::context::{Context, language_of};
use crate::strings::is_german;

pub type Words = [&'static str; 3];

pub const BUILDING: Words = ["surfaceBuilding", "Preparing a view…", "Ansicht wird erstellt…"];
pub const RETRYING: Words =
    ["surfaceRetrying", "Correcting the view, attempt {n}…", "Ansicht wird korrigiert, Versuch {n}…"];
pub const FAILED: Words =
    ["surfaceFailed", "The view could not be made.", "Die Ansicht konnte nicht erstellt werden."];
pub const FAULT: Words =
    ["surfaceFault", "This part cannot be shown.", "Dieser Teil lässt sich nicht anzeigen."];
pub const INVALID: Words = ["surfaceInvalid", "Check this value.", "Prüfe diesen Wert."];
pub const FILTER: Words = ["surfaceFilter", "Filter options", "Optionen filtern"];
pub const CLOSE: Words = ["surfaceClose", "Close", "Schließen"];
pub const VALUE: Words = ["surfaceValue", "Value", "Wert"];
pub const DATE: Words = ["surfaceDate", "Date or time", "Datum oder Uhrzeit"];
pub const VIDEO: Words = ["surfaceVideo", "Video", "Video"];
pub const AUDIO: Words = ["surfaceAudio", "Audio", "Audio"];

pub fn say(context: &Context, words: Words) -> String {
    count(context, words, None)
}

pub fn count(context: &Context, [key, english, german]: Words, number: Option<u32>) -> String {
    let usual = || if is_german(&language_of(&context.host)) { german } else { english }.into();
    let mut own = js::get(&context.setting("strings"), key);
    if own.is_function() {
        own = js::call(&own, &JsValue::UNDEFINED, &[&number.into()])
            .inspect_err(js::report)
            .unwrap_or_default();
    }
    let pattern = own.as_string().unwrap_or_else(usual);
    pattern.replace("{n}", &number.unwrap_or(0).to_string())
}
