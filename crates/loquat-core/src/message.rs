//! Messages and their parts.

use serde_json::{Map, Value};

use crate::{Citation, Questions};

/// Keys and values that Loquat carries without reading them.
pub type Metadata = Map<String, Value>;

/// Who or what a message is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// A person.
    User,
    /// The agent's answer and tool calls.
    #[default]
    Assistant,
    /// Instructions from the operator.
    System,
    /// Instructions from the application.
    Developer,
    /// The result of one tool call.
    Tool,
    /// The agent's thinking.
    Reasoning,
    /// Structured progress that is shown and never sent back.
    Activity,
}

/// One message: ordered parts from one role.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// The id on the wire. It may repeat across branches; [`crate::Key`] never does.
    pub id: String,
    /// Who it is from.
    pub role: Role,
    /// Its content, in the order in which it happened. No text part differs from an empty one.
    pub parts: Vec<Part>,
    /// What few messages have.
    pub details: Rare<Details>,
}

/// The fields that most messages leave empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// The author's name.
    pub name: Option<String>,
    /// The subagent invocation that produced the message.
    pub subagent: Option<String>,
    /// For [`Role::Tool`], the call that it answers.
    pub tool_call_id: Option<String>,
    /// For [`Role::Tool`], why the call failed.
    pub error: Option<String>,
    /// The content came as a list of parts, and goes back as one even if it is only text.
    pub listed: bool,
    /// What goes back to the agent unread.
    pub opaque: Opaque,
}

/// Source data that goes back to the agent unread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opaque {
    /// Provider metadata, signatures and the like.
    pub metadata: Option<Metadata>,
    /// Encrypted reasoning.
    pub encrypted: Option<String>,
}

/// One piece of a message.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The content.
    pub body: Body,
    /// What few parts have.
    pub details: Rare<PartDetails>,
}

/// The fields that most parts leave empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartDetails {
    /// The wire id of a text or media part.
    pub id: Option<String>,
    /// What goes back to the agent unread.
    pub opaque: Opaque,
}

/// The content of a [`Part`].
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Markdown from an agent, plain text from anyone else.
    Text(String),
    /// An image, a recording or a document.
    Media(Box<Media>),
    /// A call of a tool. Its result is a [`Role::Tool`] message.
    ToolCall(Box<ToolCall>),
    /// The content of a [`Role::Activity`] message.
    Activity(Box<Activity>),
    /// A source of the answer, alone in a [`Role::Activity`] message.
    Citation(Box<Citation>),
    /// A question card, alone in a [`Role::Activity`] message.
    Questions(Box<Questions>),
}

/// A call of a tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    /// The id that its result names.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The argument text, which may never become valid JSON.
    pub arguments: String,
    /// The agent's own words for what the call does.
    pub label: Option<String>,
    /// Its result in a few words.
    pub summary: Option<String>,
    /// Its output so far, until the result comes.
    pub preview: Option<String>,
}

/// Structured progress of a named type.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    /// Selects the renderer.
    pub kind: String,
    /// The data to render.
    pub content: Value,
}

/// A file in a message.
#[derive(Clone, Debug, PartialEq)]
pub struct Media {
    /// What sort of file it is.
    pub kind: MediaKind,
    /// Where its bytes are.
    pub source: Source,
    /// Its MIME type.
    pub mime_type: Option<String>,
}

/// What sort of file a [`Media`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    /// A picture.
    Image,
    /// A sound recording.
    Audio,
    /// A moving picture.
    Video,
    /// Anything else.
    Document,
}

impl MediaKind {
    /// The kind of a file of this MIME type.
    pub fn of(mime_type: &str) -> Self {
        match mime_type.get(..5).unwrap_or_default().to_ascii_lowercase().as_str() {
            "image" => Self::Image,
            "audio" => Self::Audio,
            "video" => Self::Video,
            _ => Self::Document,
        }
    }
}

/// Where the bytes of a [`Media`] are.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Inline, as base64.
    Data(String),
    /// At an address, which is not fetched until the reader or the host allows it.
    Url(String),
    /// With a model provider. The handle is never fetched.
    File {
        /// The provider's name for the file.
        handle: String,
        /// The provider.
        provider: Option<String>,
    },
}

/// A value that is nearly always its default, and then takes one word.
#[derive(Clone, Debug, Default)]
pub struct Rare<T>(Option<Box<T>>);

impl<T: Default> Rare<T> {
    /// The value, unless it was never written.
    pub fn get(&self) -> Option<&T> {
        self.0.as_deref()
    }

    /// The value, for writing.
    pub fn edit(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }
}

impl<T: Default + PartialEq> PartialEq for Rare<T> {
    fn eq(&self, other: &Self) -> bool {
        let default = T::default();
        self.get().unwrap_or(&default) == other.get().unwrap_or(&default)
    }
}

impl From<Body> for Part {
    fn from(body: Body) -> Self {
        Self { body, details: Rare::default() }
    }
}

impl Message {
    /// A message with no parts.
    pub fn new(id: impl Into<String>, role: Role) -> Self {
        Self { id: id.into(), role, ..Self::default() }
    }

    /// A message of one text part.
    pub fn with_text(id: impl Into<String>, role: Role, text: impl Into<String>) -> Self {
        Self { parts: vec![Body::Text(text.into()).into()], ..Self::new(id, role) }
    }

    /// Its text parts, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match &part.body {
            Body::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Its text parts, joined.
    pub fn text(&self) -> String {
        self.texts().collect()
    }

    /// Its tool calls, in order.
    pub fn tool_calls(&self) -> impl DoubleEndedIterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match &part.body {
            Body::ToolCall(call) => Some(&**call),
            _ => None,
        })
    }

    /// The subagent invocation that produced it.
    pub fn subagent(&self) -> Option<&str> {
        self.details.get()?.subagent.as_deref()
    }

    /// The call that this message answers.
    pub fn tool_call_id(&self) -> Option<&str> {
        self.details.get()?.tool_call_id.as_deref()
    }

    /// Why the call that this message answers failed.
    pub fn error(&self) -> Option<&str> {
        self.details.get()?.error.as_deref()
    }
}
