//! Full-text search.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use loquat_core::{Message, Role};
use serde_json::{Value, json};

use super::sql::{Dialect, params};
use super::terms::each_term;
use super::{Result, Sql, messages};
use crate::Owner;
use crate::scope::scoped;

/// Of the distinct terms of one message. PostgreSQL holds no more than 1 MiB with their offsets.
const MAX_INDEXED_BYTES: usize = 300_000;
const MAX_QUERY_TERMS: usize = 64;
const CHARS_BEFORE_MATCH: usize = 40;
const SNIPPET_CHARS: usize = 160;

/// What of a message is searched.
pub fn text_of(message: &Message) -> String {
    let is_said = matches!(message.role, Role::User | Role::Assistant);
    message.texts().filter(|_| is_said).collect::<Vec<_>>().join(" ")
}

/// A term that all of an owner's entries have, so that the index passes over those of others. No
/// text gives one that starts so.
fn owner_term(owner: &Owner) -> String {
    format!("§{}", scoped(owner, "").replace('-', ""))
}

fn distinct_terms(text: &str) -> HashSet<String> {
    let (mut terms, mut bytes) = (HashSet::new(), 0);
    each_term(text, |_, term| {
        if bytes < MAX_INDEXED_BYTES && !terms.contains(term) {
            bytes += term.len() + 1;
            terms.insert(term.to_owned());
        }
    });
    terms
}

/// Adds entries, each the id of a message and its text.
pub fn index(sql: &mut dyn Sql, owner: &Owner, texts: impl IntoIterator<Item = (i64, String)>) -> Result<()> {
    let own = owner_term(owner);
    let terms = |text: &str| distinct_terms(text).iter().fold(own.clone(), |all, term| all + " " + term);
    let texts = texts.into_iter().filter(|(_, text)| !text.is_empty());
    let entries: Vec<_> = texts.map(|(id, text)| (id, terms(&text))).collect();
    let shape = match sql.dialect() {
        Dialect::Sqlite => "(?, ?)",
        Dialect::Postgres => "(?, array_to_tsvector(string_to_array(?, ' ')))",
    };
    let rows: Vec<_> = entries.iter().map(|(id, terms)| params![*id, terms]).collect();
    sql.batched("INSERT INTO search (rowid, terms) VALUES {}", shape, &rows)?;
    Ok(())
}

pub fn forget(sql: &mut dyn Sql, ids: RangeInclusive<i64>) -> Result<()> {
    sql.query("DELETE FROM search WHERE rowid BETWEEN ?1 AND ?2", &params![*ids.start(), *ids.end()])?;
    Ok(())
}

/// The owner's newest threads that match `query`, each with its latest matching message.
pub fn search(sql: &mut dyn Sql, owner: &Owner, query: &str, limit: usize) -> Result<Vec<Value>> {
    let mut terms = Vec::new();
    each_term(query, |_, term| terms.push(term.to_owned()));
    terms.truncate(MAX_QUERY_TERMS);
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    // Terms hold only letters, digits and marks, so none of them is syntax.
    let own = owner_term(owner);
    let (matches, expression) = match sql.dialect() {
        Dialect::Sqlite => ("search MATCH ?1", format!("\"{own}\" \"{}\"*", terms.join("\"* \""))),
        Dialect::Postgres => {
            ("terms @@ CAST(?1 AS tsquery)", format!("'{own}' & '{}':*", terms.join("':* & '")))
        }
    };
    let select = format!(
        "WITH latest AS (
            SELECT MAX(found.entry) AS entry
            FROM (SELECT rowid AS entry FROM search WHERE {matches}) AS found
            LEFT JOIN messages ON messages.id = found.entry
            WHERE COALESCE(active, 1) = 1 GROUP BY found.entry >> 32
        ), hits AS (
            SELECT entry, name, title, updated FROM latest JOIN threads ON threads.id = entry >> 32
            WHERE owner = ?2 ORDER BY updated DESC, entry DESC LIMIT ?3
        ) SELECT entry, hits.name, title, updated, body FROM hits LEFT JOIN messages ON messages.id = entry
        ORDER BY updated DESC, entry DESC"
    );
    let rows = sql.query(&select, &params![&expression, owner.as_str(), limit])?;
    let hits = rows.into_iter().map(|mut row| {
        let (entry, id, title, updated) = (row.int(), row.text(), row.text(), row.int());
        let mut hit = json!({ "threadId": id, "title": title, "updatedAt": updated, "snippet": title });
        if let Some(message) = row.maybe_text().and_then(|body| loquat_wire::ag_ui::message_from_json(&body))
        {
            hit["snippet"] = snippet(&text_of(&message), &terms[0]).into();
            hit["messageId"] = message.id.into();
            hit["key"] = messages::key(messages::number_of(entry)).into();
        }
        hit
    });
    Ok(hits.collect())
}

/// One line of `text` around the first term that starts with `wanted`.
fn snippet(text: &str, wanted: &str) -> String {
    let mut first = None;
    each_term(text, |at, term| first = first.or(term.starts_with(wanted).then_some(at)));
    let before = text[..first.unwrap_or(0)].char_indices().nth_back(CHARS_BEFORE_MATCH);
    let start = before.map_or(0, |(at, _)| at);
    let end = text[start..].char_indices().nth(SNIPPET_CHARS).map_or(text.len(), |(at, _)| start + at);
    let line = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{line}{}", mark(start > 0), mark(end < text.len()))
}
