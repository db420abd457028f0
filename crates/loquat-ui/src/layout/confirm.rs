//! Asks before a thread is deleted: by the host's `confirm`, or else in a dialog.

use js_sys::Promise;
use loquat_js::js;
use loquat_js::threads::Thread;
use wasm_bindgen::JsValue;

use crate::context::Context;
use crate::dom::{self, Listener};
use crate::strings::Say;

pub async fn deletion(context: &Context, thread: &Thread, name: &str) -> bool {
    let (title, message) = (context.say(Say::DeleteQuestion), context.strings.named(Say::DeleteDetail, name));
    let own = context.setting("confirm");
    if own.is_function() {
        let request = js::strings(&[
            ("title", Some(&title)),
            ("message", Some(&message)),
            ("threadId", Some(&thread.id)),
        ]);
        let answer = js::settled(js::call(&own, &JsValue::UNDEFINED, &[&request])).await;
        return answer.inspect_err(js::report).is_ok_and(|answer| answer.is_truthy());
    }

    let dialog = dom::part(&context.root, "dialog", "confirm");
    dom::set_all(
        &dialog,
        &[("role", "alertdialog"), ("aria-label", &title), ("aria-describedby", "confirm-detail")],
    );
    dom::words(&dialog, "b", "", &title);
    dom::set(&dom::words(&dialog, "p", "", &message), "id", "confirm-detail");
    let buttons = dom::child(&dialog, "div", "buttons");
    dom::action_button(&buttons, "button", "keep", &context.say(Say::Cancel));
    dom::action_button(&buttons, "button danger", "confirm", &context.say(Say::Delete));
    let closing = dialog.clone();
    let _click = Listener::new(&dialog, "click", move |event| {
        dom::action_of(event)
            .inspect(|(action, ..)| drop(js::call_method(&closing, "close", &[&action.into()])));
    });
    let closed = Promise::new(&mut |resolve, _| js::set(&dialog, "onclose", &resolve));
    let shown = js::call_method(&dialog, "showModal", &[]);
    let _ = js::settled(shown.map(|_| closed.into())).await;
    dialog.remove();
    js::get(&dialog, "returnValue") == "confirm"
}
