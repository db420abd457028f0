//! What an empty chat shows.

use std::cell::Cell;

use js_sys::Array;
use loquat_js::js;
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::context::Context;
use crate::dom;
use crate::icons::{self, Icon};
use crate::strings::Say;

pub struct Welcome {
    element: Element,
    prompts: Element,
    shown: Cell<Option<bool>>,
}

impl Welcome {
    pub fn new(context: &Context, parent: &Element) -> Self {
        let element = dom::part(parent, "div", "welcome");
        let slot = dom::child(&element, "slot", "");
        dom::set(&slot, "name", "welcome");
        dom::words(&slot, "div", "greeting", &context.say(Say::Welcome));
        let welcome =
            Self { prompts: dom::child(&element, "div", "prompts"), element, shown: Cell::default() };
        welcome.set_prompts(context);
        welcome
    }

    /// A welcome that is too long for its `scroller` is read from the top.
    pub fn show(&self, shown: bool, scroller: &Element) {
        if self.shown.replace(Some(shown)) != Some(shown) {
            dom::toggle(scroller, "data-welcome", shown);
            dom::show(&self.element, shown);
        }
    }

    /// Each prompt is a string or `{label, prompt}`, and `{title, prompts}` groups them.
    pub fn set_prompts(&self, context: &Context) {
        dom::write(&self.prompts, "");
        let given = context.setting("prompts");
        let prompts = given.as_string().map_or_else(|| given.clone(), |json| js::parse(&json));
        if given.is_truthy() && !Array::is_array(&prompts) {
            return js::report(&js::error(&["The prompts of <loquat-chat> must be a JSON array."]));
        }
        let mut ungrouped = None;
        for prompt in js::items(&prompts) {
            let members = js::get(&prompt, "prompts");
            if !members.is_object() {
                add_prompt(
                    ungrouped.get_or_insert_with(|| dom::part(&self.prompts, "div", "prompt-group")),
                    &prompt,
                );
                continue;
            }
            let (group, title) =
                (dom::part(&self.prompts, "div", "prompt-group"), js::text(&prompt, "title"));
            dom::set_all(&group, &[("role", "group"), ("aria-label", &title)]);
            dom::words(&group, "div", "eyebrow", &title);
            js::items(&members).iter().for_each(|member| add_prompt(&group, member));
        }
    }
}

fn add_prompt(group: &Element, prompt: &JsValue) {
    let text = prompt.as_string().unwrap_or_else(|| js::text(prompt, "prompt"));
    let button = dom::action_button(
        group,
        "prompt",
        "prompt",
        js::get(prompt, "label").as_string().as_ref().unwrap_or(&text),
    );
    dom::set(&button, "value", &text);
    Icon::new(&button, "chevron", icons::CHEVRON);
}
