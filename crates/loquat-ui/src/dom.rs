//! Short forms of the DOM calls that the views make. These fail only for a malformed name, and
//! names here are constants.

use std::rc::{Rc, Weak};

use loquat_js::js;
use loquat_js::tasks::Callback;
use wasm_bindgen::prelude::*;
use web_sys::{CustomEvent, CustomEventInit, Document, Element, Event, EventTarget, Node, Text};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = document, js_name = createElement)]
    pub fn create(tag: &str) -> Element;
    #[wasm_bindgen(js_namespace = document, js_name = createElementNS)]
    pub fn create_in(namespace: &str, tag: &str) -> Element;
    #[wasm_bindgen(js_namespace = document, js_name = createTextNode)]
    pub fn text(text: &str) -> Text;
    #[wasm_bindgen(thread_local_v2, js_name = document)]
    static DOCUMENT: Document;
}

pub fn document() -> Document {
    DOCUMENT.with(Clone::clone)
}

/// A new element with a class.
pub fn element(tag: &str, class: &str) -> Element {
    let element = create(tag);
    if !class.is_empty() {
        element.set_class_name(class);
    }
    element
}

/// A new last child of `parent`.
pub fn child(parent: &Node, tag: &str, class: &str) -> Element {
    let element = element(tag, class);
    append(parent, &element);
    element
}

/// A new last child that hosts can style as `::part(name)`. The name is also its class.
pub fn part(parent: &Node, tag: &str, name: &str) -> Element {
    let element = child(parent, tag, name);
    set(&element, "part", name);
    element
}

/// A new button that shows `label`.
pub fn button(parent: &Node, name: &str, label: &str) -> Element {
    let button = part(parent, "button", name);
    set(&button, "type", "button");
    write(&button, label);
    button
}

/// Names a control that shows only an icon.
pub fn label(control: &Element, label: &str) {
    set(control, "aria-label", label);
    set(control, "title", label);
}

pub fn append(parent: &Node, child: &Node) {
    let _ = parent.append_child(child);
}

pub fn insert(parent: &Node, child: &Node, before: Option<&Node>) {
    let _ = parent.insert_before(child, before);
}

/// Removes an element or a text node.
pub fn remove(node: &Node) {
    node.unchecked_ref::<Element>().remove();
}

pub fn set(element: &Element, name: &str, value: &str) {
    let _ = element.set_attribute(name, value);
}

pub fn toggle(element: &Element, name: &str, present: bool) {
    let _ = element.toggle_attribute_with_force(name, present);
}

pub fn show(element: &Element, shown: bool) {
    toggle(element, "hidden", !shown);
}

/// Replaces the content of `node` with text.
pub fn write(node: &Node, text: &str) {
    node.set_text_content(Some(text));
}

/// Changes a text node from `old` to `new`, by appending where that is enough.
pub fn rewrite(node: &Text, old: &str, new: &str) {
    match new.strip_prefix(old) {
        Some("") => {}
        Some(more) => drop(node.append_data(more)),
        None => node.set_data(new),
    }
}

/// Through the object model, which `style-src 'self'` allows.
pub fn set_pixels(element: &Element, property: &str, pixels: Option<f64>) {
    // JavaScript writes the number, which spares the download Rust's float formatting.
    let value = pixels.map_or_else(|| "".into(), |pixels| JsValue::from(pixels) + JsValue::from("px"));
    js::set(&js::get(element, "style"), property, &value);
}

pub fn focus(element: &Element) {
    let _ = js::call_method(element, "focus", &[&js::object(&[("preventScroll", &JsValue::TRUE)])]);
}

/// The nearest element at or above the target of `event` that matches `selector`.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.unchecked_ref::<Element>().closest(selector).ok()?
}

/// Sends the host a cancelable event. Returns whether it was left alone.
pub fn emit(host: &Element, name: &str, detail: &JsValue) -> bool {
    let yes = &JsValue::TRUE;
    let init = js::object(&[("bubbles", yes), ("composed", yes), ("cancelable", yes), ("detail", detail)]);
    CustomEvent::new_with_event_init_dict(name, init.unchecked_ref::<CustomEventInit>())
        .and_then(|event| host.dispatch_event(&event))
        .unwrap_or(true)
}

/// An event listener, removed when dropped.
pub struct Listener {
    target: EventTarget,
    name: &'static str,
    callback: Callback,
}

impl Listener {
    pub fn new(target: &EventTarget, name: &'static str, handler: impl Fn(&Event) + 'static) -> Self {
        Self::attach(target, name, Callback::new(move |event| handler(event.unchecked_ref())))
    }

    /// A listener that calls a method of its owner.
    pub fn method<T: 'static>(
        target: &EventTarget,
        name: &'static str,
        owner: &Weak<T>,
        method: fn(&Rc<T>, &Event),
    ) -> Self {
        let owner = owner.clone();
        Self::new(target, name, move |event| {
            if let Some(owner) = owner.upgrade() {
                method(&owner, event);
            }
        })
    }

    fn attach(target: &EventTarget, name: &'static str, callback: Callback) -> Self {
        // A wheel listener that might cancel its event makes scrolling wait for the main thread.
        let options = js::object(&[("passive", &(name == "wheel").into())]);
        let _ = js::call_method(target, "addEventListener", &[&name.into(), callback.function(), &options]);
        Self { target: target.clone(), name, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.target.remove_event_listener_with_callback(self.name, self.callback.function());
    }
}
