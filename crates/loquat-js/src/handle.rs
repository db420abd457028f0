//! The store as JavaScript calls it. `packages/loquat/src/core.js` has its types.

use std::rc::Rc;

use js_sys::{Array, Error, JSON, Object, Promise};
use loquat_core::{Chat, Conversation, Draft, Interrupt, Millis};
use loquat_wire::{ag_ui, json};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::interaction::Order;
use crate::listeners::Topic;
use crate::threads::Request;
use crate::{Cue, Store, js, tasks};

/// A conversation and its turn state.
#[wasm_bindgen]
pub struct ChatStore(pub(crate) Rc<Store>);

/// A store whose runs `options` describes.
#[wasm_bindgen(js_name = newStore)]
pub fn new_store(options: JsValue) -> JsValue {
    let store = Store::new();
    store.set_options(options);
    store.restore();
    store.handle()
}

impl ChatStore {
    /// The store behind this handle.
    pub fn store(&self) -> Rc<Store> {
        self.0.clone()
    }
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
            Ok(chat) => snapshots.take(&self.0, &chat),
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
        self.0.on_event(listener)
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
            Draft { text, extras: to_value(&extras)?.filter(Value::is_object), ..Draft::default() };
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

    /// Replaces the state shared with the agent.
    ///
    /// # Errors
    /// It cannot be JSON.
    #[wasm_bindgen(js_name = setState)]
    pub fn set_state(&self, state: JsValue) -> Result<(), JsValue> {
        let mut state = to_value(&state)?.ok_or_else(|| Error::new("setState() takes a JSON value."))?;
        self.command(move |chat, _| chat.set_state(state.take()));
        Ok(())
    }

    /// Answers an interrupt, or with no payload dismisses it.
    pub fn respond(&self, id: String, payload: JsValue) {
        self.0.order(Order::Respond(id, payload));
    }

    /// Says yes to an interrupt.
    pub fn approve(&self, id: String) {
        self.0.order(Order::Verdict(id, true, JsValue::UNDEFINED));
    }

    /// Says no to an interrupt.
    pub fn decline(&self, id: String, reason: JsValue) {
        self.0.order(Order::Verdict(id, false, reason));
    }

    /// Runs the unanswered calls of the host's tools.
    #[wasm_bindgen(js_name = runTools)]
    pub fn run_tools(&self) {
        self.0.order(Order::Tools(true));
    }

    /// Tells the agent that they were cancelled.
    #[wasm_bindgen(js_name = cancelTools)]
    pub fn cancel_tools(&self) {
        self.0.order(Order::Tools(false));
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
        let mut conversation = Some(read_history(&history)?);
        let thread_id = js::get(&history, "threadId").as_string();
        self.0.openings.set(self.0.openings.get() + 1);
        let store = self.0.clone();
        tasks::run(move || {
            let leaves = thread_id.as_ref().is_some_and(|id| *id != store.chat().thread_id);
            store.keeper.get().filter(|_| leaves).inspect(|keeper| keeper.set_aside(&store));
            store.left_draft.take();
            store.command(&mut |chat, now| {
                let early = chat.take_early();
                chat.hydrate(conversation.take().unwrap_or_default(), thread_id.clone());
                chat.set_loading(false, now);
                early.into_iter().for_each(|draft| chat.send_alone(draft, now));
            });
        });
        Ok(())
    }

    /// Sends `text` in place of the person's message at `index`.
    pub fn edit(&self, index: usize, text: String) {
        self.revise(move |chat, now| chat.edit(index, text.clone(), now));
    }

    /// Answers the person's message at `index` anew.
    pub fn regenerate(&self, index: usize) {
        self.revise(move |chat, now| chat.regenerate(index, now));
    }

    /// How many versions there are of the message at `index`, and which is shown.
    pub fn versions(&self, index: usize) -> JsValue {
        let Ok(chat) = self.0.chat.try_borrow() else { return JsValue::UNDEFINED };
        let versions = chat.conversation.versions(index);
        let shown = versions.iter().position(|key| chat.conversation.path().get(index) == Some(key));
        js::object(&[
            ("count", &(versions.len() as u32).into()),
            ("shown", &shown.map(|at| at as u32).into()),
        ])
    }

    /// Shows another version of the message at `index`.
    #[wasm_bindgen(js_name = selectVersion)]
    pub fn select_version(&self, index: usize, version: usize) {
        let store = self.0.clone();
        if store.can_branch() {
            tasks::run(move || store.select(index, version));
        }
    }

    /// Loads the page before the first message, and gives whether there are more.
    #[wasm_bindgen(js_name = loadOlder)]
    pub fn load_older(&self) -> Promise {
        Promise::resolve(&self.0.cue(Cue::Older).unwrap_or(JsValue::FALSE))
    }

    /// Uploads a file, and makes it pending once that has worked.
    pub fn attach(&self, file: JsValue) -> Promise {
        self.0.attach(file)
    }

    /// Tries an upload that failed again.
    #[wasm_bindgen(js_name = retryUpload)]
    pub fn retry_upload(&self, id: String) -> Promise {
        self.0.retry_upload(&id)
    }

    /// Drops the pending file or the upload with this id or, with none, all of them.
    #[wasm_bindgen(js_name = clearPending)]
    pub fn clear_pending(&self, id: JsValue) {
        let store = self.0.clone();
        tasks::run(move || store.clear_pending(id.as_string().as_deref()));
    }

    /// Shows a thread, unless a later call overtakes.
    #[wasm_bindgen(js_name = openThread)]
    pub fn open_thread(&self, id: String) -> Promise {
        self.0.ask(Request::Open(id))
    }

    /// Shows an empty thread.
    #[wasm_bindgen(js_name = newThread)]
    pub fn new_thread(&self) -> Promise {
        self.0.ask(Request::New)
    }

    /// Reads the list of threads anew, and gives it. With `more`, it is a page longer if it can be.
    #[wasm_bindgen(js_name = listThreads)]
    pub fn list_threads(&self, more: JsValue) -> Promise {
        self.0.ask(if more.is_truthy() { Request::More } else { Request::List })
    }

    /// Gives the threads in which these words were said.
    #[wasm_bindgen(js_name = searchThreads)]
    pub fn search_threads(&self, words: String) -> Promise {
        self.0.ask(Request::Search(words))
    }

    /// Names a thread.
    #[wasm_bindgen(js_name = renameThread)]
    pub fn rename_thread(&self, id: String, title: String) -> Promise {
        self.0.ask(Request::Rename(id, title))
    }

    /// Deletes a thread, and ends its run.
    #[wasm_bindgen(js_name = deleteThread)]
    pub fn delete_thread(&self, id: String) -> Promise {
        self.0.ask(Request::Delete(id))
    }

    fn revise(&self, command: impl FnMut(&mut Chat, Millis) + 'static) {
        if self.0.can_branch() {
            self.command(command);
        }
    }

    pub(crate) fn command(&self, mut command: impl FnMut(&mut Chat, Millis) + 'static) {
        let store = self.0.clone();
        tasks::run(move || store.command(&mut command));
    }
}

/// Reads AG-UI messages, or `{messages, title?, state?}`.
pub(crate) fn read_history(history: &JsValue) -> Result<Conversation, JsValue> {
    let messages = if Array::is_array(history) { history.clone() } else { js::get(history, "messages") };
    let messages = ag_ui::messages_from_json(&JSON::stringify(&messages)?.as_string().unwrap_or_default());
    let messages =
        messages.map_err(|fault| js::error(&["hydrate() takes AG-UI messages: ", &fault.message]))?;
    let mut conversation = Conversation::with_history(messages, to_value(&js::get(history, "state"))?);
    conversation.set_title(js::get(history, "title").as_string());
    conversation.mark_interrupted(read_interrupts(history));
    Ok(conversation)
}

/// The `interrupts` of a history or a record.
pub(crate) fn read_interrupts(holder: &JsValue) -> Vec<Interrupt> {
    ag_ui::interrupts_from_json(&js::stringify(&js::object(&[(
        "interrupts",
        &js::get(holder, "interrupts"),
    )])))
}

pub(crate) fn to_value(value: &JsValue) -> Result<Option<Value>, JsValue> {
    let Some(text) = JSON::stringify(value)?.as_string() else { return Ok(None) };
    json::parse(&text).map(Some).map_err(|_| Error::new("The value is nested too deeply.").into())
}
