//! Keeps a host's scroller at its end while it grows, by the transcript's rules: any upward gesture
//! stops that, and coming back near the end resumes it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use js_sys::{Function, Reflect};
use loquat_js::js;
use loquat_js::tasks::Callback;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Event, ResizeObserver};

use super::{elements, number};
use crate::dom::{self, Listener};

const FOLLOW_DISTANCE: f64 = 150.0;
/// `scrollHeight` is rounded, and `scrollTop` is not.
const TOLERANCE: f64 = 1.5;

thread_local! {
    static STUCK: RefCell<Vec<Rc<Stuck>>> = const { RefCell::new(Vec::new()) };
}

struct Stuck {
    element: Element,
    following: Cell<bool>,
    known_top: Cell<f64>,
    sizes: Option<ResizeObserver>,
    mutations: JsValue,
    _callbacks: [Callback; 2],
    _listeners: [Listener; 2],
}

pub fn start(element: &Element) {
    stop(element);
    let stuck = Rc::new_cyclic(|this: &Weak<Stuck>| {
        let calling = |method: fn(&Stuck)| {
            let this = this.clone();
            Callback::new(move |_| this.upgrade().iter().for_each(|this| method(this)))
        };
        let (resized, mutated) = (calling(Stuck::keep_up), calling(Stuck::watch_children));
        let class: Function = js::get(&js_sys::global(), "MutationObserver").unchecked_into();
        Stuck {
            element: element.clone(),
            following: Cell::new(true),
            known_top: Cell::new(0.0),
            sizes: ResizeObserver::new(resized.function()).ok(),
            mutations: Reflect::construct(&class, &js::array(&[mutated.function()])).unwrap_or_default(),
            _callbacks: [resized, mutated],
            _listeners: [
                Listener::method(element, "scroll", this, |this, _| this.observe()),
                Listener::method(element, "wheel", this, Stuck::wheeled),
            ],
        }
    });
    let yes = &JsValue::TRUE;
    let all = js::object(&[("childList", yes), ("characterData", yes), ("subtree", yes)]);
    let _ = js::call_method(&stuck.mutations, "observe", &[element, &all]);
    stuck.go_to_end();
    stuck.watch_children();
    STUCK.with_borrow_mut(|all| all.push(stuck));
}

pub fn follow(element: &Element) {
    if let Some(stuck) = STUCK.with_borrow(|all| all.iter().find(|stuck| stuck.element == *element).cloned())
    {
        stuck.go_to_end();
        stuck.set_following(true);
    }
}

pub fn stop(element: &Element) {
    STUCK.with_borrow_mut(|all| all.retain(|stuck| stuck.element != *element));
}

impl Stuck {
    /// Observing anew reports once before the next paint, so many mutations cost one layout.
    fn watch_children(&self) {
        let Some(sizes) = &self.sizes else { return };
        sizes.disconnect();
        sizes.observe(&self.element);
        let whole = js::strings(&[("box", Some("border-box"))]);
        for child in elements(&js::get(&self.element, "children")) {
            let _ = js::call_method(sizes, "observe", &[&child, &whole]);
        }
    }

    fn keep_up(&self) {
        // The reader may have scrolled since the last scroll event.
        self.observe();
        if self.following.get() {
            self.go_to_end();
        }
    }

    fn go_to_end(&self) {
        let top = self.element.scroll_height().into();
        let _ = js::call_method(
            &self.element,
            "scrollTo",
            &[&js::object(&[("top", &top), ("behavior", &"instant".into())])],
        );
        self.known_top.set(number(&self.element, "scrollTop"));
    }

    fn observe(&self) {
        let top = number(&self.element, "scrollTop");
        let moved = top - self.known_top.replace(top);
        let distance = f64::from(self.element.scroll_height() - self.element.client_height()) - top;
        if moved < 0.0 && distance > TOLERANCE {
            self.set_following(false);
        } else if moved != 0.0 && distance <= FOLLOW_DISTANCE {
            self.set_following(true);
        }
    }

    /// Growth must not cancel a scroll that has begun and not yet moved anything.
    fn wheeled(self: &Rc<Self>, event: &Event) {
        if number(event, "deltaY") < 0.0 && self.known_top.get() > 0.0 {
            self.set_following(false);
        }
    }

    fn set_following(&self, following: bool) {
        if self.following.replace(following) != following {
            dom::emit_later(&self.element, "loquat-follow", js::object(&[("following", &following.into())]));
        }
    }
}

impl Drop for Stuck {
    fn drop(&mut self) {
        self.sizes.iter().for_each(ResizeObserver::disconnect);
        let _ = js::call_method(&self.mutations, "disconnect", &[]);
    }
}
