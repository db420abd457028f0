//! Lets one client at a time run the calls that a run left open.

use axum::extract::{Request, State};
use loquat_core::{Message, Role};
use loquat_wire::ag_ui;
use serde_json::Value;

use super::request::{bad, check_id, object};
use super::{Answer, Shared, json_text};
use crate::Problem;
use crate::store::claims::{self, Claim};
use crate::store::threads::{self, Name};
use crate::store::{Result, Sql, now};

const LEASE_MILLIS: i64 = 8_000;

struct Asking {
    event: i64,
    /// With none, the request only looks.
    claimant: Option<String>,
    /// It takes over a claim that has lapsed.
    again: bool,
    results: Vec<Message>,
    most_bytes: usize,
}

pub async fn claim(State(runs): Shared, name: Name, request: Request) -> Answer {
    let asking = Asking::read(&object(&runs, request).await?, runs.settings.max_body_bytes)?;
    let (state, results) = runs.store.write(move |sql| asking.decide(sql, &name)).await?;
    Ok(json_text(format!(r#"{{"state":"{state}","results":{}}}"#, ag_ui::messages_to_json(&results))))
}

impl Asking {
    fn read(body: &Value, most_bytes: usize) -> Result<Self, Problem> {
        let event = body["eventId"].as_i64().ok_or_else(|| bad("eventId must be the id of an event."))?;
        let claimant = body["claimant"].as_str().map(String::from);
        claimant.iter().try_for_each(|claimant| check_id("claimant", claimant))?;
        let results = match &body["results"] {
            Value::Null => Some(Vec::new()),
            results => ag_ui::messages_from_json(&results.to_string()).ok(),
        };
        let results = results.filter(|results| results.iter().all(|result| result.role == Role::Tool));
        let results = results.ok_or_else(|| bad("results must be a list of tool messages."))?;
        Ok(Self { event, claimant, again: body["again"] == true, results, most_bytes })
    }

    fn decide(self, sql: &mut dyn Sql, name: &Name) -> Result<(&'static str, Vec<Message>)> {
        let thread = threads::lock(sql, name)?;
        if thread.running.is_some() || thread.last_event != self.event {
            return Ok(("over", Vec::new()));
        }
        let held = claims::get(sql, &thread)?;
        let state = match &held {
            None => "free",
            Some(held) if Some(&held.claimant) == self.claimant.as_ref() => "free",
            Some(held) if held.until > now() => "held",
            Some(_) => "lapsed",
        };
        let mut results = held.map(|held| held.results).unwrap_or_default();
        let may_take = state == "free" || state == "lapsed" && self.again;
        let Some(claimant) = self.claimant.filter(|_| may_take) else { return Ok((state, results)) };
        results.retain(|old| self.results.iter().all(|new| new.tool_call_id() != old.tool_call_id()));
        results.extend(self.results);
        if ag_ui::messages_to_json(&results).len() > self.most_bytes {
            return Err(bad("The results are larger than a request may be.").into());
        }
        let claim = Claim { claimant, until: now() + LEASE_MILLIS, results };
        claim.save(sql, &thread)?;
        Ok(("yours", claim.results))
    }
}
