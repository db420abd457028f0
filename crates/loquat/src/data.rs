//! Where `loquat serve` keeps what it stores.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use loquat_server::Store;

/// The folder that was chosen, or else Loquat's own in the user's data folder.
///
/// The demo and a replay may run without a token, so they must not serve a real agent's threads.
pub fn folder(chosen: Option<PathBuf>, is_scripted: bool) -> Result<PathBuf> {
    let own = || Some(dirs::data_local_dir()?.join("loquat"));
    let default = || own().map(|own| if is_scripted { own.join("demo") } else { own });
    chosen.or_else(default).context("this user has no data folder; choose one with --data")
}

/// PostgreSQL at the address `database`, which is never shown, or else SQLite in `folder`.
pub async fn open_store(folder: &Path, database: Option<&str>) -> Result<Store> {
    match database {
        Some(url) => Store::connect(url).await.context("cannot use the database"),
        None => {
            Store::open(folder).await.with_context(|| format!("cannot keep threads in {}", folder.display()))
        }
    }
}
