//! Where events, their ids and their times come from.

use loquat_core::{Event, EventKind, Metadata, work};

use crate::turn::make_id;

#[derive(Default)]
pub struct Out {
    pub events: Vec<Event>,
    pub time: Option<i64>,
    prefix: String,
    ids_made: usize,
}

impl Out {
    pub fn new(prefix: String) -> Self {
        Self { prefix, ..Self::default() }
    }

    pub fn make_id(&mut self) -> String {
        make_id(&self.prefix, &mut self.ids_made)
    }

    pub fn send(&mut self, kind: EventKind) {
        self.events.push(kind.into());
    }

    /// For an event that makes a message or a call.
    pub fn send_timed(&mut self, kind: EventKind, mut metadata: Option<Metadata>) {
        self.time.into_iter().for_each(|time| work::stamp(&mut metadata, time));
        self.events.push(Event { metadata, ..kind.into() });
    }
}
