//! The mount, update and unmount contract that every kind of host renderer shares.
//!
//! The host draws into a child of the element, where its own CSS and framework apply, and a slot
//! shows that child in place. Its code runs as a task of its own, after the update that caused it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loquat_js::{js, tasks};
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::context::Context;
use crate::dom;

thread_local! {
    static SLOTS_MADE: Cell<u32> = const { Cell::new(0) };
}

/// The renderer for `name` in one of the element's registries.
pub fn renderer(context: &Context, registry: &str, name: &str) -> Option<JsValue> {
    Some(js::own(&context.setting(registry), name)).filter(JsValue::is_function)
}

pub struct Hosted {
    pub slot: Element,
    mount: Rc<Mount>,
}

struct Mount {
    renderer: JsValue,
    container: Element,
    /// What the renderer returned.
    handle: RefCell<JsValue>,
}

impl Hosted {
    pub fn new(context: &Context, renderer: JsValue) -> Self {
        Self::within(context, renderer, "div")
    }

    /// `tag` is that of the container that the host draws into.
    pub fn within(context: &Context, renderer: JsValue, tag: &str) -> Self {
        let name =
            String::from("loquat-") + &SLOTS_MADE.replace(SLOTS_MADE.get().wrapping_add(1)).to_string();
        let slot = dom::element("slot", "hosted");
        dom::set(&slot, "name", &name);
        let container = dom::create(tag);
        dom::set(&container, "slot", &name);
        dom::append(&context.host, &container);
        Self { slot, mount: Rc::new(Mount { renderer, container, handle: RefCell::default() }) }
    }

    /// Draws `props`. If the host's code throws, the reader gets `fallback` as text.
    pub fn update(&self, props: JsValue, fallback: String) {
        let mount = self.mount.clone();
        tasks::run(move || {
            if let Err(error) = mount.draw(&props) {
                mount.fail(&error, &fallback);
            }
        });
    }

    /// Reports that the host's code threw, and shows `fallback` as text.
    pub fn fail(&self, error: &JsValue, fallback: &str) {
        self.mount.fail(error, fallback);
    }
}

impl Mount {
    fn draw(&self, props: &JsValue) -> Result<(), JsValue> {
        let handle = self.handle.borrow().clone();
        if js::get(&handle, "update").is_function() {
            return js::call_method(&handle, "update", &[props]).map(drop);
        }
        self.clear();
        self.handle.replace(js::call(&self.renderer, &JsValue::UNDEFINED, &[&self.container, props])?);
        Ok(())
    }

    fn fail(&self, error: &JsValue, fallback: &str) {
        js::report(error);
        self.clear();
        let tag = if self.container.local_name() == "div" { "pre" } else { "span" };
        dom::words(&self.container, tag, "", fallback);
    }

    fn clear(&self) {
        let handle = self.handle.take();
        if js::get(&handle, "unmount").is_function() {
            let _ = js::call_method(&handle, "unmount", &[]).inspect_err(js::report);
        }
        dom::write(&self.container, "");
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        let mount = self.mount.clone();
        tasks::run(move || {
            mount.clear();
            mount.container.remove();
        });
    }
}
