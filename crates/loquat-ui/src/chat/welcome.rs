//! What an empty chat shows.

use js_sys::{Array, JSON};
use loquat_js::js;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::{dom, strings};

pub struct Welcome {
    pub element: Element,
    prompts: Element,
}

impl Welcome {
    pub fn new(parent: &Element) -> Self {
        let element = dom::part(parent, "div", "welcome");
        let slot = dom::child(&element, "slot", "");
        dom::set(&slot, "name", "welcome");
        dom::write(&dom::child(&slot, "div", "greeting"), strings::WELCOME);
        Self { prompts: dom::child(&element, "div", "prompts"), element }
    }

    /// Shows a button for each string in a JSON array.
    pub fn set_prompts(&self, json: &str) {
        dom::write(&self.prompts, "");
        let Some(prompts) = JSON::parse(json).ok().filter(Array::is_array) else {
            return js::report(&js_sys::Error::new(strings::BAD_PROMPTS));
        };
        for prompt in prompts.unchecked_ref::<Array>().iter().filter_map(|prompt| prompt.as_string()) {
            let button = dom::button(&self.prompts, "prompt", &prompt);
            dom::set(&button, "data-action", "prompt");
            dom::set(&button, "value", &prompt);
        }
    }
}
