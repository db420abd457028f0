//! The sources of a reply, each once.

use loquat_core::{Body, Citation};
use loquat_js::js;
use loquat_markdown::url::link_target;
use web_sys::Element;

use crate::dom;
use crate::markdown::links;
use crate::stack::Item;
use crate::strings::Say;
use crate::transcript::segments::{self, Place, Widget};

pub struct Sources {
    element: Element,
    list: Element,
    shown: Vec<Citation>,
}

impl Sources {
    pub fn new(place: &Place, parent: &Element) -> Self {
        let (element, name) = (dom::part(parent, "div", "sources"), place.context.say(Say::Sources));
        dom::words(&element, "div", "eyebrow", &name);
        let list = dom::child(&element, "ol", "");
        dom::set(&list, "aria-label", &name);
        Self { element, list, shown: Vec::new() }
    }

    fn add(&self, citation: &Citation) {
        let url = citation.url.as_deref().filter(|url| link_target(url).is_some());
        let source = dom::child(
            &dom::part(&self.list, "li", "citation"),
            if url.is_some() { "a" } else { "span" },
            "source",
        );
        let title = citation.title.as_ref().or(citation.url.as_ref());
        dom::set(&dom::words(&source, "span", "clipped", title.map_or("", String::as_str)), "dir", "auto");
        let Some(url) = url else { return };
        dom::set(&source, "href", url);
        links::describe(&source);
        // The agent chose the title too, so the reader is told where the link really leads.
        if citation.title.is_some() && source.has_attribute("target") {
            dom::words(&source, "small", "", &js::text(&source, "hostname"));
        }
    }
}

impl Item for Sources {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for Sources {
    fn update(&mut self, place: &Place) -> bool {
        let cited = || {
            place.ids.iter().filter_map(|&id| match &segments::part(&place.chat.conversation, id).body {
                Body::Citation(citation) => Some(&**citation),
                _ => None,
            })
        };
        if !self
            .shown
            .iter()
            .zip(cited().map(Some).chain(std::iter::repeat(None)))
            .all(|(old, new)| Some(old) == new)
        {
            return false;
        }
        for citation in cited().skip(self.shown.len()) {
            if !self.shown.contains(citation) {
                self.add(citation);
            }
            self.shown.push(citation.clone());
        }
        true
    }
}
