//! What the views of steps and cards say themselves.

use loquat_js::js;
use wasm_bindgen::JsValue;

use crate::context::{Context, language_of};
use crate::words::pattern;
pub use crate::words::{Words, say};

pub const REFUSED: Words =
    ["cardRefused", "This card cannot be shown.", "Diese Karte lässt sich nicht anzeigen."];
pub const DATA: Words = ["cardData", "All data", "Alle Daten"];
pub const MORE: Words = ["cardMore", "{n} more", "{n} weitere"];
pub const YES: Words = ["cardYes", "Yes", "Ja"];
pub const NO: Words = ["cardNo", "No", "Nein"];
pub const SUBAGENT: Words = ["subagent", "Subagent", "Unteragent"];
pub const WAITING: Words = ["waiting", "Waiting", "Wartet"];
pub const RESULT: Words = ["loneResult", "Result without a call", "Ergebnis ohne Aufruf"];

/// As [`crate::words::count`], for words in which `|` parts the form for one from that for others.
pub fn count(context: &Context, words: Words, number: u64) -> String {
    let pattern = pattern(context, words, &(number as f64).into());
    let form =
        pattern.split_once('|').map_or(&*pattern, |(one, other)| if number == 1 { one } else { other });
    form.replace("{n}", &local(context, &(number as f64).into(), &JsValue::UNDEFINED))
}

/// A number or a date as the element's language writes it, with the options of `Intl`.
pub fn local(context: &Context, value: &JsValue, options: &JsValue) -> String {
    // A number has its methods only once it is boxed.
    let value = js_sys::Object::new().constructor().call1(&JsValue::UNDEFINED, value).unwrap_or_default();
    let write = |language: &str| js::call_method(&value, "toLocaleString", &[&language.into(), options]);
    let written = write(&language_of(&context.host)).or_else(|_| write("en"));
    written.ok().and_then(|text| text.as_string()).unwrap_or_default()
}
