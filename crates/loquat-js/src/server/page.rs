//! Pages of a thread's messages.

use loquat_core::{Ending, Entry, Event, Message, Rating, Role, Stored, UNNUMBERED};
use loquat_wire::{Collected, Decoder, Protocol, ag_ui};
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::api::{Answer, Api, Route, count, encode, unreadable};
use crate::handle::to_value;
use crate::js;

pub(super) const PAGE_LENGTH: &str = "100";
/// Usually enough to reach back to a turn that is known.
pub(super) const TAIL_LENGTH: &str = "8";
/// More than this many new messages are not joined to those that are loaded, but replace them.
const MAX_BRIDGE: usize = 1_000;

#[derive(Default)]
pub(super) struct Page {
    pub messages: Vec<Stored>,
    /// How many messages of the path come before these.
    pub position: usize,
    pub event_id: u64,
    pub title: Option<String>,
    pub state: Option<Value>,
    /// The id of the active run.
    pub running: Option<String>,
    /// The events that closed the latest run.
    pub closing: Vec<Event>,
}

impl Page {
    /// The messages before `before`, or else the newest, from the start of a turn. A row that gained
    /// a beginning would be another row, and the reader would lose their place.
    ///
    /// It goes on to older pages until it has a question that `joins` takes, by its number and position.
    pub async fn load(
        api: &Api,
        thread: &str,
        before: Option<&str>,
        length: &str,
        joins: &dyn Fn(u32, usize) -> bool,
    ) -> Answer<Self> {
        let mut page = Self::one(api, thread, before, length).await?;
        while page.position > 0 {
            let is_enough = page.messages.len() > MAX_BRIDGE;
            let begins = |(at, stored): (usize, &Stored)| {
                stored.message.role == Role::User && (is_enough || joins(stored.number, page.position + at))
            };
            if let Some(start) = page.messages.iter().enumerate().position(begins) {
                page.messages.drain(..start);
                page.position += start;
                break;
            }
            let first =
                page.messages.first().map(|first| name_of_number(first.number)).ok_or_else(unreadable)?;
            let older = Self::one(api, thread, Some(&first), PAGE_LENGTH).await?;
            if before.is_none() && older.event_id != page.event_id {
                // The path may have changed between the two.
                page = Self::one(api, thread, None, length).await?;
                continue;
            }
            if older.position >= page.position {
                return Err(unreadable());
            }
            page.messages.splice(..0, older.messages);
            page.position = older.position;
        }
        Ok(page)
    }

    pub async fn one(api: &Api, thread: &str, before: Option<&str>, length: &str) -> Answer<Self> {
        let before = before.map(|before| ["&before=", &encode(before)].concat()).unwrap_or_default();
        let page = api.json("GET", Route::of(thread, &["/messages?limit=", length, &before]), None).await?;
        let (messages, details) = (js::get(&page, "messages"), js::items(&js::get(&page, "details")));
        let messages = js::items(&messages);
        if js::get(&page, "eventId").as_f64().is_none() || messages.len() != details.len() {
            return Err(unreadable());
        }
        let run = js::get(&page, "lastRun");
        let (mut decoder, mut closing) = (Decoder::new(Protocol::AgUi), Collected::default());
        for event in js::items(&js::get(&run, "events")) {
            decoder.push(["data: ", &js::stringify(&event), "\n\n"].concat().as_bytes(), &mut closing);
        }
        Ok(Self {
            messages: messages
                .iter()
                .zip(&details)
                .map(|(message, details)| stored(message, details))
                .collect(),
            position: count(&page, "position") as usize,
            event_id: count(&page, "eventId"),
            title: js::get(&page, "title").as_string().filter(|title| !title.is_empty()),
            state: to_value(&js::get(&page, "state")).ok().flatten(),
            running: js::get(&page, "running").is_truthy().then(|| js::text(&run, "runId")),
            closing: closing.events,
        })
    }
}

/// A message that cannot be read keeps its place, and shows nothing.
fn stored(message: &JsValue, details: &JsValue) -> Stored {
    let number = |key: &JsValue| key.as_string()?.strip_prefix('~')?.parse().ok();
    let (ending, rating) = (js::get(details, "ending"), js::get(&js::get(details, "feedback"), "rating"));
    Stored {
        message: ag_ui::message_from_json(&js::stringify(message))
            .unwrap_or_else(|| Message::new("", Role::Activity)),
        number: number(&js::get(details, "key")).unwrap_or(UNNUMBERED),
        versions: js::items(&js::get(details, "versions")).iter().filter_map(number).collect(),
        ending: ending
            .is_string()
            .then(|| if ending == "stopped" { Ending::Stopped } else { Ending::Incomplete }),
        rating: rating.as_string().as_deref().map(Rating::from_name),
    }
}

/// What the server knows a message by: its key if that has come yet, or else its id.
pub(super) fn name_of(entry: &Entry) -> String {
    if entry.number == UNNUMBERED { entry.message.id.clone() } else { name_of_number(entry.number) }
}

pub(super) fn name_of_number(number: u32) -> String {
    ["~", &number.to_string()].concat()
}
