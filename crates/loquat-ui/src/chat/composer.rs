//! Where a person writes.

use std::cell::Cell;
use std::rc::Rc;

use loquat_js::js;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, HtmlTextAreaElement};

use crate::dom::{self, Listener};
use crate::icons::{self, Icon};
use crate::strings;

/// The key code of any key that an input method took. Safari sends it after the composition ends.
const IME_KEY_CODE: f64 = 229.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = CSS)]
    fn supports(condition: &str) -> bool;
}

#[derive(Clone, Copy, PartialEq)]
enum Button {
    Unset,
    Disabled,
    Send,
    Stop,
}

pub struct Composer {
    input: HtmlTextAreaElement,
    button: Element,
    icon: Icon,
    shown: Cell<Button>,
    can_stop: Cell<bool>,
    sizes_itself: bool,
    submit: Box<dyn Fn(String)>,
    _listeners: [Listener; 2],
}

impl Composer {
    pub fn new(parent: &Element, submit: Box<dyn Fn(String)>) -> Rc<Self> {
        let frame = dom::part(parent, "div", "composer");
        let input = dom::part(&frame, "textarea", "input");
        for (name, value) in
            [("rows", "1"), ("dir", "auto"), ("enterkeyhint", "send"), ("aria-label", strings::MESSAGE)]
        {
            dom::set(&input, name, value);
        }
        let button = dom::button(&frame, "send", "");
        let composer = Rc::new_cyclic(|this| Self {
            _listeners: [
                Listener::method(&input, "keydown", this, Self::key_down),
                Listener::method(&input, "input", this, |composer, _| composer.edited()),
            ],
            input: input.unchecked_into(),
            icon: Icon::new(&button, "", ""),
            button,
            shown: Cell::new(Button::Unset),
            can_stop: Cell::new(false),
            sizes_itself: supports("field-sizing: content"),
            submit,
        });
        composer.update_button();
        composer
    }

    pub fn draft(&self) -> String {
        self.input.value()
    }

    /// Adds text to the draft, on a line of its own.
    pub fn add(&self, text: &str) {
        let draft = self.draft();
        self.input.set_value(&[draft.as_str(), if draft.is_empty() { "" } else { "\n" }, text].concat());
        self.edited();
    }

    /// Takes over from the loader's stand-in, with what was typed there.
    pub fn take_over(&self, stand_in: &Element) {
        self.add(&stand_in.unchecked_ref::<HtmlTextAreaElement>().value());
        for edge in ["selectionStart", "selectionEnd"] {
            js::set(&self.input, edge, &js::get(stand_in, edge));
        }
        // `:focus` does not match while another window is in front.
        if js::get(&stand_in.get_root_node(), "activeElement") == JsValue::from(stand_in) {
            self.focus();
        }
    }

    pub fn focus(&self) {
        dom::focus(&self.input);
    }

    pub fn set_placeholder(&self, placeholder: &str) {
        dom::set(&self.input, "placeholder", placeholder);
    }

    pub fn offer_stop(&self, can_stop: bool) {
        if self.can_stop.replace(can_stop) != can_stop {
            self.update_button();
        }
    }

    pub fn clear(&self) {
        self.input.set_value("");
        self.edited();
    }

    pub fn submit(&self) {
        let draft = self.draft();
        if !draft.trim().is_empty() {
            self.clear();
            (self.submit)(draft);
        }
    }

    fn key_down(self: &Rc<Self>, event: &Event) {
        let field = |name| js::get(event, name);
        if field("key") == "Enter"
            && !field("shiftKey").is_truthy()
            && !field("isComposing").is_truthy()
            && field("keyCode").as_f64() != Some(IME_KEY_CODE)
        {
            event.prevent_default();
            self.submit();
        }
    }

    fn edited(&self) {
        self.update_button();
        if !self.sizes_itself {
            dom::set_pixels(&self.input, "height", Some(0.0));
            dom::set_pixels(&self.input, "height", Some(self.input.scroll_height().into()));
        }
    }

    fn update_button(&self) {
        let wanted = match self.can_stop.get() {
            true => Button::Stop,
            false if self.draft().trim().is_empty() => Button::Disabled,
            false => Button::Send,
        };
        if self.shown.replace(wanted) == wanted {
            return;
        }
        let (action, label, shape) = match wanted {
            Button::Stop => ("stop", strings::STOP, icons::STOP),
            _ => ("send", strings::SEND, icons::ARROW_UP),
        };
        dom::set(&self.button, "data-action", action);
        dom::label(&self.button, label);
        // A button that is really disabled drops the focus.
        dom::set(&self.button, "aria-disabled", if wanted == Button::Disabled { "true" } else { "false" });
        self.icon.set(shape);
    }
}
