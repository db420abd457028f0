//! One request to an agent: turns what the reader posts into events, and its end into a verdict.

use js_sys::Uint8Array;
use loquat_core::{Chat, Diagnostic, Event, Failure, FailureKind, Millis, RunInput};
use loquat_wire::{Decoder, Sink};
use wasm_bindgen::prelude::*;

use crate::{Endpoint, js, refusal};

/// Bytes are copied in at this size, since WebAssembly memory never shrinks.
const SLICE: u32 = 64 * 1024;
/// How much of an answer that is not a stream is read for its reason.
const MAX_REASON_BYTES: usize = 16 * 1024;

pub(crate) struct Exchange {
    decoder: Decoder,
    status: Option<u16>,
    is_event_stream: bool,
    understood: bool,
    /// The start of the body, while nothing in it has been understood.
    opening: Vec<u8>,
    too_large: Option<String>,
}

impl Exchange {
    /// The exchange, and the options for its `fetch`.
    pub(crate) fn new(endpoint: &Endpoint, input: &RunInput) -> (Self, JsValue) {
        let headers = js::object(&[
            ("content-type", &"application/json".into()),
            ("accept", &"text/event-stream".into()),
        ]);
        let request = js::object(&[
            ("url", &endpoint.url.as_str().into()),
            ("method", &"POST".into()),
            ("headers", &headers),
            ("body", &endpoint.protocol.request_body(input).into()),
        ]);
        let exchange = Self {
            decoder: Decoder::new(endpoint.protocol).answering(input).skip_raw().merge_deltas(),
            status: None,
            is_event_stream: false,
            understood: false,
            opening: Vec::new(),
            too_large: None,
        };
        (exchange, request)
    }

    /// Applies one message from the reader. Returns how many bytes it held.
    pub(crate) fn receive(&mut self, message: &JsValue, chat: &mut Chat, now: Millis) -> u32 {
        chat.heard(now);
        let bytes = js::get(message, "bytes");
        let mut length = 0;
        if bytes.is_object() {
            length = self.decode(bytes.unchecked_ref(), chat);
        } else if let Some(status) = js::get(message, "status").as_f64() {
            let content_type = js::get(message, "type").as_string().unwrap_or_default();
            self.status = Some(status as u16);
            self.is_event_stream = content_type.to_ascii_lowercase().starts_with("text/event-stream");
        }
        let given_up = self.too_large.is_some() || (self.refused() && self.opening.len() >= MAX_REASON_BYTES);
        if given_up || js::get(message, "done").is_truthy() {
            self.decoder.finish(&mut Delivery {
                chat,
                understood: &mut self.understood,
                too_large: &mut self.too_large,
            });
            chat.disconnected(self.failure(), now);
        }
        length
    }

    fn refused(&self) -> bool {
        self.status.is_some_and(|status| !(200..300).contains(&status))
    }

    fn decode(&mut self, bytes: &Uint8Array, chat: &mut Chat) -> u32 {
        let length = bytes.length();
        for start in (0..length).step_by(SLICE as usize) {
            let slice = bytes.subarray(start, length.min(start + SLICE)).to_vec();
            if !self.understood && self.opening.len() < MAX_REASON_BYTES {
                self.opening.extend_from_slice(&slice);
            }
            if !self.refused() {
                let mut sink =
                    Delivery { chat, understood: &mut self.understood, too_large: &mut self.too_large };
                self.decoder.push(&slice, &mut sink);
            }
        }
        length
    }

    /// What went wrong, if the run turns out not to have ended.
    fn failure(&mut self) -> Failure {
        let (kind, detail) = match (self.status, self.too_large.take()) {
            (_, Some(reason)) => (FailureKind::Unreadable, reason),
            (None, _) => (FailureKind::Unreachable, String::new()),
            (Some(status), _) if self.refused() => {
                (FailureKind::Refused(status), refusal::describe(&self.opening))
            }
            _ if self.understood || self.is_event_stream => (FailureKind::CutOff, String::new()),
            _ => (FailureKind::Unreadable, refusal::describe(&self.opening)),
        };
        Failure { kind, detail }
    }
}

struct Delivery<'a> {
    chat: &'a mut Chat,
    understood: &'a mut bool,
    too_large: &'a mut Option<String>,
}

impl Sink for Delivery<'_> {
    fn event(&mut self, event: Event) {
        *self.understood = true;
        // A run with a hole in it must not go on to look finished.
        if self.too_large.is_none() {
            self.chat.receive(event);
        }
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        if diagnostic.rule == "event-too-large" {
            *self.too_large = Some(diagnostic.message.clone());
        }
        self.chat.report(diagnostic);
    }
}
