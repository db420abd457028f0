//! Tools that run on the server.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use loquat_core::schema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Content;
use super::text::shorten;

/// The most text that one call may give.
const MAX_RESULT_BYTES: usize = 256 << 10;

pub type Outcome = Result<Vec<Content>, String>;
type Handler = dyn Fn(Value, Caller) -> BoxFuture<'static, Outcome> + Send + Sync;

/// Something that a model can call.
#[derive(Clone)]
pub struct Tool {
    pub(super) definition: loquat_core::Tool,
    pub(super) label: Option<String>,
    pub(super) needs_approval: bool,
    handler: Arc<Handler>,
}

/// Whom a call is for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Caller {
    /// The same for all runs of a thread, and different between owners.
    pub thread_id: String,
}

/// What a tool gives back.
#[derive(Clone, Debug)]
pub struct Output(pub Vec<Content>);

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self(vec![Content::Text(text)])
    }
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        value.to_string().into()
    }
}

impl Tool {
    /// `parameters` is the JSON Schema that the model is shown. Arguments that break it or are not an `A`
    /// fail the call, as does an error or a panic in `handler`. Its future is dropped when the run is stopped.
    ///
    /// Providers take a `name` of up to 64 letters, digits, `_` and `-`.
    pub fn new<A, F, O>(
        name: impl Into<String>,
        description: impl Into<String>,
        parameters: Value,
        handler: impl Fn(A, Caller) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned,
        F: Future<Output = Result<O, String>> + Send + 'static,
        O: Into<Output>,
    {
        let handler = move |arguments, caller| {
            let work = read(arguments).map(|arguments| handler(arguments, caller));
            async { Ok(work?.await?.into().0) }.boxed()
        };
        Self {
            definition: define(name, description, parameters),
            label: None,
            needs_approval: false,
            handler: Arc::new(handler),
        }
    }

    /// Makes each call wait until the person approves it.
    #[must_use]
    pub fn with_approval(self) -> Self {
        Self { needs_approval: true, ..self }
    }

    /// What its calls are shown as, in place of its name.
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// The arguments, if they fit its schema. Nobody is asked to approve a call that cannot work.
    pub(super) fn check(&self, arguments: Value) -> Result<Value, String> {
        let fault = self
            .definition
            .parameters
            .as_ref()
            .and_then(|rules| schema::check(rules, &arguments, &Host).err());
        fault.map_or(Ok(arguments), |fault| Err(format!("The arguments are wrong: {fault}.")))
    }

    pub(super) async fn run(&self, arguments: Value, caller: Caller) -> Outcome {
        let work = AssertUnwindSafe(async { (self.handler)(arguments, caller).await }).catch_unwind();
        let mut outcome = work.await.unwrap_or_else(|_| Err("The tool crashed.".into()));
        match &mut outcome {
            Err(why) => shorten(why, MAX_RESULT_BYTES),
            Ok(contents) => {
                let total: usize = contents.iter().filter_map(Content::as_text).map(str::len).sum();
                for content in contents.iter_mut().filter(|_| total > MAX_RESULT_BYTES) {
                    if let Content::Text(text) = content {
                        shorten(text, text.len().saturating_mul(MAX_RESULT_BYTES) / total);
                    }
                }
            }
        }
        outcome
    }
}

struct Host;

impl schema::Dialect for Host {
    /// A pattern that cannot be read is left to the tool.
    fn matches(&self, pattern: &str, text: &str) -> bool {
        regex_lite::Regex::new(pattern).ok().is_none_or(|pattern| pattern.is_match(text))
    }

    fn show(&self, value: &Value) -> String {
        value.to_string()
    }
}

impl Content {
    pub(super) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub fn define(
    name: impl Into<String>,
    description: impl Into<String>,
    parameters: Value,
) -> loquat_core::Tool {
    loquat_core::Tool {
        name: name.into(),
        description: description.into(),
        parameters: Some(parameters),
        metadata: None,
    }
}

/// The arguments of a call, which must be an object.
pub fn parse(arguments: &str) -> Result<Value, String> {
    match arguments.parse() {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("The arguments must be a JSON object.".into()),
        Err(error) => Err(format!("The arguments are not JSON: {error}.")),
    }
}

pub fn read<A: DeserializeOwned>(arguments: Value) -> Result<A, String> {
    serde_json::from_value(arguments).map_err(|error| format!("The arguments are wrong: {error}."))
}
