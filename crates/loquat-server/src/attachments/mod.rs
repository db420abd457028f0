//! Uploaded files, kept by the contract in [`loquat_core::attachment`].
//!
//! Invariant: every operation takes an owner and a thread, and no content is handed out unverified.

mod archive;
mod files;
mod messages;
mod routes;

use std::io;
use std::path::Path;
use std::sync::Arc;

use axum::body::Bytes;
use loquat_core::attachment::{AssetId, Layout, Mime, Reason, Reference};
use object_store::ObjectStore;

use crate::{Owner, Problem, blocking, body};
use files::Files;

/// The files of every thread. Clones share them.
#[derive(Clone, Debug)]
pub struct Attachments {
    files: Files,
    /// The folder under the root.
    pub layout: Layout,
    /// The most bytes that one file may have.
    pub max_bytes: usize,
}

impl Attachments {
    /// [`Self::max_bytes`] at first.
    pub const MAX_BYTES: usize = 20 << 20;

    /// Keeps files under a local folder, which is made if need be.
    pub fn local(root: impl AsRef<Path>) -> io::Result<Self> {
        Files::local(root.as_ref()).map(Self::in_files)
    }

    /// Keeps files in a bucket, or in any other store.
    pub fn new(store: impl ObjectStore) -> Self {
        Self::in_files(Files::remote(Arc::new(store)))
    }

    fn in_files(files: Files) -> Self {
        Self { files, layout: Layout::default(), max_bytes: Self::MAX_BYTES }
    }

    /// Whether the storage answers, or why not. It finds a wrong bucket or key before the first upload.
    pub async fn check(&self) -> Result<(), String> {
        self.files.check(&self.layout.conversation("")).await
    }

    /// Stores a file durably. Storing it again makes no second copy, and mends a damaged one.
    pub async fn put(
        &self,
        owner: &Owner,
        thread: &str,
        bytes: Bytes,
        mime: Mime,
        name: &str,
    ) -> Result<Reference, Problem> {
        if bytes.len() > self.max_bytes {
            return Err(body::too_large("file", self.max_bytes));
        }
        let (layout, id, content, name) =
            (self.layout_of(owner), thread.to_owned(), bytes.clone(), name.to_owned());
        let reference = blocking(move || Reference::new(&layout, &id, &content, mime, &name)).await?;
        self.files.write(&reference.path, bytes).await?;
        let note = self.note_path(owner, thread, &reference.asset);
        self.files.write(&note, reference.to_json().to_string().into()).await?;
        Ok(reference)
    }

    /// The reference of a file, if the thread has it.
    pub async fn find(
        &self,
        owner: &Owner,
        thread: &str,
        asset: &AssetId,
    ) -> Result<Option<Reference>, Problem> {
        let layout = self.layout_of(owner);
        let Some(length) = self.files.length(&layout.path(thread, asset)).await? else { return Ok(None) };
        let found = Reference::found(&layout, thread, asset.clone(), length);
        // Another program's archive has no notes.
        let note = self.files.read(&self.note_path(owner, thread, asset)).await?;
        let note = note.and_then(|note| Reference::from_json(&serde_json::from_slice(&note).ok()?));
        Ok(Some(match note.filter(|note| note.asset == *asset) {
            Some(Reference { mime, name, .. }) => Reference { mime, name, ..found },
            None => found,
        }))
    }

    /// The content of a file from [`Self::find`] or [`Self::put`], or why it is lost. The outer error is
    /// a failure of the storage, which may pass.
    pub async fn read(&self, reference: &Reference) -> Result<Result<Bytes, Reason>, Problem> {
        let Some(bytes) = self.files.read(&reference.path).await? else { return Ok(Err(Reason::NotFound)) };
        let (expected, content) = (reference.clone(), bytes.clone());
        if blocking(move || expected.matches(&content)).await? {
            return Ok(Ok(bytes));
        }
        tracing::error!("the attachment {} does not match its hash", reference.path);
        Ok(Err(Reason::HashMismatch))
    }

    /// Deletes every file of a thread.
    pub async fn delete_thread(&self, owner: &Owner, thread: &str) -> Result<(), Problem> {
        self.files.delete(&self.layout_of(owner).conversation(thread)).await
    }

    fn layout_of(&self, owner: &Owner) -> Layout {
        if owner.is_operator() { self.layout.clone() } else { self.layout.of_owner(owner.as_str()) }
    }

    /// Where a file's name and exact type are noted, since its own path holds neither.
    fn note_path(&self, owner: &Owner, thread: &str, asset: &AssetId) -> String {
        format!("{}/references/{}.json", self.layout_of(owner).conversation(thread), asset.as_str())
    }
}
