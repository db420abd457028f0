//! What a person has put together and the agent has not yet accepted.

use serde_json::Value;

use crate::{Body, Media, MediaKind, Message, Role, Source};

/// A message on its way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    /// The words.
    pub text: String,
    /// The files.
    pub attachments: Vec<Attachment>,
    /// The host's own fields for the request.
    pub extras: Option<Value>,
}

/// A file that has been uploaded and not yet sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachment {
    /// The host's name for the upload.
    pub asset_id: String,
    /// The file's name.
    pub name: String,
    /// Its MIME type.
    pub mime_type: String,
    /// A local address for a thumbnail, which [`crate::Effect::Release`] gives back.
    pub preview_url: Option<String>,
}

impl From<&str> for Draft {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Draft {
    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }

    pub(crate) fn message(&self, id: String) -> Message {
        let mut message = Message::new(id, Role::User);
        if !self.text.is_empty() {
            message.parts.push(Body::Text(self.text.clone()).into());
        }
        for Attachment { asset_id, mime_type, .. } in &self.attachments {
            let source = Source::File { handle: asset_id.clone(), provider: None };
            let kind = MediaKind::of(mime_type);
            let mime_type = Some(mime_type.clone()).filter(|mime_type| !mime_type.is_empty());
            message.parts.push(Body::Media(Box::new(Media { kind, source, mime_type })).into());
        }
        message
    }
}
