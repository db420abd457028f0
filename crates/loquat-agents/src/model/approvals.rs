//! The server's own record of the calls that wait for approval.
//!
//! Invariant: a call runs with the arguments in its record, and whoever creates the record's mark is the
//! only one to run it. Of the client's history, only the id of the call is used.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use futures_util::{StreamExt, TryStreamExt, future};
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::{Error, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::text::hash;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;
const FOLDER: &str = "approvals";

/// Where pending calls and "always allow" are kept, for 30 days. The default is this process's memory.
#[derive(Clone)]
pub struct Approvals {
    store: Arc<dyn ObjectStore>,
    /// Made at the first write, so that starting leaves a data folder as it was.
    own_folder: Option<std::path::PathBuf>,
    swept: Arc<Mutex<Option<Instant>>>,
}

#[derive(Deserialize, Serialize)]
pub struct Pending {
    pub interrupt: String,
    pub tool: String,
    pub arguments: String,
}

impl Default for Approvals {
    fn default() -> Self {
        Self::new(InMemory::new())
    }
}

impl Approvals {
    /// Keeps them under `approvals/` in a store that can create an object only if it is absent, as S3 can.
    /// Servers that share it honour each other's.
    pub fn new(store: impl ObjectStore) -> Self {
        Self { store: Arc::new(store), own_folder: None, swept: Arc::default() }
    }

    /// Keeps them under `approvals/` in a folder, which is made if need be.
    pub fn local(folder: impl AsRef<std::path::Path>) -> io::Result<Self> {
        make_private(folder.as_ref())?;
        let store = LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true);
        Ok(Self { own_folder: Some(folder.as_ref().join(FOLDER)), ..Self::new(store) })
    }

    pub(super) async fn record(&self, thread: &str, call: &str, pending: &Pending) -> Result<()> {
        self.write(&path("call", thread, call), pending).await
    }

    pub(super) async fn pending(&self, thread: &str, call: &str) -> Result<Option<Pending>> {
        self.read(&path("call", thread, call)).await
    }

    /// Ends the wait. It gives `true` only the first time.
    pub(super) async fn settle(&self, thread: &str, call: &str, pending: &Pending) -> Result<bool> {
        let mark = path("used", thread, &pending.interrupt);
        let is_first = match self.store.put_opts(&mark, PutPayload::new(), PutMode::Create.into()).await {
            Err(Error::AlreadyExists { .. }) => false,
            marked => marked.map(|_| true)?,
        };
        // The mark is what counts, and the sweep takes what this leaves.
        let _ = self.store.delete(&path("call", thread, call)).await;
        Ok(is_first)
    }

    /// Allows `tool` from `call` on.
    pub(super) async fn allow(&self, thread: &str, tool: &str, call: &str) -> Result<()> {
        self.write(&path("always", thread, tool), call).await
    }

    /// The call at which `tool` was allowed. A thread that lacks it is on another branch.
    pub(super) async fn allowed_at(&self, thread: &str, tool: &str) -> Result<Option<String>> {
        self.read(&path("always", thread, tool)).await
    }

    pub(super) async fn forget(&self, thread: &str) {
        self.delete(&folder(thread), |_| true).await;
    }

    /// What cannot be deleted now is left to the next sweep.
    fn delete(&self, folder: &Path, which: fn(&ObjectMeta) -> bool) -> impl Future<Output = usize> + use<> {
        let chosen = self.store.list(Some(folder)).try_filter(move |object| future::ready(which(object)));
        self.store.delete_stream(chosen.map_ok(|object| object.location).boxed()).count()
    }

    async fn write(&self, path: &Path, value: impl Serialize) -> Result<()> {
        let made = self.own_folder.as_deref().map_or(Ok(()), make_private);
        made.map_err(|error| Error::Generic { store: FOLDER, source: error.into() })?;
        self.sweep_if_due();
        self.store.put(path, json!(value).to_string().into()).await.map(drop)
    }

    async fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        match self.store.get(path).await {
            Err(Error::NotFound { .. }) => Ok(None),
            Ok(found) if is_expired(&found.meta) => Ok(None),
            found => Ok(serde_json::from_slice(&found?.bytes().await?).ok()),
        }
    }

    fn sweep_if_due(&self) {
        let mut swept = self.swept.lock().unwrap_or_else(PoisonError::into_inner);
        if swept.is_none_or(|swept| swept.elapsed() > DAY) {
            *swept = Some(Instant::now());
            tokio::spawn(self.delete(&FOLDER.into(), is_expired));
        }
    }
}

fn folder(thread: &str) -> Path {
    Path::from(format!("{FOLDER}/{}", hash(thread)))
}

fn path(kind: &str, thread: &str, name: &str) -> Path {
    Path::from(format!("{}/{}.{kind}", folder(thread), hash(name)))
}

fn make_private(folder: &std::path::Path) -> io::Result<()> {
    let mut folders = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)
}

fn is_expired(object: &ObjectMeta) -> bool {
    SystemTime::from(object.last_modified).elapsed().is_ok_and(|age| age > DAY * KEPT_DAYS)
}
