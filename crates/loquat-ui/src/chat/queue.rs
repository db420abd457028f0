//! The messages that wait for the current turn to end.

use loquat_core::Draft;
use web_sys::Element;

use crate::icons::{self, Icon};
use crate::{dom, strings};

pub struct Queue {
    list: Element,
    shown: Vec<String>,
}

impl Queue {
    pub fn new(parent: &Element) -> Self {
        Self { list: dom::part(parent, "ul", "queue"), shown: Vec::new() }
    }

    pub fn update(&mut self, queue: &[Draft]) {
        if self.shown.iter().eq(queue.iter().map(|draft| &draft.text)) {
            return;
        }
        self.shown = queue.iter().map(|draft| draft.text.clone()).collect();
        dom::write(&self.list, "");
        for (index, text) in self.shown.iter().enumerate() {
            let item = dom::child(&self.list, "li", "");
            dom::write(&dom::child(&item, "small", ""), strings::QUEUED);
            dom::write(&dom::child(&item, "span", "clipped"), text);
            for (action, label, shape) in
                [("edit", strings::EDIT, icons::PENCIL), ("remove", strings::REMOVE, icons::CLOSE)]
            {
                let button = dom::button(&item, "icon-button", "");
                dom::set(&button, "data-action", action);
                dom::set(&button, "value", &index.to_string());
                dom::label(&button, label);
                Icon::new(&button, "", shape);
            }
        }
    }
}
