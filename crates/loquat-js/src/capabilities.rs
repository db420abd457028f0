//! What a store can do only through a transport that declares it: attachments, history and threads.

use js_sys::{Error, Promise};
use loquat_core::Attachment;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Url;

use crate::handle::ChatStore;
use crate::js;
use crate::settings::transport_of;

#[wasm_bindgen]
impl ChatStore {
    /// Uploads a file through the transport, and makes it pending once that has worked.
    pub fn attach(&self, file: JsValue) -> Promise {
        let clearings = self.0.clearings.get();
        let made_pending = move |this: &Self, file: &JsValue, uploaded: JsValue| {
            let asset_id = js::get(&uploaded, "assetId").as_string();
            let asset_id =
                asset_id.ok_or_else(|| Error::new("uploadAttachment() must give { assetId: string }."))?;
            if this.0.clearings.get() == clearings {
                let text = |name| js::get(file, name).as_string().unwrap_or_default();
                let (name, mime_type) = (text("name"), text("type"));
                let preview = mime_type
                    .starts_with("image/")
                    .then(|| Url::create_object_url_with_blob(file.unchecked_ref()));
                let file =
                    Attachment { asset_id, name, mime_type, preview_url: preview.and_then(Result::ok) };
                this.command(move |chat, _| chat.attach(file.clone()));
            }
            Ok(JsValue::UNDEFINED)
        };
        self.ask("attachments", "uploadAttachment", file, Box::new(made_pending))
    }

    /// Loads a thread's history through the transport and hydrates with it, unless a later call overtakes.
    #[wasm_bindgen(js_name = openThread)]
    pub fn open_thread(&self, thread_id: JsValue) -> Promise {
        let opening = self.0.openings.get() + 1;
        self.0.openings.set(opening);
        let hydrated = move |this: &Self, thread_id: &JsValue, history: JsValue| {
            if this.0.openings.get() == opening {
                this.hydrate_thread(&history, thread_id.as_string())?;
            }
            Ok(JsValue::UNDEFINED)
        };
        self.ask("history", "loadHistory", thread_id, Box::new(hydrated))
    }

    /// The threads that the transport knows.
    #[wasm_bindgen(js_name = listThreads)]
    pub fn list_threads(&self) -> Promise {
        self.ask("threads", "listThreads", JsValue::UNDEFINED, Box::new(|_, _, threads| Ok(threads)))
    }

    fn ask(&self, capability: &'static str, method: &'static str, argument: JsValue, then: Then) -> Promise {
        let this = Self(self.0.clone());
        future_to_promise(async move {
            let options = this.0.options.borrow().clone();
            let able =
                |transport: &JsValue| js::get(&js::get(transport, "capabilities"), capability).is_truthy();
            let missing = || Error::new(&["The transport does not declare ", capability, "."].concat());
            let transport = transport_of(&options).filter(able).ok_or_else(missing)?;
            let answer = js::settled(js::call_method(&transport, method, &[&argument])).await?;
            then(&this, &argument, answer)
        })
    }
}

/// Given the store, what the transport was asked with, and its answer.
type Then = Box<dyn FnOnce(&ChatStore, &JsValue, JsValue) -> Result<JsValue, JsValue>>;
