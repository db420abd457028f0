//! A tool call that the host draws, from its first argument to its result.

use loquat_core::Key;
use loquat_js::{js, tasks};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::partial::Partial;
use super::state::{State, Use};
use super::{json, tool};
use crate::context::Context;
use crate::dom;
use crate::hosted::Hosted;
use crate::stack::Item;
use crate::transcript::segments::{Place, Widget};

/// The host's renderer for a tool, or for all that have no entry with one.
pub fn renderer(context: &Context, name: &str) -> Option<JsValue> {
    tool::entries(context, name).map(|entry| js::get(&entry, "render")).find(JsValue::is_function)
}

pub struct HostCall {
    element: Element,
    id: String,
    renderer: JsValue,
    hosted: Hosted,
    arguments: Partial,
    /// The text that `arguments` has read, to tell a rewrite of this call from one of its neighbours.
    text: String,
    args: JsValue,
    drawn: Option<(&'static str, Option<(Key, u32)>)>,
}

impl HostCall {
    pub fn new(place: &Place, parent: &Element) -> Self {
        let call = Use::at(place.chat, place.id()).map(|used| used.call);
        let renderer = call.and_then(|call| renderer(place.context, &call.name)).unwrap_or_default();
        let (element, hosted) =
            (dom::part(parent, "div", "host-card"), Hosted::new(place.context, renderer.clone()));
        dom::append(&element, &hosted.slot);
        let (id, arguments) = (call.map(|call| call.id.clone()).unwrap_or_default(), Partial::default());
        Self {
            element,
            id,
            renderer,
            hosted,
            args: arguments.value(),
            arguments,
            text: String::new(),
            drawn: None,
        }
    }
}

impl Item for HostCall {
    fn element(&self) -> &Element {
        &self.element
    }
}

impl Widget for HostCall {
    fn update(&mut self, place: &Place) -> bool {
        let Some(Use { call, result, version, state }) = Use::at(place.chat, place.id()) else {
            return false;
        };
        let renderer = renderer(place.context, &call.name).unwrap_or_default();
        if call.id != self.id || renderer != self.renderer {
            return false;
        }
        let is_anew = place.rewritten && !call.arguments.starts_with(&self.text);
        if is_anew {
            (self.arguments, self.text) = Default::default();
        }
        let more = call.arguments.get(self.text.len()..).unwrap_or_default();
        if is_anew || !more.is_empty() {
            self.text.push_str(more);
            self.arguments.read(&self.text);
            (self.args, self.drawn) = (self.arguments.value(), None);
        }
        let status = match state {
            State::Running
                if !self.arguments.is_complete() && place.chat.conversation.is_live(place.id().0) =>
            {
                "streaming"
            }
            State::Running | State::Waiting => "running",
            State::Unanswered => "cancelled",
            state => state.name(),
        };
        if self.drawn.replace((status, version)) == Some((status, version)) {
            return true;
        }
        let result = result.filter(|_| state != State::Cancelled);
        let props = js::strings(&[
            ("name", Some(&call.name)),
            ("toolCallId", Some(&call.id)),
            ("status", Some(status)),
            ("result", result.map(|result| result.text()).as_deref()),
            ("error", result.and_then(|result| result.error())),
        ]);
        js::set(&props, "args", &self.args);
        add_store(place.context, &props);
        self.hosted.update(props, [&call.name, " ", &json::hint(&call.arguments)].concat());
        true
    }
}

/// Gives a renderer the element's store. Asking for that is a call into the page, so it is a task.
pub fn add_store(context: &Context, props: &JsValue) {
    let (host, props) = (context.host.clone(), props.clone());
    tasks::run(move || js::set(&props, "store", &js::get(&host, "store")));
}
