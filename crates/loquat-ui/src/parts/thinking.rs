//! The thinking block: reasoning and tool calls that follow each other, as one timeline.

use std::collections::HashSet;

use loquat_core::{Body, CANCELLED_CALL, Message, Role, ToolCall};
use web_sys::Element;

use super::fold::Fold;
use super::tool::{self, ToolView};
use crate::context::{LINE, Note, PartId};
use crate::dom::{self, Line, Listener};
use crate::icons::{self, Icon};
use crate::markdown::MarkdownView;
use crate::stack::{Item, Sight, Stack};
use crate::strings::Say;
use crate::transcript::segments::{self, Place, Widget};

/// More calls than this, and the oldest wait behind a button.
const SHOWN_CALLS: usize = 5;
const NAMED_TOOLS: usize = 4;
const STACK: &str = "M8 2 2 5l6 3 6-3zM2 8l6 3 6-3M2 11l6 3 6-3";

pub struct Thinking {
    fold: Fold,
    icon: Icon,
    /// What it is, which tools it used, and how many calls failed.
    words: [Line; 3],
    is_active: Option<bool>,
    timeline: Option<Timeline>,
}

struct Timeline {
    earlier: Line,
    list: Element,
    steps: Stack<Step>,
    /// The parts that are shown, each with its number among the calls.
    shown: Vec<(PartId, usize)>,
    _click: Listener,
}

struct Step {
    id: PartId,
    rewrites: u32,
    element: Element,
    view: Box<dyn Widget>,
}

impl Thinking {
    pub fn new(place: &Place, parent: &Element) -> Self {
        let fold = Fold::new(place, dom::part(parent, "div", "thinking"), Note::Block);
        let icon = Icon::new(&fold.title, "lead", "");
        let words = ["label", "hint clipped", "failures"].map(|class| Line::new(&fold.title, class));
        Self { fold, icon, words, is_active: None, timeline: None }
    }
}

fn calls<'a>(place: &Place<'a>) -> impl Iterator<Item = &'a ToolCall> {
    let conversation = &place.chat.conversation;
    place.ids.iter().filter_map(|&id| match &segments::part(conversation, id).body {
        Body::ToolCall(call) => Some(&**call),
        _ => None,
    })
}

impl Widget for Thinking {
    fn update(&mut self, place: &Place) -> bool {
        let (context, conversation) = (place.context, &place.chat.conversation);
        let last = place.ids[place.ids.len() - 1].0;
        let is_active = place.is_last && conversation.is_live(last);
        if self.is_active.replace(is_active) != Some(is_active) {
            dom::set(&self.fold.element, "data-state", if is_active { "running" } else { "done" });
            self.icon.set(if is_active { icons::SPINNER } else { STACK });
        }

        let count = calls(place).count() as u64;
        let mut names: Vec<String> = Vec::new();
        for name in calls(place).take(4 * NAMED_TOOLS).map(|call| tool::label(context, call)) {
            if !names.contains(&name) && names.len() < NAMED_TOOLS {
                names.push(name);
            }
        }
        let rest = conversation.messages().skip(conversation.position(place.id().0).unwrap_or(usize::MAX));
        let has_failed = |result: &&Message| result.error().is_some_and(|error| error != CANCELLED_CALL);
        let failed = rest.take_while(|message| message.role != Role::User).filter(has_failed);
        let failed: HashSet<&str> = failed.filter_map(Message::tool_call_id).collect();
        let failures = calls(place).filter(|call| failed.contains(&*call.id)).count() as u64;
        self.words[0].set(&match (is_active, count) {
            (true, 0) => context.say(Say::Thinking),
            (true, _) => context.strings.count(Say::StepsRunning, count),
            (false, 0) => context.say(Say::Thought),
            (false, _) => [context.say(Say::Thought), context.strings.count(Say::Steps, count)].join(" · "),
        });
        self.words[2].set(&if failures > 0 {
            context.strings.count(Say::FailedSteps, failures)
        } else {
            String::new()
        });

        // It folds when an answer follows it. Where none came, it is all there is to see.
        let body = self.fold.update(place, place.is_last && (is_active || !was_answered(place)));
        self.words[1].set(&if body.is_some() { String::new() } else { names.join(", ") });
        match body {
            Some(body) => {
                self.timeline.get_or_insert_with(|| Timeline::new(place, body)).update(place, count as usize)
            }
            None => self.timeline = None,
        }
        true
    }

    fn fill(&mut self, place: &Place) -> bool {
        self.timeline.as_mut().is_some_and(|timeline| timeline.fill(place))
    }
}

/// Whether the reply that a block ends has words of its own, and ran to its end with every call answered.
fn was_answered(place: &Place) -> bool {
    let (conversation, (last, _)) = (&place.chat.conversation, place.ids[place.ids.len() - 1]);
    let before = conversation.path()[..conversation.position(last).map_or(0, |at| at + 1)].iter().rev();
    let mut reply =
        before.map(|&key| &conversation.entry(key).message).take_while(|message| message.role != Role::User);
    let is_settled = |call: &ToolCall| conversation.result_for(last, &call.id).is_some();
    conversation.entry(last).ending.is_none()
        && conversation.entry(last).message.tool_calls().next_back().is_none_or(is_settled)
        && reply
            .any(|message| message.role == Role::Assistant && message.texts().any(|text| !text.is_empty()))
}

impl Item for Thinking {
    fn element(&self) -> &Element {
        &self.fold.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.timeline.as_mut().is_none_or(|timeline| timeline.steps.survey(sight))
    }
}

impl Timeline {
    fn new(place: &Place, body: &Element) -> Self {
        let button = dom::button(body, "earlier", "");
        let list = dom::child(body, "ol", "steps");
        dom::set(&list, "tabindex", "-1");
        let (context, id, focused) = (place.context.clone(), place.id(), list.clone());
        let click = Listener::new(body, "click", move |event| {
            let Some(pressed) = dom::closest(event, "button") else { return };
            // A reader who is looking into the block does not want it folded away.
            Fold::hold_open(&context, id, Note::Block);
            if pressed.class_name() == "earlier" {
                context.note(id, Note::EarlierSteps, Some(String::new()));
                dom::focus(&focused);
            }
        });
        dom::show(&button, false);
        Self {
            earlier: Line::of(button),
            steps: Stack::new(place.context, &list),
            list,
            shown: Vec::new(),
            _click: click,
        }
    }

    fn update(&mut self, place: &Place, calls: usize) {
        let (context, conversation) = (place.context, &place.chat.conversation);
        let shows_all = context.recall(place.id(), Note::EarlierSteps).is_some();
        let hidden = if shows_all { 0 } else { calls.saturating_sub(SHOWN_CALLS) };
        if self.earlier.is_empty() != (hidden == 0) {
            dom::show(&self.earlier.0, hidden > 0);
        }
        self.earlier.set(&if hidden > 0 {
            context.strings.count(Say::EarlierSteps, hidden as u64)
        } else {
            String::new()
        });

        let (mut shown, mut number) = (Vec::new(), 0);
        for &id in place.ids {
            let was_hidden = number < hidden;
            number += usize::from(matches!(segments::part(conversation, id).body, Body::ToolCall(_)));
            shown.extend((!was_hidden).then_some((id, number)));
        }
        let old = std::mem::replace(&mut self.shown, shown);
        let Self { steps, shown, list, .. } = self;
        if old != *shown {
            let same = old.iter().zip(&*shown).take_while(|(old, new)| old == new).count();
            let grew_at_start = shown.len() > old.len() && same < old.len();
            let find = |step: &Step| shown.iter().position(|(id, _)| *id == step.id);
            steps
                .resize(same, shown.len(), &|_| 1.4 * LINE, &|_, step| find(step).filter(|_| !grew_at_start));
        }
        let mut outdated = Vec::new();
        for (index, step) in steps.mounted() {
            let mut place = Place { ids: &[step.id], ..*place };
            place.rewritten = std::mem::replace(&mut step.rewrites, place.entry().rewrites) != step.rewrites;
            if !step.view.update(&place) {
                outdated.push(index);
            }
        }
        outdated.into_iter().for_each(|index| steps.replace(index, Step::new(place, list, shown[index])));
        self.fill(place);
    }

    fn fill(&mut self, place: &Place) -> bool {
        let fill = |(_, step): (usize, &mut Step)| step.view.fill(&Place { ids: &[step.id], ..*place });
        let inside = self.steps.mounted().map(fill).fold(false, |changed, more| changed | more);
        inside | self.steps.fill(&mut |index| Step::new(place, &self.list, self.shown[index]))
    }
}

impl Step {
    fn new(block: &Place, list: &Element, (id, number): (PartId, usize)) -> Self {
        let place = Place { ids: &[id], rewritten: false, ..*block };
        let (element, mut view): (_, Box<dyn Widget>);
        if let Body::ToolCall(call) = &place.part().body {
            element = dom::part(list, "li", "tool");
            view = Box::new(ToolView::new(&place, element.clone(), call, number));
        } else {
            element = dom::part(list, "li", "reasoning");
            view = Box::new(MarkdownView::new(place.context, &element));
        }
        view.update(&place);
        Self { id, rewrites: place.entry().rewrites, element, view }
    }
}

impl Item for Step {
    fn element(&self) -> &Element {
        &self.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.view.survey(sight)
    }
}
