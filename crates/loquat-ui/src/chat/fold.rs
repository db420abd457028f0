//! A one-line heading that unfolds. Its body exists only while it is open.

use web_sys::Element;

use super::parts::Place;
use crate::dom::{self, Listener};
use crate::icons::{self, Icon};

pub struct Fold {
    pub element: Element,
    pub head: Element,
    icon: Icon,
    /// The label, the hint and the state, each with the text that it shows.
    words: [(Element, String); 3],
    body: Option<Element>,
    _click: Listener,
}

impl Fold {
    pub fn new(place: &Place, parent: &Element, name: &str) -> Self {
        let element = dom::part(parent, "div", &["fold ", name].concat());
        let head = dom::button(&element, "fold-head", "");
        dom::set(&head, "aria-expanded", "false");
        let icon = Icon::new(&head, "lead", "");
        let words = ["label clipped", "hint clipped", "state"]
            .map(|class| (dom::child(&head, "span", class), String::new()));
        Icon::new(&head, "chevron", icons::CHEVRON);
        // This records the choice; the transcript hears the same click and draws it.
        let (context, id, button) = (place.context.clone(), place.id, head.clone());
        let click = Listener::new(&head, "click", move |_| {
            context.set_fold(id, button.get_attribute("aria-expanded").as_deref() != Some("true"));
        });
        Self { element, head, icon, words, body: None, _click: click }
    }

    pub fn describe(&mut self, shape: &str, label: &str, hint: &str, state: &str) {
        for ((element, shown), text) in self.words.iter_mut().zip([label, hint, state]) {
            if shown != text {
                text.clone_into(shown);
                dom::write(element, text);
                self.icon.set(shape);
            }
        }
    }

    /// Opens or closes as the reader last chose, else as `by_default`. Returns the body if open.
    pub fn update(&mut self, place: &Place, by_default: bool) -> Option<&Element> {
        let open = place.context.fold(place.id).unwrap_or(by_default);
        if open != self.body.is_some() {
            dom::set(&self.head, "aria-expanded", if open { "true" } else { "false" });
            match self.body.take() {
                Some(body) => {
                    body.remove();
                    place.context.ask_for_survey();
                }
                None => self.body = Some(dom::child(&self.element, "div", "fold-body")),
            }
        }
        self.body.as_ref()
    }
}
