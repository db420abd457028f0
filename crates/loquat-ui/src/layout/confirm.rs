//! Asks before a thread is deleted: by the host's `confirm`, or else in a dialog.

use std::rc::Rc;

use loquat_js::threads::Thread;
use loquat_js::{js, tasks};
use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::context::Context;
use crate::dom::{self, Listener};
use crate::strings::Say;

/// The dialog, which goes when this is dropped.
pub struct Confirm {
    dialog: Element,
    _click: Listener,
}

impl Confirm {
    /// Calls `agreed`, as a task, if the person agrees.
    pub fn ask(context: &Context, thread: &Thread, name: &str, agreed: Rc<dyn Fn()>) -> Option<Self> {
        let (title, message) =
            (context.say(Say::DeleteQuestion), context.strings.named(Say::DeleteDetail, name));
        let own = context.setting("confirm");
        if own.is_function() {
            let request = js::strings(&[
                ("title", Some(&title)),
                ("message", Some(&message)),
                ("threadId", Some(&thread.id)),
            ]);
            wasm_bindgen_futures::spawn_local(async move {
                let answer = js::settled(js::call(&own, &JsValue::UNDEFINED, &[&request])).await;
                if answer.inspect_err(js::report).is_ok_and(|answer| answer.is_truthy()) {
                    tasks::run(move || agreed());
                }
            });
            return None;
        }

        let dialog = dom::part(&context.root, "dialog", "confirm");
        dom::set_all(
            &dialog,
            &[("role", "alertdialog"), ("aria-label", &title), ("aria-description", &message)],
        );
        dom::words(&dialog, "b", "", &title);
        dom::words(&dialog, "p", "", &message);
        let buttons = dom::child(&dialog, "div", "buttons");
        dom::action_button(&buttons, "button", "keep", &context.say(Say::Cancel));
        dom::action_button(&buttons, "button danger", "confirm", &context.say(Say::Delete));
        let closing = dialog.clone();
        let click = Listener::new(&dialog, "click", move |event| {
            let Some((action, ..)) = dom::action_of(event) else { return };
            let _ = js::call_method(&closing, "close", &[]);
            if action == "confirm" {
                agreed();
            }
        });
        let _ = js::call_method(&dialog, "showModal", &[]);
        Some(Self { dialog, _click: click })
    }
}

impl Drop for Confirm {
    fn drop(&mut self) {
        self.dialog.remove();
    }
}
