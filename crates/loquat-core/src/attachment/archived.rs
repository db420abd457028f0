//! References as an archive holds them, some of which are older than the contract.

use data_url::DataUrl;
use serde_json::{Value, json};

use super::reference::label;
use super::{Mime, Reference, is_confined};

/// One entry of an archived list of attachments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Archived {
    /// A file under the contract, whose content is still to be verified.
    Stored(Reference),
    /// An old reference whose bytes may yet be had.
    Legacy {
        /// Where they are.
        locator: Locator,
        /// Their type.
        mime: Mime,
        /// What the entry becomes if they are not there.
        otherwise: Tombstone,
    },
    /// A file that cannot be had.
    Unavailable(Tombstone),
}

/// Where the bytes of an old reference are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Locator {
    /// They were in a data URL.
    Bytes(Vec<u8>),
    /// At a relative path that stays under the root.
    Path(String),
}

/// What stands for a file that is lost, so that the loss is visible and can be repaired by hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tombstone {
    /// What a person called the file.
    pub name: String,
    /// The name of a [`Reason`], or whatever an archive gave.
    pub reason: String,
    /// The old path or URL.
    pub locator: Option<String>,
}

/// Why a file cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The reference is malformed, or points where it may not.
    Invalid,
    /// A stored file is gone.
    NotFound,
    /// A stored file has changed.
    HashMismatch,
    /// Nothing is at an old path.
    LegacyNotFound,
    /// A remote or `blob:` URL, a broken data URL, or a path that leaves the root.
    Unsupported,
    /// The file is over the limit on size.
    TooLarge,
}

impl Reason {
    /// As a tombstone spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid-reference",
            Self::NotFound => "not-found",
            Self::HashMismatch => "hash-mismatch",
            Self::LegacyNotFound => "legacy-not-found",
            Self::Unsupported => "unsupported-legacy-reference",
            Self::TooLarge => "too-large",
        }
    }
}

impl Tombstone {
    /// The tombstone of a stored file.
    pub fn of(reference: &Reference, reason: Reason) -> Self {
        Self::new(&reference.name, reason.name(), Some(&reference.path))
    }

    fn new(name: &str, reason: &str, locator: Option<&str>) -> Self {
        Self { name: label(name), reason: reason.into(), locator: locator.map(Into::into) }
    }

    /// The same, for another reason.
    pub fn because(self, reason: Reason) -> Self {
        Self { reason: reason.name().into(), ..self }
    }

    /// The form in which it is archived.
    pub fn to_json(&self) -> Value {
        let mut json = json!({ "kind": "unavailable", "alt": self.name, "reason": self.reason });
        if let Some(locator) = &self.locator {
            json["legacyUrl"] = locator.as_str().into();
        }
        json
    }
}

impl Archived {
    /// Reads a stored reference, a tombstone, `{alt, url, mime?}` or a bare locator. It never fails:
    /// what cannot be read is unavailable.
    pub fn read(entry: &Value) -> Self {
        let name = entry["alt"].as_str();
        let lost = |reason, locator: &str| {
            Self::Unavailable(Tombstone::new(name.unwrap_or_default(), reason, entry[locator].as_str()))
        };
        let invalid = Reason::Invalid.name();
        match (entry["kind"].as_str(), entry.as_str().or(entry["url"].as_str())) {
            (Some("stored"), _) => {
                Reference::from_json(entry).map_or_else(|| lost(invalid, "relativePath"), Self::Stored)
            }
            (Some("unavailable"), _) => lost(entry["reason"].as_str().unwrap_or(invalid), "legacyUrl"),
            (None | Some("legacy"), Some(url)) => {
                Self::legacy(url, name, entry["mime"].as_str().and_then(|mime| mime.parse().ok()))
            }
            _ => lost(invalid, "url"),
        }
    }

    fn legacy(url: &str, name: Option<&str>, stated: Option<Mime>) -> Self {
        let (found, file_name) = match DataUrl::process(url) {
            Ok(data) => {
                let mime = data.mime_type().to_string().parse().unwrap_or_default();
                (data.decode_to_vec().ok().map(|(bytes, _)| (Locator::Bytes(bytes), mime)), String::new())
            }
            Err(_) => {
                let path = url.trim().split(['?', '#']).next().unwrap_or_default().replace('\\', "/");
                let path = path.trim_start_matches("./");
                let found = is_confined(path).then(|| (Locator::Path(path.into()), Mime::of_file(path)));
                (found, path.rsplit('/').next().unwrap_or_default().into())
            }
        };
        let otherwise = Tombstone::new(name.unwrap_or(&file_name), Reason::LegacyNotFound.name(), Some(url));
        match found {
            Some((locator, mime)) => Self::Legacy { locator, mime: stated.unwrap_or(mime), otherwise },
            None => Self::Unavailable(otherwise.because(Reason::Unsupported)),
        }
    }
}
