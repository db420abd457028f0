//! What the loop asks of whoever serves a model.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use loquat_core::Usage;
use loquat_server::ModelOption;

/// Serves models. [`Remote`](super::Remote) is the one for HTTP APIs.
pub trait Provider: Send + Sync + 'static {
    /// Streams one reply. It ends with [`Chunk::End`] or a failure, and else counts as cut off.
    /// Dropping the stream must abort the request.
    fn reply(&self, request: &Request<'_>) -> Chunks;

    /// The names of the models that it serves.
    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Failure>> {
        Box::pin(async { Ok(Vec::new()) })
    }
}

/// A reply as it is written.
pub type Chunks = BoxStream<'static, Result<Chunk, Failure>>;

/// A model, and how it is offered.
#[derive(Clone)]
#[non_exhaustive]
pub struct Model {
    /// Its entry in the catalog.
    pub option: ModelOption,
    /// What its provider calls it.
    pub name: String,
    /// Who serves it.
    pub provider: Arc<dyn Provider>,
    /// Its context window in tokens. If this is unknown, the provider's refusals show it.
    pub context_window: Option<usize>,
    /// The most tokens in one reply.
    pub max_output: Option<u32>,
    /// Whether it can call tools.
    pub takes_tools: bool,
}

impl Model {
    /// The model `name` of `provider`, with that name as its id.
    pub fn new(name: impl Into<String>, provider: impl Provider) -> Self {
        Self::shared(name.into(), Arc::new(provider))
    }

    pub(super) fn shared(name: String, provider: Arc<dyn Provider>) -> Self {
        let option = ModelOption::new(&name);
        Self { option, name, provider, context_window: None, max_output: None, takes_tools: true }
    }

    pub(super) fn label(&self) -> &str {
        self.option.label.as_deref().unwrap_or(&self.option.id)
    }
}

/// One call of a model.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// [`Model::name`].
    pub model: &'a str,
    /// The operator's instructions; may be empty.
    pub system: &'a str,
    /// The conversation. It starts with the user, and ends with the user or with results.
    pub turns: &'a [Turn],
    /// What the model may call.
    pub tools: &'a [loquat_core::Tool],
    /// One of the model's reasoning levels.
    pub thinking_level: Option<&'a str>,
    /// The most tokens in the reply.
    pub max_output: Option<u32>,
}

/// What one side has said.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// All that came from the client, whatever role it claimed.
    User(Vec<Content>),
    /// One reply of the model.
    Model(Reply),
}

/// A piece of a user's turn or of a result. It has no variant for a URL, so none is fetched.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Text.
    Text(String),
    /// An image or a PDF.
    File {
        /// Its MIME type.
        mime_type: String,
        /// Its bytes.
        base64: Arc<str>,
    },
}

/// One reply of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// What it said.
    pub text: String,
    /// What it called.
    pub calls: Vec<Call>,
    /// The `echo` of its [`Chunk::End`]. It has passed through the client, and may be another provider's.
    pub echo: Option<String>,
}

/// A call of a tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// Unique in the conversation.
    pub id: String,
    /// The tool.
    pub name: String,
    /// As the model wrote them.
    pub arguments: String,
    /// What came of it, or why it failed. In a [`Request`], every call has one.
    pub result: Option<Result<Vec<Content>, String>>,
}

/// A piece of a reply.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Chunk {
    /// More text.
    Text(String),
    /// More reasoning.
    Reasoning(String),
    /// A call begins. Its `id` may be empty or repeat.
    Call { id: String, name: String },
    /// More arguments for the call at `index`, which counts this reply's calls from 0.
    Arguments { index: usize, delta: String },
    /// The reply is over. `echo` is what must come back with its calls, such as signed reasoning.
    End { finish: Finish, usage: Usage, echo: Option<String> },
}

/// Why a reply ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Finish {
    /// The model was done.
    Complete,
    /// It reached the limit on its length.
    Length,
    /// The provider stopped it, for this reason.
    Stopped(String),
}

/// Why there is no whole reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// What can be done about it.
    pub kind: FailureKind,
    /// One line for the person in the chat, so with no credentials.
    pub message: String,
}

/// What sort of [`Failure`] it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    /// It may pass, perhaps after a wait that the provider named.
    Passing(Option<Duration>),
    /// The conversation is longer than the context window.
    TooLong,
    /// The model cannot read the files.
    Files,
    /// Asking again will not help.
    Lasting,
}
