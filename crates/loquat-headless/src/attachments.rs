//! The rules of the attachment contract. JavaScript does the reading and writing.

use loquat_core::attachment::{Archived, Layout, Locator, Reason, Reference, Tombstone};
use loquat_wire::json;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

fn layout(folder: Option<String>) -> Result<Layout, String> {
    let parse =
        |folder: String| folder.parse().map_err(|why| format!("The folder {folder:?} is refused: {why}."));
    folder.map_or_else(|| Ok(Layout::default()), parse)
}

/// The reference that `bytes` have in a conversation. An empty `mime` is an unknown type.
///
/// # Errors
/// The folder or the type is malformed.
#[wasm_bindgen]
pub fn reference(
    folder: Option<String>,
    conversation: &str,
    bytes: &[u8],
    mime: &str,
    name: &str,
) -> Result<String, String> {
    let mime = match mime {
        "" => Default::default(),
        _ => mime.parse().map_err(|why| format!("The type {mime:?} is refused: {why}."))?,
    };
    Ok(Reference::new(&layout(folder)?, conversation, bytes, mime, name).to_json().to_string())
}

/// An entry of an archive, and where its bytes are.
#[wasm_bindgen]
pub struct Entry(Archived);

#[wasm_bindgen]
impl Entry {
    /// A stored reference counts only if it is within `folder`.
    ///
    /// # Errors
    /// The folder is malformed.
    #[wasm_bindgen(constructor)]
    pub fn new(folder: Option<String>, entry: &str) -> Result<Self, String> {
        let layout = layout(folder)?;
        Ok(Self(match Archived::read(&json::parse(entry).unwrap_or_default()) {
            Archived::Stored(reference) if !layout.holds(&reference.path) => {
                Archived::Unavailable(Tombstone::of(&reference, Reason::Invalid))
            }
            archived => archived,
        }))
    }

    /// `{stored?, path?, mime?, lost}`, where `lost` is its tombstone should there be no bytes.
    pub fn describe(&self) -> String {
        let described = match &self.0 {
            Archived::Stored(reference) => json!({
                "stored": reference.to_json(),
                "path": reference.path,
                "mime": reference.mime.as_str(),
                "lost": Tombstone::of(reference, Reason::NotFound).to_json(),
            }),
            Archived::Legacy { locator, mime, otherwise } => {
                let path = if let Locator::Path(path) = locator { json!(path) } else { Value::Null };
                json!({ "path": path, "mime": mime.as_str(), "lost": otherwise.to_json() })
            }
            Archived::Unavailable(tombstone) => json!({ "lost": tombstone.to_json() }),
        };
        described.to_string()
    }

    /// The bytes of a data URL.
    pub fn inline(&self) -> Option<Vec<u8>> {
        match &self.0 {
            Archived::Legacy { locator: Locator::Bytes(bytes), .. } => Some(bytes.clone()),
            _ => None,
        }
    }

    /// The tombstone of a stored file that `bytes` are not.
    pub fn mismatch(&self, bytes: &[u8]) -> Option<String> {
        let Archived::Stored(reference) = &self.0 else { return None };
        let lost = || Tombstone::of(reference, Reason::HashMismatch).to_json().to_string();
        (!reference.matches(bytes)).then(lost)
    }
}
