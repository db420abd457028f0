//! What all views inside one element share, and what must outlive rows that come and go.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loquat_core::Key;
use loquat_js::js;
use web_sys::{Element, ShadowRoot, Url};

use crate::dom;

/// The height of a line of prose, for estimates.
pub const LINE: f32 = 24.0;

/// A message and the index of one of its parts.
pub type FoldId = (Key, usize);

pub struct Context {
    pub host: Element,
    pub root: ShadowRoot,
    /// Whether content away from the viewport is left out of the DOM.
    pub virtualised: bool,
    /// About how many pixels of content were added since the viewport was last compared with it.
    pub unsurveyed: Cell<f32>,
    /// About how many characters fit on a line.
    pub columns: Cell<f32>,
    /// Addresses that the reader chose to load.
    consented: RefCell<Vec<String>>,
    /// Folds that the reader opened or closed.
    folds: RefCell<Vec<(FoldId, bool)>>,
    /// The `<details>` in markdown that the reader opened, by how their text starts.
    open_details: RefCell<Vec<String>>,
}

impl Context {
    pub fn new(host: &Element, virtualised: bool) -> Option<Rc<Self>> {
        Some(Rc::new(Self {
            host: host.clone(),
            root: host.shadow_root()?,
            virtualised,
            unsurveyed: Cell::new(0.0),
            columns: Cell::new(90.0),
            consented: RefCell::default(),
            folds: RefCell::default(),
            open_details: RefCell::default(),
        }))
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
        let prefixes = self.host.get_attribute("allow-urls").unwrap_or_default();
        self.consented.borrow().contains(&href)
            || prefixes
                .split_ascii_whitespace()
                .filter_map(js::resolve)
                .any(|prefix| is_under(&href, &prefix.href()))
    }

    pub fn consent(&self, url: &Url) {
        self.consented.borrow_mut().push(url.href());
    }

    /// What the reader last chose for a fold.
    pub fn fold(&self, id: FoldId) -> Option<bool> {
        self.folds.borrow().iter().find(|(known, _)| *known == id).map(|(_, open)| *open)
    }

    pub fn set_fold(&self, id: FoldId, open: bool) {
        let mut folds = self.folds.borrow_mut();
        folds.retain(|(known, _)| *known != id);
        folds.push((id, open));
    }

    /// For another conversation, whose keys are its own.
    pub fn forget_folds(&self) {
        self.folds.take();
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
