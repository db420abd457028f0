//! A2UI surfaces, in a reply or as `<loquat-surface>`. They load on first use.

mod actions;
mod activity;
mod board;
mod browser;
mod choices;
mod custom;
mod display;
mod element;
mod icons;
mod inputs;
mod paint;
mod words;

use std::rc::Rc;

use web_sys::Element;

use crate::context::Context;
use crate::surface::Piece;
use crate::transcript::segments::{Place, Widget};
use crate::transcript::widgets::Awaited;

pub struct A2ui {
    widget: fn(&Place, &Element) -> Box<dyn Widget>,
    pub piece: fn(&Rc<Context>) -> Rc<dyn Piece>,
}

loquat_js::chunk!(pub static A2UI: A2ui = surfaces, A2ui { widget: activity::new, piece: element::new });

/// The view of an `a2ui-surface` activity.
pub fn widget(place: &Place, parent: &Element) -> Box<dyn Widget> {
    match A2UI.get() {
        Some(a2ui) => (a2ui.widget)(place, parent),
        None => Box::new(Awaited::of(&A2UI, place.context, parent)),
    }
}
