//! A plan as a checklist.

use loquat_core::Body;
use loquat_core::work::{Plan, PlanEntry, Progress, Report};
use web_sys::Element;

use super::{facts, words};
use crate::context::Note;
use crate::dom::{self, Line};
use crate::icons::Icon;
use crate::parts::fold::Fold;
use crate::parts::{json, words as common};
use crate::stack::Item;
use crate::transcript::segments::{Place, Widget};

const LIST: &str = "m2 4.2 1.3 1.3 2.2-2.7M2 11.2l1.3 1.3 2.2-2.7M8.5 4.5H14m-5.5 7H14";
const MAX_ENTRIES: usize = 200;

pub struct Checklist {
    fold: Fold,
    /// What is under way, and how much is done.
    words: [Line; 2],
    meter: Element,
    plan: Option<Plan>,
}

impl Checklist {
    pub fn new(place: &Place, parent: &Element) -> Self {
        let fold = Fold::new(place, dom::part(parent, "div", "plan"), Note::Fold);
        Icon::new(&fold.title, "", LIST);
        dom::words(&fold.title, "span", "label", &words::say(place.context, words::PLAN));
        let words = ["hint clipped", "tally"].map(|class| Line::new(&fold.title, class));
        let meter = dom::child(&dom::child(&fold.title, "span", "meter"), "span", "");
        Self { fold, words, meter, plan: None }
    }
}

impl Item for Checklist {
    fn element(&self) -> &Element {
        &self.fold.element
    }
}

impl Widget for Checklist {
    fn update(&mut self, place: &Place) -> bool {
        let context = place.context;
        let is_new = self.plan.is_none() || place.rewritten;
        if is_new {
            let Body::Activity(activity) = &place.part().body else { return false };
            if activity.kind != Plan::TYPE {
                return false;
            }
            self.plan = Some(facts::report(&place.entry().message).unwrap_or_default());
        }
        let entries = self.plan.as_ref().map_or(&[][..], |plan| &plan.entries);
        let with = |status| entries.iter().filter(move |entry: &&PlanEntry| entry.status == status);
        if is_new {
            let done = with(Progress::Completed).count();
            self.words[1].set(&[done.to_string(), entries.len().to_string()].join("/"));
            dom::set_pixels(&self.meter, "width", Some((40 * done / entries.len().max(1)) as f64));
        }
        let body = self.fold.update(place, true);
        let current = with(Progress::InProgress).next().filter(|_| body.is_none());
        self.words[0].set(&current.map(|entry| facts::one_line(&entry.text)).unwrap_or_default());
        let Some(body) = body.filter(|body| is_new || body.first_child().is_none()) else { return true };
        dom::write(body, "");
        let list = dom::child(body, "ol", "");
        for entry in entries.iter().take(MAX_ENTRIES) {
            let (item, (icon, status)) =
                (dom::part(&list, "li", "plan-entry"), words::of_progress(context, entry.status));
            dom::set(&item, "data-progress", entry.status.name());
            Icon::new(&item, "", icon);
            dom::words(&item, "span", "unseen", &(status + ": "));
            dom::words(&item, "bdi", "", json::clip(&entry.text));
        }
        if entries.len() > MAX_ENTRIES {
            dom::words(
                body,
                "small",
                "",
                &words::count(context, common::MORE, (entries.len() - MAX_ENTRIES) as u64),
            );
        }
        true
    }
}
