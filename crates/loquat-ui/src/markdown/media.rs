//! Images, recordings and files.
//!
//! An address can carry the conversation away in its query, so nothing is fetched from one that an
//! agent chose until the reader or the host allows it.

use std::rc::Rc;

use loquat_core::{Media, MediaKind, Source};
use loquat_js::js;
use loquat_markdown::Image;
use web_sys::{Element, Url};

use crate::context::Context;
use crate::dom::{self, Listener};
use crate::icons::{self, Icon};
use crate::strings;

pub struct MediaView {
    pub element: Element,
    _listeners: Vec<Listener>,
}

impl MediaView {
    pub fn image(context: &Rc<Context>, image: &Image) -> Self {
        let view = Self::new(context, "img", &image.url, &image.alt);
        if !image.title.is_empty() {
            dom::set(&view.element, "title", &image.title);
        }
        view
    }

    pub fn part(context: &Rc<Context>, media: &Media) -> Self {
        let mime_type = media.mime_type.as_deref().unwrap_or_default();
        let tag = match media.kind {
            MediaKind::Image => "img",
            MediaKind::Audio => "audio",
            MediaKind::Video => "video",
            MediaKind::Document => return Self::file(mime_type),
        };
        let description = if tag == "img" { strings::IMAGE } else { strings::FILE };
        match &media.source {
            Source::Data(base64) => {
                Self::new(context, tag, &["data:", mime_type, ";base64,", base64].concat(), description)
            }
            Source::Url(url) => Self::new(context, tag, url, description),
            Source::File { .. } => Self::file(mime_type),
        }
    }

    fn file(description: &str) -> Self {
        let element = dom::element("span", "media");
        chip(
            &dom::child(&element, "span", "chip"),
            icons::FILE,
            if description.is_empty() { strings::FILE } else { description },
        );
        Self { element, _listeners: Vec::new() }
    }

    fn new(context: &Rc<Context>, tag: &'static str, url: &str, description: &str) -> Self {
        let fetchable = |url: &Url| matches!(url.protocol().as_str(), "data:" | "http:" | "https:");
        let Some(url) = js::resolve(url).filter(fetchable) else { return Self::file(description) };
        let element = dom::element("span", "media");
        let media = dom::create(tag);
        dom::set(&media, if tag == "img" { "alt" } else { "aria-label" }, description);
        dom::set(&media, "referrerpolicy", "no-referrer");
        dom::toggle(&media, "controls", tag != "img");
        let description = if description.is_empty() { strings::IMAGE } else { description }.to_owned();

        let (frame, label, host) = (element.clone(), description.clone(), url.host());
        let mut listeners = vec![Listener::new(&media, "error", move |_| {
            dom::write(&frame, "");
            let note = dom::child(&frame, "span", "chip");
            chip(&note, icons::ALERT, &label);
            if !host.is_empty() {
                dom::write(&dom::child(&note, "small", ""), &[strings::LOAD_FAILED, &host].concat());
            }
        })];

        let frame = element.clone();
        let load = move |url: &Url| {
            dom::set(&media, "src", &url.href());
            dom::write(&frame, "");
            dom::append(&frame, &media);
        };
        if url.protocol() == "data:" || context.may_fetch(&url) {
            load(&url);
        } else {
            let placeholder = dom::button(&element, "chip blocked-media", "");
            chip(&placeholder, icons::IMAGE, &description);
            dom::write(&dom::child(&placeholder, "small", ""), &[strings::LOAD_FROM, &url.host()].concat());
            let (context, frame) = (context.clone(), element.clone());
            listeners.push(Listener::new(&placeholder, "click", move |event| {
                // The image may be the label of a link.
                event.prevent_default();
                context.consent(&url);
                dom::set(&frame, "tabindex", "-1");
                dom::focus(&frame);
                load(&url);
            }));
        }
        Self { element, _listeners: listeners }
    }
}

fn chip(element: &Element, icon: &str, label: &str) {
    Icon::new(element, "", icon);
    dom::append(element, &dom::text(&[label, " "].concat()));
}
