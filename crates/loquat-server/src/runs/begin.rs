//! The transaction that opens a run.

use std::sync::Arc;

use axum::http::StatusCode;
use loquat_core::{Event, EventKind, Message, Resume, Role, RunInput};
use loquat_wire::Protocol;
use serde_json::{Value, json};

use super::answers::{join_results, take_messages};
use super::draft::Draft;
use super::history::{Placing, place_whole};
use super::slots::Slot;
use crate::Problem;
use crate::store::runs::{self, Place, Run};
use crate::store::threads::{self, Name, Thread};
use crate::store::{Result, Sql, messages, now};

const DERIVED_TITLE_CHARS: usize = 80;

pub struct Request {
    pub name: Name,
    pub input: RunInput,
    pub placing: Placing,
    /// Its refusal waits until it is known that the request is not a repeat.
    pub slot: Result<Slot, Problem>,
    pub node: Arc<str>,
    /// Whether the agent keeps its own memory.
    pub remembers: bool,
}

pub enum Begun {
    /// The run exists, and its events follow this one.
    Before(i64),
    /// A plain client's thread, which has this key, has an active run.
    Busy(i64, Box<Request>),
    Now(Box<Opening>),
}

/// A run that is stored, and must now be driven.
pub struct Opening {
    pub place: Place,
    pub name: Name,
    /// For the agent.
    pub input: RunInput,
    /// For subscribers.
    pub started: Event,
    pub draft: Draft,
    pub slot: Slot,
}

impl Request {
    pub fn begin(self, sql: &mut dyn Sql) -> Result<Begun> {
        let mut thread = threads::lock_or_create(sql, &self.name)?;
        let is_plain = matches!(self.placing, Placing::Whole { .. });
        if is_plain && thread.running.is_some() && self.slot.is_ok() {
            return Ok(Begun::Busy(thread.key, Box::new(self)));
        }
        if !is_plain {
            if let Some(run) = runs::named(sql, thread.key, &self.input.run_id)? {
                return Ok(Begun::Before(run.place.first - 1));
            }
            thread.require_idle()?;
        }
        let Self { name, mut input, placing, slot, node, remembers } = self;
        let slot = slot?;

        let repeated = match &placing {
            Placing::After(parent) => branch(sql, &mut thread, parent.as_deref(), &input, remembers)?,
            _ => None,
        };
        let (mut numbers, mut history): (Vec<_>, Vec<_>) = messages::path(sql, &thread)?.into_iter().unzip();
        let asks_again = input.messages.is_empty() && input.resume.is_empty();
        // A retry declines again what its message declined, which the agent may never have heard.
        if let Some(run) = repeated.as_ref().filter(|run| asks_again && run.is_unfinished())
            && history.last().is_some_and(|message| message.role == Role::User)
        {
            input.resume = run.resume.as_deref().map(read_resume).unwrap_or_default();
        }
        let is_partial = matches!(placing, Placing::Whole { may_be_partial: true })
            && input.messages.iter().all(|message| message.role != Role::Assistant);
        let new = if is_plain {
            let may_retry = is_partial
                && runs::ending_at(sql, thread.key, thread.leaf)?.is_some_and(|run| run.is_unfinished());
            let (kept, new) = place_whole(&history, &input.messages, is_partial, may_retry);
            messages::rewind(sql, &mut thread, kept)?;
            history.truncate(kept);
            numbers.truncate(kept);
            new
        } else {
            take_messages(sql, &thread, &history, &mut input, matches!(placing, Placing::AtEnd { .. }))?
        };
        if new.is_empty() && !history.is_empty() {
            messages::set_ending(sql, &thread, thread.leaf, None)?;
        } else if new.is_empty() && !is_plain {
            return Err(Problem::new(StatusCode::BAD_REQUEST, "There is no message to answer.").into());
        }

        let place = Place { thread: thread.key, first: thread.last_event + 1 };
        let (base, parent) = (history.len(), history.last().map(|message| message.id.as_str()));
        let started = run_started(&name.id, &input.run_id, base, parent, new.clone(), input.resume.clone());
        numbers.extend((thread.messages + 1..).take(new.len()));
        messages::append(sql, &mut thread, new.iter().map(|message| (message, None)))?;
        if let Some(first) = new.iter().find(|message| message.role == Role::User)
            && thread.title.is_empty()
        {
            thread.set_title(sql, &first.text(), DERIVED_TITLE_CHARS)?;
        }
        let is_exact = is_plain || matches!(placing, Placing::AtEnd { clears_state: true });
        let state = choose_state(sql, &thread, input.state.as_ref(), is_exact, repeated.is_some())?;
        let (id, status, node) = (input.run_id.clone(), runs::RUNNING.into(), Some(node.to_string()));
        let resume = write_resume(&input.resume);
        Run { place, id, status, node, base, leaf: thread.leaf, resume, ..Run::default() }.save(sql)?;
        (thread.running, thread.updated) = (Some(place.first), now());
        thread.save(sql)?;

        history.extend(new);
        if !is_plain {
            // A retry tells an agent that remembers its question again.
            input.messages = history[if remembers { base - usize::from(asks_again) } else { 0 }..].to_vec();
            join_results(&mut input.messages);
            input.state = Some(state.clone());
        } else if is_partial && !remembers {
            // The client's format counts on the server to keep the history.
            input.messages.clone_from(&history);
        }
        let draft = Draft::new(&input.run_id, numbers, history, state, base);
        Ok(Begun::Now(Box::new(Opening { place, name, input, started, draft, slot })))
    }
}

/// Ends the active path at `parent`. It gives the latest run, if that is within it.
fn branch(
    sql: &mut dyn Sql,
    thread: &mut Thread,
    parent: Option<&str>,
    input: &RunInput,
    remembers: bool,
) -> Result<Option<Run>> {
    let parent = parent.map(|parent| messages::find(sql, thread, parent)).transpose()?;
    let (length, is_active) = parent.as_ref().map_or((0, true), |parent| (parent.depth + 1, parent.active));
    let is_end = is_active && length == thread.length;
    let latest = runs::ending_at(sql, thread.key, thread.leaf)?.filter(|_| is_active);
    if remembers && !is_end {
        let is_retry = input.messages.is_empty()
            && latest.as_ref().is_some_and(Run::is_unfinished)
            && messages::at_depths(sql, thread, length..thread.length)?
                .iter()
                .all(|node| !node.active || node.message().role != Role::User);
        if !is_retry {
            return Err(branching_off().into());
        }
    }
    if let Some(parent) = &parent {
        messages::select(sql, thread, parent)?;
    }
    messages::rewind(sql, thread, length)?;
    Ok(latest.filter(|run| run.base <= length && (!is_end || input.messages.is_empty())))
}

pub fn branching_off() -> Problem {
    let detail = "This agent keeps its own memory, so earlier messages cannot be changed.";
    Problem::new(StatusCode::BAD_REQUEST, detail).code("branching_off")
}

/// The state that the run begins with, which is stored as the thread's.
fn choose_state(
    sql: &mut dyn Sql,
    thread: &Thread,
    sent: Option<&Value>,
    is_exact: bool,
    repeats_latest: bool,
) -> Result<Value> {
    let [current, prior] = thread.states(sql)?;
    let empty = json!({});
    let state = match sent.unwrap_or(&empty) {
        sent if is_exact || *sent != empty => sent.clone(),
        _ => serde_json::from_str(if repeats_latest { &prior } else { &current }).unwrap_or(json!({})),
    };
    let text = state.to_string();
    if text != current || text != prior {
        thread.set_states(sql, &text, Some(&text))?;
    }
    Ok(state)
}

/// The event that opens a run for subscribers: cut the path after `parent`, and add `messages`.
pub fn run_started(
    thread: &str,
    run: &str,
    position: usize,
    parent: Option<&str>,
    messages: Vec<Message>,
    resume: Vec<Resume>,
) -> Event {
    let input = RunInput {
        thread_id: thread.into(),
        run_id: run.into(),
        messages,
        forwarded_props: Some(json!({ "loquat": { "parentId": parent, "position": position } })),
        resume,
        ..RunInput::default()
    };
    let (thread_id, run_id) = (thread.into(), run.into());
    EventKind::RunStarted { thread_id, run_id, parent_run_id: None, input: Some(Box::new(input)) }.into()
}

fn write_resume(resume: &[Resume]) -> Option<String> {
    let input = (!resume.is_empty()).then(|| RunInput { resume: resume.into(), ..RunInput::default() })?;
    Some(serde_json::from_str::<Value>(&Protocol::AgUi.request_body(&input)).ok()?["resume"].to_string())
}

pub fn read_resume(stored: &str) -> Vec<Resume> {
    let request = format!(r#"{{"threadId":"","runId":"","messages":[],"resume":{stored}}}"#);
    Protocol::AgUi.parse_request(request.as_bytes()).map(|input| input.resume).unwrap_or_default()
}
