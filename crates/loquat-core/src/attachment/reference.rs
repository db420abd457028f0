//! The durable identity of a stored file.

use serde_json::{Value, json};

use super::{AssetId, Layout, Mime, is_confined};

const MAX_NAME_CHARS: usize = 255;

/// A stored file: path, hash, type and length. It holds no URL, since routes and hosts change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// From the root, with `/` between its segments.
    pub path: String,
    /// The last segment of the path, which holds the hash.
    pub asset: AssetId,
    /// Its media type.
    pub mime: Mime,
    /// Its length in bytes.
    pub length: u64,
    /// What a person calls it. It is never part of a path.
    pub name: String,
}

impl Reference {
    /// The reference that `bytes` have in a conversation. The same bytes always get the same path.
    pub fn new(layout: &Layout, conversation: &str, bytes: &[u8], mime: Mime, name: &str) -> Self {
        let asset = AssetId::of(bytes, &mime);
        let path = layout.path(conversation, &asset);
        Self { path, asset, mime, length: bytes.len() as u64, name: label(name) }
    }

    /// A reference to a file of which only the name and length are known.
    pub fn found(layout: &Layout, conversation: &str, asset: AssetId, length: u64) -> Self {
        let (path, mime) = (layout.path(conversation, &asset), Mime::of_file(asset.as_str()));
        Self { path, asset, mime, length, name: label("") }
    }

    /// Whether `bytes` are the file.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.length && self.asset.matches(bytes)
    }

    /// The form in which it is archived.
    pub fn to_json(&self) -> Value {
        json!({
            "kind": "stored",
            "schemaVersion": 1,
            "relativePath": self.path,
            "contentHash": format!("sha256:{}", self.asset.hash()),
            "mime": self.mime.as_str(),
            "sizeBytes": self.length,
            "alt": self.name,
        })
    }

    /// Reads [`Self::to_json`]. `None` if its fields disagree, or its path could leave the root.
    pub fn from_json(json: &Value) -> Option<Self> {
        let path = json["relativePath"].as_str().filter(|path| is_confined(path))?;
        let asset: AssetId = path.rsplit_once("/attachments/")?.1.parse().ok()?;
        let mime: Mime = json["mime"].as_str()?.parse().ok()?;
        let hash = json["contentHash"].as_str()?.strip_prefix("sha256:")?;
        let (length, name) = (json["sizeBytes"].as_u64()?, label(json["alt"].as_str().unwrap_or_default()));
        let agrees = json["schemaVersion"] == 1 && asset.as_str() == format!("{hash}.{}", mime.extension());
        agrees.then(|| Self { path: path.into(), asset, mime, length, name })
    }
}

/// One line of a bounded length, and never empty.
pub(super) fn label(name: &str) -> String {
    let line: String =
        name.chars().filter(|character| !character.is_control()).take(MAX_NAME_CHARS).collect();
    if line.trim().is_empty() { "attachment" } else { line.trim() }.into()
}
