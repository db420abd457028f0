//! One message.

use std::rc::Rc;

use loquat_core::{Body, Conversation, Ending, Key, Message, Part, Role};
use web_sys::Element;

use super::parts::{PartView, Place};
use crate::context::{Context, LINE};
use crate::stack::{Item, Sight, Stack};
use crate::{dom, strings};

pub struct Row {
    pub key: Key,
    context: Rc<Context>,
    element: Element,
    content: Element,
    role: Role,
    rewrites: u32,
    parts: Stack<PartView>,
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
    shown_parts(message).iter().map(|part| estimate_part(context, message.role, part)).sum()
}

fn estimate_part(context: &Context, role: Role, part: &Part) -> f32 {
    match (&part.body, role) {
        (Body::Text(text), Role::User) => context.estimate(text.len(), 0) + 2.0 * LINE,
        (Body::Text(text), Role::Assistant) => context.estimate(2 * text.len(), 0),
        _ => 1.4 * LINE,
    }
}

fn shown_parts(message: &Message) -> &[Part] {
    part_name(message.role).map_or(&[], |_| &message.parts)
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
            parts: Stack::new(context, &content),
            content,
            role: Role::Tool,
            rewrites: 0,
            ending: None,
        };
        row.update(conversation);
        row
    }

    pub fn update(&mut self, conversation: &Conversation) {
        let entry = conversation.entry(self.key);
        let role = entry.message.role;
        let mut kept = self.parts.len();
        if std::mem::replace(&mut self.role, role) != role {
            kept = 0;
            for attribute in ["class", "part"] {
                dom::set(&self.content, attribute, part_name(role).unwrap_or_default());
            }
        }
        let rewritten = std::mem::replace(&mut self.rewrites, entry.rewrites) != entry.rewrites;
        if rewritten {
            self.context.ask_for_survey();
        }
        let Self { context, key, .. } = self;
        let parts = shown_parts(&entry.message);
        for (index, view) in self.parts.mounted() {
            let place = Place::new(context, conversation, (*key, index), rewritten);
            if index < kept && !parts.get(index).is_some_and(|part| view.update(&place, &part.body)) {
                kept = index;
            }
        }
        self.parts.resize(
            kept,
            parts.len(),
            &|index| estimate_part(context, role, &parts[index]),
            &|_, _| None,
        );
        self.fill_own(conversation);
        self.mark(entry.ending.filter(|ending| role != Role::User || *ending == Ending::Stopped));
    }

    pub fn fill(&mut self, conversation: &Conversation) -> bool {
        let inside = self.parts.mounted().fold(false, |changed, (_, part)| part.fill() | changed);
        self.fill_own(conversation) | inside
    }

    fn fill_own(&mut self, conversation: &Conversation) -> bool {
        let message = &conversation.entry(self.key).message;
        self.parts.fill(&mut |index| {
            let (place, body) = (
                Place::new(&self.context, conversation, (self.key, index), false),
                &message.parts[index].body,
            );
            let mut view = PartView::new(&place, &self.content, message.role, body);
            view.update(&place, body);
            view
        })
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
        self.parts.survey(sight)
    }
}
