//! Which client runs a thread's open calls, and the results that it has so far.

use loquat_core::Message;
use loquat_wire::ag_ui;

use super::sql::params;
use super::threads::Thread;
use super::{Result, Sql};

pub struct Claim {
    pub claimant: String,
    pub until: i64,
    pub results: Vec<Message>,
}

/// The claim on the thread as it is now.
pub fn get(sql: &mut dyn Sql, thread: &Thread) -> Result<Option<Claim>> {
    let select = "SELECT claimant, until, results FROM claims WHERE thread = ?1 AND event = ?2";
    Ok(sql.row(select, &params![thread.key, thread.last_event])?.map(|mut row| Claim {
        claimant: row.text(),
        until: row.int(),
        results: ag_ui::messages_from_json(&row.text()).unwrap_or_default(),
    }))
}

impl Claim {
    pub fn save(&self, sql: &mut dyn Sql, thread: &Thread) -> Result<()> {
        let upsert =
            "INSERT INTO claims (thread, event, claimant, until, results) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (thread) DO UPDATE SET event = ?2, claimant = ?3, until = ?4, results = ?5";
        let results = ag_ui::messages_to_json(&self.results);
        sql.query(upsert, &params![thread.key, thread.last_event, &self.claimant, self.until, &results])?;
        Ok(())
    }
}
