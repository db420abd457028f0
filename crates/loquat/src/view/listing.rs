//! The sessions in a folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use loquat_transcripts::{Ending, Summary, glance};
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

use super::library::is_fresh;

const EXTENSIONS: [&str; 4] = ["jsonl", "ndjson", "json", "log"];
const MAX_PATH_BYTES: u64 = 4096;
const SKIPPED_FOLDERS: [&str; 3] = [".git", "node_modules", "subagents"];

/// What a list says of one log.
pub struct Listed {
    pub id: String,
    pub title: String,
    /// The folder that the agent worked in.
    pub project: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    modified: Option<SystemTime>,
    is_open: bool,
}

impl Listed {
    pub fn new(id: String, summary: Option<&Summary>, modified: Option<SystemTime>) -> Self {
        let written = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let updated_at = summary.and_then(|summary| summary.updated_at).unwrap_or(written.as_millis() as i64);
        let title = summary.and_then(|summary| summary.title.clone());
        Self {
            title: title.unwrap_or_else(|| id.rsplit('/').next().unwrap_or_default().into()),
            id,
            project: summary.and_then(|summary| summary.session.folder.clone()),
            created_at: summary.and_then(|summary| summary.session.started_at).unwrap_or(updated_at),
            updated_at,
            modified,
            is_open: summary.is_none_or(|summary| summary.ending == Ending::Open),
        }
    }

    pub fn to_json(&self) -> Value {
        let mut thread = json!({
            "id": self.id,
            "title": self.title,
            "createdAt": self.created_at,
            "updatedAt": self.updated_at,
            "running": self.is_open && is_fresh(self.modified),
        });
        // A log may be from another system than this one.
        let name =
            self.project.as_ref().and_then(|folder| folder.rsplit(['/', '\\']).find(|name| !name.is_empty()));
        if let Some(name) = name.or(self.id.rsplit('/').nth(1)) {
            thread["group"] = name.into();
        }
        thread
    }
}

/// What each file was found to be, for as long as its size and time stay the same.
#[derive(Default)]
pub struct Listing(HashMap<PathBuf, (Stamp, Option<Arc<Listed>>)>);

type Stamp = (u64, Option<SystemTime>);

impl Listing {
    /// The sessions under `folder`, newest first. Links are not followed.
    pub fn read(&mut self, folder: &Path) -> Vec<Arc<Listed>> {
        let is_entered = |entry: &DirEntry| {
            entry.depth() == 0 || !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name)
        };
        let mut known = std::mem::take(&mut self.0);
        for entry in WalkDir::new(folder).into_iter().filter_entry(is_entered).flatten() {
            let id = id_of(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
            let is_shadowed =
                || entry.path().extension().is_some_and(|last| last == "zst") && folder.join(&id).is_file();
            if !entry.file_type().is_file() || !is_log_name(&id) || is_shadowed() {
                continue;
            }
            let Ok(about) = entry.metadata() else { continue };
            let stamp = (about.len(), about.modified().ok());
            let found = known.remove(entry.path()).filter(|(old, _)| *old == stamp);
            let found = found.unwrap_or_else(|| (stamp, session(id, entry.path(), stamp.1).map(Arc::new)));
            self.0.insert(entry.into_path(), found);
        }
        let mut sessions: Vec<_> = self.0.values().filter_map(|(_, session)| session.clone()).collect();
        sessions.sort_by(|one, other| (other.updated_at, &other.id).cmp(&(one.updated_at, &one.id)));
        sessions
    }
}

fn session(id: String, path: &Path, modified: Option<SystemTime>) -> Option<Listed> {
    let summary = glance(path).ok().filter(|summary| !summary.is_subagent)?;
    let mut session = Listed::new(id, Some(&summary), modified);
    // Gemini CLI names the project beside its folder of chats.
    let named = || {
        let file = path.parent().filter(|chats| chats.ends_with("chats"))?.with_file_name(".project_root");
        file.symlink_metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_PATH_BYTES)?;
        fs::read_to_string(file).ok()
    };
    session.project = named().map(|root| root.trim().into()).or(session.project);
    Some(session)
}

/// The same for a log and its compressed form.
pub fn id_of(relative: &Path) -> String {
    let id = relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    id.strip_suffix(".zst").unwrap_or(&id).into()
}

pub fn is_log_name(id: &str) -> bool {
    id.rsplit_once('.')
        .is_some_and(|(_, last)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(last)))
}
