//! A store's threads: the one that is shown, those that run behind it, and those on a shelf.
//!
//! Only this file is in the main module. The rest loads when a store first needs it.

mod browser;
mod host;
mod keeper;
mod record;
mod shelf;

use std::rc::Rc;

use js_sys::Promise;
use loquat_core::Changes;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;

pub(crate) use self::shelf::{Kept, Shelf};
use crate::{Cue, Store, js, server, tasks};

crate::chunk!(static KEEPER: fn(&Rc<Store>) -> Rc<dyn Keeper> = threads, keeper::new);

/// One line of the list of threads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    /// Its id.
    pub id: String,
    /// Its name, or how it began. May be empty.
    pub title: String,
    /// Whether it has a run.
    pub running: bool,
}

impl Thread {
    pub(crate) fn read(thread: &JsValue) -> Self {
        Self {
            id: js::text(thread, "id"),
            title: js::text(thread, "title"),
            running: js::get(thread, "running").is_truthy(),
        }
    }
}

/// The threads of a store. It is replaced when it changes.
#[derive(Default)]
pub struct ThreadList {
    /// Newest first.
    pub items: Vec<Thread>,
    /// Whether they can be renamed, and whether deleted.
    pub can_change: [bool; 2],
    /// Whether [`Request::Search`] can find anything.
    pub can_search: bool,
    /// Whether [`Request::More`] would add any.
    pub has_more: bool,
    /// Something could not be written to the browser's storage.
    pub unsaved: bool,
    /// The items, for JavaScript.
    pub(crate) described: JsValue,
}

/// Something to do with threads.
pub enum Request {
    /// Shows what the options name: `thread`, or the last one that `persist` kept.
    Restore,
    /// Reads the list anew.
    List,
    /// The same, with one more page.
    More,
    /// Gives `{threadId, title, snippet}` for each thread in which these words were said.
    Search(String),
    /// Shows an empty thread.
    New,
    /// Shows the thread with this id.
    Open(String),
    /// Gives the thread with this id that title.
    Rename(String, String),
    /// Deletes the thread with this id.
    Delete(String),
}

pub(crate) trait Keeper {
    /// `opening` is the value of [`Store::openings`] that makes this the latest request for a thread.
    fn serve(self: Rc<Self>, front: Rc<Store>, request: Request, opening: u32) -> js::Later<JsValue>;

    /// `store`, which is `front` or runs behind it, has changed.
    fn changed(&self, front: &Rc<Store>, store: &Rc<Store>, changes: &Changes);

    /// Saves all, and ends the runs behind `front`.
    fn abort(&self, front: &Rc<Store>);
}

impl Store {
    /// The threads that are known so far.
    pub fn threads(&self) -> Rc<ThreadList> {
        self.threads.borrow().clone()
    }

    /// Shows the thread that the options name, if they name one. A failure is reported.
    pub fn restore(self: &Rc<Self>) {
        self.cue(Cue::Shown);
        let options = self.options();
        let thread = js::text(&options, "thread");
        if thread == self.chat().thread_id || (thread + &js::text(&options, "persist")).is_empty() {
            return;
        }
        self.count_restoring(1);
        let (restoring, store) = (self.ask(Request::Restore), self.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let _ = js::settled(Ok(restoring.into())).await.inspect_err(js::report);
            store.count_restoring(-1);
        });
    }

    fn count_restoring(self: &Rc<Self>, step: i32) {
        self.restoring.set(self.restoring.get().saturating_add_signed(step));
        let store = self.clone();
        tasks::run(move || store.command(&mut |chat, now| chat.set_loading(store.restoring.get() > 0, now)));
    }

    /// Carries out a request. If it fails, the promise rejects and nothing has changed.
    pub fn ask(self: &Rc<Self>, request: Request) -> Promise {
        let opens = matches!(request, Request::Restore | Request::New | Request::Open(_));
        let (store, opening) = (self.clone(), self.openings.get() + u32::from(opens));
        self.openings.set(opening);
        server::warm(&self.options());
        future_to_promise(async move {
            let new_keeper = KEEPER.loaded().await?;
            let keeper = store.keeper.get_or_init(|| new_keeper(&store)).clone();
            keeper.serve(store, request, opening).await
        })
    }
}
