//! The store as JavaScript calls it. `packages/loquat/src/core.js` has its types.

use std::rc::Rc;

use js_sys::{Array, Error, JSON, Object};
use loquat_core::{Chat, Draft, Millis};
use loquat_wire::{ag_ui, json};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::listeners::Topic;
use crate::{Store, js, tasks};

/// A conversation and its turn state.
#[wasm_bindgen]
pub struct ChatStore(pub(crate) Rc<Store>);

/// A store whose runs `options` describes.
#[wasm_bindgen(js_name = newStore)]
pub fn new_store(options: JsValue) -> JsValue {
    let store = Store::new();
    store.set_options(options);
    store.handle()
}

impl Store {
    /// The store for JavaScript. Its methods are bound, since frameworks call them apart from it.
    pub fn handle(self: Rc<Self>) -> JsValue {
        let handle = JsValue::from(ChatStore(self));
        let names = Object::get_own_property_names(&Object::get_prototype_of(&handle));
        for name in names.iter().filter_map(|name| name.as_string()) {
            let bound = js::call_method(&js::get(&handle, &name), "bind", &[&handle]);
            js::set(&handle, &name, &bound.unwrap_or_default());
        }
        handle
    }
}

#[wasm_bindgen]
impl ChatStore {
    /// The current state. It is the same object until something changes.
    pub fn snapshot(&self) -> JsValue {
        let mut snapshots = self.0.snapshots.borrow_mut();
        match self.0.chat.try_borrow() {
            Ok(chat) => snapshots.take(&chat),
            Err(_) => snapshots.latest.clone(),
        }
    }

    /// Calls `listener` after changes. Returns the function that ends this.
    pub fn subscribe(&self, listener: JsValue) -> JsValue {
        self.0.listeners.add(Topic::Change, listener)
    }

    /// Calls `listener` with each wire event, from the next run on. Returns the function that ends this.
    #[wasm_bindgen(js_name = onEvent)]
    pub fn on_event(&self, listener: JsValue) -> JsValue {
        self.0.listeners.add(Topic::Event, listener)
    }

    /// Calls `listener` with each signal for the host. Returns the function that ends this.
    #[wasm_bindgen(js_name = onCustom)]
    pub fn on_custom(&self, listener: JsValue) -> JsValue {
        self.0.on_custom(listener)
    }

    /// Sends a message, or queues it.
    ///
    /// # Errors
    /// `text` is not a string, or `extras` cannot be JSON.
    pub fn send(&self, text: JsValue, extras: JsValue) -> Result<(), JsValue> {
        let text = text.as_string().ok_or_else(|| Error::new("send() takes the text of a message."))?;
        let mut draft =
            Draft { text, attachments: Vec::new(), extras: to_value(&extras)?.filter(Value::is_object) };
        self.command(move |chat, now| chat.send(std::mem::take(&mut draft), now));
        Ok(())
    }

    /// Stops the run, if the transport can.
    pub fn stop(&self) {
        self.command(Chat::stop);
    }

    /// Runs the latest turn again.
    pub fn retry(&self) {
        self.command(Chat::retry);
    }

    /// Drops a queued message.
    pub fn unqueue(&self, index: usize) {
        self.command(move |chat, _| drop(chat.unqueue(index, false)));
    }

    /// Hangs up quietly, and releases the files that were not sent.
    pub fn abort(&self) {
        let store = self.0.clone();
        tasks::run(move || store.abort());
    }

    /// Replaces the conversation with AG-UI messages, or with `{messages, threadId?, title?, state?}`.
    ///
    /// # Errors
    /// They are not AG-UI messages. Nothing has changed.
    pub fn hydrate(&self, history: JsValue) -> Result<(), JsValue> {
        self.hydrate_thread(&history, js::get(&history, "threadId").as_string())
    }

    pub(crate) fn hydrate_thread(&self, history: &JsValue, thread_id: Option<String>) -> Result<(), JsValue> {
        let messages = if Array::is_array(history) { history.clone() } else { js::get(history, "messages") };
        let messages =
            ag_ui::messages_from_json(&JSON::stringify(&messages)?.as_string().unwrap_or_default());
        let messages = messages
            .map_err(|fault| Error::new(&["hydrate() takes AG-UI messages: ", &fault.message].concat()))?;
        let title = js::get(history, "title").as_string();
        let mut history = Some((messages, to_value(&js::get(history, "state"))?, thread_id, title));
        self.0.openings.set(self.0.openings.get() + 1);
        self.command(move |chat, _| {
            if let Some((messages, state, thread_id, title)) = history.take() {
                chat.hydrate(messages, state, thread_id);
                chat.conversation.set_title(title);
            }
        });
        Ok(())
    }

    /// Drops the pending file with this asset id or, with none, all files and uploads under way.
    #[wasm_bindgen(js_name = clearPending)]
    pub fn clear_pending(&self, asset_id: JsValue) {
        let asset_id = asset_id.as_string();
        self.0.clearings.set(self.0.clearings.get() + u32::from(asset_id.is_none()));
        self.command(move |chat, _| chat.clear_pending(asset_id.as_deref()));
    }

    pub(crate) fn command(&self, mut command: impl FnMut(&mut Chat, Millis) + 'static) {
        let store = self.0.clone();
        tasks::run(move || store.command(&mut command));
    }
}

fn to_value(value: &JsValue) -> Result<Option<Value>, JsValue> {
    let Some(text) = JSON::stringify(value)?.as_string() else { return Ok(None) };
    json::parse(&text).map(Some).map_err(|_| Error::new("The value is nested too deeply.").into())
}
