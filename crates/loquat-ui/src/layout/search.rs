//! The rail's search field, and the hits that take the place of its list.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use loquat_js::js;
use loquat_js::tasks::{self, Timer};
use loquat_js::threads::Request;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use crate::context::Context;
use crate::dom::{self, Listener};
use crate::icons::{Icon, LENS};
use crate::strings::Say;

/// Typing has paused once it has been quiet this long.
const PAUSE_MILLIS: u64 = 150;
/// How many characters of a snippet are shown before its first match, so that this is in view.
const LEAD_CHARS: usize = 24;

pub struct Search {
    context: Rc<Context>,
    element: Element,
    field: Element,
    hits: Element,
    list: Element,
    note: Element,
    pause: RefCell<Option<Timer>>,
    /// Counts searches, so that a slow one cannot replace a later one.
    count: Cell<u32>,
    _listeners: [Listener; 2],
}

impl Search {
    pub fn new(context: &Rc<Context>, rail: &Element) -> Rc<Self> {
        let (element, name) = (dom::part(rail, "div", "search"), context.say(Say::SearchChats));
        Icon::new(&element, "", LENS);
        let field = dom::child(&element, "input", "field");
        dom::set_all(&field, &[("type", "search"), ("aria-label", &name), ("placeholder", &name)]);
        let hits = dom::child(rail, "div", "threads hits");
        let (list, note) =
            (dom::child(&hits, "ul", ""), dom::child(&dom::child(&hits, "div", ""), "small", ""));
        dom::set(&note, "aria-live", "polite");
        dom::show(&element, false);
        dom::show(&hits, false);
        Rc::new_cyclic(|this: &Weak<Self>| Self {
            _listeners: [
                Listener::method(&field, "input", this, |this, _| match this.words().is_empty() {
                    true => this.close(),
                    false => drop(this.pause.replace(Some(Timer::method(PAUSE_MILLIS, this, Self::ask)))),
                }),
                Listener::method(&field, "keydown", this, |this, event| {
                    if dom::is_key(event, "Escape") && !this.words().is_empty() {
                        event.prevent_default();
                        this.clear();
                    }
                }),
            ],
            context: context.clone(),
            element,
            field,
            hits,
            list,
            note,
            pause: RefCell::default(),
            count: Cell::new(0),
        })
    }

    pub fn update(&self, is_offered: bool, current: &str) {
        dom::show(&self.element, is_offered);
        let items = std::iter::successors(self.list.first_element_child(), Element::next_element_sibling);
        for hit in items.filter_map(|item| item.first_element_child()) {
            dom::flag(&hit, "aria-current", dom::get(&hit, "value") == current);
        }
    }

    pub fn clear(&self) {
        js::set(&self.field, "value", &"".into());
        self.close();
    }

    fn close(&self) {
        self.pause.take();
        self.count.set(self.count.get() + 1);
        dom::show(&self.hits, false);
        dom::write(&self.list, "");
    }

    fn words(&self) -> String {
        js::text(&self.field, "value").trim().into()
    }

    fn ask(self: &Rc<Self>) {
        let (this, words, count) = (self.clone(), self.words(), self.count.get() + 1);
        self.count.set(count);
        let answer = self.context.store.ask(Request::Search(words.clone()));
        spawn_local(async move {
            let answer = js::settled(Ok(answer.into())).await;
            tasks::run(move || {
                if this.count.get() == count {
                    this.show(&words, &answer);
                }
            });
        });
    }

    fn show(&self, words: &str, answer: &Result<JsValue, JsValue>) {
        let (context, hits) = (&self.context, answer.as_ref().map(js::items).unwrap_or_default());
        dom::show(&self.hits, true);
        dom::write(&self.list, "");
        for hit in &hits {
            let open =
                dom::action_button(&dom::part(&self.list, "li", "thread"), "thread-title", "open-thread", "");
            dom::set(&open, "value", &js::text(hit, "threadId"));
            if let Some(key) = js::get(hit, "key").as_string() {
                dom::set(&open, "data-message", &key);
            }
            let title = Some(js::text(hit, "title")).filter(|title| !title.is_empty());
            let title = title.unwrap_or_else(|| context.say(Say::NewChat));
            dom::set(&dom::words(&open, "span", "clipped", &title), "dir", "auto");
            let snippet = dom::part(&open, "span", "snippet");
            dom::set(&snippet, "dir", "auto");
            write_marked(&snippet, &without_markers(&js::text(hit, "snippet")), words);
        }
        let note = match answer {
            Err(error) => context.strings.named(Say::ChatsFailed, &js::text(error, "message")),
            Ok(_) if hits.is_empty() => context.say(Say::NoHits),
            Ok(_) => context.strings.count(Say::Results, hits.len() as u64),
        };
        dom::write(&self.note, &note);
        self.update(true, &context.store.chat().thread_id);
    }
}

/// A snippet is cut from anywhere in its markdown, so it cannot be parsed.
fn without_markers(snippet: &str) -> String {
    let words =
        snippet.split_ascii_whitespace().filter(|word| !word.bytes().all(|byte| b"#*`|-".contains(&byte)));
    let bare = |word: &str| word.chars().filter(|character| !matches!(character, '*' | '`')).collect();
    words.map(bare).collect::<Vec<String>>().join(" ")
}

/// Marks each of `words` where it begins a word of `text`, or anywhere if it is not in Latin letters.
fn write_marked(parent: &Element, text: &str, words: &str) {
    let mut written = 0;
    for (at, _) in text.char_indices() {
        let is_inside = text.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        let begins = |word: &&str| {
            !(is_inside && word.is_ascii())
                && text.get(at..at + word.len()).is_some_and(|there| there.eq_ignore_ascii_case(word))
        };
        let Some(word) = words.split_ascii_whitespace().find(begins).filter(|_| at >= written) else {
            continue;
        };
        let far = text[..at].char_indices().nth_back(LEAD_CHARS).filter(|_| written == 0);
        if let Some((start, _)) = far {
            written = text[start..at].find(' ').map_or(start, |space| start + space + 1);
            dom::append(parent, &dom::text("…"));
        }
        dom::append(parent, &dom::text(&text[written..at]));
        written = at + word.len();
        dom::words(parent, "mark", "", &text[at..written]);
    }
    dom::append(parent, &dom::text(&text[written..]));
}
