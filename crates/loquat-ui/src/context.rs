//! What all views inside one element share, and what must outlive rows that come and go.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loquat_core::{Changes, Key};
use loquat_js::{Signal, Store, js, tasks};
use wasm_bindgen::JsValue;
use web_sys::{Element, ShadowRoot, Url};

use crate::dom;
use crate::strings::{Say, Strings};

/// The height of a line of prose, for estimates.
pub const LINE: f32 = 24.0;

/// A message and the index of one of its parts.
pub type PartId = (Key, usize);

/// Something that the reader chose or typed for a part.
#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    Fold,
    /// The fold of the thinking block that the part begins.
    Block,
    EarlierSteps,
    /// The fold of the subagent that the part begins or, if set, is the first of.
    Subagent(bool),
    /// The lines that are left out of the long text at this index.
    Lines(usize),
    Edit,
    /// For the question at this index, a chosen option or, one past the options, the free text.
    Answer(usize, usize),
}

pub type Notes = Vec<(PartId, Note, String)>;

pub struct Context {
    pub host: Element,
    pub root: ShadowRoot,
    pub store: Rc<Store>,
    pub strings: Strings,
    /// What changed in the conversation since it was last drawn.
    pub undrawn: RefCell<Changes>,
    /// Something else has changed that any row may show.
    pub stale: Cell<bool>,
    /// Whether content away from the viewport is left out of the DOM.
    pub virtualised: bool,
    /// About how many pixels of content were added since the viewport was last compared with it.
    pub unsurveyed: Cell<f32>,
    /// About how many characters fit on a line.
    pub columns: Cell<f32>,
    /// Addresses that the reader chose to load.
    consented: RefCell<Vec<String>>,
    pub notes: RefCell<Notes>,
    /// The `<details>` in markdown that the reader opened, by how their text starts.
    open_details: RefCell<Vec<String>>,
}

impl Context {
    pub fn new(host: &Element, store: &Rc<Store>, virtualised: bool) -> Option<Rc<Self>> {
        Some(Rc::new(Self {
            host: host.clone(),
            root: host.shadow_root()?,
            store: store.clone(),
            strings: Strings::new(&language_of(host), setting(host, store, "strings")),
            undrawn: RefCell::default(),
            stale: Cell::new(false),
            virtualised,
            unsurveyed: Cell::new(0.0),
            columns: Cell::new(90.0),
            consented: RefCell::default(),
            notes: RefCell::default(),
            open_details: RefCell::default(),
        }))
    }

    /// A property of the element or else of what describes its store.
    pub fn setting(&self, name: &str) -> JsValue {
        setting(&self.host, &self.store, name)
    }

    /// Whether a setting that is a list of words has `word`. `unset` is the answer if there is no list.
    pub fn lists(&self, name: &str, word: &str, unset: bool) -> bool {
        self.setting(name)
            .as_string()
            .map_or(unset, |list| list.split([' ', ',']).any(|listed| listed == word))
    }

    pub fn say(&self, what: Say) -> String {
        self.strings.get(what)
    }

    /// Has every row looked at again, once the current task is over.
    pub fn redraw(&self) {
        self.stale.set(true);
        let store = self.store.clone();
        tasks::run(move || store.signal(Signal::Changed));
    }

    /// Asks for the viewport to be compared with the content after this update.
    pub fn ask_for_survey(&self) {
        self.unsurveyed.set(f32::INFINITY);
    }

    /// A guess at the height of text.
    pub fn estimate(&self, bytes: usize, lines: usize) -> f32 {
        LINE * (bytes as f32 / self.columns.get() + 1.0).max(lines as f32)
    }

    /// Whether an address that an agent chose may be fetched. Both sides are compared as the
    /// browser resolves them, so neither `..` nor a longer host name gets past a prefix.
    pub fn may_fetch(&self, url: &Url) -> bool {
        let href = url.href();
        let prefixes = self.setting("allowUrls").as_string().unwrap_or_default();
        self.consented.borrow().contains(&href)
            || prefixes
                .split_ascii_whitespace()
                .filter_map(js::resolve)
                .any(|prefix| is_under(&href, &prefix.href()))
    }

    pub fn consent(&self, url: &Url) {
        self.consented.borrow_mut().push(url.href());
    }

    pub fn recall(&self, id: PartId, note: Note) -> Option<String> {
        self.notes.borrow().iter().find(|known| (known.0, known.1) == (id, note)).map(|known| known.2.clone())
    }

    pub fn note(&self, id: PartId, note: Note, value: Option<String>) {
        let mut notes = self.notes.borrow_mut();
        notes.retain(|known| (known.0, known.1) != (id, note));
        notes.extend(value.map(|value| (id, note, value)));
        self.stale.set(true);
    }

    /// What changed since the last call. Another conversation has keys of its own, so the notes go.
    pub fn take_changes(&self) -> Changes {
        let changes = self.undrawn.take();
        if changes.replaced {
            self.notes.take();
        }
        changes
    }

    pub fn toggle_details(&self, details: &Element) {
        let (name, open) = (name_of(details), !details.has_attribute("open"));
        dom::toggle(details, "open", open);
        let mut opened = self.open_details.borrow_mut();
        opened.retain(|known| !name.starts_with(known));
        opened.extend(open.then_some(name));
    }

    pub fn restore_details(&self, details: &Element) {
        let name = name_of(details);
        dom::toggle(details, "open", self.open_details.borrow().iter().any(|known| name.starts_with(known)));
    }
}

fn setting(host: &Element, store: &Store, name: &str) -> JsValue {
    Some(js::get(host, name))
        .filter(|own| !own.is_undefined())
        .unwrap_or_else(|| js::get(&store.options(), name))
}

/// The nearest `lang`, also beyond the shadow roots that the element is in.
pub fn language_of(host: &Element) -> String {
    match host.closest("[lang]").ok().flatten() {
        Some(marked) => marked.get_attribute("lang").unwrap_or_default(),
        None => Some(js::get(&host.get_root_node(), "host"))
            .filter(JsValue::is_object)
            .map_or_else(String::new, |outer| language_of(&outer.into())),
    }
}

fn name_of(details: &Element) -> String {
    details.text_content().unwrap_or_default().chars().take(80).collect()
}

/// A prefix ends where a part of the path does, and some servers read `..%2f` as a way out of it.
fn is_under(href: &str, prefix: &str) -> bool {
    let Some(rest) = href.strip_prefix(prefix) else { return false };
    let at_boundary =
        prefix.ends_with(['/', '=', '?']) || rest.is_empty() || rest.starts_with(['/', '?', '#']);
    let path = rest.split(['?', '#']).next().unwrap_or_default().as_bytes();
    at_boundary
        && !path.windows(3).any(|code| code.eq_ignore_ascii_case(b"%2f") || code.eq_ignore_ascii_case(b"%5c"))
}
