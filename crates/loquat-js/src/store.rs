//! Joins a chat to the network and the clock, and tells a subscriber when to look.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use loquat_core::{Changes, Chat, Effect, Failure, FailureKind, Millis, Phase, RunInput};
use loquat_wire::Protocol;
use wasm_bindgen::JsValue;

use crate::exchange::Exchange;
use crate::js;
use crate::reader::LARGE_BATCH;
use crate::tasks::Timer;
use crate::worker::Reading;

/// The usual time between two updates of a streaming answer.
pub const FLUSH_INTERVAL: Millis = 50;

/// Where an agent is and what it speaks.
pub struct Endpoint {
    /// An absolute URL.
    pub url: String,
    /// Its wire format.
    pub protocol: Protocol,
}

/// A chat with its connection. Dropping it hangs up. Use it from inside [`crate::tasks::run`].
pub struct Store {
    chat: RefCell<Chat>,
    endpoint: RefCell<Result<Endpoint, Failure>>,
    connection: RefCell<Option<(Exchange, Reading)>>,
    subscriber: RefCell<Option<Rc<dyn Fn()>>>,
    /// Wakes the chat at its deadline.
    alarm: RefCell<Option<(Millis, Timer)>>,
    /// Tells the subscriber of a backlog that is still being read.
    late_notice: RefCell<Option<Timer>>,
}

impl Store {
    /// An empty chat in a new thread.
    pub fn new() -> Rc<Self> {
        Rc::new(Self {
            chat: RefCell::new(Chat::new(Box::new(js::uuid))),
            endpoint: RefCell::new(Err(Failure { kind: FailureKind::Unreachable, detail: String::new() })),
            connection: RefCell::default(),
            subscriber: RefCell::default(),
            alarm: RefCell::default(),
            late_notice: RefCell::default(),
        })
    }

    /// Sets where the next run goes, or why it will fail.
    pub fn set_endpoint(&self, endpoint: Result<Endpoint, Failure>) {
        *self.endpoint.borrow_mut() = endpoint;
    }

    /// Sets who is told that the chat may have changed.
    pub fn subscribe(&self, subscriber: Option<Rc<dyn Fn()>>) {
        self.subscriber.replace(subscriber);
    }

    /// The chat, for reading.
    pub fn chat(&self) -> Ref<'_, Chat> {
        self.chat.borrow()
    }

    /// What changed in the conversation since the last call.
    pub fn take_changes(&self) -> Changes {
        self.chat.borrow_mut().conversation.take_changes()
    }

    /// Runs a command on the chat, carries out what it asks for and tells the subscriber.
    pub fn command(self: &Rc<Self>, command: &mut dyn FnMut(&mut Chat, Millis)) {
        command(&mut self.chat.borrow_mut(), js::now());
        self.carry_out();
        self.notify();
    }

    fn carry_out(self: &Rc<Self>) {
        let effects = self.chat.borrow_mut().take_effects();
        for effect in effects {
            self.connection.replace(match effect {
                Effect::Start(input) => self.connect(&input),
                Effect::HangUp => None,
            });
        }
        // Most bytes move the deadline back, so an alarm that is too early is left to go off.
        let deadline = self.chat.borrow().deadline();
        let mut alarm = self.alarm.borrow_mut();
        match deadline {
            Some(deadline) if alarm.as_ref().is_some_and(|(at, _)| *at <= deadline) => {}
            Some(deadline) => {
                *alarm = Some((deadline, Timer::method(deadline.saturating_sub(js::now()), self, Self::wake)))
            }
            None => *alarm = None,
        }
    }

    fn wake(self: &Rc<Self>) {
        self.alarm.take();
        self.command(&mut |chat, now| chat.tick(now));
    }

    fn connect(self: &Rc<Self>, input: &RunInput) -> Option<(Exchange, Reading)> {
        let (exchange, request) = match &*self.endpoint.borrow() {
            Ok(endpoint) => Exchange::new(endpoint, input),
            Err(failure) => {
                self.chat.borrow_mut().disconnected(failure.clone(), js::now());
                return None;
            }
        };
        let this = Rc::downgrade(self);
        let receive = move |message| {
            if let Some(this) = this.upgrade() {
                this.receive(&message);
            }
        };
        Some((exchange, Reading::start(request, Rc::new(receive))))
    }

    fn receive(self: &Rc<Self>, message: &JsValue) {
        let length = match &mut *self.connection.borrow_mut() {
            Some((exchange, _)) => exchange.receive(message, &mut self.chat.borrow_mut(), js::now()),
            None => return,
        };
        self.carry_out();
        // A large batch means that more is right behind it, and would paint over this one unseen.
        if length < LARGE_BATCH || !matches!(self.chat.borrow().phase(), Phase::Running { .. }) {
            self.notify();
        } else {
            self.late_notice
                .borrow_mut()
                .get_or_insert_with(|| Timer::method(FLUSH_INTERVAL, self, Self::notify));
        }
    }

    fn notify(self: &Rc<Self>) {
        self.late_notice.take();
        let subscriber = self.subscriber.borrow().clone();
        if let Some(subscriber) = subscriber {
            subscriber();
        }
    }
}
