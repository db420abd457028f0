//! An agent that is a model and its tools.
//!
//! [`ModelAgent`] asks a [`Model`], runs the [`Tool`]s that it calls, and asks again until it has an
//! answer. It keeps no conversation itself: each run works from the history that it is given.

mod approvals;
mod attempts;
mod builtin;
mod calls;
mod history;
mod mcp;
mod models;
mod out;
mod provider;
mod remote;
mod run;
mod text;
mod title;
mod tool;
mod toolbox;
mod window;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use loquat_core::RunInput;
use loquat_server::{Agent, Cancel, Catalog, Events};

pub use approvals::Approvals;
pub use loquat_a2ui::tools::{Parts, Widget, Widgets};
pub use mcp::Mcp;
use models::{Listing, Models};
pub use provider::*;
pub use remote::{Api, Remote};
pub use tool::{Caller, Output, Tool};

/// Starts the id of a call whose provider gave it no usable one.
const MADE_UP_CALL: &str = "loquat_";

/// Answers with a model. Clones share their MCP servers and approvals.
#[derive(Clone)]
pub struct ModelAgent(Arc<Setup>);

/// Which of Loquat's own tools a model is offered. The default has all but `widgets`.
#[derive(Clone)]
pub struct Builtins {
    /// Question and form cards.
    pub ask: bool,
    /// Suggestions for the next message.
    pub followups: bool,
    /// A2UI surfaces, written as components.
    pub surface: bool,
    /// A2UI surfaces, written as these widgets.
    pub widgets: Option<Widgets>,
}

impl Builtins {
    /// None of them.
    pub const NONE: Self = Self { ask: false, followups: false, surface: false, widgets: None };
}

impl Default for Builtins {
    fn default() -> Self {
        Self { ask: true, followups: true, surface: true, widgets: None }
    }
}

#[derive(Clone)]
struct Setup {
    models: Models,
    system: String,
    tools: Vec<Tool>,
    mcp: Mcp,
    builtins: Builtins,
    approvals: Approvals,
    titles: bool,
    max_rounds: u32,
    attempts: u32,
    first_wait: Duration,
    learned: Arc<attempts::Learned>,
}

impl ModelAgent {
    /// [`Self::with_max_rounds`] at first.
    pub const MAX_ROUNDS: u32 = 20;

    /// An agent whose default is `model`.
    pub fn new(model: Model) -> Self {
        Self(Arc::new(Setup {
            models: Models { configured: vec![model], listings: Vec::new() },
            system: String::new(),
            tools: Vec::new(),
            mcp: Mcp::default(),
            builtins: Builtins::default(),
            approvals: Approvals::default(),
            titles: true,
            max_rounds: Self::MAX_ROUNDS,
            attempts: 3,
            first_wait: Duration::from_secs(1),
            learned: Arc::default(),
        }))
    }

    /// Adds a model that can be chosen, and that takes over when those before it fail.
    #[must_use]
    pub fn with_model(self, model: Model) -> Self {
        self.changed(|setup| setup.models.configured.push(model))
    }

    /// Also offers every model that `provider` lists. These never take over.
    #[must_use]
    pub fn with_all_models(self, provider: Arc<dyn Provider>) -> Self {
        self.changed(|setup| setup.models.listings.push(Arc::new(Listing::new(provider))))
    }

    /// Sets the system prompt.
    #[must_use]
    pub fn with_system(self, prompt: impl Into<String>) -> Self {
        self.changed(|setup| setup.system = prompt.into())
    }

    /// Adds a tool. It comes before any other of its name.
    #[must_use]
    pub fn with_tool(self, tool: Tool) -> Self {
        self.changed(|setup| setup.tools.insert(0, tool))
    }

    /// Offers the tools of these servers.
    #[must_use]
    pub fn with_mcp(self, mcp: Mcp) -> Self {
        self.changed(|setup| setup.mcp = mcp)
    }

    /// Chooses among Loquat's own tools.
    #[must_use]
    pub fn with_builtins(self, builtins: Builtins) -> Self {
        self.changed(|setup| setup.builtins = builtins)
    }

    /// Says where approvals are kept, so that they outlast the process.
    #[must_use]
    pub fn with_approvals(self, approvals: Approvals) -> Self {
        self.changed(|setup| setup.approvals = approvals)
    }

    /// Whether the model names each new thread, which takes one more request. It does at first.
    #[must_use]
    pub fn with_titles(self, titles: bool) -> Self {
        self.changed(|setup| setup.titles = titles)
    }

    /// Sets how often one run may ask the model.
    #[must_use]
    pub fn with_max_rounds(self, rounds: u32) -> Self {
        self.changed(|setup| setup.max_rounds = rounds.max(1))
    }

    /// Sets how often a model is tried, and the first wait, which doubles. At first they are 3 and a second.
    #[must_use]
    pub fn with_retries(self, attempts: u32, first_wait: Duration) -> Self {
        self.changed(|setup| (setup.attempts, setup.first_wait) = (attempts, first_wait))
    }

    fn changed(mut self, change: impl FnOnce(&mut Setup)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }
}

impl Agent for ModelAgent {
    fn run(&self, input: RunInput, cancel: Cancel) -> Events {
        out::events(cancel, |out| run::run(Arc::clone(&self.0), input, out))
    }

    fn catalog(&self, _: Option<&str>) -> BoxFuture<'_, Catalog> {
        Box::pin(self.0.models.catalog())
    }

    fn forget(&self, thread_id: &str) -> BoxFuture<'_, ()> {
        self.0.learned.forget(thread_id);
        let thread = thread_id.to_owned();
        Box::pin(async move { self.0.approvals.forget(&thread).await })
    }
}
