//! The end of the transcript: that the agent is working, or what went wrong and how to go on.

use std::rc::Rc;

use loquat_core::{Chat, Failure, FailureKind, Phase, Progress, Role};
use web_sys::Element;

use super::widgets::Awaited;
use crate::asking::{ASKING, New, Update};
use crate::context::Context;
use crate::dom;
use crate::icons::{self, Icon};
use crate::strings::Say;

const QUOTED_CHARS: usize = 200;

#[derive(PartialEq)]
enum Shown {
    Nothing,
    /// The answer shows that itself, and the room for a pill is kept.
    Writing,
    Waiting(Say),
    Working(loquat_core::Status),
    Asking,
    Failure {
        failure: Failure,
        can_retry: bool,
        held: bool,
    },
}

pub struct Status {
    element: Element,
    shown: Shown,
    asking: Option<Update>,
    awaited: Option<Awaited<New>>,
}

impl Status {
    pub fn new(parent: &Element) -> Self {
        Self {
            element: dom::part(parent, "div", "status"),
            shown: Shown::Nothing,
            asking: None,
            awaited: None,
        }
    }

    pub fn update(&mut self, context: &Rc<Context>, chat: &Chat) {
        let run = chat.conversation.run();
        let wanted = match chat.phase() {
            Phase::Running(Progress::Stalled) => Shown::Waiting(Say::Stalled),
            Phase::Running(Progress::Reconnecting) => Shown::Waiting(Say::Reconnecting),
            Phase::Running(Progress::Stopping) => Shown::Waiting(Say::Stopping),
            Phase::Running(Progress::NotStopped) => Shown::Waiting(Say::NotStopped),
            Phase::Running(Progress::Working) => match &run.status_line {
                Some(status) => Shown::Working(status.clone()),
                None if shows_progress(chat) => Shown::Writing,
                None => Shown::Waiting(Say::Working),
            },
            Phase::Interrupted(_) => Shown::Asking,
            Phase::Failed(failure) => Shown::Failure {
                failure: failure.clone(),
                can_retry: chat.can_retry(),
                held: chat.held_until().is_some(),
            },
            Phase::Idle if chat.is_loading() => Shown::Waiting(Say::Loading),
            Phase::Idle if !context.store.unanswered().is_empty() => Shown::Asking,
            Phase::Idle => Shown::Nothing,
        };
        if self.shown != wanted || self.awaited.as_ref().is_some_and(Awaited::is_over) {
            self.shown = wanted;
            self.draw(context, chat);
        }
        self.asking.iter_mut().for_each(|update| update(chat));
    }

    fn draw(&mut self, context: &Rc<Context>, chat: &Chat) {
        (self.asking, self.awaited) = (None, None);
        dom::write(&self.element, "");
        match &self.shown {
            Shown::Nothing => {}
            Shown::Writing => drop(dom::child(&self.element, "div", "working")),
            Shown::Waiting(what) => self.pill(&context.say(*what)),
            Shown::Working(status) => {
                let mut words = status.text.trim_end_matches(['.', '…']).to_owned();
                for (number, what) in [(status.round, Say::Step), (status.attempt, Say::Attempt)] {
                    if let Some(number) = number.filter(|number| *number > 1) {
                        words = [words, context.strings.count(what, number)].join(" · ");
                    }
                }
                self.pill(&(words + "…"));
            }
            Shown::Asking => match ASKING.get() {
                Some(new) => self.asking = Some(new(context, &self.element)),
                None => self.awaited = Some(Awaited::of(&ASKING, context, &self.element)),
            },
            Shown::Failure { failure, can_retry, held } => {
                let (title, detail) = explain(context, failure, *held);
                let notice = self.notice(
                    if *can_retry { "notice error recoverable" } else { "notice error" },
                    &title,
                    &detail,
                );
                let asked = chat.conversation.messages().rfind(|message| message.role == Role::User);
                let asked: String = asked
                    .iter()
                    .flat_map(|asked| asked.texts())
                    .flat_map(str::chars)
                    .take(QUOTED_CHARS)
                    .collect();
                let foot = dom::child(&notice, "div", "notice-foot");
                if *can_retry && !asked.is_empty() {
                    let quote = dom::part(&foot, "q", "failed-message clipped");
                    dom::set(&quote, "dir", "auto");
                    dom::write(&quote, &asked);
                }
                if failure.kind == FailureKind::Login {
                    dom::action_button(&foot, "button primary login", "login", &context.say(Say::SignIn));
                }
                if *can_retry {
                    let retry = dom::action_button(&foot, "button retry", "retry", "");
                    Icon::new(&retry, "", icons::REGENERATE);
                    dom::append(&retry, &dom::text(&context.say(Say::Retry)));
                    dom::flag(&retry, "aria-disabled", *held);
                }
            }
        }
    }

    fn pill(&self, words: &str) {
        let pill = dom::part(&dom::child(&self.element, "div", "working"), "div", "pill");
        dom::child(&pill, "span", "pulse");
        dom::words(&pill, "span", "clipped", words);
    }

    fn notice(&self, name: &str, title: &str, detail: &str) -> Element {
        let notice = dom::part(&self.element, "div", name);
        Icon::new(&notice, "", icons::ALERT);
        let words = dom::child(&notice, "div", "");
        dom::set(&words, "role", "alert");
        dom::words(&words, "b", "", title);
        dom::words(&words, "div", "detail", detail);
        notice
    }
}

/// A heading, and what to say under it.
fn explain(context: &Context, failure: &Failure, held: bool) -> (String, String) {
    let (title, usual_detail) = match failure.kind {
        FailureKind::Setup => (Say::Setup, None),
        FailureKind::Unreachable => (Say::Unreachable, Some(Say::UnreachableDetail)),
        FailureKind::Login => (Say::Login, None),
        FailureKind::Busy => (Say::Busy, None),
        FailureKind::RateLimited => (Say::RateLimited, None),
        FailureKind::Unavailable => (Say::Unavailable, None),
        FailureKind::Refused(_) => (Say::Refused, None),
        FailureKind::Unreadable => (Say::Unreadable, Some(Say::UnreadableDetail)),
        FailureKind::Agent => (Say::Error, None),
        FailureKind::Silent => (Say::Silent, Some(Say::SilentDetail)),
        FailureKind::CutOff => (Say::CutOff, Some(Say::CutOffDetail)),
    };
    let title = match failure.kind {
        FailureKind::Refused(status) => context.strings.count(title, status.into()),
        _ => context.say(title),
    };
    let mut detail = usual_detail
        .filter(|_| failure.detail.is_empty())
        .map_or_else(|| failure.detail.clone(), |usual| context.say(usual));
    if let Some(seconds) = failure.retry_after.filter(|_| held).map(|millis| millis.div_ceil(1000)) {
        detail += if detail.is_empty() { "" } else { "\n" };
        detail += &match seconds {
            ..120 => context.strings.count(Say::WaitSeconds, seconds),
            _ => context.strings.count(Say::WaitMinutes, seconds.div_ceil(60)),
        };
    }
    (title, detail)
}

/// Whether the newest message already shows that the agent is at work.
fn shows_progress(chat: &Chat) -> bool {
    let conversation = &chat.conversation;
    conversation.path().last().is_some_and(|&key| {
        let entry = conversation.entry(key);
        let writing = entry.open
            && (entry.message.role == Role::Reasoning || entry.message.texts().any(|text| !text.is_empty()));
        writing || (conversation.is_live(key) && entry.message.tool_calls().next().is_some())
    })
}
