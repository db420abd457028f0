//! A run as its plain client sees it: the agent's own events, in the client's format.

use std::future::poll_fn;

use axum::body::Body;
use futures_util::future::{AbortHandle, AbortRegistration};
use loquat_core::{Conversation, Event, Message, Role, RunInput};
use loquat_wire::ag_ui::{restatement, write_sse};
use loquat_wire::{Encoder, HEARTBEAT, Protocol};

use super::pipe::{End, pipe};

pub struct Tap {
    /// Is aborted when the client hangs up. The run takes it.
    pub hang_up: Option<AbortRegistration>,
    /// What the client calls the thread.
    pub thread_id: String,
    /// Whether the client has been sent any event.
    pub has_begun: bool,
    format: Format,
    pending: Vec<u8>,
    client: End,
}

enum Format {
    /// Needs no encoder, as the log has the same bytes. It keeps the request up to its last turn.
    AgUi(Vec<Message>),
    Other(Box<Encoder>),
}

impl Tap {
    /// A tap, and the body of the response that it feeds.
    pub fn new(protocol: Protocol, input: &RunInput) -> (Self, Body) {
        let format = match protocol {
            Protocol::AgUi => {
                let turn = input.messages.iter().rposition(|message| message.role == Role::User);
                Format::AgUi(input.messages[..turn.map_or(0, |at| at + 1)].to_vec())
            }
            _ => Format::Other(Box::new(Encoder::new(protocol).answering(input))),
        };
        let (abort, hang_up) = AbortHandle::new_pair();
        let ((client, reader), thread_id) = (pipe(abort), input.thread_id.clone());
        let tap =
            Self { hang_up: Some(hang_up), thread_id, has_begun: false, format, pending: Vec::new(), client };
        (tap, Body::from_stream(reader))
    }

    pub fn write(&mut self, event: &Event) {
        self.has_begun = true;
        match &mut self.format {
            Format::AgUi(_) => write_sse(event, &mut self.pending),
            Format::Other(encoder) => encoder.encode(event, &mut self.pending),
        }
    }

    /// As [`Self::write`], given the event in AG-UI.
    pub fn write_encoded(&mut self, event: &Event, ag_ui: &[u8]) {
        self.has_begun = true;
        match self.format {
            Format::AgUi(_) => self.pending.extend_from_slice(ag_ui),
            Format::Other(_) => self.write(event),
        }
    }

    /// Follows a rewrite or a retraction with the client's own history and what is left of the turn.
    pub fn restate(&mut self, conversation: &Conversation, retracted_thoughts: &[String]) {
        if let Format::AgUi(asked) = &self.format {
            let mut turn: Vec<_> =
                conversation.messages().rev().take_while(|message| message.role != Role::User).collect();
            turn.reverse();
            write_sse(&restatement(asked.iter().chain(turn), retracted_thoughts), &mut self.pending);
        }
    }

    pub fn heartbeat(&mut self) {
        match &mut self.format {
            Format::AgUi(_) => self.pending.extend_from_slice(HEARTBEAT),
            Format::Other(encoder) => encoder.heartbeat(&mut self.pending),
        }
    }

    /// Hands over what was written, once the client has room for it. Dropping this loses nothing.
    pub async fn flush(&mut self) {
        if !self.pending.is_empty() {
            poll_fn(|context| self.client.poll_write(context, &mut self.pending)).await;
        }
    }
}
