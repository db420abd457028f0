//! The seam between a history and where it is kept.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use wasm_bindgen::JsValue;

use crate::Store;
use crate::js::{self, Later};

/// Positions from here on say only that there are older messages, and not how many.
pub(super) const UNPLACED: usize = 1 << 30;

/// Answers `page`, `turn`, `search` and `stats`, as `docs/history.md` describes them for a host.
pub(crate) trait Source {
    /// Gives nothing if it has no such method.
    fn ask(self: Rc<Self>, method: &'static str, request: JsValue) -> Option<Later<JsValue>>;

    /// How many messages come before the first that is loaded.
    fn position(&self) -> &Cell<usize>;
}

/// A host's `dataSource`. It is read anew for each call, since a framework may set another on each render.
pub(super) struct HostSource {
    store: Weak<Store>,
    position: Cell<usize>,
}

impl HostSource {
    pub fn new(store: &Rc<Store>) -> Rc<Self> {
        Rc::new(Self { store: Rc::downgrade(store), position: Cell::new(0) })
    }
}

impl Source for HostSource {
    fn ask(self: Rc<Self>, method: &'static str, request: JsValue) -> Option<Later<JsValue>> {
        let source = js::get(&self.store.upgrade()?.options(), "dataSource");
        js::get(&source, method).is_function().then_some(())?;
        Some(Box::pin(async move { js::settled(js::call_method(&source, method, &[&request])).await }))
    }

    fn position(&self) -> &Cell<usize> {
        &self.position
    }
}
