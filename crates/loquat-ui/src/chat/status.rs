//! The end of the transcript: that the agent is working, or what went wrong and how to go on.

use loquat_core::{Chat, Failure, FailureKind, Phase, Role, RunStatus};
use web_sys::Element;

use crate::icons::{self, Icon};
use crate::{dom, strings};

#[derive(PartialEq)]
enum Shown {
    Nothing,
    Working,
    Stalled,
    Question(String),
    Failure(Failure),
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
        let element = dom::part(parent, "div", "status");
        Self { element, announcer, shown: Shown::Nothing, running: false }
    }

    pub fn update(&mut self, chat: &Chat) {
        let phase = chat.phase();
        let running = matches!(phase, Phase::Running { .. });
        if std::mem::replace(&mut self.running, running) != running {
            let news = match chat.conversation.run().status {
                RunStatus::Open => strings::ANSWERING,
                RunStatus::Finished => strings::ANSWER_READY,
                RunStatus::Cancelled => strings::STOPPED,
                _ => "",
            };
            dom::write(&self.announcer, news);
        }
        let wanted = match phase {
            Phase::Running { stalled: true } => Shown::Stalled,
            Phase::Running { .. } if !shows_progress(chat) => Shown::Working,
            Phase::Interrupted(interrupts) => {
                let questions: Vec<_> =
                    interrupts.iter().filter_map(|interrupt| interrupt.message.as_deref()).collect();
                Shown::Question(questions.join("\n"))
            }
            Phase::Failed(failure) => Shown::Failure(failure.clone()),
            _ => Shown::Nothing,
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
            Shown::Working | Shown::Stalled => {
                let working = dom::child(&self.element, "div", "working");
                dom::child(&working, "span", "pulse");
                if self.shown == Shown::Stalled {
                    dom::append(&working, &dom::text(strings::STALLED));
                }
            }
            Shown::Question(question) => drop(self.notice("notice", strings::INTERRUPTED, question)),
            Shown::Failure(Failure { kind, detail }) => {
                let (title, usual_detail) = match kind {
                    FailureKind::Unreachable => (strings::UNREACHABLE.into(), strings::UNREACHABLE_DETAIL),
                    FailureKind::Refused(status) => {
                        ([strings::REFUSED, " (HTTP ", &status.to_string(), ")"].concat(), "")
                    }
                    FailureKind::Unreadable => (strings::UNREADABLE.into(), strings::UNREADABLE_DETAIL),
                    FailureKind::Agent => (strings::FAILED.into(), ""),
                    FailureKind::CutOff => (strings::CUT_OFF.into(), strings::CUT_OFF_DETAIL),
                };
                let notice = self.notice(
                    "notice error",
                    &title,
                    if detail.is_empty() { usual_detail } else { detail },
                );
                dom::set(&dom::button(&notice, "retry", strings::RETRY), "data-action", "retry");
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
