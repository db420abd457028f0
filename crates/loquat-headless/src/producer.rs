//! One run's answer: AG-UI events in, and the bytes of any format out.

use loquat_core::{EventKind, RunInput, Severity};
use loquat_wire::{Collected, Decoder, Encoder, Protocol, ag_ui, json};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::protocol_named;

/// Reads a request, and encodes the answer to it.
#[wasm_bindgen]
pub struct Producer {
    protocol: Protocol,
    input: RunInput,
    /// Checks what the agent sends, and opens and closes the messages of its chunks.
    decoder: Decoder,
    encoder: Encoder,
    /// Makes the ids of messages that are sent as plain text.
    unique: String,
    messages_made: usize,
    /// The message that plain text is added to.
    open: Option<String>,
    has_started: bool,
    has_ended: bool,
}

#[wasm_bindgen]
impl Producer {
    /// Fails with the names of the protocols, unless `name` is one.
    ///
    /// # Errors
    /// It is not.
    pub fn check(name: &str) -> Result<(), String> {
        protocol_named(name).map(drop)
    }

    /// `unique` stands in for the ids that the request lacks.
    ///
    /// # Errors
    /// `body` is not a request in that format.
    #[wasm_bindgen(constructor)]
    pub fn new(protocol: &str, body: &[u8], unique: String) -> Result<Self, String> {
        let protocol = protocol_named(protocol)?;
        let body = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body);
        let mut input = protocol.parse_request(body).map_err(|fault| fault.message)?;
        for id in [&mut input.thread_id, &mut input.run_id].into_iter().filter(|id| id.is_empty()) {
            id.clone_from(&unique);
        }
        for (index, message) in input.messages.iter_mut().enumerate() {
            if message.id.is_empty() {
                message.id = format!("{unique}-in-{index}");
            }
        }
        Ok(Self {
            protocol,
            decoder: Decoder::new(Protocol::AgUi).answering(&input),
            encoder: Encoder::new(protocol).answering(&input),
            input,
            unique,
            messages_made: 0,
            open: None,
            has_started: false,
            has_ended: false,
        })
    }

    /// The request, as AG-UI has it.
    pub fn input(&self) -> String {
        let mut input = json::parse(&Protocol::AgUi.request_body(&self.input)).unwrap_or_default();
        // A request leaves out activities, but an agent that was sent some may want them.
        input["messages"] = json::parse(&ag_ui::messages_to_json(&self.input.messages)).unwrap_or_default();
        input.to_string()
    }

    /// The header that names the format, as `[name, value]`, or nothing.
    pub fn header(&self) -> Vec<String> {
        self.protocol.response_header().map_or_else(Vec::new, |(name, value)| vec![name.into(), value.into()])
    }

    /// Whether the run has finished or failed. Nothing more is encoded then.
    pub fn ended(&self) -> bool {
        self.has_ended
    }

    /// Opens the run.
    ///
    /// # Errors
    /// As [`Self::send`].
    pub fn start(&mut self) -> Result<Vec<u8>, String> {
        let RunInput { thread_id, run_id, .. } = &self.input;
        self.send(&json!({ "type": "RUN_STARTED", "threadId": thread_id, "runId": run_id }).to_string())
    }

    /// Adds to the answer's text. `delta` is a JSON string, which unlike Rust's may hold half a character.
    ///
    /// # Errors
    /// As [`Self::send`].
    pub fn say(&mut self, delta: &str) -> Result<Vec<u8>, String> {
        let id = self.open.get_or_insert_with(|| {
            self.messages_made += 1;
            format!("{}-{}", self.unique, self.messages_made)
        });
        let chunk = format!(r#"{{"type":"TEXT_MESSAGE_CHUNK","messageId":{},"delta":{delta}}}"#, json!(id));
        self.send(&chunk)
    }

    /// Encodes an AG-UI event.
    ///
    /// # Errors
    /// It is malformed, and nothing of it is encoded.
    pub fn send(&mut self, event: &str) -> Result<Vec<u8>, String> {
        let mut found = Collected::default();
        self.decoder.push_frame(None, event, &mut found);
        let is_fatal = |rule, severity| severity == Severity::Violation && rule != "null-field";
        let fault = found.diagnostics.iter().find(|fault| is_fatal(fault.rule, fault.severity));
        if let Some(fault) = fault.or(found.diagnostics.first().filter(|_| found.events.is_empty())) {
            return Err(fault.message.clone());
        }
        let mut out = Vec::new();
        for event in &found.events {
            if self.admits(&event.kind) {
                self.encoder.encode(event, &mut out);
            }
        }
        Ok(out)
    }

    /// What keeps an idle connection alive.
    pub fn heartbeat(&mut self) -> Vec<u8> {
        let mut out = Vec::new();
        self.encoder.heartbeat(&mut out);
        out
    }

    /// A run starts once and ends once, also when it passes on another agent's events.
    fn admits(&mut self, kind: &EventKind) -> bool {
        match kind {
            _ if self.has_ended => return false,
            EventKind::RunStarted { .. } => return !std::mem::replace(&mut self.has_started, true),
            EventKind::RunFinished { .. } | EventKind::RunError { .. } => self.has_ended = true,
            EventKind::TextEnd { id, .. } if self.open.as_ref() == Some(id) => self.open = None,
            _ => {}
        }
        true
    }
}
