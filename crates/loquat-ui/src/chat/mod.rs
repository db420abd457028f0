//! `<loquat-chat>`: a transcript and a composer around one store.

mod composer;
mod fold;
mod json;
mod parts;
mod queue;
mod rehearsal;
mod row;
mod scroller;
mod status;
mod tool;
mod transcript;
mod welcome;

use std::cell::RefCell;
use std::rc::Rc;

use loquat_core::{Chat, Failure, FailureKind, Millis, Phase};
use loquat_js::{Endpoint, Store};
use loquat_wire::Protocol;
use wasm_bindgen::JsValue;
use web_sys::Element;

use self::composer::Composer;
use self::queue::Queue;
use self::transcript::Transcript;
use crate::context::{self, Context};
use crate::dom::{self, Listener};
use crate::markdown::links;
use crate::{Behaviour, strings, styles};

/// What lasts as long as the element, connected or not.
pub struct ChatElement {
    store: Rc<Store>,
    draft: String,
    view: Option<Rc<ChatView>>,
}

impl ChatElement {
    pub fn new() -> Self {
        Self { store: Store::new(), draft: String::new(), view: None }
    }
}

impl Behaviour for ChatElement {
    fn tell(&mut self, host: &Element, name: &str, value: &JsValue) {
        let store = &self.store;
        match (name, &self.view) {
            ("connected", None) => self.view = ChatView::new(host, store, &self.draft),
            ("connected", Some(view)) => view.transcript.moved(),
            ("disconnected", Some(view)) => {
                self.draft = view.composer.draft();
                self.view = None;
                store.command(&mut |chat, _| chat.stop());
            }
            ("send", Some(view)) => view.send(value.as_string().unwrap_or_default()),
            ("submit", Some(view)) => view.composer.submit(),
            ("send", None) => send(host, store, value.as_string().unwrap_or_default()),
            ("stop", _) => store.command(&mut |chat, _| chat.stop()),
            ("retry", _) => start_run(host, store, &mut Chat::retry),
            ("fences" | "allow-urls", Some(view)) => view.transcript.remount(),
            ("prompts" | "placeholder", Some(view)) => view.configure(),
            _ => {}
        }
    }
}

/// What exists while the element is in a page.
struct ChatView {
    context: Rc<Context>,
    store: Rc<Store>,
    transcript: Rc<Transcript>,
    queue: RefCell<Queue>,
    composer: Rc<Composer>,
    _listeners: [Listener; 5],
}

impl ChatView {
    fn new(host: &Element, store: &Rc<Store>, draft: &str) -> Option<Rc<Self>> {
        let context = Context::new(host, true)?;
        let stand_in = context.root.query_selector("textarea").ok().flatten();
        let loader_nodes = [context.root.first_element_child(), context.root.last_element_child()];
        styles::adopt_for_chat(&context.root);
        let view = Rc::new_cyclic(|this: &std::rc::Weak<Self>| {
            let transcript = Transcript::new(&context, store);
            let footer = dom::part(&context.root, "div", "footer");
            let queue = RefCell::new(Queue::new(&footer));
            let sender = this.clone();
            let submit =
                move |text| sender.upgrade().into_iter().for_each(|view| view.send(String::clone(&text)));
            let composer = Composer::new(&footer, Box::new(submit));
            let listeners = [
                links::route(&context),
                Listener::method(&context.root, "click", this, Self::click),
                Listener::method(&dom::document(), "visibilitychange", this, |view, _| view.draw()),
                Listener::method(&footer, "input", this, Self::get_ready),
                Listener::method(&footer, "focusin", this, Self::get_ready),
            ];
            Self {
                context: context.clone(),
                store: store.clone(),
                transcript,
                queue,
                composer,
                _listeners: listeners,
            }
        });
        let subscriber = Rc::downgrade(&view);
        store.subscribe(Some(Rc::new(move || subscriber.upgrade().into_iter().for_each(|view| view.draw()))));
        if !draft.is_empty() {
            view.composer.add(draft);
        }
        stand_in.inspect(|stand_in| view.composer.take_over(stand_in));
        loader_nodes.iter().flatten().for_each(Element::remove);
        view.configure();
        view.draw();
        Some(view)
    }

    fn configure(&self) {
        let attribute = |name| self.context.host.get_attribute(name);
        self.composer.set_placeholder(attribute("placeholder").as_deref().unwrap_or(strings::PLACEHOLDER));
        self.transcript.welcome.set_prompts(attribute("prompts").as_deref().unwrap_or("[]"));
    }

    fn draw(&self) {
        // A hidden tab keeps its state current and paints nothing.
        if dom::document().hidden() {
            return;
        }
        {
            let chat = self.store.chat();
            self.composer.set_running(matches!(chat.phase(), Phase::Running { .. }));
            self.queue.borrow_mut().update(chat.queue());
        }
        self.transcript.draw();
    }

    /// A message is likely to follow.
    fn get_ready(self: &Rc<Self>, _: &web_sys::Event) {
        loquat_js::warm_worker();
        rehearsal::rehearse(&self.context);
    }

    fn send(&self, text: String) {
        self.transcript.follow();
        send(&self.context.host, &self.store, text);
    }

    /// Buttons that act on the chat say how in `data-action`, and with what in `value`.
    fn click(self: &Rc<Self>, event: &web_sys::Event) {
        let Some(button) = dom::closest(event, "button[part][data-action]") else { return };
        let value = button.get_attribute("value").unwrap_or_default();
        let mut unqueued = None;
        let mut unqueue = |chat: &mut Chat, _| unqueued = chat.unqueue(value.parse().unwrap_or(usize::MAX));
        match button.get_attribute("data-action").unwrap_or_default().as_str() {
            "send" => self.composer.submit(),
            // The second click of a double click on Send lands on Stop.
            "stop" if loquat_js::js::get(event, "detail").as_f64() > Some(1.0) => {}
            "stop" => self.store.command(&mut |chat, _| chat.stop()),
            "prompt" => self.send(value),
            "remove" => self.store.command(&mut unqueue),
            "edit" => {
                self.store.command(&mut unqueue);
                self.composer.add(&unqueued.unwrap_or_default());
            }
            "retry" => {
                self.transcript.follow();
                start_run(&self.context.host, &self.store, &mut Chat::retry);
            }
            _ => return,
        }
        // The button may be gone now. On a touch screen, focus would bring up the keyboard.
        if loquat_js::js::get(event, "pointerType") != "touch" {
            self.composer.focus();
        }
    }
}

impl Drop for ChatView {
    fn drop(&mut self) {
        self.store.subscribe(None);
        dom::write(&self.context.root, "");
    }
}

fn send(host: &Element, store: &Rc<Store>, mut text: String) {
    start_run(host, store, &mut |chat, now| chat.send(std::mem::take(&mut text), now));
}

/// Runs a command that may start a run. A mistake in the attributes fails that run, in words.
fn start_run(host: &Element, store: &Rc<Store>, command: &mut dyn FnMut(&mut Chat, Millis)) {
    store.set_endpoint(endpoint(host).map_err(|detail| Failure { kind: FailureKind::Unreachable, detail }));
    store.command(command);
}

fn endpoint(host: &Element) -> Result<Endpoint, String> {
    let url = host.get_attribute("endpoint").filter(|url| !url.trim().is_empty());
    let url = url.as_deref().and_then(context::resolve).ok_or(strings::NO_ENDPOINT)?.href();
    let protocol = match host.get_attribute("protocol") {
        None => Protocol::default(),
        Some(name) => Protocol::from_name(&name.trim().to_ascii_lowercase()).ok_or_else(|| {
            let names: Vec<_> = Protocol::ALL.iter().map(|protocol| protocol.name()).collect();
            [strings::UNKNOWN_PROTOCOL, &names.join(", ")].concat()
        })?,
    };
    Ok(Endpoint { url, protocol })
}
