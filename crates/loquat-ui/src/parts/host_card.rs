//! An activity in the host's card for its type, once the host's check has passed it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loquat_core::Body;
use loquat_js::{js, tasks};
use loquat_wire::ag_ui::message_to_json;
use loquat_wire::json::to_string;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::{host_call, json, words};
use crate::context::Context;
use crate::dom;
use crate::hosted::Hosted;
use crate::icons::{self, Icon};
use crate::stack::Item;
use crate::transcript::segments::{Place, Widget};

/// The host's renderer for a type: its entry, or that entry's `render`.
pub fn renderer(context: &Context, kind: &str) -> Option<JsValue> {
    let entry = js::own(&context.setting("cards"), kind);
    [entry.clone(), js::get(&entry, "render")].into_iter().find(JsValue::is_function)
}

pub struct HostCard {
    context: Rc<Context>,
    element: Element,
    kind: String,
    renderer: JsValue,
    hosted: RefCell<Option<Hosted>>,
    /// Counts contents, so that a slow check of an old one is ignored.
    version: Cell<u32>,
}

impl HostCard {
    pub fn new(place: &Place, parent: &Element, kind: &str, renderer: JsValue) -> Rc<Self> {
        Rc::new(Self {
            context: place.context.clone(),
            element: dom::part(parent, "div", "host-card"),
            kind: kind.into(),
            renderer,
            hosted: RefCell::default(),
            version: Cell::new(0),
        })
    }

    /// Runs the host's check, which is a function or a Standard Schema, and may answer later.
    fn check(self: &Rc<Self>, props: JsValue, text: String) {
        let validate = js::get(&js::own(&self.context.setting("cards"), &self.kind), "validate");
        let (schema, data) = (js::get(&validate, "~standard"), js::get(&props, "data"));
        let answer = match schema.is_object() {
            true => js::call_method(&schema, "validate", &[&data]),
            false if validate.is_function() => js::call(&validate, &JsValue::UNDEFINED, &[&data]),
            false => Ok(JsValue::TRUE),
        };
        let (this, version) = (Rc::downgrade(self), self.version.get());
        let conclude = move |answer: Result<JsValue, JsValue>| {
            let Some(this) = this.upgrade().filter(|this| this.version.get() == version) else { return };
            match verdict(answer, schema.is_object(), &props) {
                Ok(()) => this.show(props, text),
                Err(reason) => this.refuse(&props, &reason),
            }
        };
        if !answer.as_ref().is_ok_and(|answer| js::get(answer, "then").is_function()) {
            return conclude(answer);
        }
        spawn_local(async move {
            let answer = js::settled(answer).await;
            tasks::run(move || conclude(answer));
        });
    }

    fn show(&self, props: JsValue, text: String) {
        let mut hosted = self.hosted.borrow_mut();
        let hosted = hosted.get_or_insert_with(|| {
            let hosted = Hosted::new(&self.context, self.renderer.clone());
            dom::write(&self.element, "");
            dom::append(&self.element, &hosted.slot);
            hosted
        });
        hosted.update(props, text);
    }

    fn refuse(&self, props: &JsValue, reason: &str) {
        self.hosted.take();
        dom::write(&self.element, "");
        let fault = dom::part(&self.element, "div", "card-error");
        Icon::new(&fault, "", icons::ALERT);
        let body = dom::words(&fault, "span", "", &(words::say(&self.context, words::REFUSED) + " "));
        dom::words(&body, "small", "", json::clip(reason));
        let id = js::text(props, "messageId");
        let detail =
            js::strings(&[("type", Some(&self.kind)), ("messageId", Some(&id)), ("message", Some(reason))]);
        dom::emit_later(&self.context.host, "loquat-card-error", detail);
    }
}

/// Why a check refused. What a schema makes of the content becomes the card's `data`.
fn verdict(answer: Result<JsValue, JsValue>, is_schema: bool, props: &JsValue) -> Result<(), String> {
    let answer = answer.map_err(|error| error.as_string().unwrap_or_else(|| js::text(&error, "message")))?;
    if !is_schema {
        return answer.as_string().or((answer == JsValue::FALSE).then(String::new)).map_or(Ok(()), Err);
    }
    let issues = js::get(&answer, "issues");
    if !issues.is_truthy() {
        js::set(props, "data", &js::get(&answer, "value"));
        return Ok(());
    }
    let first = js::get(&issues, "0");
    let key = |step: JsValue| if step.is_object() { js::get(&step, "key") } else { step };
    let steps = js::list(&mut js::items(&js::get(&first, "path")).into_iter().map(key));
    let path = js::call_method(&steps, "join", &[&".".into()]).ok().and_then(|path| path.as_string());
    Err(path.filter(|path| !path.is_empty()).map(|path| path + ": ").unwrap_or_default()
        + &js::text(&first, "message"))
}

impl Item for Rc<HostCard> {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for Rc<HostCard> {
    fn update(&mut self, place: &Place) -> bool {
        let Body::Activity(activity) = &place.part().body else { return false };
        if activity.kind == self.kind && (self.version.get() == 0 || place.rewritten) {
            self.version.set(self.version.get() + 1);
            let message = js::parse(&message_to_json(&place.entry().message));
            let props =
                js::strings(&[("type", Some(&self.kind)), ("messageId", Some(&place.entry().message.id))]);
            js::set(&props, "data", &js::get(&message, "content"));
            js::set(&props, "message", &message);
            host_call::add_store(place.context, &props);
            let (this, text) = (Rc::downgrade(self), to_string(&activity.content));
            tasks::run(move || {
                if let Some(this) = this.upgrade() {
                    this.check(props, text);
                }
            });
        }
        activity.kind == self.kind
    }
}
