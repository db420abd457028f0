//! One message.

use std::rc::Rc;

use loquat_core::{Body, Conversation, Ending, Key, Role};
use web_sys::Element;

use super::parts::{PartView, Place};
use crate::context::{Context, LINE};
use crate::stack::{Item, Sight};
use crate::{dom, strings};

pub struct Row {
    pub key: Key,
    context: Rc<Context>,
    element: Element,
    content: Element,
    role: Role,
    rewrites: u32,
    parts: Vec<PartView>,
    ending: Option<(Ending, Element)>,
}

/// A tool's result is shown with its call, and instructions to the agent are not shown.
fn part_name(role: Role) -> Option<&'static str> {
    match role {
        Role::User => Some("message user"),
        Role::Assistant | Role::Reasoning | Role::Activity => Some("message assistant"),
        Role::Tool | Role::System | Role::Developer => None,
    }
}

/// A guess at the height of the row at `index`, made without reading its text.
pub fn estimate(context: &Context, conversation: &Conversation, index: usize) -> f32 {
    let Some(&key) = conversation.path().get(index) else { return 0.0 };
    let message = &conversation.entry(key).message;
    let height = |body: &Body| match (body, message.role) {
        (Body::Text(text), Role::User) => context.estimate(text.len(), 0) + 2.0 * LINE,
        (Body::Text(text), Role::Assistant) => context.estimate(2 * text.len(), 0),
        _ => 2.0 * LINE,
    };
    part_name(message.role).map_or(0.0, |_| message.parts.iter().map(|part| height(&part.body)).sum())
}

impl Row {
    pub fn new(context: &Rc<Context>, conversation: &Conversation, index: usize) -> Self {
        let key = conversation.path()[index];
        let element = dom::element("div", "row");
        let content = dom::child(&element, "div", "");
        let mut row = Self {
            key,
            context: context.clone(),
            element,
            content,
            role: Role::Tool,
            rewrites: 0,
            parts: Vec::new(),
            ending: None,
        };
        row.update(conversation);
        row
    }

    pub fn update(&mut self, conversation: &Conversation) {
        let entry = conversation.entry(self.key);
        let role = entry.message.role;
        if std::mem::replace(&mut self.role, role) != role {
            self.truncate(0);
            for attribute in ["class", "part"] {
                dom::set(&self.content, attribute, part_name(role).unwrap_or_default());
            }
        }
        let rewritten = std::mem::replace(&mut self.rewrites, entry.rewrites) != entry.rewrites;
        if rewritten {
            self.context.ask_for_survey();
        }
        let parts = if part_name(role).is_some() { entry.message.parts.as_slice() } else { &[] };
        for (index, part) in parts.iter().enumerate() {
            let open = entry.open && index + 1 == parts.len();
            let place =
                Place { context: &self.context, conversation, id: (self.key, index), open, rewritten };
            if !self.parts.get_mut(index).is_some_and(|view| view.update(&place, &part.body)) {
                let mut view = PartView::new(&place, &self.content, role, &part.body);
                view.update(&place, &part.body);
                self.truncate(index);
                self.parts.push(view);
            }
        }
        self.truncate(parts.len());
        self.mark(entry.ending.filter(|ending| role != Role::User || *ending == Ending::Stopped));
    }

    pub fn fill(&mut self) -> bool {
        self.parts.iter_mut().fold(false, |changed, part| part.fill() | changed)
    }

    fn truncate(&mut self, len: usize) {
        for part in self.parts.drain(len.min(self.parts.len())..) {
            part.element().remove();
        }
    }

    fn mark(&mut self, ending: Option<Ending>) {
        if self.ending.as_ref().map(|(shown, _)| *shown) == ending {
            return;
        }
        if let Some((_, mark)) = self.ending.take() {
            mark.remove();
        }
        self.ending = ending.map(|ending| {
            let mark = dom::part(&self.element, "div", "ending");
            dom::write(&mark, if ending == Ending::Stopped { strings::STOPPED } else { strings::INCOMPLETE });
            (ending, mark)
        });
    }
}

impl Item for Row {
    fn element(&self) -> &Element {
        &self.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.parts.iter_mut().fold(true, |whole, part| part.survey(sight) & whole)
    }
}
