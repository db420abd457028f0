//! The views of coding work (see `loquat_core::work`). They load on first use.

mod burst;
mod call;
mod diff;
mod facts;
mod output;
mod paint;
mod phases;
mod plan;
mod reports;
mod sheet;
mod words;

use loquat_core::Body;
use loquat_core::work::{self, Kind, Report};
use web_sys::Element;

use crate::transcript::outline::Shape;
use crate::transcript::segments::{self, Make, Place, Widget};
use crate::transcript::widgets::Awaited;
use crate::{dom, styles};

loquat_js::chunk!(static WORK: Make = work, new);

/// Whether any of a block's calls is coding work.
pub fn is_burst(place: &Place) -> bool {
    place.ids.iter().any(|&id| Kind::of(segments::part(&place.chat.conversation, id)).is_some())
}

/// The view of a burst, of a call that began a subagent, of a reply's phases or of a report.
pub fn widget(place: &Place, shape: Shape, parent: &Element) -> Box<dyn Widget> {
    match WORK.get() {
        Some(make) => make(place, shape, parent),
        None => Box::new(Awaited::of(&WORK, place.context, parent)),
    }
}

fn new(place: &Place, shape: Shape, parent: &Element) -> Box<dyn Widget> {
    styles::add(
        &place.context.root,
        concat!(include_str!("../../styles/work.css"), include_str!("../../styles/sheet.css")),
    );
    match (shape, &place.part().body) {
        (Shape::Phases, _) => Box::new(phases::Strip::new(parent)),
        (Shape::Card, Body::Activity(activity)) => match &*activity.kind {
            work::Plan::TYPE => Box::new(plan::Checklist::new(place, parent)),
            work::Phase::TYPE => Box::new(phases::Heading::new(parent)),
            _ => reports::new(place, parent, activity),
        },
        (Shape::Task, _) => Box::new(call::CallView::new(place, dom::part(parent, "div", "work"))),
        _ => Box::new(burst::Burst::new(place, parent)),
    }
}
