//! A run as its plain client sees it: the agent's own events, in the client's format.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use futures_util::stream;
use loquat_core::{Conversation, Event, Message, Role, RunInput};
use loquat_wire::ag_ui::{restatement, write_sse};
use loquat_wire::{Encoder, HEARTBEAT, Protocol};
use tokio::sync::mpsc;

use crate::Cancel;

pub struct Tap {
    /// Fires when the client hangs up.
    pub hung_up: Cancel,
    /// What the client calls the thread.
    pub thread_id: String,
    /// Whether the client has been sent any event.
    pub has_begun: bool,
    format: Format,
    pending: Vec<u8>,
    sender: mpsc::Sender<Bytes>,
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
        let ((sender, mut receiver), hung_up) = (mpsc::channel(2), Cancel::new());
        let guard = hung_up.clone().drop_guard();
        let body = Body::from_stream(stream::poll_fn(move |context| {
            let _dropped_with_the_body = &guard;
            receiver.poll_recv(context).map(|bytes| bytes.map(Ok::<Bytes, Infallible>))
        }));
        let thread_id = input.thread_id.clone();
        (Self { hung_up, thread_id, has_begun: false, format, pending: Vec::new(), sender }, body)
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
        if !self.pending.is_empty()
            && let Ok(room) = self.sender.reserve().await
        {
            room.send(std::mem::take(&mut self.pending).into());
        }
    }
}
