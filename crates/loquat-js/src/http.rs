//! The transport that posts to an agent's URL.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use js_sys::{Array, JSON, Uint8Array};
use loquat_core::{Failure, FailureKind, RunInput};
use loquat_wire::{Decoder, Sink};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::formats::Format;
use crate::link::Link;
use crate::reader::LARGE_BATCH;
use crate::store::Urgency;
use crate::worker::Reading;
use crate::{js, refusal};

/// Bytes are copied in at this size, since WebAssembly memory never shrinks.
pub(crate) const SLICE: u32 = 64 * 1024;
/// How much of an answer that is not a stream is read for its reason.
const MAX_REASON_BYTES: usize = 16 * 1024;

pub(crate) fn start(link: &Rc<Link>, input: &RunInput) {
    link.expect(link.settings.protocol.unwrap_or_default(), input, post);
}

fn post(link: &Rc<Link>, format: &Format, input: &RunInput) {
    let body = JsValue::from((format.request_body)(link.settings.protocol.unwrap_or_default(), input));
    let options = link.settings.options.clone();
    let run = js::object(&[
        ("threadId", &input.thread_id.as_str().into()),
        ("runId", &input.run_id.as_str().into()),
    ]);
    let link = Rc::downgrade(link);
    spawn_local(async move {
        let request = request(&options, body, &run).await;
        let reader = link.clone();
        Link::later(&link, move |link| match request {
            Ok(request) => drop(link.reading.set(Reading::start(request, receiver(reader), true))),
            Err(error) => link.fail(&refusal::of_error(&error, FailureKind::Setup)),
        });
    });
}

/// The options for `fetch`, and its `url`.
pub(crate) async fn request(options: &JsValue, mut body: JsValue, run: &JsValue) -> Result<JsValue, JsValue> {
    let endpoint = js::get(options, "endpoint").as_string().filter(|url| !url.trim().is_empty());
    let url = endpoint.as_deref().and_then(js::resolve);
    let url = url.ok_or("This chat has no agent: set its endpoint attribute to a URL.")?;

    let reshape = js::get(options, "body");
    if reshape.is_function() {
        let usual = js::parse(&body.as_string().unwrap_or_default());
        let reshaped = js::settled(js::call(&reshape, options, &[&usual, run])).await?;
        // A function that changes the body in place returns nothing.
        body = if reshaped.is_undefined() { usual } else { reshaped };
        if !body.is_string() {
            body = JSON::stringify(&body)?.into();
        }
    } else if reshape.is_truthy() {
        return Err("The body property must be a function.".into());
    }
    let mut given = js::get(options, "headers");
    if given.is_function() {
        given = js::settled(js::call(&given, options, &[run])).await?;
    }
    let given = Some(given).filter(JsValue::is_object).unwrap_or_default();
    let headers = web_sys::Headers::new_with_str_sequence_sequence(&given)?;
    for (name, usual) in [("content-type", "application/json"), ("accept", "text/event-stream")] {
        if !headers.has(name)? {
            headers.set(name, usual)?;
        }
    }
    let credentials = js::get(options, "credentials").as_string();
    // `fetch` would refuse another value in the way that it reports a network failure.
    if !matches!(credentials.as_deref(), None | Some("omit" | "same-origin" | "include")) {
        return Err("The credentials attribute must be one of: omit, same-origin, include".into());
    }
    Ok(js::object(&[
        ("url", &url.href().into()),
        ("method", &"POST".into()),
        ("headers", &Array::from(&headers)),
        ("credentials", &credentials.into()),
        ("body", &body),
    ]))
}

fn receiver(link: Weak<Link>) -> Rc<dyn Fn(JsValue)> {
    let answer = RefCell::new(Answer::default());
    Rc::new(move |message| {
        link.upgrade().into_iter().for_each(|link| answer.borrow_mut().receive(&link, &message))
    })
}

#[derive(Default)]
struct Answer {
    /// The reader's first message, which has the status and headers.
    head: JsValue,
    status: Option<u16>,
    /// The start of the body, while nothing in it has been understood.
    opening: Vec<u8>,
}

impl Answer {
    /// Takes one message from [`crate::reader::read`].
    fn receive(&mut self, link: &Link, message: &JsValue) {
        let bytes = js::get(message, "bytes");
        let bytes: Uint8Array =
            if bytes.is_object() { bytes.unchecked_into() } else { Uint8Array::new_with_length(0) };
        if self.status.is_none() {
            self.status = js::get(message, "status").as_f64().map(|status| status as u16);
            self.head = message.clone();
        }
        let length = bytes.length();
        if !link.understood.get() {
            let room = MAX_REASON_BYTES.saturating_sub(self.opening.len()) as u32;
            self.opening.append(&mut bytes.subarray(0, room).to_vec());
        }
        let refused = self.status.is_some_and(|status| !(200..300).contains(&status));
        let mut feed = |decoder: &mut Decoder, sink: &mut dyn Sink| {
            for start in (0..length).step_by(SLICE as usize).filter(|_| !refused) {
                decoder.push(&bytes.subarray(start, start + SLICE).to_vec(), sink);
            }
        };
        if js::get(message, "done").is_truthy() || (refused && self.opening.len() >= MAX_REASON_BYTES) {
            link.end(&mut feed, &|| self.verdict(refused, link.understood.get()));
        } else {
            // A large batch means that more is right behind it, and would paint over this one unseen.
            link.receive(if length < LARGE_BATCH { Urgency::Now } else { Urgency::Later }, &mut feed);
        }
    }

    /// What went wrong, if the run turns out not to have ended.
    fn verdict(&self, refused: bool, understood: bool) -> Failure {
        let content_type = js::get(&self.head, "type").as_string().unwrap_or_default().to_ascii_lowercase();
        let body = String::from_utf8_lossy(&self.opening);
        match self.status {
            None => Failure::new(FailureKind::Unreachable, ""),
            Some(status) if refused => {
                refusal::of_response(status, &js::get(&self.head, "retryAfter"), &body)
            }
            _ if understood || content_type.starts_with("text/event-stream") => {
                Failure::new(FailureKind::CutOff, "")
            }
            _ => Failure::new(FailureKind::Unreadable, refusal::describe(&body)),
        }
    }
}
