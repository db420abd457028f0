//! The views that a text-only conversation does not need. They load on first use.

mod activity;
mod editor;
mod fold;
mod json;
mod latest;
mod proposal;
mod questions;
mod sources;
mod thinking;
mod tool;
pub mod words;

use std::rc::Rc;

use loquat_core::Body;
use web_sys::Element;

use crate::context::Context;
use crate::styles;
use crate::surface::Piece;
use crate::transcript::outline::Shape;
use crate::transcript::segments::{Make, Place, Widget};

pub struct Parts {
    pub widget: Make,
    pub editor: fn(&Place, &Element) -> Box<dyn Widget>,
    /// The content of the element with this tag name.
    pub piece: fn(&Rc<Context>, &str) -> Rc<dyn Piece>,
}

loquat_js::chunk!(pub static PARTS: Parts = parts, Parts { widget, editor, piece });

fn widget(place: &Place, shape: Shape, parent: &Element) -> Box<dyn Widget> {
    add_styles(place.context);
    match (shape, &place.part().body) {
        (Shape::Steps, _) => Box::new(thinking::Thinking::new(place, parent)),
        (Shape::Sources, _) => Box::new(sources::Sources::new(place, parent)),
        (_, Body::Questions(form)) => Box::new(questions::Card::new(place, parent, form)),
        _ => activity::new(place, parent),
    }
}

fn editor(place: &Place, parent: &Element) -> Box<dyn Widget> {
    add_styles(place.context);
    Box::new(editor::Editor::new(place, parent))
}

fn piece(context: &Rc<Context>, tag: &str) -> Rc<dyn Piece> {
    add_styles(context);
    match tag {
        "loquat-thinking" => latest::Latest::new(context, Shape::Steps),
        "loquat-surface" => crate::a2ui::piece(context),
        "loquat-cards" => latest::Latest::new(context, Shape::Card),
        _ => proposal::Proposals::new(context),
    }
}

fn add_styles(context: &Context) {
    styles::add(
        &context.root,
        concat!(include_str!("../../styles/thinking.css"), include_str!("../../styles/cards.css")),
    );
}
