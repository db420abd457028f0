//! Context that the host owns. The chips only show it and ask for changes; nothing of them is sent.

use std::rc::Rc;

use loquat_js::{Signal, js};
use wasm_bindgen::JsValue;
use web_sys::{Element, Event};

use crate::context::Context;
use crate::dom::{self, Listener};
use crate::icons::{self, Icon};
use crate::strings::Say;

pub struct Chips {
    context: Rc<Context>,
    element: Element,
    _click: Listener,
}

impl Chips {
    pub fn new(context: &Rc<Context>, tray: &Element) -> Rc<Self> {
        let element = dom::child(tray, "div", "");
        let chips = Rc::new_cyclic(|this| Self {
            context: context.clone(),
            _click: Listener::method(&element, "click", this, Self::click),
            element,
        });
        chips.draw();
        chips
    }

    pub fn draw(&self) {
        let (context, chips) = (&self.context, self.context.setting("chips"));
        if dom::find(&self.element, ":focus").is_some() {
            context.store.signal(Signal::Focus);
        }
        dom::write(&self.element, "");
        for (index, chip) in js::items(&chips).iter().enumerate() {
            let (token, label) =
                (dom::part(&self.element, "span", "token context-chip"), js::text(chip, "label"));
            js::get(chip, "detail").as_string().inspect(|detail| dom::set(&token, "title", detail));
            dom::words(&token, "span", "clipped", &label);
            if js::get(chip, "removable") != false {
                let remove = dom::icon_button(
                    &token,
                    "remove-chip",
                    &context.strings.named(Say::Remove, &label),
                    icons::CLOSE,
                );
                dom::set(&remove, "value", &index.to_string());
            }
        }
        if chips.is_object() {
            let add = dom::action_button(&self.element, "token add-chip", "add-chip", "");
            Icon::new(&add, "", icons::PLUS);
            dom::append(&add, &dom::text(&context.say(Say::AddContext)));
        }
    }

    fn click(self: &Rc<Self>, event: &Event) {
        let Some((_, value, _)) = dom::action_of(event) else { return };
        let chips = js::items(&self.context.setting("chips"));
        match value.parse().ok().and_then(|index: usize| chips.get(index)) {
            Some(chip) => dom::emit_later(&self.context.host, "loquat-chip-remove", chip.clone()),
            None => dom::emit_later(&self.context.host, "loquat-chip-add", JsValue::NULL),
        }
    }
}
