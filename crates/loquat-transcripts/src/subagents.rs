//! The files in which Claude Code keeps the work of a session's subagents.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::MAX_DOCUMENT_BYTES;

#[derive(Default)]
pub(crate) struct Files {
    folders: Vec<PathBuf>,
    /// How much of each there was at first. A page that is read again must have as many messages.
    lengths: HashMap<String, u64>,
}

impl Files {
    pub fn beside(session: &Path) -> Self {
        let session = session.canonicalize().unwrap_or_default();
        let folders = [Some(session.with_extension("").join("subagents")), session.parent().map(Into::into)];
        Self { folders: folders.into_iter().flatten().collect(), lengths: HashMap::new() }
    }

    pub fn read(&mut self, id: &str) -> Option<Vec<u8>> {
        // The id comes from the log, and must not lead out of these folders.
        if !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')) {
            return None;
        }
        let mut paths = self.folders.iter().map(|folder| folder.join(format!("agent-{id}.jsonl")));
        // Nor may a link, which came with the log as well.
        let is_plain = |path: &PathBuf| path.is_file() && path.canonicalize().is_ok_and(|real| real == *path);
        let file = paths.find(is_plain).and_then(|path| File::open(path).ok());
        let length = file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |about| about.len());
        let length = *self.lengths.entry(id.into()).or_insert(length.min(MAX_DOCUMENT_BYTES as u64));
        let mut bytes = Vec::new();
        file?.take(length).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}
