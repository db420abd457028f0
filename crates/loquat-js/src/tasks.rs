//! Runs one piece of work at a time.
//!
//! The browser can call back into Rust while Rust is running: removing a node fires focus events,
//! and a host's callback may send a message. Every entry point goes through [`run`], so that no
//! `RefCell` is ever found borrowed, which would take down every chat on the page.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use crate::js;

thread_local! {
    static WAITING: RefCell<VecDeque<Box<dyn FnOnce()>>> = const { RefCell::new(VecDeque::new()) };
    static BUSY: Cell<bool> = const { Cell::new(false) };
}

/// Runs `task` now or, from inside another task, straight after that one.
pub fn run(task: impl FnOnce() + 'static) {
    run_boxed(Box::new(task));
}

fn run_boxed(task: Box<dyn FnOnce()>) {
    WAITING.with_borrow_mut(|waiting| waiting.push_back(task));
    if BUSY.replace(true) {
        return;
    }
    while let Some(task) = WAITING.with_borrow_mut(VecDeque::pop_front) {
        task();
    }
    BUSY.set(false);
}

/// A JavaScript function that runs `handler` as a task. Calls that are still waiting when it is
/// dropped are skipped.
pub struct Callback(Closure<dyn Fn(JsValue)>);

impl Callback {
    /// Wraps `handler`, which gets the function's first argument.
    pub fn new(handler: impl Fn(JsValue) + 'static) -> Self {
        Self::from_shared(Rc::new(handler))
    }

    fn from_shared(handler: Rc<dyn Fn(JsValue)>) -> Self {
        Self(Closure::new(move |argument| {
            let handler = Rc::downgrade(&handler);
            run(move || {
                if let Some(handler) = handler.upgrade() {
                    handler(argument);
                }
            });
        }))
    }

    /// The function.
    pub fn function(&self) -> &js_sys::Function {
        self.0.as_ref().unchecked_ref()
    }
}

/// Runs a task after a delay, unless it is dropped first.
pub struct Timer {
    id: JsValue,
    _callback: Callback,
}

impl Timer {
    /// Starts the timer.
    pub fn after(millis: u64, task: impl Fn() + 'static) -> Self {
        let callback = Callback::new(move |_| task());
        // A longer delay would overflow and fire at once.
        let id = js::set_timeout(callback.function(), millis.min(i32::MAX as u64) as u32);
        Self { id, _callback: callback }
    }

    /// Starts a timer that calls a method, without keeping its owner alive.
    pub fn method<T: 'static>(millis: u64, owner: &Rc<T>, method: fn(&Rc<T>)) -> Self {
        let owner = Rc::downgrade(owner);
        Self::after(millis, move || owner.upgrade().iter().for_each(method))
    }

    /// Says whether Node should wait for it before it exits.
    pub(crate) fn keep_process(&self, keep: bool) {
        let _ = js::call_method(&self.id, if keep { "ref" } else { "unref" }, &[]);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        js::clear_timeout(&self.id);
    }
}
