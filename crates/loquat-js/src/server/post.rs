//! Turns the whole history that a chat offers into a request that holds only what is new.

use loquat_core::{Chat, Message, Role, RunInput, UNNUMBERED};
use loquat_wire::Protocol;
use wasm_bindgen::JsValue;

use super::api::{Answer, Route, count, unreadable};
use super::page::Page;
use super::session::Session;
use crate::history::{name_of, name_of_number};
use crate::js;

/// Where the new messages go.
enum Place {
    End,
    After(String),
    /// In place of this message. What precedes that on the server is not known here yet.
    Instead(String),
}

pub(super) struct Post {
    input: RunInput,
    place: Place,
    has_state: bool,
}

impl Post {
    pub fn new(session: &Session, chat: &Chat, mut input: RunInput) -> Self {
        let (conversation, mut unposted) = (&chat.conversation, session.unposted.borrow_mut());
        let id_of = |key| conversation.entry(key).message.id.clone();
        unposted.extend(chat.unaccepted().map(id_of));
        let is_new = |message: &&Message| {
            matches!(message.role, Role::User | Role::Developer) && unposted.contains(&message.id)
        };
        let new: Vec<Message> = conversation.messages().rev().take_while(is_new).cloned().collect();
        let start = conversation.path().len() - new.len();
        let parent = start.checked_sub(1).map(|before| conversation.entry(conversation.path()[before]));
        let versions = conversation.versions(start).into_iter().map(|key| conversation.entry(key));
        let mut versions = versions.filter(|version| !unposted.contains(&version.message.id));
        let place = match (parent, versions.next()) {
            (Some(parent), _) if new.is_empty() => Place::After(name_of(parent)),
            (_, None) => Place::End,
            (Some(parent), _) if parent.number != UNNUMBERED => Place::After(name_of(parent)),
            (_, Some(version)) => Place::Instead(name_of(version)),
        };

        let asked = conversation.path().last().copied().map(id_of).unwrap_or_default();
        if let Some((_, run)) = session.open_run.take().filter(|(question, _)| *question == asked) {
            input.run_id = run;
        }
        session.open_run.replace(Some((asked, input.run_id.clone())));
        input.messages = new.into_iter().rev().collect();
        // The server knows better which state a branch begins with.
        input.state.take_if(|state| session.state.borrow().as_ref() == Some(state));
        let has_state = conversation.state().as_object().is_none_or(|state| !state.is_empty());
        Self { input, place, has_state }
    }

    pub fn run_id(&self) -> &str {
        &self.input.run_id
    }

    /// Whether the run may begin from another shared state than the chat has.
    pub fn rewinds_state(&self) -> bool {
        self.is_branch() && self.has_state
    }

    fn is_branch(&self) -> bool {
        !matches!(self.place, Place::End)
    }

    /// Gives the id of the event that the run follows. Sending it again starts nothing.
    pub async fn send(&self, session: &Session) -> Answer<u64> {
        let (api, thread) = (&session.hub.api, &session.thread);
        let parent = match &self.place {
            Place::End => JsValue::UNDEFINED,
            Place::After(name) => name.into(),
            Place::Instead(name) => {
                let before = Page::one(api, thread, Some(name), 1).await?.messages.pop();
                before.map_or(JsValue::NULL, |parent| name_of_number(parent.number).into())
            }
        };
        let mut body = Protocol::AgUi.request_body(&self.input);
        if self.is_branch() {
            let request = js::parse(&body);
            js::set(&js::get(&request, "forwardedProps"), "loquat", &js::object(&[("parentId", &parent)]));
            body = js::stringify(&request);
        }
        let answer =
            api.json("POST", Route { thread, run: self.run_id(), path: &["/runs"] }, Some(&body)).await?;
        js::get(&answer, "eventId").as_f64().ok_or_else(unreadable)?;
        session.unposted.take();
        Ok(count(&answer, "eventId"))
    }
}
