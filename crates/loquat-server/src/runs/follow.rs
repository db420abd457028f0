//! One subscriber to a thread.
//!
//! Invariant: nothing is queued for it. It is a place in the thread, and reads on from there when
//! its connection has room: from memory if the run is here, and otherwise from the store.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use loquat_core::EventKind;
use loquat_wire::HEARTBEAT;
use loquat_wire::ag_ui::write_sse;
use serde_json::json;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::Runs;
use super::live::Changes;
use super::log::{Reader, write_id};
use super::short::short_form;
use crate::Problem;
use crate::store::runs::{self, Chunk, Run};
use crate::store::threads::{self, Name};
use crate::store::{Result, Sql};

const CHUNKS_AT_ONCE: i64 = 32;

pub struct Follower {
    runs: Arc<Runs>,
    thread: i64,
    /// The id of the last event that it was sent.
    after: i64,
    changes: Changes,
    /// Its place in a run that is here, which begins with that event.
    in_memory: Option<(i64, Reader)>,
    chunks: VecDeque<(Reader, Chunk)>,
    is_deleted: bool,
}

/// What the store has after an event.
enum Stored {
    Deleted,
    Nothing,
    Chunks(Vec<Chunk>),
    /// SSE events, and the id of the last.
    Events(Vec<u8>, i64),
}

impl Follower {
    /// One that begins after an event, or else with the latest run.
    pub async fn new(runs: Arc<Runs>, name: Name, after: Option<i64>) -> Result<Self, Problem> {
        let find = runs.store.read(move |sql| {
            let thread = threads::get(sql, &name)?;
            let latest = if after.is_none() { runs::begun_by(sql, thread.key, i64::MAX)? } else { None };
            Ok((thread.key, after.unwrap_or(latest.map_or(0, |run| run.place.first - 1))))
        });
        let (thread, after) = find.await?;
        let changes = runs.hub.watch(thread);
        runs.metrics.subscribed(true);
        Ok(Self { runs, thread, after, changes, in_memory: None, chunks: VecDeque::new(), is_deleted: false })
    }

    /// The next write, unless it has caught up.
    pub async fn read(&mut self) -> Result<Option<Bytes>, Problem> {
        let mut out = Vec::new();
        loop {
            while let Some((reader, chunk)) = self.chunks.front_mut() {
                reader.send(&chunk.frames, &mut self.after, &mut out);
                if self.after < chunk.last && !out.is_empty() {
                    break;
                }
                self.chunks.pop_front();
            }
            if !out.is_empty() || self.read_memory(&mut out) {
                return Ok((!out.is_empty()).then(|| out.into()));
            }
            let (thread, after) = (self.thread, self.after);
            let live = self.changes.borrow().clone();
            let outrun = live.filter(|live| after > live.log().last()).map(|live| live.place.first);
            match self.runs.store.read(move |sql| stored_after(sql, thread, after, outrun)).await? {
                Stored::Chunks(chunks) => {
                    self.chunks.extend(chunks.into_iter().map(|chunk| (Reader::new(chunk.first), chunk)));
                }
                Stored::Events(bytes, last) => (out, self.after) = (bytes, last),
                stored => {
                    self.is_deleted = matches!(stored, Stored::Deleted);
                    return Ok(None);
                }
            }
        }
    }

    /// Gives whether its place is in a run that this process drives.
    fn read_memory(&mut self, out: &mut Vec<u8>) -> bool {
        let Some(live) = self.changes.borrow_and_update().clone() else { return false };
        let (first, log) = (live.place.first, live.log());
        if !(first - 1..=log.last()).contains(&self.after) {
            return false;
        }
        self.in_memory.take_if(|(run, _)| *run != first);
        let (_, reader) = self.in_memory.get_or_insert_with(|| (first, Reader::new(first)));
        reader.send(log.frames(), &mut self.after, out);
        true
    }

    /// The response: `first`, then all that follows. If it `stays`, it waits for more.
    pub fn into_body(self, first: Bytes, stays: bool) -> Body {
        let period = self.runs.settings.heartbeat;
        let mut heartbeat = interval_at(Instant::now() + period, period);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let rest = stream::unfold((self, heartbeat), move |(mut follower, mut heartbeat)| async move {
            loop {
                let is_closed = follower.runs.closed.is_cancelled();
                // If the store fails, the client comes back with the id that it has.
                if let Some(bytes) = follower.read().await.ok()? {
                    return Some((bytes, (follower, heartbeat)));
                }
                if is_closed || follower.is_deleted || !stays {
                    return None;
                }
                tokio::select! {
                    biased;
                    _ = follower.changes.changed() => {}
                    _ = heartbeat.tick() => return Some((Bytes::from_static(HEARTBEAT), (follower, heartbeat))),
                }
            }
        });
        Body::from_stream(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>))
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.runs.metrics.subscribed(false);
    }
}

/// `outrun` is the first event of a run in this process that has not got as far as `after`.
fn stored_after(sql: &mut dyn Sql, thread: i64, after: i64, outrun: Option<i64>) -> Result<Stored> {
    let Some(thread) = threads::get_by_key(sql, thread)? else { return Ok(Stored::Deleted) };
    if after == thread.last_event && thread.running.is_none() {
        return Ok(Stored::Nothing);
    }
    let mut out = Vec::new();
    let holds =
        |run: &Run| if run.node.is_some() { outrun != Some(run.place.first) } else { after < run.last };
    let run = runs::begun_by(sql, thread.key, after + 1)?.filter(holds);
    let Some(run) = run else {
        // Ids between runs stand for changes to the path that no run made.
        let last =
            runs::begun_after(sql, thread.key, after)?.map_or(thread.last_event, |run| run.place.first - 1);
        write_id(last, &mut out);
        write_sse(&EventKind::Custom { name: "loquat.reload".into(), value: json!({}) }.into(), &mut out);
        return Ok(Stored::Events(out, last));
    };
    if run.node.is_some() || run.logged.is_some() {
        let until = if run.node.is_some() { i64::MAX } else { run.streamed };
        let chunks = runs::chunks(sql, thread.key, after, until, CHUNKS_AT_ONCE)?;
        if !chunks.is_empty() {
            return Ok(Stored::Chunks(chunks));
        } else if run.node.is_some() {
            return Ok(Stored::Nothing);
        }
    }
    if after != run.streamed {
        // One id is left for the error of a driver that could not tell whether it had stored the run.
        let events = (run.streamed + 2..).zip(short_form(sql, &thread, &run)?);
        for (id, event) in events.filter(|(id, _)| *id > after) {
            write_id(id.min(run.last - 1), &mut out);
            write_sse(&event, &mut out);
        }
    }
    write_id(run.last, &mut out);
    out.extend_from_slice(["data: ", run.closing.lines().last().unwrap_or("{}"), "\n\n"].concat().as_bytes());
    Ok(Stored::Events(out, run.last))
}
