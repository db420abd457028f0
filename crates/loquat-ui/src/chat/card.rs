//! Sources, and questions that the next message answers.

use loquat_core::{Citation, Questions};
use loquat_markdown::url::link_target;
use web_sys::Element;

use crate::markdown::links;
use crate::{dom, strings};

pub fn citation(parent: &Element, citation: &Citation) -> Element {
    let element = dom::part(parent, "div", "citation");
    dom::write(&dom::child(&element, "small", ""), strings::SOURCE);
    let url = citation.url.as_deref().filter(|url| link_target(url).is_some());
    let label = dom::child(&element, if url.is_some() { "a" } else { "span" }, "clipped");
    dom::write(&label, citation.title.as_ref().or(citation.url.as_ref()).map_or("", String::as_str));
    if let Some(url) = url {
        dom::set(&label, "href", url);
        links::describe(&label);
    }
    element
}

pub fn questions(parent: &Element, form: &Questions) -> Element {
    let element = dom::part(parent, "div", "questions");
    dom::set(&element, "dir", "auto");
    if let Some(intro) = &form.intro {
        dom::write(&dom::child(&element, "p", ""), intro);
    }
    for question in &form.questions {
        dom::write(&dom::child(&dom::child(&element, "p", ""), "b", ""), &question.prompt);
        let mut list = None;
        for choice in &question.options {
            let item = dom::child(list.get_or_insert_with(|| dom::child(&element, "ul", "")), "li", "");
            dom::write(&item, &choice.label);
            if let Some(detail) = &choice.detail {
                dom::write(&dom::child(&item, "small", ""), detail);
            }
        }
    }
    element
}
