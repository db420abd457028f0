//! An agent and a store, served together.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;

use crate::runs::Runs;
use crate::{Access, Agent, Attachments, MAX_BODY_BYTES, Store, listen, routes};

/// Limits and timings. Start from the default, and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Where uploads are kept. With `None`, there are none.
    pub attachments: Option<Attachments>,
    /// The most bytes that a request body may have.
    pub max_body_bytes: usize,
    /// The most runs that this process drives at once.
    pub max_runs: usize,
    /// The most of those that one owner may have, apart from the operator.
    pub max_runs_per_owner: usize,
    /// How often a stream gets a heartbeat. It must not be zero.
    pub heartbeat: Duration,
    /// How long after a run its exact events are kept, before only its short form is.
    pub keep_events: Duration,
    /// How long [`Service::drain`] waits for the active runs.
    pub drain: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            attachments: None,
            max_body_bytes: MAX_BODY_BYTES,
            max_runs: 10_000,
            max_runs_per_owner: 8,
            heartbeat: Duration::from_secs(15),
            keep_events: Duration::from_secs(60),
            drain: Duration::from_secs(20),
        }
    }
}

/// Durable runs of one agent. Clones share them.
#[derive(Clone)]
pub struct Service(Arc<Runs>);

impl Service {
    /// Ends the runs that a crash left in `store`, and starts the tasks that look after it.
    pub async fn start(agent: impl Agent, store: Store, settings: Settings) -> Self {
        Self(Runs::new(Box::new(agent), store, settings).await)
    }

    /// Every route of the API, under the rules of `access`.
    pub fn router(&self, access: &Access) -> Router {
        routes::router(&self.0, access)
    }

    /// Refuses new runs and waits for the active ones, up to [`Settings::drain`]. Those that are left
    /// are cut off, with their partial answers stored. Then the event streams end.
    pub async fn drain(&self) {
        self.0.drain(self.0.settings.drain).await;
    }

    /// Serves `router` until SIGTERM or Ctrl-C, and then [drains](Self::drain). A second signal cuts
    /// the active runs off at once. It raises the process's limit on open files, which is often 1,024.
    pub fn serve(
        &self,
        listener: TcpListener,
        router: Router,
    ) -> impl Future<Output = io::Result<()>> + use<> {
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        // Before the future is polled, so that a signal which comes early is not fatal.
        let (runs, signals) = (Arc::clone(&self.0), listen::Signals::new());
        async move {
            let mut signals = signals?;
            let drained = async move {
                signals.next().await;
                tracing::info!(runs = runs.active(), "Stopping once the active runs have ended.");
                tokio::select! {
                    () = runs.drain(runs.settings.drain) => {}
                    () = signals.next() => runs.drain(Duration::ZERO).await,
                }
            };
            listen::serve_until(listener, router, drained).await
        }
    }
}
