//! The messages that wait for the current turn to end.

use loquat_core::Draft;
use web_sys::Element;

use crate::context::Context;
use crate::strings::Say;
use crate::{dom, icons};

pub struct Queue {
    list: Element,
    shown: Vec<String>,
}

impl Queue {
    pub fn new(parent: &Element) -> Self {
        Self { list: dom::part(parent, "ul", "queue"), shown: Vec::new() }
    }

    pub fn update(&mut self, context: &Context, queue: &[Draft]) {
        if self.shown.iter().eq(queue.iter().map(|draft| &draft.text)) {
            return;
        }
        self.shown = queue.iter().map(|draft| draft.text.clone()).collect();
        dom::write(&self.list, "");
        for (index, draft) in queue.iter().enumerate() {
            let item = dom::child(&self.list, "li", "");
            dom::words(&item, "small", "", &context.say(Say::Queued));
            let words = dom::words(&item, "span", "clipped", &draft.text);
            draft.attachments.iter().for_each(|file| drop(dom::words(&words, "small", "", &file.name)));
            for (action, label, shape) in [
                ("edit-queued", Say::EditQueued, icons::PENCIL),
                ("unqueue", Say::RemoveQueued, icons::CLOSE),
            ] {
                dom::set(
                    &dom::icon_button(&item, action, &context.say(label), shape),
                    "value",
                    &index.to_string(),
                );
            }
        }
    }
}
