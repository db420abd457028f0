//! The views that every conversation needs. The others load on first use.

use std::cell::Cell;
use std::rc::Rc;

use loquat_core::{Body, Media, Role, Source};
use loquat_js::Chunk;
use web_sys::{Element, Text};

use super::outline::Shape;
use super::segments::{Place, Widget};
use crate::context::Context;
use crate::dom::{self, Listener};
use crate::markdown::MarkdownView;
use crate::markdown::media::MediaView;
use crate::parts::{PARTS, Parts};
use crate::stack::{Item, Sight};
use crate::strings::Say;

pub fn new(place: &Place, shape: Shape, parent: &Element) -> Box<dyn Widget> {
    let is_own = place.entry().message.role == Role::User;
    match (Some(&place.part().body).filter(|_| shape == Shape::Plain), PARTS.get()) {
        (Some(Body::Text(_)), _) if is_own => {
            let (element, text) = (dom::part(parent, "div", "bubble"), dom::text(""));
            dom::set(&element, "dir", "auto");
            dom::append(&element, &text);
            Box::new(Bubble { element, text, shown: String::new() })
        }
        (Some(Body::Text(_)), _) => Box::new(MarkdownView::new(place.context, parent)),
        (Some(Body::Media(media)), _) => {
            let view = MediaView::part(place.context, place.part(), media, is_own);
            dom::append(parent, &view.element);
            Box::new(File(view, Media::clone(media)))
        }
        (_, Some(parts)) => (parts.widget)(place, shape, parent),
        (_, None) => Box::new(Awaited::new(place.context, parent)),
    }
}

/// A person's words, exactly as typed.
struct Bubble {
    element: Element,
    text: Text,
    shown: String,
}

impl Item for Bubble {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for Bubble {
    fn update(&mut self, place: &Place) -> bool {
        let Body::Text(text) = &place.part().body else { return false };
        dom::rewrite(&self.text, &self.shown, text);
        self.shown.clone_from(text);
        true
    }
}

impl Widget for MarkdownView {
    fn update(&mut self, place: &Place) -> bool {
        let Body::Text(text) = &place.part().body else { return false };
        self.update(text, place.rewritten, !place.is_open());
        true
    }

    fn fill(&mut self, _: &Place) -> bool {
        self.fill()
    }
}

struct File(MediaView, Media);

impl Item for File {
    fn element(&self) -> &Element {
        &self.0.element
    }
}

impl Widget for File {
    fn update(&mut self, place: &Place) -> bool {
        // A stored file may have been given an address since.
        let is_stored = matches!(self.1.source, Source::File { .. });
        !place.rewritten
            || !is_stored && matches!(&place.part().body, Body::Media(media) if **media == self.1)
    }
}

/// Stands in for a view whose code is on its way, and offers to try again if that does not come.
pub struct Awaited<T: 'static> {
    chunk: &'static Chunk<T>,
    element: Element,
    retried: Rc<Cell<bool>>,
    _click: Listener,
}

impl Awaited<Parts> {
    pub fn new(context: &Rc<Context>, parent: &Element) -> Self {
        Self::of(&PARTS, context, parent)
    }
}

impl<T> Awaited<T> {
    pub fn of(chunk: &'static Chunk<T>, context: &Rc<Context>, parent: &Element) -> Self {
        let (element, retried) = (dom::child(parent, "div", "awaited"), Rc::new(Cell::new(false)));
        let (owner, shown) = (context.clone(), element.clone());
        chunk.load(Box::new(move || {
            if chunk.get().is_some() {
                return owner.redraw();
            }
            dom::words(&shown, "small", "", &owner.say(Say::NotLoaded));
            dom::button(&shown, "button", &owner.say(Say::Retry));
        }));
        let (owner, flag) = (context.clone(), retried.clone());
        let click = Listener::new(&element, "click", move |_| {
            flag.set(true);
            owner.redraw();
        });
        Self { chunk, element, retried, _click: click }
    }

    /// Whether the chunk has come, or should be asked for again.
    pub fn is_over(&self) -> bool {
        self.chunk.get().is_some() || self.retried.get()
    }
}

impl<T> Item for Awaited<T> {
    fn element(&self) -> &Element {
        &self.element
    }

    fn survey(&mut self, _: &mut Sight) -> bool {
        false
    }
}

impl<T> Widget for Awaited<T> {
    fn update(&mut self, _: &Place) -> bool {
        !self.is_over()
    }
}
