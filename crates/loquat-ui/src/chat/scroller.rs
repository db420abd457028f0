//! Follows the end of the transcript, or holds the reader's place.
//!
//! The scroller is laid out from the bottom (`column-reverse`), so `scrollTop` is 0 at the end and
//! negative above it. Following then needs no scroll writes, and so cannot fight the reader; and
//! rows that are mounted above the viewport move nothing.

use std::cell::Cell;

use loquat_js::js;
use web_sys::Element;

use crate::dom;

/// Scrolling down to within this many pixels of the end follows it again.
const FOLLOW_DISTANCE: f64 = 150.0;
/// Positions are fractional on scaled screens.
const TOLERANCE: f64 = 0.5;

pub struct Scroller {
    pub element: Element,
    jump_button: Element,
    following: Cell<bool>,
    /// The position after the last scroll that was accounted for.
    known_top: Cell<f64>,
}

impl Scroller {
    pub fn new(element: Element, jump_button: Element) -> Self {
        dom::show(&jump_button, false);
        Self { element, jump_button, following: Cell::new(true), known_top: Cell::new(0.0) }
    }

    pub fn is_following(&self) -> bool {
        self.following.get()
    }

    /// Goes to the end and stays there.
    pub fn follow(&self) {
        self.set_following(true);
        if self.known_top.replace(0.0) != 0.0 {
            self.scroll_to(0.0);
        }
    }

    /// Works out from the reader's scrolling whether they want to follow. Returns whether they moved.
    pub fn observe(&self) -> bool {
        // Past the end is the bounce of an elastic scroll, not a gesture.
        let top = self.top().min(0.0);
        let moved = top - self.known_top.replace(top);
        if top > -TOLERANCE || (moved > TOLERANCE && top >= -FOLLOW_DISTANCE) {
            self.set_following(true);
        } else if moved < 0.0 {
            self.set_following(false);
        }
        moved != 0.0
    }

    /// Scrolls so that `anchor` is at `top` again, where the browser has not done that itself.
    pub fn hold(&self, anchor: &Element, top: f64) {
        let drift = anchor.get_bounding_client_rect().top() - top;
        if anchor.is_connected() && drift.abs() > TOLERANCE {
            self.scroll_to(self.top() + drift);
        }
        self.account();
    }

    pub fn is_at_start(&self) -> bool {
        self.top() < self.start() + 1.0
    }

    pub fn go_to_start(&self) {
        self.scroll_to(self.start());
        self.account();
    }

    /// Takes the current position as Loquat's own doing.
    fn account(&self) {
        let top = self.top().min(0.0);
        self.known_top.set(top);
        self.set_following(top > -TOLERANCE);
    }

    fn set_following(&self, following: bool) {
        if self.following.replace(following) != following {
            dom::show(&self.jump_button, !following);
        }
    }

    fn start(&self) -> f64 {
        f64::from(self.element.client_height() - self.element.scroll_height())
    }

    // The typed binding rounds to whole pixels.
    fn top(&self) -> f64 {
        js::get(&self.element, "scrollTop").as_f64().unwrap_or_default()
    }

    fn scroll_to(&self, top: f64) {
        js::set(&self.element, "scrollTop", &top.into());
    }
}
