//! A host's functions that want to hear from a store.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use crate::{js, tasks};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Topic {
    Change,
    /// Each event as it came over the wire.
    Event,
    /// The signals that are meant for the host.
    Custom,
}

type Entries = RefCell<Vec<Rc<(Topic, JsValue)>>>;

#[derive(Default)]
pub(crate) struct Listeners(Rc<Entries>);

impl Listeners {
    /// Returns the function that removes the listener again.
    pub fn add(&self, topic: Topic, listener: JsValue) -> JsValue {
        let entry = Rc::new((topic, listener));
        let (entries, added) = (Rc::downgrade(&self.0), Rc::downgrade(&entry));
        self.0.borrow_mut().push(entry);
        let remove = move |_| {
            if let Some(entries) = entries.upgrade() {
                entries.borrow_mut().retain(|entry| Rc::as_ptr(entry) != added.as_ptr());
            }
        };
        Closure::<dyn Fn(JsValue)>::new(remove).into_js_value()
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.0.borrow().iter().any(|entry| entry.0 == topic)
    }

    /// Calls each listener as a task of its own, unless it is removed first.
    pub fn tell(&self, topic: Topic, news: &dyn Fn() -> JsValue) {
        let entries: Vec<_> =
            self.0.borrow().iter().filter(|entry| entry.0 == topic).map(Rc::downgrade).collect();
        if entries.is_empty() {
            return;
        }
        let news = news();
        for entry in entries {
            let news = news.clone();
            tasks::run(move || {
                if let Some(listener) = entry.upgrade().map(|entry| entry.1.clone()) {
                    let _ = js::call(&listener, &JsValue::UNDEFINED, &[&news]).inspect_err(js::report);
                }
            });
        }
    }
}
