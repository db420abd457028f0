//! Bytes at relative paths, in a folder or a bucket.
//!
//! Invariant: nothing outside a local root is read, written or deleted, even through a symbolic link.

use std::io;
use std::path::{Path as LocalPath, PathBuf};
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::StatusCode;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{Error, ObjectMeta, ObjectStore, ObjectStoreExt};

use crate::{Problem, blocking};

#[derive(Clone, Debug)]
pub(super) struct Files {
    store: Arc<dyn ObjectStore>,
    /// The real path of a local root.
    root: Option<Arc<LocalPath>>,
}

impl Files {
    pub fn local(root: &LocalPath) -> io::Result<Self> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(root)?;
        // A message names a file only once it is on the disk.
        let store = LocalFileSystem::new_with_prefix(root)?.with_fsync(true);
        Ok(Self { store: Arc::new(store), root: Some(root.canonicalize()?.into()) })
    }

    pub fn remote(store: Arc<dyn ObjectStore>) -> Self {
        Self { store, root: None }
    }

    pub async fn check(&self, folder: &str) -> Result<(), String> {
        let folder = Path::parse(folder).map_err(|error| summary(&error))?;
        self.store.list(Some(&folder)).try_next().await.map(drop).map_err(|error| summary(&error))
    }

    pub async fn write(&self, path: &str, bytes: Bytes) -> Result<(), Problem> {
        let place =
            self.place(path).await?.ok_or_else(|| failure(&io::Error::other("a link leaves the root")))?;
        self.store.put(&place, bytes.into()).await.map(drop).map_err(|error| failure(&error))
    }

    pub async fn length(&self, path: &str) -> Result<Option<u64>, Problem> {
        let Some(place) = self.place(path).await? else { return Ok(None) };
        Ok(found(self.store.head(&place).await)?.map(|file| file.size))
    }

    pub async fn read(&self, path: &str) -> Result<Option<Bytes>, Problem> {
        let Some(place) = self.place(path).await? else { return Ok(None) };
        found(async { self.store.get(&place).await?.bytes().await }.await)
    }

    /// The paths of all files under `folder`, in order.
    pub async fn list(&self, folder: &str) -> Result<Vec<Path>, Problem> {
        let Some(folder) = self.place(folder).await? else { return Ok(Vec::new()) };
        let files: Option<Vec<ObjectMeta>> = found(self.store.list(Some(&folder)).try_collect().await)?;
        let mut paths = Vec::new();
        for file in files.unwrap_or_default() {
            paths.extend(self.place(file.location.as_ref()).await?);
        }
        paths.sort();
        Ok(paths)
    }

    pub async fn delete(&self, folder: &str) -> Result<(), Problem> {
        if let Some(root) = &self.root {
            let Some(folder) = self.place(folder).await? else { return Ok(()) };
            // Unlike the store, this follows no link, and leaves no folder or half-written file behind.
            let folder = root.join(folder.as_ref());
            return match blocking(move || std::fs::remove_dir_all(folder)).await? {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure(&error)),
                _ => Ok(()),
            };
        }
        let mut deletions = self.store.delete_stream(stream::iter(self.list(folder).await?).map(Ok).boxed());
        while let Some(deleted) = deletions.next().await {
            found(deleted)?;
        }
        Ok(())
    }

    /// `path` as the store names it, unless it leads out of the root or can be no file there.
    async fn place(&self, path: &str) -> Result<Option<Path>, Problem> {
        // `Path::from` would escape the percent signs again.
        let Ok(place) = Path::parse(path) else { return Ok(None) };
        let Some(root) = self.root.clone() else { return Ok(Some(place)) };
        let full = root.join(place.as_ref());
        let inside = blocking(move || real_start(&full).map(|real| real.starts_with(root))).await?;
        match inside.map_err(|error| (error.kind(), error)) {
            Ok(inside) => Ok(inside.then_some(place)),
            Err((io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename, _)) => Ok(None),
            Err((_, error)) => Err(failure(&error)),
        }
    }
}

/// The real path of as much of `path` as exists.
fn real_start(path: &LocalPath) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => real_start(parent),
        (real, _) => real,
    }
}

fn found<T>(result: Result<T, Error>) -> Result<Option<T>, Problem> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Error::NotFound { .. }) => Ok(None),
        Err(error) => Err(failure(&error)),
    }
}

/// One line. Of an S3 answer only the code is kept, since the rest can repeat the request's credentials.
fn summary(error: &(dyn std::error::Error + 'static)) -> String {
    let text = error.to_string();
    let start = text.split(['<', '\n']).next().unwrap_or_default();
    match text.split_once("<Code>") {
        Some((_, rest)) => format!("{start}{}", rest.split('<').next().unwrap_or_default()),
        None => start.into(),
    }
}

/// The cause names paths and hosts, so only the log gets it.
fn failure(error: &(dyn std::error::Error + 'static)) -> Problem {
    tracing::error!("the attachment storage failed: {}", summary(error));
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    let is_full = causes.any(|cause| {
        let kind = cause.downcast_ref().map(io::Error::kind);
        matches!(kind, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
    });
    if is_full {
        return Problem::new(StatusCode::INSUFFICIENT_STORAGE, "The disk that holds attachments is full.");
    }
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "The attachment storage failed. The server's log says why.")
        .code("storage_failed")
        .retry_after(5)
}
