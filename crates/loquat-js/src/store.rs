//! Joins a chat to the network and the clock, and tells those who watch it when to look.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use loquat_core::{Changes, Chat, Effect, Millis, RunInput};
use wasm_bindgen::JsValue;
use web_sys::Url;

use crate::link::Link;
use crate::listeners::{Listeners, Topic};
use crate::settings::Settings;
use crate::snapshot::{self, Snapshots};
use crate::tasks::Timer;
use crate::{FLUSH_INTERVAL, Pace, http, js, transport};

/// When those who watch are told of an update. The end of a run is always told at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    Now,
    /// At the usual pace of a streaming answer.
    Paced,
    /// After one interval.
    Later,
}

/// A chat with its connection, which keeps it alive. Change it from inside [`crate::tasks::run`].
pub struct Store {
    pub(crate) chat: RefCell<Chat>,
    pub(crate) options: RefCell<JsValue>,
    pub(crate) listeners: Listeners,
    pub(crate) snapshots: RefCell<Snapshots>,
    /// Counts the times that pending files were cleared, which voids the uploads under way.
    pub(crate) clearings: Cell<u32>,
    /// Counts the conversations that were asked for, so that a slow history cannot replace a later one.
    pub(crate) openings: Cell<u32>,
    link: RefCell<Option<Rc<Link>>>,
    view: RefCell<Option<Rc<dyn Fn()>>>,
    /// What the view has not taken, and what the host's subscribers have not been told.
    undrawn: RefCell<Changes>,
    untold: RefCell<Changes>,
    /// Wakes the chat at its deadline.
    alarm: RefCell<Option<(Millis, Timer)>>,
    pace: Cell<Pace>,
    notice: RefCell<Option<Timer>>,
}

impl Store {
    /// An empty chat in a new thread.
    pub fn new() -> Rc<Self> {
        Rc::new(Self {
            chat: RefCell::new(Chat::new(Box::new(js::uuid))),
            options: RefCell::default(),
            listeners: Listeners::default(),
            snapshots: RefCell::default(),
            clearings: Cell::new(0),
            openings: Cell::new(0),
            link: RefCell::default(),
            view: RefCell::default(),
            undrawn: RefCell::default(),
            untold: RefCell::default(),
            alarm: RefCell::default(),
            pace: Cell::default(),
            notice: RefCell::default(),
        })
    }

    /// Sets the object whose `endpoint`, `transport` and other properties describe each run.
    pub fn set_options(&self, options: JsValue) {
        self.options.replace(options);
    }

    /// Sets the view that is told when the chat may have changed.
    pub fn set_view(&self, view: Option<Rc<dyn Fn()>>) {
        self.view.replace(view);
    }

    /// Calls `listener` with `{name, value}` for each signal that is meant for the host. Returns the
    /// function that ends this.
    pub fn on_custom(&self, listener: JsValue) -> JsValue {
        self.listeners.add(Topic::Custom, listener)
    }

    /// The chat, for reading.
    pub fn chat(&self) -> Ref<'_, Chat> {
        self.chat.borrow()
    }

    /// What changed in the conversation since the view last asked.
    pub fn take_changes(&self) -> Changes {
        self.undrawn.take()
    }

    /// Whether [`Self::take_changes`] has messages to report.
    pub fn has_changes(&self) -> bool {
        let undrawn = self.undrawn.borrow();
        undrawn.replaced || undrawn.path_from.is_some() || !undrawn.messages.is_empty()
    }

    /// Runs a command on the chat, carries out what it asks for and tells those who watch.
    pub fn command(self: &Rc<Self>, command: &mut dyn FnMut(&mut Chat, Millis)) {
        self.update(Urgency::Now, command);
    }

    /// Tears down quietly: see [`Chat::abort`].
    pub fn abort(self: &Rc<Self>) {
        self.clearings.set(self.clearings.get() + 1);
        self.command(&mut |chat, _| chat.abort());
    }

    pub(crate) fn update(self: &Rc<Self>, urgency: Urgency, command: &mut dyn FnMut(&mut Chat, Millis)) {
        let now = js::now();
        let stamp = self.chat().stamp();
        command(&mut self.chat.borrow_mut(), now);
        self.carry_out();
        self.set_alarm(now);

        let changes = self.chat.borrow_mut().conversation.take_changes();
        // A listener may give a command each time that it is told, so one that does nothing is not told.
        if stamp == self.chat().stamp() && !changes.replaced && changes.path_from.is_none() {
            return;
        }
        self.undrawn.borrow_mut().add(&changes);
        self.untold.borrow_mut().add(&changes);
        self.snapshots.borrow_mut().invalidate(&changes);
        let wait = match urgency {
            Urgency::Paced => self.pace.get().wait(now),
            Urgency::Later => FLUSH_INTERVAL,
            Urgency::Now => 0,
        };
        if wait == 0 || !self.chat().is_running() {
            self.notify();
        } else {
            self.notice.borrow_mut().get_or_insert_with(|| Timer::method(wait, self, Self::notify));
        }
    }

    fn carry_out(self: &Rc<Self>) {
        let effects = self.chat.borrow_mut().take_effects();
        for effect in effects {
            match effect {
                Effect::Start(input) => self.connect(*input),
                Effect::Cancel => self.link.borrow().iter().for_each(transport::cancel),
                Effect::HangUp => drop(self.link.take()),
                Effect::Release(url) => drop(Url::revoke_object_url(&url)),
            }
        }
    }

    fn connect(self: &Rc<Self>, input: RunInput) {
        let settings = Settings::read(&self.options.borrow());
        let link = match settings {
            Ok(settings) => Link::new(self, settings),
            Err(failure) => return self.chat.borrow_mut().disconnected(failure, js::now()),
        };
        match link.settings.transport.clone() {
            Some(own) => transport::start(&link, own, input),
            None => http::start(&link, &input),
        }
        self.link.replace(Some(link));
    }

    /// Most bytes move the deadline back, so an alarm that is too early is left to go off.
    fn set_alarm(self: &Rc<Self>, now: Millis) {
        let deadline = self.chat().deadline().filter(|deadline| *deadline < Millis::MAX);
        let mut alarm = self.alarm.borrow_mut();
        match deadline {
            Some(deadline) if alarm.as_ref().is_some_and(|(at, _)| *at <= deadline) => {}
            Some(deadline) => {
                *alarm = Some((deadline, Timer::method(deadline.saturating_sub(now), self, Self::wake)))
            }
            None => *alarm = None,
        }
        if let (Some((_, timer)), Some(_)) = (&*alarm, self.chat().held_until()) {
            timer.keep_process(self.chat().awaits_hold());
        }
    }

    fn wake(self: &Rc<Self>) {
        self.alarm.take();
        self.command(&mut |chat, now| chat.tick(now));
    }

    fn notify(self: &Rc<Self>) {
        self.notice.take();
        let untold = self.untold.take();
        // Only text counts, so that sending and the opening of a run leave room for the first words.
        if !untold.messages.is_empty() {
            self.pace.set(self.pace.get().spend(js::now()));
        }
        self.listeners
            .tell(Topic::Change, &|| snapshot::describe_changes(&self.chat().conversation, &untold));
        let view = self.view.borrow().clone();
        if let Some(view) = view {
            view();
        }
    }
}
