//! Data from the agent: in the host's card for its type, or else as JSON in a fold.

use loquat_core::Body;
use loquat_js::js;
use loquat_wire::json::to_string;
use web_sys::Element;

use super::fold::Fold;
use super::json;
use crate::context::Note;
use crate::dom::{self, Line};
use crate::hosted::{self, Hosted};
use crate::icons::{self, Icon};
use crate::markdown::CodeView;
use crate::stack::{Item, Sight};
use crate::transcript::segments::{Place, Widget};

pub fn new(place: &Place, parent: &Element) -> Box<dyn Widget> {
    let kind = if let Body::Activity(activity) = &place.part().body { &*activity.kind } else { "" };
    if let Some(renderer) = hosted::renderer(place.context, "cards", kind) {
        let (element, hosted) = (dom::part(parent, "div", "host-card"), Hosted::new(place.context, renderer));
        dom::append(&element, &hosted.slot);
        return Box::new(HostCard { element, hosted, kind: kind.into(), is_drawn: false });
    }
    if kind == loquat_core::A2UI_ACTIVITY {
        return crate::a2ui::widget(place, parent);
    }
    let fold = Fold::new(place, dom::part(parent, "div", "activity"), Note::Fold);
    Icon::new(&fold.title, "", icons::SPARK);
    Box::new(Data { label: Line::new(&fold.title, "label clipped"), fold, view: None })
}

struct HostCard {
    element: Element,
    hosted: Hosted,
    kind: String,
    is_drawn: bool,
}

impl Item for HostCard {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for HostCard {
    fn update(&mut self, place: &Place) -> bool {
        let Body::Activity(activity) = &place.part().body else { return false };
        if activity.kind == self.kind && (!std::mem::replace(&mut self.is_drawn, true) || place.rewritten) {
            let data = to_string(&activity.content);
            let props =
                js::strings(&[("type", Some(&self.kind)), ("messageId", Some(&place.entry().message.id))]);
            js::set(&props, "data", &js::parse(&data));
            self.hosted.update(props, data);
        }
        activity.kind == self.kind
    }
}

struct Data {
    fold: Fold,
    label: Line,
    view: Option<CodeView>,
}

impl Item for Data {
    fn element(&self) -> &Element {
        &self.fold.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.view.as_mut().is_none_or(|view| view.survey(sight))
    }
}

impl Widget for Data {
    fn update(&mut self, place: &Place) -> bool {
        let Body::Activity(activity) = &place.part().body else { return false };
        if activity.kind == loquat_core::A2UI_ACTIVITY {
            return false;
        }
        self.label.set(&activity.kind);
        match self.fold.update(place, false) {
            Some(body) if self.view.is_none() || place.rewritten => {
                let view = self.view.get_or_insert_with(|| json::view(place.context, body, "json", ""));
                view.update(0, &json::indent(&to_string(&activity.content)), true);
            }
            Some(_) => {}
            None => self.view = None,
        }
        !place.rewritten || hosted::renderer(place.context, "cards", &activity.kind).is_none()
    }

    fn fill(&mut self, _: &Place) -> bool {
        self.view.as_mut().is_some_and(|view| view.fill())
    }
}
