//! One request for a run's events.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::Uint8Array;
use loquat_core::{Diagnostic, Event, EventKind, Failure, FailureKind, Millis, is_cut_off};
use loquat_wire::{Protocol, Sink};
use wasm_bindgen::{JsCast, JsValue};

use super::api::{Route, count, unreachable, unreadable};
use super::frames::Frames;
use super::run::Run;
use crate::http::SLICE;
use crate::link::Link;
use crate::reader::LARGE_BATCH;
use crate::store::Urgency;
use crate::worker::Reading;
use crate::{js, refusal, tasks};

/// A connection that lasted this long was sound, even if the run had nothing to say.
const SOUND_MILLIS: Millis = 10_000;

/// What is to be done next.
pub(super) enum Outcome {
    /// Read on from the cursor.
    Again,
    /// The same, after a while.
    CaughtUp,
    /// The stream went on to something other than this run, so a page is needed.
    Left,
    Lost {
        failure: Failure,
        was_alive: bool,
    },
}

struct Stream {
    run: Rc<Run>,
    is_live: bool,
    began: Millis,
    heard: Cell<Millis>,
    /// The reader's first message, which has the status and headers.
    head: RefCell<JsValue>,
    frames: RefCell<Frames>,
    /// The start of a refusal.
    reason: RefCell<Vec<u8>>,
    outcome: RefCell<Option<Outcome>>,
}

/// Reads what follows the cursor. If it `is_live`, it also waits for more.
pub(super) async fn read(run: &Rc<Run>, is_live: bool) -> Outcome {
    let (session, id) = (&run.session, run.id.borrow().clone());
    let path =
        ["/events?after=", &session.cursor.get().to_string(), if is_live { "" } else { "&live=false" }];
    let request = match session
        .hub
        .api
        .request("GET", Route { thread: &session.thread, run: &id, path: &path }, None)
        .await
    {
        Ok(request) => request,
        Err(failure) => return Outcome::Lost { failure, was_alive: false },
    };
    // Otherwise a browser holds a request back while another tab has the same one open.
    js::set(&request, "cache", &"no-store".into());
    let stream = Rc::new(Stream {
        run: run.clone(),
        is_live,
        began: js::now(),
        heard: Cell::new(js::now()),
        head: RefCell::default(),
        frames: RefCell::default(),
        reason: RefCell::default(),
        outcome: RefCell::default(),
    });
    let receiver = stream.clone();
    let _reading = Reading::start(request, Rc::new(move |message| receiver.receive(&message)), is_live);
    loop {
        let left = stream.heard.get().saturating_add(run.silence).saturating_sub(js::now());
        match stream.outcome.take() {
            Some(outcome) => return outcome,
            None if !run.is_wanted() || run.is_woken.get() => return Outcome::Again,
            None if left == 0 => return stream.lost(unreachable()),
            None => run.bell.wait(left).await,
        }
    }
}

/// Tells a chat that its turn was accepted.
pub(super) fn opening() -> Event {
    let (thread_id, run_id) = Default::default();
    EventKind::RunStarted { thread_id, run_id, parent_run_id: None, input: None }.into()
}

impl Stream {
    /// Takes one message from [`crate::reader::read`].
    fn receive(&self, message: &JsValue) {
        let Some(link) = self.run.link.upgrade().filter(|_| self.outcome.borrow().is_none()) else { return };
        self.heard.set(js::now());
        if js::get(message, "status").is_truthy() {
            self.head.replace(message.clone());
        }
        let head = self.head.borrow().clone();
        let status = count(&head, "status") as u16;
        let is_sound =
            status == 204 || status == 200 && js::text(&head, "type").starts_with("text/event-stream");
        let bytes = js::get(message, "bytes");
        let bytes: Uint8Array =
            if bytes.is_object() { bytes.unchecked_into() } else { Uint8Array::new_with_length(0) };
        if is_sound {
            self.deliver(&link, &bytes);
        } else if self.reason.borrow().len() < SLICE as usize {
            self.reason.borrow_mut().append(&mut bytes.subarray(0, SLICE).to_vec());
        }
        if js::get(message, "done").is_truthy() {
            let reason = String::from_utf8_lossy(&self.reason.take()).into_owned();
            self.finish(match status {
                _ if is_sound && !self.is_live => Outcome::CaughtUp,
                _ if is_sound || status == 0 => self.lost(unreachable()),
                ..300 => self.lost(unreadable()),
                _ => self.lost(refusal::of_response(status, &js::get(&head, "retryAfter"), &reason)),
            });
        }
    }

    fn lost(&self, failure: Failure) -> Outcome {
        Outcome::Lost {
            failure,
            was_alive: self.heard.get() - self.began > SOUND_MILLIS
                && count(&self.head.borrow(), "status") == 200,
        }
    }

    fn finish(&self, outcome: Outcome) {
        self.outcome.borrow_mut().get_or_insert(outcome);
        self.run.bell.ring();
    }

    fn deliver(&self, link: &Link, bytes: &Uint8Array) {
        let (session, length) = (&self.run.session, bytes.length());
        let first_id = || link.store().chat().conversation.messages().next().map(|first| first.id.clone());
        let mut gate = Gate {
            run: &self.run,
            first_id: (session.position.get() > 0).then(first_id).flatten(),
            end: None,
            has_more: false,
        };
        link.update(Urgency::Now, &mut |chat, _| chat.set_reconnecting(false));
        // A large batch means that more is right behind it, and would paint over this one unseen.
        link.receive(
            if length < LARGE_BATCH { Urgency::Now } else { Urgency::Later },
            &mut |decoder, sink| {
                for start in (0..length).step_by(SLICE as usize) {
                    let (events, last_id) =
                        self.frames.borrow_mut().push(&bytes.subarray(start, start + SLICE).to_vec());
                    decoder.push(&events, &mut Through { gate: &mut gate, sink });
                    // After what was left unread the cursor stays behind, so that a page is taken for news.
                    if let Some(id) = last_id.filter(|_| !gate.has_more) {
                        session.cursor.set(id);
                    }
                }
            },
        );
        match gate.end {
            Some(End::Closed) => {
                session.open_run.take();
                // This is a failure only if the closing event said so, and was held back.
                self.run.end(Failure::new(FailureKind::CutOff, ""));
                session.hub.tell_tabs(&session.thread);
                let session = session.clone();
                tasks::run(move || session.sync());
            }
            Some(End::Left) => self.finish(Outcome::Left),
            None => {}
        }
    }
}

#[derive(Clone, Copy)]
enum End {
    Closed,
    Left,
}

/// Lets the events of one run through.
struct Gate<'a> {
    run: &'a Run,
    /// The id of the first message that is loaded, if there are older ones.
    first_id: Option<String>,
    end: Option<End>,
    has_more: bool,
}

struct Through<'a, 'b> {
    gate: &'a mut Gate<'b>,
    sink: &'a mut dyn Sink,
}

impl Sink for Through<'_, '_> {
    fn event(&mut self, mut event: Event) {
        let Gate { run, first_id, end, has_more } = self.gate;
        if end.is_some() {
            return *has_more = true;
        }
        match &mut event.kind {
            // Its messages are here already.
            EventKind::RunStarted { run_id, input, .. }
                if *run_id == *run.id.borrow() && !run.has_begun.replace(true) =>
            {
                *input = None
            }
            EventKind::RunStarted { .. } => return (*end, *has_more) = (Some(End::Left), true),
            EventKind::Custom { name, .. } if name == "loquat.reload" => {
                return (*end, *has_more) = (Some(End::Left), true);
            }
            EventKind::RunFinished { .. } | EventKind::RunError { .. } => *end = Some(End::Closed),
            // It holds the whole path, of which the older pages are still left to load with their details.
            EventKind::MessagesSnapshot(messages) => {
                let position = &run.session.position;
                if messages.get(position.get()).map(|first| &first.id) != first_id.as_ref() {
                    position.set(0);
                }
                messages.drain(..position.get().min(messages.len()));
            }
            _ => {}
        }
        if !is_cut_off(&event) {
            self.sink.event(event);
        }
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.sink.diagnostic(diagnostic);
    }

    fn frame(&mut self, protocol: Protocol, name: &str, data: &str) {
        if self.gate.end.is_none() {
            self.sink.frame(protocol, name, data);
        }
    }
}
