//! Gets a model to start a reply: by waiting, by showing it less, or by asking another.
//!
//! Invariant: a request is repeated only while nothing of its reply has been shown, and another model is
//! asked only while nothing of the run has.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use loquat_core::Extension;

use super::run::Run;
use super::window::{BYTES_PER_TOKEN, fit, has_files, size};
use super::{Chunk, Chunks, Failure, FailureKind, Request};

/// A provider that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_THREADS_REMEMBERED: usize = 10_000;
const PARTIAL: &str = "The start of this conversation is left out, because it is too long.";

/// What a model has been found to take.
#[derive(Clone, Copy)]
struct Limits {
    bytes: usize,
    reads_files: bool,
}

/// By thread and model, so that one person's odd message costs nobody else their history.
#[derive(Default)]
pub struct Learned(Mutex<HashMap<(String, String), usize>>);

impl Learned {
    fn sizes(&self) -> MutexGuard<'_, HashMap<(String, String), usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&self, thread: &str) {
        self.sizes().retain(|(known, _), _| known != thread);
    }

    fn note(&self, key: (String, String), bytes: usize) {
        let mut sizes = self.sizes();
        if sizes.len() >= MOST_THREADS_REMEMBERED {
            sizes.clear();
        }
        sizes.insert(key, bytes);
    }
}

pub fn cut_off() -> Failure {
    let message = "The model's stream ended before the answer was complete.".into();
    Failure { kind: FailureKind::Passing(None), message }
}

impl Run {
    /// A reply whose first chunk has come.
    pub async fn open_reply(&mut self) -> Result<Chunks, Failure> {
        let mut failures = Vec::new();
        loop {
            let failure = match self.ask_model().await {
                Ok(chunks) => {
                    if let Some(first) = failures.first() {
                        self.tell(format!("{} answered instead. {first}", self.model.label()));
                    }
                    self.fallbacks.clear();
                    return Ok(chunks);
                }
                Err(failure) => failure,
            };
            tracing::error!(model = self.model.option.id, "{}", failure.message);
            failures.push(format!("{}: {}", self.model.label(), failure.message));
            let Some(next) = self.fallbacks.pop_front() else {
                let message = if failures.len() == 1 { failure.message } else { failures.join(" ") };
                return Err(Failure { message, kind: failure.kind });
            };
            self.out.status(format!("Switching to {}", next.label()), None);
            (self.level, self.model) = (next.option.default_thinking_level.clone(), next);
            (self.has_status, self.reads_files) = (true, true);
        }
    }

    async fn ask_model(&mut self) -> Result<Chunks, Failure> {
        let key = (self.input.thread_id.clone(), self.model.option.id.clone());
        let known = self.setup.learned.sizes().get(&key).copied().unwrap_or_else(|| self.room());
        let mut limits = Limits { bytes: known, reads_files: self.reads_files };
        let (mut attempt, mut refused_size, mut refusal) = (1, usize::MAX, String::new());
        // What a file takes is a guess, so its refusal says little of the window.
        let mut blames_files = false;
        loop {
            let fitted = fit(&self.turns, limits.bytes, limits.reads_files);
            let (sent, sent_files, losses) = (size(&fitted.turns), has_files(&fitted.turns), fitted.losses());
            if sent >= refused_size && sent_files {
                (limits, refused_size) = (Limits { bytes: known, reads_files: false }, usize::MAX);
                continue;
            }
            if sent >= refused_size {
                let message =
                    format!("The message and the tools do not fit in the context window. {refusal}");
                return Err(Failure { kind: FailureKind::Lasting, message });
            }
            let chunks = self.model.provider.reply(&Request {
                model: &self.model.name,
                system: &self.system(fitted.is_partial()),
                turns: &fitted.turns,
                tools: if self.model.takes_tools { &self.toolbox.definitions } else { &[] },
                thinking_level: self.level.as_deref(),
                max_output: self.model.max_output,
            });
            let failure = match first_chunk(chunks).await {
                Ok(chunks) => {
                    if limits.bytes < known && !blames_files {
                        self.setup.learned.note(key, limits.bytes);
                    }
                    if std::mem::take(&mut self.has_status) {
                        self.out.extend(Extension::Status(None));
                    }
                    self.reads_files = limits.reads_files;
                    losses.into_iter().for_each(|loss| self.tell(loss));
                    return Ok(chunks);
                }
                Err(failure) => failure,
            };
            match failure.kind {
                FailureKind::TooLong => {
                    (refused_size, refusal) = (sent, failure.message);
                    blames_files |= sent_files;
                    limits.bytes = sent.min(limits.bytes) / 3 * 2;
                }
                FailureKind::Files if sent_files => limits.reads_files = false,
                FailureKind::Passing(asked)
                    if attempt < self.setup.attempts && asked <= Some(LONGEST_WAIT) =>
                {
                    let wait = asked.unwrap_or_else(|| back_off(self.setup.first_wait, attempt));
                    attempt += 1;
                    tracing::warn!(model = self.model.option.id, attempt, "{}", failure.message);
                    self.out.status("Retrying".into(), Some(attempt.into()));
                    self.has_status = true;
                    tokio::time::sleep(wait).await;
                }
                _ => return Err(failure),
            }
        }
    }

    fn system(&self, is_partial: bool) -> String {
        let tools = if self.model.takes_tools { self.toolbox.surfaces.instructions() } else { String::new() };
        let parts = [self.setup.system.trim(), tools.trim(), if is_partial { PARTIAL } else { "" }];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// How many bytes of conversation leave room for the instructions, the tools and a reply.
    fn room(&self) -> usize {
        let Some(window) = self.model.context_window else { return usize::MAX };
        let reply = self.model.max_output.map_or(window / 4, |most| (most as usize).min(window / 2));
        let tool = |tool: &loquat_core::Tool| {
            tool.name.len()
                + tool.description.len()
                + tool.parameters.as_ref().map_or(0, |it| it.to_string().len())
        };
        let tools: usize = self.toolbox.definitions.iter().filter(|_| self.model.takes_tools).map(tool).sum();
        (window - reply).saturating_mul(BYTES_PER_TOKEN).saturating_sub(self.system(true).len() + tools)
    }
}

async fn first_chunk(mut chunks: Chunks) -> Result<Chunks, Failure> {
    loop {
        match chunks.next().await.ok_or_else(cut_off)?? {
            Chunk::Text(text) | Chunk::Reasoning(text) if text.is_empty() => {}
            first => return Ok(stream::iter([Ok(first)]).chain(chunks).boxed()),
        }
    }
}

/// Doubles, with up to a quarter more at random, so that runs which failed together do not return together.
fn back_off(first: Duration, attempt: u32) -> Duration {
    let jitter = f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 1024.0;
    first.saturating_mul(2_u32.saturating_pow(attempt - 1)).min(LONGEST_WAIT).mul_f64(1.0 + jitter)
}
