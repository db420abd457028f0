//! Attachments that leave with a thread, arrive with one, or come from an older archive.

use axum::body::Bytes;
use axum::http::StatusCode;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::stream::{self, BoxStream, StreamExt};
use loquat_core::attachment::{Archived, AssetId, Locator, Reason, Reference, Tombstone};
use serde_json::Value;

use super::Attachments;
use crate::{Owner, Problem, blocking};

const MAX_ENTRIES: usize = 1000;

impl Attachments {
    /// Each file of a thread as its reference with `data` in base64, or as a tombstone if it is damaged.
    /// A file is read when the stream gets to it.
    pub async fn export(
        &self,
        owner: &Owner,
        thread: &str,
    ) -> Result<BoxStream<'static, Result<Value, Problem>>, Problem> {
        let folder = format!("{}/attachments", self.layout_of(owner).conversation(thread));
        let paths = self.files.list(&folder).await?;
        let assets = paths.into_iter().filter_map(|path| path.filename()?.parse().ok());
        let source = (self.clone(), owner.clone(), thread.to_owned());
        let entries = stream::iter(assets).filter_map(move |asset| {
            let (attachments, owner, thread) = source.clone();
            async move { attachments.pack(&owner, &thread, &asset).await.transpose() }
        });
        Ok(entries.boxed())
    }

    async fn pack(&self, owner: &Owner, thread: &str, asset: &AssetId) -> Result<Option<Value>, Problem> {
        let Some(reference) = self.find(owner, thread, asset).await? else { return Ok(None) };
        Ok(Some(match self.read(&reference).await? {
            Ok(bytes) => {
                let mut entry = reference.to_json();
                entry["data"] = blocking(move || BASE64_STANDARD.encode(bytes)).await?.into();
                entry
            }
            Err(reason) => Tombstone::of(&reference, reason).to_json(),
        }))
    }

    /// Stores one entry that [`Self::export`] gave, under any owner and thread; its asset id stays the
    /// same. The inner error says why the entry is no good.
    pub async fn import(
        &self,
        owner: &Owner,
        thread: &str,
        entry: Value,
    ) -> Result<Result<(), Reason>, Problem> {
        if entry["kind"] == "unavailable" {
            return Ok(Ok(()));
        }
        let unpacked = blocking(move || {
            let bytes = entry["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok());
            let (reference, bytes) = Reference::from_json(&entry).zip(bytes).ok_or(Reason::Invalid)?;
            if reference.matches(&bytes) { Ok((reference, bytes)) } else { Err(Reason::HashMismatch) }
        });
        match unpacked.await? {
            Ok((file, bytes)) => {
                self.put(owner, thread, bytes.into(), file.mime, &file.name).await.map(|_| Ok(()))
            }
            Err(reason) => Ok(Err(reason)),
        }
    }

    /// Brings the references of an archive into a thread, in order. Nothing is fetched from a URL, and
    /// only the operator's paths may lead outside the owner's own folder.
    pub async fn migrate(
        &self,
        owner: &Owner,
        thread: &str,
        entries: &[Value],
    ) -> Result<Vec<Result<Reference, Tombstone>>, Problem> {
        if entries.len() > MAX_ENTRIES {
            let detail = format!("A list may have up to {MAX_ENTRIES} attachments.");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
        }
        let mut migrated = Vec::new();
        for entry in entries {
            let (content, mime, lost) = match Archived::read(entry) {
                Archived::Unavailable(tombstone) => {
                    migrated.push(Err(tombstone));
                    continue;
                }
                Archived::Stored(reference) => {
                    let content = match self.obstacle(owner, &reference.path).await? {
                        Some(Reason::Unsupported) => Err(Reason::Invalid),
                        Some(Reason::LegacyNotFound) => Err(Reason::NotFound),
                        Some(reason) => Err(reason),
                        None => self.read(&reference).await?,
                    };
                    (content, reference.mime.clone(), Tombstone::of(&reference, Reason::NotFound))
                }
                Archived::Legacy { locator, mime, otherwise } => {
                    (self.fetch(owner, locator).await?, mime, otherwise)
                }
            };
            migrated.push(match content {
                Ok(bytes) => Ok(self.put(owner, thread, bytes, mime, &lost.name).await?),
                Err(reason) => Err(lost.because(reason)),
            });
        }
        Ok(migrated)
    }

    async fn fetch(&self, owner: &Owner, locator: Locator) -> Result<Result<Bytes, Reason>, Problem> {
        Ok(match locator {
            Locator::Bytes(bytes) if bytes.len() > self.max_bytes => Err(Reason::TooLarge),
            Locator::Bytes(bytes) => Ok(bytes.into()),
            Locator::Path(path) => match self.obstacle(owner, &path).await? {
                Some(reason) => Err(reason),
                None => self.files.read(&path).await?.ok_or(Reason::LegacyNotFound),
            },
        })
    }

    /// Why `owner` cannot have the file at `path`.
    async fn obstacle(&self, owner: &Owner, path: &str) -> Result<Option<Reason>, Problem> {
        if !owner.is_operator() && !self.layout_of(owner).holds(path) {
            return Ok(Some(Reason::Unsupported));
        }
        Ok(match self.files.length(path).await? {
            None => Some(Reason::LegacyNotFound),
            Some(length) => (length > self.max_bytes as u64).then_some(Reason::TooLarge),
        })
    }
}
