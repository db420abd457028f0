//! The agent's catalog.

use axum::extract::State;
use futures_util::FutureExt;

use super::request::{Query, check_id};
use super::{Answer, Shared, json_of};
use crate::scope::scoped;
use crate::{Agent, Owner};

pub async fn catalog(State(runs): Shared, owner: Owner, query: Query) -> Answer {
    let thread = query.get("thread");
    thread.iter().try_for_each(|id| check_id("thread", id))?;
    let thread = thread.map(|id| scoped(&owner, &id));
    Ok(json_of(&runs.agent.catalog(thread.as_deref()).await.to_json()))
}

/// An agent that has to look its catalog up is taken to have one, so that no client waits for it.
pub fn is_offered(agent: &dyn Agent) -> bool {
    agent.catalog(None).now_or_never().is_none_or(|catalog| !catalog.is_empty())
}
