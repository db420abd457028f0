//! The session card, commits, notices and the mark of a compaction.

use std::rc::Rc;

use loquat_core::Activity;
use loquat_core::work::{Commit, Compaction, Notice, Report, Session, ansi};
use web_sys::Element;

use super::output::Output;
use super::sheet::Sheet;
use super::{facts, words};
use crate::context::Note;
use crate::dom;
use crate::icons::Icon;
use crate::markdown::MarkdownView;
use crate::parts::fold::Fold;
use crate::parts::json;
use crate::stack::{Item, Sight};
use crate::transcript::segments::{Place, Widget};

const COMMIT: &str = "M8 10.6a2.6 2.6 0 1 0 0-5.2 2.6 2.6 0 0 0 0 5.2M1.5 8h3.9m5.2 0h3.9";
const SQUEEZE: &str = "M2.5 8h11M8 1.5v4M6 3.7l2 2 2-2M8 14.5v-4m-2 1.8 2-2 2 2";
/// A longer notice shows its first line, and opens to all.
const NOTICE_LINES: usize = 3;

pub fn new(place: &Place, parent: &Element, activity: &Activity) -> Box<dyn Widget> {
    Box::new(match &*activity.kind {
        Session::TYPE => session(place, parent, Session::of(activity).unwrap_or_default()),
        Commit::TYPE => commit(place, parent, Commit::of(activity).unwrap_or_default()),
        Compaction::TYPE => compaction(place, parent, Compaction::of(activity).unwrap_or_default()),
        _ => notice(place, parent, Notice::of(activity).unwrap_or_default()),
    })
}

/// A report's line, which may open to more.
struct Line {
    element: Element,
    more: Option<(Fold, More)>,
    body: Option<Body>,
}

enum More {
    Lines(Rc<String>),
    Markdown(String),
}

enum Body {
    Lines(Box<Sheet>),
    Markdown(Box<MarkdownView>),
}

impl Line {
    /// It, and the element for what it says.
    fn new(place: &Place, parent: &Element, name: &str, more: Option<More>) -> (Self, Element) {
        let element = dom::part(parent, "div", name);
        let more = more.map(|more| (Fold::new(place, element.clone(), Note::Fold), more));
        let title = more
            .as_ref()
            .map_or_else(|| dom::child(&element, "div", "fold-title"), |(fold, _)| fold.title.clone());
        (Self { element, more, body: None }, title)
    }
}

fn session(place: &Place, parent: &Element, session: Session) -> Line {
    let (context, (line, title)) = (place.context, Line::new(place, parent, "session", None));
    Icon::new(&dom::child(&title, "span", "session-icon"), "", words::TERMINAL);
    let name = session.agent.unwrap_or_else(|| words::say(context, words::SESSION));
    dom::words(&title, "span", "label clipped", json::clip(&name));
    session.model.inspect(|model| drop(dom::words(&title, "span", "tag clipped", json::clip(model))));
    let tokens = |count: Option<u64>| {
        count.map(|count| (words::compact(context, count), words::exact(context, count)))
    };
    let plain = |text: Option<String>| text.map(|text| (text, String::new()));
    let list = dom::child(&line.element, "dl", "");
    for (name, value) in [
        (words::FOLDER, session.folder.map(|folder| (folder.clone(), folder))),
        (words::BRANCH, plain(session.branch)),
        (words::STARTED, plain(session.started_at.and_then(|time| words::date(context, time)))),
        (words::DURATION, plain(session.duration_ms.map(|duration| words::duration(context, duration)))),
        (words::TOKENS_IN, tokens(session.input_tokens)),
        (words::TOKENS_OUT, tokens(session.output_tokens)),
    ] {
        let Some((text, whole)) = value.filter(|(text, _)| !text.is_empty()) else { continue };
        let field = dom::child(&list, "div", "");
        dom::words(&field, "dt", "", &words::say(context, name));
        let value = dom::words(&dom::child(&field, "dd", ""), "bdi", "", json::clip(&text));
        if !whole.is_empty() && whole != text {
            dom::set(&value, "data-tooltip", &whole);
        }
    }
    line
}

fn commit(place: &Place, parent: &Element, commit: Commit) -> Line {
    let files = (!commit.files.is_empty()).then(|| More::Lines(commit.files.join("\n").into()));
    let (line, title) = Line::new(place, parent, "commit", files);
    Icon::new(&title, "", COMMIT);
    dom::words(&title, "span", "unseen", &(words::say(place.context, words::COMMIT) + " "));
    let hash = dom::words(&title, "span", "hash", &commit.hash.chars().take(7).collect::<String>());
    dom::set(&hash, "data-tooltip", json::clip(&commit.hash));
    dom::set(&dom::words(&title, "span", "label clipped", &facts::one_line(&commit.subject)), "dir", "auto");
    if !commit.files.is_empty() {
        dom::words(
            &title,
            "span",
            "tally",
            &words::count(place.context, words::FILES, commit.files.len() as u64),
        );
    }
    line
}

fn compaction(place: &Place, parent: &Element, compaction: Compaction) -> Line {
    let summary = compaction.summary.filter(|summary| !summary.trim_ascii().is_empty());
    let (line, title) = Line::new(place, parent, "compaction", summary.map(More::Markdown));
    Icon::new(&title, "", SQUEEZE);
    dom::words(&title, "span", "label", &words::say(place.context, words::COMPACTED));
    if let Some(tokens) = compaction.tokens_before {
        dom::words(
            &title,
            "span",
            "hint clipped",
            &words::count(place.context, words::TOKENS_BEFORE, tokens),
        );
    }
    line
}

fn notice(place: &Place, parent: &Element, notice: Notice) -> Line {
    let text = notice.text.trim_ascii();
    let is_long = json::clip(text).len() < text.len() || text.lines().nth(NOTICE_LINES).is_some();
    let (line, title) =
        Line::new(place, parent, "work-notice", is_long.then(|| More::Lines(Rc::new(text.into()))));
    let (icon, level) = words::of_level(notice.level);
    dom::set(&line.element, "data-level", notice.level.name());
    Icon::new(&title, "", icon);
    dom::words(&title, "span", "unseen", &(words::say(place.context, level) + ": "));
    match is_long {
        true => dom::words(
            &title,
            "bdi",
            "clipped",
            &facts::one_line(&ansi::plain(json::clip(text.lines().next().unwrap_or_default()))),
        ),
        false => dom::words(&title, "bdi", "", &ansi::plain(text)),
    };
    line
}

impl Item for Line {
    fn element(&self) -> &Element {
        &self.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        match &mut self.body {
            Some(Body::Lines(sheet)) => sheet.survey(sight),
            Some(Body::Markdown(view)) => view.survey(sight),
            None => true,
        }
    }
}

impl Widget for Line {
    fn update(&mut self, place: &Place) -> bool {
        let Some((fold, more)) = &mut self.more else { return !place.rewritten };
        let Some(parent) = fold.update(place, false) else {
            self.body = None;
            return !place.rewritten;
        };
        let body = self.body.get_or_insert_with(|| match more {
            More::Lines(text) => {
                Body::Lines(Box::new(Sheet::new(place, parent, 0, Output::new(text.clone(), "", [24, 0]))))
            }
            More::Markdown(text) => {
                let mut view = MarkdownView::new(place.context, parent);
                view.update(text, false, true);
                Body::Markdown(Box::new(view))
            }
        });
        if let Body::Lines(sheet) = body {
            sheet.update(place);
        }
        !place.rewritten
    }

    fn fill(&mut self, place: &Place) -> bool {
        match &mut self.body {
            Some(Body::Lines(sheet)) => sheet.fill(place),
            Some(Body::Markdown(view)) => view.fill(),
            None => false,
        }
    }
}
