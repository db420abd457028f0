//! The files that an agent may read and write through the client: those in the working folder.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agent_client_protocol::{Error, ErrorCode};
use cap_std::fs::Dir;
use serde_json::{Value, json};

const MAX_READ_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Folder {
    path: Arc<Path>,
    /// It resolves each path beneath itself, so neither `..` nor a link leads out, even one that is
    /// made while the file is being opened.
    dir: Arc<Dir>,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        let dir = Dir::open_ambient_dir(&path, cap_std::ambient_authority())?;
        Ok(Self { path: path.into(), dir: dir.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Answers `fs/read_text_file`.
    pub fn read(&self, params: &Value) -> Result<Value, Error> {
        self.with_file(params, |path| {
            let file = self.dir.open(path)?;
            if file.metadata()?.len() > MAX_READ_BYTES {
                return Err(io::Error::other("it is larger than 32 MiB"));
            }
            let text = io::read_to_string(file.take(MAX_READ_BYTES))?;
            let count = |key: &str| params[key].as_u64().and_then(|count| usize::try_from(count).ok());
            let lines = text.split_inclusive('\n').skip(count("line").unwrap_or(1).saturating_sub(1));
            Ok(json!({ "content": lines.take(count("limit").unwrap_or(usize::MAX)).collect::<String>() }))
        })
    }

    /// Answers `fs/write_text_file`.
    pub fn write(&self, params: &Value) -> Result<Value, Error> {
        let content = params["content"].as_str().ok_or_else(Error::invalid_params)?;
        self.with_file(params, |path| {
            path.parent().into_iter().try_for_each(|parent| self.dir.create_dir_all(parent))?;
            self.dir.write(path, content).map(|()| json!({}))
        })
    }

    /// Answers `fs/write_text_file` in a turn that was cancelled.
    pub fn refuse(&self, params: &Value) -> Result<Value, Error> {
        self.with_file(params, |_| Err(io::Error::other("the turn was cancelled")))
    }

    fn with_file(
        &self,
        params: &Value,
        work: impl FnOnce(&Path) -> io::Result<Value>,
    ) -> Result<Value, Error> {
        let named = params["path"].as_str().ok_or_else(Error::invalid_params)?;
        self.within(named).and_then(|path| work(&path)).map_err(|error| {
            let mut refusal = match error.kind() {
                ErrorKind::NotFound => Error::new(ErrorCode::RESOURCE_NOT_FOUND, ""),
                _ => Error::invalid_params(),
            };
            refusal.message = format!("{named}: {error}");
            refusal
        })
    }

    /// The path from the folder. Links are resolved first, since `dir` follows no absolute one.
    fn within(&self, named: &str) -> io::Result<PathBuf> {
        let whole = self.path.join(named);
        let resolved = |known: &Path| {
            let rest = whole.strip_prefix(known).ok()?;
            Some(known.canonicalize().ok()?.join(rest).components().collect::<PathBuf>())
        };
        let real = whole.ancestors().find_map(resolved).unwrap_or_default();
        let path = real
            .strip_prefix(&self.path)
            .map_err(|_| io::Error::other("it is outside the working folder"))?;
        // Opening a pipe would wait for ever.
        if real.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a file"));
        }
        Ok(path.into())
    }
}
