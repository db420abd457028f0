//! Starting, following and stopping a durable run.

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use loquat_wire::{HEARTBEAT, Protocol};
use serde_json::{Value, json};

use super::request::{Query, bad, object};
use super::{Answer, STREAM_HEADERS, Shared, agent, json_of};
use crate::Problem;
use crate::runs::{Follower, Placing};
use crate::store::threads::Name;

pub async fn start(State(runs): Shared, name: Name, request: Request) -> Answer {
    let mut body = object(&runs, request).await?;
    body["threadId"] = name.id.as_str().into();
    for (key, default) in [("runId", json!("")), ("messages", json!([]))] {
        if body[key].is_null() {
            body[key] = default;
        }
    }
    let placing = take_placing(&mut body)?;
    let mut input = agent::parse(Protocol::AgUi, body.to_string().as_bytes())?;
    if let Some(attachments) = &runs.settings.attachments {
        attachments.admit(&name.owner, &name.id, &mut input.messages).await?;
    }
    let mut answer = json!({ "threadId": name.id, "runId": input.run_id });
    answer["eventId"] = runs.start(name, input, placing, None).await?.into();
    Ok((StatusCode::ACCEPTED, json_of(&answer)).into_response())
}

/// Takes `parentId` and `clearState` out of `forwardedProps.loquat`, since they are not for the agent.
fn take_placing(body: &mut Value) -> Result<Placing, Problem> {
    let Some(Value::Object(props)) = body.get_mut("forwardedProps") else { return Ok(Placing::default()) };
    let Some(Value::Object(own)) = props.get_mut("loquat") else { return Ok(Placing::default()) };
    let (parent, clears_state) = (own.remove("parentId"), own.remove("clearState") == Some(true.into()));
    if own.is_empty() {
        props.retain(|key, _| key != "loquat");
    }
    match parent {
        None => Ok(Placing::AtEnd { clears_state }),
        Some(Value::Null) => Ok(Placing::After(None)),
        Some(Value::String(parent)) => Ok(Placing::After(Some(parent))),
        Some(_) => Err(bad("parentId must be the id of a message, or null.")),
    }
}

pub async fn events(State(runs): Shared, name: Name, query: Query, headers: HeaderMap) -> Answer {
    let resumed = headers.get("last-event-id").filter(|id| !id.is_empty());
    let after = resumed.map(|id| String::from_utf8_lossy(id.as_bytes()).into()).or(query.get("after"));
    let number = |id: String| id.parse().ok().filter(|id| (0..1 << 53).contains(id));
    let after =
        after.map(|id| number(id).ok_or_else(|| bad("An event id is a whole number."))).transpose()?;
    let stays = query.get("live").map_or(Ok(true), |live| live.to_ascii_lowercase().parse());
    let stays = stays.map_err(|_| bad("live must be true or false."))?;

    let mut follower = Follower::new(runs, name, after).await?;
    // Some browsers and proxies pass a response on only with its first bytes.
    let Some(first) = follower.read().await?.or(stays.then_some(Bytes::from_static(HEARTBEAT))) else {
        return Ok((StatusCode::NO_CONTENT, [(header::CACHE_CONTROL, "no-store")]).into_response());
    };
    Ok((STREAM_HEADERS, follower.into_body(first, stays)).into_response())
}

pub async fn cancel(State(runs): Shared, name: Name, query: Query) -> Answer {
    Ok(json_of(&json!({ "cancelled": runs.cancel(name, query.get("runId")).await? })))
}
