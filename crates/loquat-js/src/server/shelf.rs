//! The server as the place where threads are kept.

use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::api::{Route, encode, is_missing, to_error};
use super::hub::Hub;
use super::page::Page;
use super::session::Session;
use crate::history::policy_of;
use crate::js::Later;
use crate::threads::{Kept, Shelf, Thread};
use crate::{Store, js};

type Begin = Rc<dyn Fn(&Rc<Store>) -> Rc<Session>>;

pub(super) struct ServerShelf {
    pub hub: Rc<Hub>,
    pub memo: Rc<dyn Shelf>,
    pub begin: Begin,
}

impl ServerShelf {
    fn change(&self, method: &'static str, id: &str, body: Option<String>) -> Later<()> {
        let (hub, id) = (self.hub.clone(), id.to_owned());
        Box::pin(async move {
            match hub.api.send(method, Route::of(&id, &[]), body.as_deref()).await {
                // A thread whose first message was refused exists only here.
                Err(failure) if body.is_some() || !is_missing(&failure) => return Err(to_error(failure)),
                _ => hub.tell_tabs(&id),
            }
            Ok(())
        })
    }
}

impl Shelf for ServerShelf {
    fn is_lasting(&self, _: &loquat_core::Chat) -> bool {
        true
    }

    fn list(&self) -> Later<Vec<Thread>> {
        let hub = self.hub.clone();
        Box::pin(async move {
            let (pages, mut threads, mut before) = (hub.listed.get().0.max(1), Vec::new(), String::new());
            hub.listed.set((pages, hub.listed.get().1));
            for _ in 0..pages {
                let path = ["/threads?limit=100", &before];
                let page = hub.api.json("GET", Route::of("", &path), None).await.map_err(to_error)?;
                threads.extend(js::items(&js::get(&page, "threads")).iter().map(Thread::read));
                let cursor = js::get(&page, "before").as_string();
                before = cursor.map(|cursor| ["&before=", &encode(&cursor)].concat()).unwrap_or_default();
                if before.is_empty() {
                    break;
                }
            }
            hub.listed.set((hub.listed.get().0, !before.is_empty()));
            Ok(threads)
        })
    }

    fn has_more(&self) -> bool {
        self.hub.listed.get().1
    }

    fn list_more(&self) {
        let (pages, has_more) = self.hub.listed.get();
        self.hub.listed.set((pages + usize::from(has_more), has_more));
    }

    fn can_search(&self) -> bool {
        true
    }

    fn search(&self, words: &str) -> Later<JsValue> {
        let (hub, words) = (self.hub.clone(), encode(words));
        Box::pin(async move {
            let found = hub.api.json("GET", Route::of("", &["/search?q=", &words]), None).await;
            Ok(js::get(&found.map_err(to_error)?, "hits"))
        })
    }

    fn load(&self, id: &str) -> Later<Kept> {
        let (hub, begin, id) = (self.hub.clone(), self.begin.clone(), id.to_owned());
        let is_restored =
            js::get(&hub.api.options(), "thread") == *id || self.last_shown().as_ref() == Some(&id);
        Box::pin(async move {
            let policy = policy_of(&js::get(&hub.api.options(), "historyWindow")).unwrap_or_default();
            let page = match Page::load(&hub.api, &id, policy.opening(None).limit, &|_, _| true).await {
                Err(failure) if is_missing(&failure) => Ok(Page::default()),
                // The chat must still be in the thread that its host named, or messages would go astray.
                Err(failure) if !is_restored => return Err(to_error(failure)),
                page => page,
            };
            let fill = move |store: &Rc<Store>| match (begin(store), page) {
                (session, Ok(page)) => session.adopt(page),
                (session, Err(failure)) => session.mark_unloaded(&failure),
            };
            Ok(Kept { fill: Some(Box::new(fill)), ..Kept::default() })
        })
    }

    fn rename(&self, id: &str, title: &str) -> Later<()> {
        self.change("PATCH", id, Some(js::stringify(&js::strings(&[("title", Some(title))]))))
    }

    fn delete(&self, id: &str) -> Later<()> {
        self.change("DELETE", id, None)
    }

    fn last_shown(&self) -> Option<String> {
        self.memo.last_shown()
    }

    fn note_shown(&self, id: &str) {
        self.memo.note_shown(id);
    }
}
