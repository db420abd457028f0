//! The end of the transcript: that the agent is working, or what went wrong and how to go on.

use loquat_core::{Chat, Failure, FailureKind, Phase, Progress, Role, RunStatus};
use web_sys::Element;

use crate::icons::{self, Icon};
use crate::{dom, strings};

#[derive(PartialEq)]
enum Shown {
    Nothing,
    Working(String),
    Question(String),
    Failure { failure: Failure, can_retry: bool, held: bool },
}

pub struct Status {
    element: Element,
    announcer: Element,
    shown: Shown,
    running: bool,
}

impl Status {
    pub fn new(parent: &Element) -> Self {
        let announcer = dom::child(parent, "div", "unseen");
        dom::set(&announcer, "role", "status");
        Self { element: dom::part(parent, "div", "status"), announcer, shown: Shown::Nothing, running: false }
    }

    pub fn update(&mut self, chat: &Chat) {
        let conversation = &chat.conversation;
        let run = conversation.run();
        if std::mem::replace(&mut self.running, chat.is_running()) != self.running {
            let news = match run.status {
                RunStatus::Open => strings::ANSWERING,
                RunStatus::Finished => strings::ANSWER_READY,
                RunStatus::Cancelled => strings::STOPPED,
                _ => "",
            };
            dom::write(&self.announcer, news);
        }
        let wanted = match chat.phase() {
            Phase::Running(Progress::Stalled) => Shown::Working(strings::STALLED.into()),
            Phase::Running(Progress::Stopping) => Shown::Working(strings::STOPPING.into()),
            Phase::Running(Progress::NotStopped) => Shown::Working(strings::NOT_STOPPED.into()),
            Phase::Running(Progress::Working) => match &run.status_line {
                Some(status) => Shown::Working(status.text.clone()),
                None if shows_progress(chat) => Shown::Nothing,
                None => Shown::Working(String::new()),
            },
            Phase::Interrupted(interrupts) => {
                let questions: Vec<_> =
                    interrupts.iter().filter_map(|interrupt| interrupt.message.as_deref()).collect();
                Shown::Question(questions.join("\n"))
            }
            Phase::Failed(failure) => Shown::Failure {
                failure: failure.clone(),
                can_retry: chat.can_retry(),
                held: chat.held_until().is_some(),
            },
            Phase::Idle => Shown::Nothing,
        };
        if self.shown != wanted {
            self.shown = wanted;
            self.draw();
        }
    }

    fn draw(&self) {
        dom::write(&self.element, "");
        match &self.shown {
            Shown::Nothing => {}
            Shown::Working(words) => {
                let working = dom::child(&self.element, "div", "working");
                dom::child(&working, "span", "pulse");
                dom::write(&dom::child(&working, "span", "clipped"), words);
            }
            Shown::Question(question) => drop(self.notice("notice", strings::INTERRUPTED, question)),
            Shown::Failure { failure, can_retry, held } => {
                let (title, detail) = explain(failure, *held);
                let actions = dom::child(&self.notice("notice error", &title, &detail), "div", "actions");
                if failure.kind == FailureKind::Login {
                    dom::set(&dom::button(&actions, "retry login", strings::SIGN_IN), "data-action", "login");
                }
                if *can_retry {
                    let retry = dom::button(&actions, "retry", strings::RETRY);
                    dom::set(&retry, "data-action", "retry");
                    if *held {
                        dom::set(&retry, "aria-disabled", "true");
                    }
                }
            }
        }
    }

    fn notice(&self, name: &str, title: &str, detail: &str) -> Element {
        let notice = dom::part(&self.element, "div", name);
        Icon::new(&notice, "", icons::ALERT);
        let words = dom::child(&notice, "div", "");
        dom::set(&words, "role", "alert");
        dom::write(&dom::child(&words, "b", ""), title);
        dom::write(&dom::child(&words, "div", "detail"), detail);
        notice
    }
}

/// A heading, and what to say under it.
fn explain(failure: &Failure, held: bool) -> (String, String) {
    let (title, usual_detail) = match failure.kind {
        FailureKind::Setup => (strings::SETUP, ""),
        FailureKind::Unreachable => (strings::UNREACHABLE, strings::UNREACHABLE_DETAIL),
        FailureKind::Login => (strings::LOGIN, ""),
        FailureKind::Busy => (strings::BUSY, ""),
        FailureKind::RateLimited => (strings::RATE_LIMITED, ""),
        FailureKind::Unavailable => (strings::UNAVAILABLE, ""),
        FailureKind::Refused(_) => (strings::REFUSED, ""),
        FailureKind::Unreadable => (strings::UNREADABLE, strings::UNREADABLE_DETAIL),
        FailureKind::Agent => (strings::FAILED, ""),
        FailureKind::Silent => (strings::SILENT, strings::SILENT_DETAIL),
        FailureKind::CutOff => (strings::CUT_OFF, strings::CUT_OFF_DETAIL),
    };
    let title = match failure.kind {
        FailureKind::Refused(status) => strings::with_number(title, status.into()),
        _ => title.to_owned(),
    };
    let mut detail = if failure.detail.is_empty() { usual_detail } else { &failure.detail }.to_owned();
    if let Some(seconds) = failure.retry_after.filter(|_| held).map(|millis| millis.div_ceil(1000)) {
        detail += if detail.is_empty() { "" } else { "\n" };
        detail += &match seconds {
            ..120 => strings::with_number(strings::WAIT_SECONDS, seconds),
            _ => strings::with_number(strings::WAIT_MINUTES, seconds.div_ceil(60)),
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
