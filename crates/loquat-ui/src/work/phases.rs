//! The phases of a reply: a heading where each begins, and a strip that sums them all up.

use loquat_core::work::{self, Phase, Progress, Report};
use loquat_core::{Body, Key, Message, Role};
use web_sys::Element;

use super::facts::{self, Facts};
use super::words;
use crate::dom::{self, Line};
use crate::icons::Icon;
use crate::parts::state::State;
use crate::parts::{author, nesting};
use crate::stack::Item;
use crate::strings::Say;
use crate::transcript::segments::{Place, Widget};

const MAX_ROLES: usize = 8;
/// Of more phases, the strip shows the latest.
const MAX_PHASES: usize = 24;

fn is_phase(message: &Message) -> bool {
    matches!(message.parts.first().map(|part| &part.body), Some(Body::Activity(activity)) if activity.kind == Phase::TYPE)
}

/// The phase that the message `key` begins, how far it is, and its messages.
fn phase_at<'a>(place: &Place<'a>, key: Key) -> (String, Progress, &'a [Key]) {
    let conversation = &place.chat.conversation;
    let own = &conversation.entry(key).message;
    let later = conversation.position(key).map_or(&[][..], |position| &conversation.path()[position + 1..]);
    let ends = |message: &Message| {
        message.role == Role::User || is_phase(message) && message.subagent() == own.subagent()
    };
    let end = later.iter().position(|&key| ends(&conversation.entry(key).message));
    let keys = &later[..end.unwrap_or(later.len())];
    let Phase { name, status } = facts::report(own).unwrap_or_default();
    let usual = match end {
        None if place.chat.is_running() => Progress::InProgress,
        _ if keys.iter().chain([&key]).any(|&key| conversation.entry(key).ending.is_some()) => {
            Progress::Cancelled
        }
        _ => Progress::Completed,
    };
    (facts::one_line(&name), status.unwrap_or(usual), keys)
}

pub struct Heading {
    element: Element,
    icon: Icon,
    /// Its name and its state.
    words: [Line; 2],
    progress: Option<Progress>,
}

impl Heading {
    pub fn new(parent: &Element) -> Self {
        let element = dom::part(parent, "div", "phase");
        let icon = Icon::new(&element, "", "");
        Self {
            words: ["clipped", "unseen"].map(|class| Line::new(&element, class)),
            element,
            icon,
            progress: None,
        }
    }
}

impl Item for Heading {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for Heading {
    fn update(&mut self, place: &Place) -> bool {
        let (name, progress, _) = phase_at(place, place.id().0);
        self.words[0].set(&name);
        if self.progress.replace(progress) != Some(progress) {
            let (icon, state) = words::of_progress(place.context, progress);
            dom::set(&self.element, "data-progress", progress.name());
            self.icon.set(icon);
            self.words[1].set(&[": ", &state].concat());
        }
        is_phase(&place.entry().message)
    }
}

pub struct Strip {
    element: Element,
    shown: Summary,
}

#[derive(Default, PartialEq)]
struct Summary {
    phases: Vec<Figures>,
    messages: u64,
    duration: Option<u64>,
    roles: Vec<String>,
}

#[derive(Default, PartialEq)]
struct Figures {
    name: String,
    progress: Progress,
    calls: u64,
    failures: u64,
    duration: Option<u64>,
}

impl Summary {
    fn of(place: &Place) -> Self {
        let (conversation, mut summary) = (&place.chat.conversation, Self::default());
        let mut whole = [None; 2];
        for &(first, _) in place.ids {
            let (name, progress, keys) = phase_at(place, first);
            let (mut figures, mut times, mut spent) =
                (Figures { name, progress, ..Figures::default() }, [None; 2], 0_u64);
            for &key in [first].iter().chain(keys) {
                let message = &conversation.entry(key).message;
                times = [times[0].or(work::time(message)), times[1].max(work::time(message))];
                let speaks = message.role == Role::Assistant && message.texts().any(|text| !text.is_empty());
                summary.messages += u64::from(speaks);
                let role = nesting::author_of(message).filter(|role| {
                    summary.roles.len() < MAX_ROLES && summary.roles.iter().all(|known| known != role)
                });
                summary.roles.extend(role.map(Into::into));
                let calls = (0..message.parts.len()).filter(|_| message.role == Role::Assistant);
                for facts in calls.filter_map(|index| Facts::at(place, (key, index))) {
                    figures.calls += 1;
                    figures.failures += u64::from(facts.state == State::Failed);
                    spent = spent.saturating_add(facts.duration.unwrap_or(0));
                }
            }
            figures.duration = facts::elapsed(times[0], times[1]).or(Some(spent).filter(|spent| *spent > 0));
            whole = [whole[0].or(times[0]), whole[1].max(times[1])];
            summary.phases.push(figures);
        }
        let spent = summary.phases.iter().filter_map(|phase| phase.duration).reduce(u64::saturating_add);
        summary.duration = facts::elapsed(whole[0], whole[1]).or(spent);
        summary
    }
}

impl Strip {
    pub fn new(parent: &Element) -> Self {
        Self { element: dom::part(parent, "div", "phases"), shown: Summary::default() }
    }
}

impl Item for Strip {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for Strip {
    fn update(&mut self, place: &Place) -> bool {
        let (context, summary) = (place.context, Summary::of(place));
        if summary == self.shown {
            return true;
        }
        let joined = |words: [Option<String>; 3]| words.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let took = |duration: Option<u64>| duration.map(|duration| words::duration(context, duration));
        dom::write(&self.element, "");
        let head = dom::child(&self.element, "div", "phases-head");
        let [phases, messages] =
            [(words::PHASES, summary.phases.len() as u64), (words::MESSAGES, summary.messages)]
                .map(|(words, count)| (count > 0).then(|| words::count(context, words, count)));
        dom::words(&head, "span", "", &joined([phases, messages, took(summary.duration)]));
        summary.roles.iter().for_each(|role| author::badge(&head, role));
        let list = dom::child(&self.element, "ol", "");
        for phase in &summary.phases[summary.phases.len().saturating_sub(MAX_PHASES)..] {
            let item = dom::child(&list, "li", "");
            dom::set(&item, "data-progress", phase.progress.name());
            dom::words(&item, "span", "label clipped", &phase.name);
            dom::words(
                &item,
                "span",
                "unseen",
                &[": ", &words::of_progress(context, phase.progress).1, ". "].concat(),
            );
            let [calls, failures] = [(Say::Steps, phase.calls), (Say::FailedSteps, phase.failures)]
                .map(|(words, count)| (count > 0).then(|| context.strings.count(words, count)));
            dom::words(&item, "small", "", &joined([calls, failures, took(phase.duration)]));
        }
        self.shown = summary;
        true
    }
}
