//! A subagent: its name and state, which open to all that it did, its own subagents included.

use loquat_core::{Body, Message, Role, mark_of};
use web_sys::Element;

use super::fold::Fold;
use super::state::{State, Use, mark_text};
use super::{author, json, nesting, words};
use crate::context::{Note, PartId};
use crate::dom::{self, Line, Listener};
use crate::icons::Icon;
use crate::stack::{Item, Sight};
use crate::strings::Say;
use crate::transcript::segments::{Place, Segments, Widget};
use crate::transcript::widgets;

/// Deeper than this, a subagent opens only when the reader says so.
const DEEP: &str = ".subagent .subagent .subagent .subagent";

pub struct Subagent {
    id: String,
    name: String,
    /// Nothing announced it, so its first part is its own and not its parent's.
    is_tagged: bool,
    is_deep: bool,
    fold: Fold,
    icon: Icon,
    /// What it was asked, how many calls it made, its state and its error.
    words: [Line; 4],
    state: Option<State>,
    segments: Option<Segments>,
    _click: Listener,
}

/// What a place says of its subagent.
struct Facts<'a> {
    id: &'a str,
    name: Option<&'a str>,
    mark: Option<(PartId, &'a Message)>,
    call: Option<Use<'a>>,
}

impl<'a> Facts<'a> {
    fn of(place: &Place<'a>, is_tagged: bool) -> Self {
        let mark = place.ids.get(1).map(|&id| (id, &place.chat.conversation.entry(id.0).message));
        let message = &place.entry().message;
        let own = if is_tagged { message.subagent() } else { nesting::subagent_of(place.part()) };
        let text = |name| mark_text(mark?.1, name).filter(|text| !text.is_empty());
        Self {
            id: text("id").or(own).unwrap_or_default(),
            name: text("name").or_else(|| nesting::author_of(message).filter(|_| is_tagged)),
            mark,
            call: Use::at(place.chat, place.id()).filter(|_| !is_tagged),
        }
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        mark_text(self.mark?.1, name)
    }
}

impl Subagent {
    pub fn new(place: &Place, parent: &Element, is_tagged: bool) -> Self {
        let (facts, note) = (Facts::of(place, is_tagged), Note::Subagent(is_tagged));
        let fold = Fold::new(place, dom::part(parent, "div", "subagent"), note);
        let name = facts.name.map_or_else(|| words::say(place.context, words::SUBAGENT), json::hint);
        author::monogram(&fold.title, &name);
        dom::words(&fold.title, "span", "label clipped", &name);
        let [hint, count, state] =
            ["hint clipped", "tally", "state"].map(|class| Line::new(&fold.title, class));
        let (context, id, element) = (place.context.clone(), place.id(), fold.element.clone());
        // A reader who is looking into it does not want it folded away.
        let click = Listener::new(&fold.element, "click", move |event| {
            let body = dom::closest(event, ".subagent > .fold-body");
            if body.is_some_and(|body| element.contains(Some(&body))) {
                Fold::hold_open(&context, id, note);
            }
        });
        Self {
            id: facts.id.into(),
            name: facts.name.unwrap_or_default().into(),
            is_tagged,
            is_deep: parent.closest(DEEP).is_ok_and(|outer| outer.is_some()),
            icon: Icon::new(&fold.title, "lead", ""),
            words: [hint, count, state, Line::new(&fold.element, "step-error")],
            fold,
            state: None,
            segments: None,
            _click: click,
        }
    }
}

impl Widget for Subagent {
    fn update(&mut self, place: &Place) -> bool {
        let (context, conversation) = (place.context, &place.chat.conversation);
        let facts = Facts::of(place, self.is_tagged);
        if facts.id != self.id || facts.name.unwrap_or_default() != self.name {
            return false;
        }
        let span = nesting::reply_around(conversation, place.id());
        let later = &conversation.path()[conversation.position(place.id().0).unwrap_or(span.end)..span.end];
        let (mut calls, mut is_answered) = (0, false);
        for message in later.iter().map(|&key| &conversation.entry(key).message) {
            match message.subagent() {
                Some(owner) if owner == self.id => {
                    calls += message.tool_calls().count() as u64;
                    is_answered &= mark_of(message).is_some();
                }
                None if message.role == Role::Assistant && !std::ptr::eq(message, &place.entry().message) => {
                    is_answered |= message.texts().any(|text| !text.is_empty());
                }
                _ => {}
            }
        }
        let state = match (facts.mark, facts.call) {
            (Some(((key, _), _)), _) => State::of_mark(place.chat, key),
            (_, Some(call)) => call.state,
            _ if !is_answered && conversation.is_live(place.id().0) => State::Running,
            _ => State::Done,
        };
        if self.state.replace(state) != Some(state) {
            dom::set(&self.fold.element, "data-state", state.name());
            self.icon.set(state.icon());
        }
        let asked = facts.text("description").or_else(|| facts.call?.call.label.as_deref());
        let error =
            facts.text("error").or_else(|| facts.call?.result?.error()).filter(|_| state == State::Failed);
        self.words[0].set(&json::hint(asked.unwrap_or_default()));
        self.words[1].set(&if calls > 0 { context.strings.count(Say::Steps, calls) } else { String::new() });
        self.words[2].set(&state.words(context));
        self.words[3].set(json::clip(error.unwrap_or_default()));

        // It folds once the agent has spoken after it. Until then its words may be all there is.
        let is_running = state == State::Running;
        let Some(body) = self.fold.update(place, !self.is_deep && (is_running || !is_answered)) else {
            self.segments = None;
            return true;
        };
        let call = (!self.is_tagged && matches!(place.part().body, Body::ToolCall(_))).then(|| place.id());
        let mut outline = nesting::of_subagent(context, conversation, span, &self.id, call);
        outline.body_len = if is_running { outline.len() } else { 0 };
        self.segments
            .get_or_insert_with(|| Segments::new(context, body, widgets::new))
            .update(place.chat, outline);
        true
    }

    fn view_of(&mut self, place: &Place, part: PartId, is_wanted: bool) -> Option<Element> {
        if is_wanted {
            Fold::hold_open(place.context, place.id(), Note::Subagent(self.is_tagged));
            self.update(place);
        }
        self.segments.as_mut()?.view_of(place.chat, part, is_wanted)
    }

    fn fill(&mut self, place: &Place) -> bool {
        self.segments.as_mut().is_some_and(|segments| segments.fill(place.chat))
    }
}

impl Item for Subagent {
    fn element(&self) -> &Element {
        &self.fold.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.segments.as_mut().is_none_or(|segments| segments.survey(sight))
    }
}
