//! The view for each kind of part in a message.

use std::rc::Rc;

use loquat_core::{Activity, Body, Conversation, Media, Role};
use web_sys::{Element, Text};

use super::fold::Fold;
use super::tool::ToolView;
use super::{card, json};
use crate::context::{Context, FoldId};
use crate::markdown::media::MediaView;
use crate::markdown::{CodeView, MarkdownView};
use crate::stack::{Item, Sight};
use crate::{dom, icons, strings};

/// Where a part is, and what has happened to its message.
pub struct Place<'a> {
    pub context: &'a Rc<Context>,
    pub conversation: &'a Conversation,
    pub id: FoldId,
    /// More of the part's text may come.
    pub open: bool,
    /// The message changed other than by appending.
    pub rewritten: bool,
}

impl<'a> Place<'a> {
    pub fn new(
        context: &'a Rc<Context>,
        conversation: &'a Conversation,
        id: FoldId,
        rewritten: bool,
    ) -> Self {
        let entry = conversation.entry(id.0);
        Self {
            context,
            conversation,
            id,
            open: entry.open && id.1 + 1 == entry.message.parts.len(),
            rewritten,
        }
    }
}

pub enum PartView {
    /// A person's words, exactly as typed.
    Plain(Element, Text, String),
    Markdown(MarkdownView),
    Reasoning(Fold, Option<MarkdownView>),
    Tool(ToolView),
    Activity(Fold, Option<CodeView>),
    Media(MediaView, Media),
    Card(Element),
}

impl PartView {
    /// An empty view at the end of `parent`.
    pub fn new(place: &Place, parent: &Element, role: Role, body: &Body) -> Self {
        match (body, role) {
            (Body::Text(_), Role::User) => {
                let (bubble, text) = (dom::part(parent, "div", "bubble"), dom::text(""));
                dom::set(&bubble, "dir", "auto");
                dom::append(&bubble, &text);
                Self::Plain(bubble, text, String::new())
            }
            (Body::Text(_), Role::Reasoning) => Self::Reasoning(Fold::new(place, parent, "reasoning"), None),
            (Body::Text(_), _) => Self::Markdown(MarkdownView::new(place.context, parent)),
            (Body::ToolCall(call), _) => Self::Tool(ToolView::new(place, parent, call)),
            (Body::Activity(_), _) => Self::Activity(Fold::new(place, parent, "activity"), None),
            (Body::Citation(citation), _) => Self::Card(card::citation(parent, citation)),
            (Body::Questions(questions), _) => Self::Card(card::questions(parent, questions)),
            (Body::Media(media), _) => {
                let view = MediaView::part(place.context, media);
                dom::append(parent, &view.element);
                Self::Media(view, Media::clone(media))
            }
        }
    }

    /// Shows `body`. Returns false if that needs another view.
    pub fn update(&mut self, place: &Place, body: &Body) -> bool {
        match (self, body) {
            (Self::Plain(_, node, shown), Body::Text(text)) => {
                dom::rewrite(node, shown, text);
                shown.clone_from(text);
            }
            (Self::Markdown(view), Body::Text(text)) => view.update(text, place.rewritten, !place.open),
            (Self::Reasoning(fold, view), Body::Text(text)) => {
                dom::show(&fold.head, place.open || !text.is_empty());
                fold.describe(
                    icons::SPARK,
                    if place.open { strings::THINKING } else { strings::THOUGHT },
                    "",
                    "",
                );
                match fold.update(place, place.open) {
                    Some(body) => view.get_or_insert_with(|| MarkdownView::new(place.context, body)).update(
                        text,
                        place.rewritten,
                        !place.open,
                    ),
                    None => *view = None,
                }
            }
            (Self::Tool(view), Body::ToolCall(call)) => return view.update(place, call),
            (Self::Activity(fold, view), Body::Activity(activity)) => {
                show_activity(place, fold, view, activity)
            }
            (Self::Media(_, shown), Body::Media(media)) => return !place.rewritten || *shown == **media,
            (Self::Card(_), Body::Citation(_) | Body::Questions(_)) => return !place.rewritten,
            _ => return false,
        }
        true
    }

    pub fn fill(&mut self) -> bool {
        match self {
            Self::Markdown(view) | Self::Reasoning(_, Some(view)) => view.fill(),
            Self::Activity(_, Some(view)) => view.fill(),
            Self::Tool(view) => view.fill(),
            _ => false,
        }
    }
}

fn show_activity(place: &Place, fold: &mut Fold, view: &mut Option<CodeView>, activity: &Activity) {
    fold.describe(icons::SPARK, &activity.kind, "", "");
    match fold.update(place, false) {
        Some(body) => view.get_or_insert_with(|| json::view(place.context, body, "json", "")).update(
            0,
            &json::indent(&loquat_wire::json::to_string(&activity.content)),
            true,
        ),
        None => *view = None,
    }
}

impl Item for PartView {
    fn element(&self) -> &Element {
        match self {
            Self::Plain(element, ..) | Self::Card(element) => element,
            Self::Markdown(view) => view.element(),
            Self::Reasoning(fold, _) | Self::Activity(fold, _) => &fold.element,
            Self::Tool(view) => view.element(),
            Self::Media(view, _) => &view.element,
        }
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        match self {
            Self::Markdown(view) | Self::Reasoning(_, Some(view)) => view.survey(sight),
            Self::Activity(_, Some(view)) => view.survey(sight),
            Self::Tool(view) => view.survey(sight),
            _ => true,
        }
    }
}
