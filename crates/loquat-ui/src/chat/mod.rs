//! `<loquat-chat>`: a transcript and a composer around one store.

mod card;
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

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use loquat_core::{Chat, Role};
use loquat_js::tasks::Callback;
use loquat_js::{Store, js};
use wasm_bindgen::JsValue;
use web_sys::Element;

use self::composer::Composer;
use self::queue::Queue;
use self::transcript::Transcript;
use crate::context::Context;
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
    pub fn new(store: Rc<Store>) -> Self {
        Self { store, draft: String::new(), view: None }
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
                store.abort();
            }
            ("options", _) => store.set_options(value.clone()),
            ("follow", Some(view)) => view.transcript.follow(),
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
    /// The text of a message that the agent never got has been put back in the composer.
    restored: Cell<bool>,
    was_unsent: Cell<bool>,
    stop_listening: JsValue,
    _on_custom: Callback,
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
            let host = host.clone();
            let on_custom = Callback::new(move |signal| {
                dom::emit(&host, "loquat-custom", &signal);
            });
            Self {
                restored: Cell::new(store.chat().unsent().is_some_and(|unsent| unsent.text == draft)),
                was_unsent: Cell::new(store.chat().unsent().is_some()),
                stop_listening: store.on_custom(on_custom.function().into()),
                _on_custom: on_custom,
                context: context.clone(),
                store: store.clone(),
                transcript,
                queue,
                composer,
                _listeners: listeners,
            }
        });
        let subscriber = Rc::downgrade(&view);
        store.set_view(Some(Rc::new(move || subscriber.upgrade().into_iter().for_each(|view| view.draw()))));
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
            self.composer.offer_stop(chat.can_stop());
            self.restore_unsent(&chat);
            self.queue.borrow_mut().update(chat.queue());
        }
        self.transcript.draw();
    }

    /// A refused message can be changed and sent again, and is not left behind by a retry.
    fn restore_unsent(&self, chat: &Chat) {
        match (chat.unsent(), self.was_unsent.replace(chat.unsent().is_some())) {
            (Some(unsent), false) if self.composer.draft().is_empty() => {
                self.composer.add(&unsent.text);
                self.restored.set(true);
            }
            (None, true) if self.restored.take() => {
                let asked = chat.conversation.messages().rfind(|message| message.role == Role::User);
                if asked.map(|message| message.text()) == Some(self.composer.draft()) {
                    self.composer.clear();
                }
            }
            _ => {}
        }
    }

    /// A message is likely to follow.
    fn get_ready(self: &Rc<Self>, _: &web_sys::Event) {
        loquat_js::warm_worker();
        rehearsal::rehearse(&self.context);
    }

    fn send(&self, text: String) {
        self.transcript.follow();
        let replaces = self.restored.take();
        self.store.command(&mut |chat, now| match replaces {
            true => chat.resend(text.clone(), now),
            false => chat.send(text.as_str().into(), now),
        });
    }

    /// Buttons that act on the chat say how in `data-action`, and with what in `value`.
    fn click(self: &Rc<Self>, event: &web_sys::Event) {
        let Some(button) = dom::closest(event, "button[part][data-action]") else { return };
        let value = button.get_attribute("value").unwrap_or_default();
        let index = value.parse().unwrap_or(usize::MAX);
        match button.get_attribute("data-action").unwrap_or_default().as_str() {
            "send" => self.composer.submit(),
            // The second click of a double click on Send lands on Stop.
            "stop" if js::get(event, "detail").as_f64() > Some(1.0) => {}
            "stop" => self.store.command(&mut Chat::stop),
            "prompt" => self.send(value),
            "remove" => self.store.command(&mut |chat, _| drop(chat.unqueue(index, false))),
            "edit" => {
                let mut text = None;
                self.store.command(&mut |chat, _| text = chat.unqueue(index, true));
                self.composer.add(&text.unwrap_or_default());
            }
            "login" => return self.ask_for_login(),
            "retry" if button.has_attribute("aria-disabled") => return,
            "retry" => {
                self.transcript.follow();
                self.store.command(&mut Chat::retry);
            }
            _ => return,
        }
        // The button may be gone now. On a touch screen, focus would bring up the keyboard.
        if js::get(event, "pointerType") != "touch" {
            self.composer.focus();
        }
    }

    fn ask_for_login(&self) {
        let url = self.context.host.get_attribute("login-url");
        if dom::emit(&self.context.host, "loquat-login", &JsValue::NULL)
            && let Some(url) = url
        {
            js::set(&js::get(&js_sys::global(), "location"), "href", &url.into());
        }
    }
}

impl Drop for ChatView {
    fn drop(&mut self) {
        self.store.set_view(None);
        let _ = js::call(&self.stop_listening, &JsValue::UNDEFINED, &[]);
        dom::write(&self.context.root, "");
    }
}
