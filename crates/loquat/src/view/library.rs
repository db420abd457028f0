//! The logs that are served, each as a thread.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use axum::http::StatusCode;
use loquat_server::Problem;
use loquat_transcripts::{Ending, Error, Index, Log, MAX_UNPACKED_BYTES, Summary};
use serde_json::{Value, json};

use super::listing::{self, Listed, Listing};
use crate::recording;

/// How many logs keep their index.
const MAX_OPEN: usize = 16;
/// A log whose turn is open counts as running for this long after it was written to.
const QUIET: Duration = Duration::from_secs(120);

pub struct Library {
    root: Root,
    listing: Mutex<Listing>,
    /// The latest last.
    open: Mutex<VecDeque<(String, Arc<Mutex<Slot>>)>>,
}

enum Root {
    Folder(PathBuf),
    File {
        id: String,
        path: PathBuf,
    },
    /// A copy of what has come through a pipe so far.
    Pipe {
        copy: File,
        has_ended: Arc<AtomicBool>,
    },
}

#[derive(Default)]
struct Slot {
    path: Option<PathBuf>,
    index: Option<Index>,
    /// Why the file, as it was at this time, is past a limit. Finding that out again would take as long.
    refusal: Option<(Option<SystemTime>, Problem)>,
}

/// A log as it is now. One that is still empty has no index.
pub struct Thread<'a> {
    pub id: &'a str,
    pub index: Option<&'a mut Index>,
    pub is_running: bool,
}

impl Library {
    /// Fails at once for a file that is no log.
    pub fn open(path: &Path) -> Result<Self> {
        let root = match (path != Path::new("-")).then(|| fs::metadata(path)).transpose()? {
            None => pipe(io::stdin())?,
            Some(about) if about.is_dir() => Root::Folder(path.canonicalize()?),
            Some(about) if about.is_file() => {
                match Log::new(File::open(path)?)?.format() {
                    Ok(_) | Err(Error::Empty) => {}
                    Err(error) => anyhow::bail!("{error}"),
                }
                Root::File {
                    id: listing::id_of(Path::new(path.file_name().unwrap_or_default())),
                    path: path.into(),
                }
            }
            Some(_) => pipe(File::open(path)?)?,
        };
        Ok(Self { root, listing: Mutex::default(), open: Mutex::default() })
    }

    /// The id of the one log, unless this is a folder.
    pub fn only(&self) -> Option<&str> {
        match &self.root {
            Root::Folder(_) => None,
            Root::File { id, .. } => Some(id),
            Root::Pipe { .. } => Some("input"),
        }
    }

    /// The sessions, newest first.
    pub fn list(&self) -> Result<Vec<Arc<Listed>>, Problem> {
        let Root::Folder(folder) = &self.root else {
            return self.with(self.only().unwrap_or_default(), |thread| Ok(vec![Arc::new(thread.listed())]));
        };
        Ok(lock(&self.listing).read(folder))
    }

    /// Calls `read` with the log `id`, once what was appended to it has been taken in.
    pub fn with<T>(&self, id: &str, read: impl FnOnce(Thread) -> Result<T, Problem>) -> Result<T, Problem> {
        let path = self.path_of(id)?;
        let slot = self.slot(id);
        let mut slot = lock(&slot);
        let written = path.as_deref().and_then(modified);
        if let Some((_, refusal)) = slot.refusal.as_ref().filter(|(then, _)| *then == written) {
            return Err(refusal.clone());
        }
        let mut index = slot.index.take().filter(|_| slot.path == path);
        let is_new = index.is_none();
        let brought_up = match (&mut index, &path, &self.root) {
            (Some(index), ..) => index.refresh(),
            (None, Some(path), _) => Index::open(path).map(|opened| index = Some(opened)),
            (None, None, Root::Pipe { copy, .. }) => {
                copy.try_clone().map_err(Error::from).and_then(Index::of).map(|opened| index = Some(opened))
            }
            (None, None, _) => Err(Error::Empty),
        };
        let is_piping =
            matches!(&self.root, Root::Pipe { has_ended, .. } if !has_ended.load(Ordering::Acquire));
        match brought_up {
            Ok(()) => {}
            // A banner, or half of the first line, may be all that there is so far.
            Err(Error::Unknown) if is_piping || is_fresh(written) => index = None,
            Err(Error::Empty) => index = None,
            Err(error @ (Error::LongLine(_) | Error::LargeDocument)) => {
                return Err(slot.refusal.insert((written, unreadable(&error))).1.clone());
            }
            Err(error) => return Err(unreadable(&error)),
        }
        if let Some(index) = index.as_ref().filter(|_| is_new && !is_piping) {
            recording::note_faults(index.summary());
        }
        let is_open = index.as_ref().is_none_or(|index| index.summary().ending == Ending::Open);
        let is_written = is_piping || is_fresh(written);
        *slot = Slot { path, index, refusal: None };
        read(Thread { id, index: slot.index.as_mut(), is_running: is_open && is_written })
    }

    /// A pipe has no path. Codex swaps a log for a compressed one, and the plain one wins.
    pub fn path_of(&self, id: &str) -> Result<Option<PathBuf>, Problem> {
        let missing = || Problem::new(StatusCode::NOT_FOUND, "There is no such log.");
        let either = |plain: PathBuf| {
            let mut packed = plain.clone().into_os_string();
            packed.push(".zst");
            [plain, packed.into()].into_iter().find(|path| path.is_file())
        };
        let path = match &self.root {
            Root::Folder(folder) => {
                let is_inside = Path::new(id).components().all(|part| matches!(part, Component::Normal(_)));
                let path = (is_inside && listing::is_log_name(id)).then(|| either(folder.join(id))).flatten();
                // A link may lead anywhere.
                path.and_then(|path| path.canonicalize().ok()).filter(|path| path.starts_with(folder))
            }
            _ if self.only() != Some(id) => None,
            Root::File { path, .. } if path.is_file() => Some(path.clone()),
            Root::File { path, .. } => either(path.with_file_name(id)),
            Root::Pipe { .. } => return Ok(None),
        };
        path.map(Some).ok_or_else(missing)
    }

    fn slot(&self, id: &str) -> Arc<Mutex<Slot>> {
        let mut open = lock(&self.open);
        let known = open.iter().position(|(other, _)| other == id).and_then(|at| open.remove(at));
        let (id, slot) = known.unwrap_or_else(|| (id.into(), Arc::default()));
        open.push_back((id, Arc::clone(&slot)));
        if open.len() > MAX_OPEN {
            open.pop_front();
        }
        slot
    }
}

impl Thread<'_> {
    pub fn summary(&self) -> Option<&Summary> {
        self.index.as_deref().map(Index::summary)
    }

    pub fn count(&self) -> usize {
        self.index.as_deref().map_or(0, Index::count)
    }

    /// It grows with the file, and once more when the run is over.
    pub fn event_id(&self) -> u64 {
        self.index.as_deref().map_or(0, Index::bytes) * 2 + u64::from(!self.is_running)
    }

    pub fn listed(&self) -> Listed {
        Listed::new(self.id.into(), self.summary(), self.index.as_deref().and_then(Index::modified))
    }

    pub fn to_json(&self) -> Value {
        let mut thread = self.listed().to_json();
        thread["running"] = json!(self.is_running);
        thread
    }
}

pub fn unreadable(error: &Error) -> Problem {
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, format!("The log cannot be read: {error}."))
        .code("unreadable")
}

pub fn is_fresh(modified: Option<SystemTime>) -> bool {
    modified.is_some_and(|time| time.elapsed().unwrap_or_default() < QUIET)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Copies `input` to a file that only this process can reach, and that goes with it.
fn pipe(input: impl Read + Send + 'static) -> Result<Root> {
    let file = tempfile::NamedTempFile::new()?;
    let (copy, mut writer) = (file.reopen()?, file.into_file());
    let has_ended = Arc::new(AtomicBool::new(false));
    let ended = Arc::clone(&has_ended);
    std::thread::spawn(move || {
        match io::copy(&mut input.take(MAX_UNPACKED_BYTES), &mut writer) {
            Ok(MAX_UNPACKED_BYTES) => {
                recording::note("the input is over the limit of 1 GiB; the rest is not shown")
            }
            Ok(_) => {}
            Err(error) => recording::note(&format!("cannot read the rest of the input: {error}")),
        }
        ended.store(true, Ordering::Release);
    });
    Ok(Root::Pipe { copy, has_ended })
}
