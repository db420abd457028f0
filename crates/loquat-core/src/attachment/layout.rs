//! Where files are kept: `FOLDER/conversations/CONVERSATION/attachments/HASH.EXTENSION`.

use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Mime, is_confined, sha256};

/// Dots are escaped too, so that no id is `..`.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'~');
const MAX_SEGMENT_BYTES: usize = 180;

/// The folder that holds attachments, relative to a root. It is `.loquat` by default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(String);

/// The name of a stored file, `HASH.EXTENSION`, by which a message names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AssetId(String);

impl Layout {
    /// Its path.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A folder within this one for one owner alone. Its name does not give the owner's away.
    pub fn of_owner(&self, owner: &str) -> Self {
        Self(format!("{}/owners/{}", self.0, sha256(owner.as_bytes())))
    }

    /// The folder of one conversation. Any two ids get different ones.
    pub fn conversation(&self, id: &str) -> String {
        let mut segment = utf8_percent_encode(id, ESCAPED).to_string();
        if !(1..=MAX_SEGMENT_BYTES).contains(&segment.len()) {
            segment = format!("sha256={}", sha256(id.as_bytes()));
        }
        format!("{}/conversations/{segment}", self.0)
    }

    /// The path of a file.
    pub fn path(&self, conversation: &str, asset: &AssetId) -> String {
        format!("{}/attachments/{}", self.conversation(conversation), asset.0)
    }

    /// Whether `path` is in one of this folder's conversations.
    pub fn holds(&self, path: &str) -> bool {
        is_confined(path)
            && path.strip_prefix(&self.0).is_some_and(|rest| rest.starts_with("/conversations/"))
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self(".loquat".into())
    }
}

impl FromStr for Layout {
    type Err = &'static str;

    fn from_str(folder: &str) -> Result<Self, Self::Err> {
        let folder = folder.trim_end_matches('/');
        is_confined(folder).then(|| Self(folder.into())).ok_or("it must be a relative path without . or ..")
    }
}

impl AssetId {
    /// The name that these bytes are stored under.
    pub fn of(bytes: &[u8], mime: &Mime) -> Self {
        Self(format!("{}.{}", sha256(bytes), mime.extension()))
    }

    /// The whole name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The SHA-256 of the content, in hexadecimal.
    pub fn hash(&self) -> &str {
        &self.0[..64]
    }

    /// Whether `bytes` are what was stored.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        sha256(bytes) == self.hash()
    }
}

impl FromStr for AssetId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let valid = text.split_once('.').is_some_and(|(hash, extension)| {
            hash.len() == 64
                && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
                && Mime::of_file(extension).extension() == extension
        });
        valid.then(|| Self(text.into())).ok_or("an asset id is a SHA-256 and an extension")
    }
}
