//! What chunks say. Each keeps its own words, so that they are not in the main module.

use loquat_js::js;
use wasm_bindgen::JsValue;

use crate::context::{Context, language_of};
use crate::strings::is_german;

/// A host's key in `strings`, the English and the German.
pub type Words = [&'static str; 3];

pub fn say(context: &Context, words: Words) -> String {
    count(context, words, None)
}

/// With `number` in place of `{n}`.
pub fn count(context: &Context, words: Words, number: Option<u32>) -> String {
    pattern(context, words, &number.into()).replace("{n}", &number.unwrap_or(0).to_string())
}

/// With `name` in place of `{name}`.
pub fn name(context: &Context, words: Words, name: &str) -> String {
    pattern(context, words, &name.into()).replace("{name}", name)
}

pub fn pattern(context: &Context, [key, english, german]: Words, value: &JsValue) -> String {
    let usual = || if is_german(&language_of(&context.host)) { german } else { english }.into();
    let mut own = js::get(&context.setting("strings"), key);
    if own.is_function() {
        own = js::call(&own, &JsValue::UNDEFINED, &[value]).inspect_err(js::report).unwrap_or_default();
    }
    own.as_string().unwrap_or_else(usual)
}
