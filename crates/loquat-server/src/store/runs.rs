//! The record of each run, and the log of its events.

use super::sql::{Param, Row, params};
use super::{Result, Sql};

const COLUMNS: &str =
    "thread, first_event, streamed, last_event, name, status, node, stop, base, leaf, logged,
    input_tokens, output_tokens, resume, closing";

pub const RUNNING: &str = "running";
pub const FINISHED: &str = "finished";
pub const INTERRUPTED: &str = "interrupted";
pub const STOPPED: &str = "stopped";
pub const FAILED: &str = "failed";

/// The statuses of a run that is over.
pub const ENDS: [&str; 4] = [FINISHED, INTERRUPTED, STOPPED, FAILED];

/// Names a run, by the key of its thread and its first event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub thread: i64,
    pub first: i64,
}

/// A row of `runs`, where its fields are explained.
#[derive(Clone, Default)]
pub struct Run {
    pub place: Place,
    pub streamed: i64,
    pub last: i64,
    pub id: String,
    pub status: String,
    pub node: Option<String>,
    pub stop: Option<i64>,
    pub base: usize,
    pub leaf: i64,
    pub logged: Option<i64>,
    pub tokens: [i64; 2],
    pub resume: Option<String>,
    pub closing: String,
}

/// A stretch of a run's log that can be read by itself.
#[derive(Clone)]
pub struct Chunk {
    pub first: i64,
    pub last: i64,
    pub frames: Vec<u8>,
}

impl Run {
    fn from_row(mut row: Row) -> Self {
        Self {
            place: place(&mut row),
            streamed: row.int(),
            last: row.int(),
            id: row.text(),
            status: row.text(),
            node: row.maybe_text(),
            stop: row.maybe_int(),
            base: row.count(),
            leaf: row.int(),
            logged: row.maybe_int(),
            tokens: [row.int(), row.int()],
            resume: row.maybe_text(),
            closing: row.text(),
        }
    }

    pub fn is_unfinished(&self) -> bool {
        [STOPPED, FAILED].contains(&self.status.as_str())
    }

    /// Adds or replaces its row.
    pub fn save(&self, sql: &mut dyn Sql) -> Result<()> {
        let Self { place: Place { thread, first }, streamed, last, stop, base, leaf, logged, tokens, .. } =
            *self;
        let (id, status, closing) = (&self.id, &self.status, &self.closing);
        let (node, resume, [input, output]) = (self.node.as_deref(), self.resume.as_deref(), tokens);
        let upsert = format!(
            "INSERT INTO runs ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)
                ON CONFLICT (thread, first_event) DO UPDATE SET streamed = ?3, last_event = ?4, status = ?6,
                node = ?7, stop = ?8, base = ?9, leaf = ?10, logged = ?11, input_tokens = ?12,
                output_tokens = ?13, closing = ?15"
        );
        let values = params![
            thread, first, streamed, last, id, status, node, stop, base, leaf, logged, input, output, resume,
            closing
        ];
        sql.query(&upsert, &values)?;
        Ok(())
    }
}

fn place(row: &mut Row) -> Place {
    Place { thread: row.int(), first: row.int() }
}

fn select(sql: &mut dyn Sql, condition: &str, values: &[Param]) -> Result<Vec<Run>> {
    let rows = sql.query(&format!("SELECT {COLUMNS} FROM runs WHERE thread = ?1 {condition}"), values)?;
    Ok(rows.into_iter().map(Run::from_row).collect())
}

pub fn all(sql: &mut dyn Sql, thread: i64) -> Result<Vec<Run>> {
    select(sql, "ORDER BY first_event", &params![thread])
}

pub fn named(sql: &mut dyn Sql, thread: i64, id: &str) -> Result<Option<Run>> {
    Ok(select(sql, "AND name = ?2 LIMIT 1", &params![thread, id])?.pop())
}

/// The latest run that began at this event or before.
pub fn begun_by(sql: &mut dyn Sql, thread: i64, event: i64) -> Result<Option<Run>> {
    Ok(select(sql, "AND first_event <= ?2 ORDER BY first_event DESC LIMIT 1", &params![thread, event])?.pop())
}

/// The first run that began after this event.
pub fn begun_after(sql: &mut dyn Sql, thread: i64, event: i64) -> Result<Option<Run>> {
    Ok(select(sql, "AND first_event > ?2 ORDER BY first_event LIMIT 1", &params![thread, event])?.pop())
}

/// The latest run that ended with the message of this number.
pub fn ending_at(sql: &mut dyn Sql, thread: i64, leaf: i64) -> Result<Option<Run>> {
    Ok(select(sql, "AND leaf = ?2 ORDER BY first_event DESC LIMIT 1", &params![thread, leaf])?.pop())
}

/// Every active run, and the process that drives it.
pub fn active(sql: &mut dyn Sql) -> Result<Vec<(Place, String)>> {
    let mut rows = sql.query("SELECT thread, first_event, node FROM runs WHERE node IS NOT NULL", &[])?;
    Ok(rows.iter_mut().map(|row| (place(row), row.text())).collect())
}

/// Asks whichever process drives a run to stop it.
pub fn ask_to_stop(sql: &mut dyn Sql, run: Place) -> Result<()> {
    let update = "UPDATE runs SET stop = 1 WHERE thread = ?1 AND first_event = ?2 AND node IS NOT NULL";
    sql.query(update, &params![run.thread, run.first])?;
    Ok(())
}

pub fn asked_to_stop(sql: &mut dyn Sql) -> Result<Vec<Place>> {
    Ok(sql
        .query("SELECT thread, first_event FROM runs WHERE stop IS NOT NULL", &[])?
        .iter_mut()
        .map(place)
        .collect())
}

/// Logs the chunks of the runs that `node` still drives, and gives the keys of their threads.
pub fn log(sql: &mut dyn Sql, node: &str, chunks: &[(Place, Chunk)]) -> Result<Vec<i64>> {
    let rows = chunks.iter().map(|(run, chunk)| {
        params![run.thread, run.first, node, chunk.first, chunk.last, chunk.frames.as_slice()]
    });
    let insert = "WITH batch (thread, run, node, first_event, last_event, frames) AS (VALUES {})
        INSERT INTO log (thread, first_event, last_event, frames)
        SELECT thread, first_event, last_event, frames FROM batch
        WHERE node = (SELECT node FROM runs WHERE runs.thread = batch.thread AND runs.first_event = batch.run)
        ON CONFLICT (thread, last_event) DO UPDATE SET first_event = excluded.first_event, frames = excluded.frames
        RETURNING thread";
    let mut written = sql.batched(insert, "(?, ?, ?, ?, ?, ?)", &rows.collect::<Vec<_>>())?;
    Ok(written.iter_mut().map(Row::int).collect())
}

/// Up to `limit` chunks that end after the event `after` and not after `until`.
pub fn chunks(sql: &mut dyn Sql, thread: i64, after: i64, until: i64, limit: i64) -> Result<Vec<Chunk>> {
    let select = "SELECT first_event, last_event, frames FROM log
        WHERE thread = ?1 AND last_event > ?2 AND last_event <= ?3 ORDER BY last_event LIMIT ?4";
    let mut rows = sql.query(select, &params![thread, after, until, limit])?;
    Ok(rows.iter_mut().map(|row| Chunk { first: row.int(), last: row.int(), frames: row.bytes() }).collect())
}

/// Deletes the log of a thread up to the event `until`.
fn drop_log(sql: &mut dyn Sql, thread: i64, until: i64) -> Result<()> {
    sql.query("DELETE FROM log WHERE thread = ?1 AND last_event <= ?2", &params![thread, until])?;
    Ok(())
}

/// The thread and the last event of some runs that still have their log, and ended before this time.
pub fn compactable(sql: &mut dyn Sql, ended_before: i64) -> Result<Vec<(i64, i64)>> {
    let select = "SELECT thread, last_event FROM runs WHERE logged <= ?1 ORDER BY logged, thread LIMIT 2000";
    Ok(sql.query(select, &params![ended_before])?.iter_mut().map(|row| (row.int(), row.int())).collect())
}

/// Leaves only the short form of a thread's runs up to the event `until`.
pub fn compact(sql: &mut dyn Sql, thread: i64, until: i64) -> Result<()> {
    let update =
        "UPDATE runs SET logged = NULL WHERE thread = ?1 AND logged IS NOT NULL AND last_event <= ?2";
    sql.query(update, &params![thread, until])?;
    drop_log(sql, thread, until)
}
