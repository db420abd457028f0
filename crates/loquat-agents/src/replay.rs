//! A recording as an agent.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use loquat_core::{Body, Event, EventKind, Message, Role, RunInput, RunOutcome, SubagentOutcome};
use loquat_server::{Agent, Cancel, Events};
use loquat_wire::{Collected, recording};

use crate::{new_id, pace};

/// Past this many threads, every thread starts over.
const MAX_THREADS: usize = 100_000;

/// Answers each turn of a thread with the next run of a recording, and starts over after the last.
pub struct Replay {
    runs: Vec<Vec<Event>>,
    /// By a hash of the thread id, which a client can make as long as it likes.
    threads: Mutex<HashMap<u64, Lap>>,
    hasher: RandomState,
}

/// One pass of one thread through the recording.
#[derive(Clone, Default)]
struct Lap {
    next_run: usize,
    /// Ends every id, so that none repeats one of an earlier pass.
    suffix: String,
    /// How many messages came before the pass. A recorded snapshot leaves them in place.
    earlier: usize,
}

impl Replay {
    /// Reads a recording in any known format. The error is one line.
    pub fn new(recording: &[u8]) -> Result<Self, String> {
        let mut decoded = Collected::default();
        recording::decode(recording, &mut decoded).map_err(|unknown| unknown.to_string())?;
        let runs = decoded.events.chunk_by(|_, next| !matches!(next.kind, EventKind::RunStarted { .. }));
        let runs: Vec<_> = runs.map(<[Event]>::to_vec).collect();
        if runs.is_empty() {
            return Err("it holds no events".into());
        }
        Ok(Self { runs, threads: Mutex::default(), hasher: RandomState::new() })
    }

    fn advance(&self, input: &RunInput) -> Lap {
        let mut threads = self.threads.lock().unwrap_or_else(PoisonError::into_inner);
        if threads.len() >= MAX_THREADS {
            threads.clear();
        }
        let lap = threads.entry(self.hasher.hash_one(&input.thread_id)).or_default();
        if lap.next_run == 0 {
            lap.earlier =
                input.messages.iter().rposition(|message| message.role != Role::User).map_or(0, |at| at + 1);
            lap.suffix = if lap.earlier == 0 { String::new() } else { format!("-{}", &new_id()[..8]) };
        }
        let current = lap.clone();
        lap.next_run = (lap.next_run + 1) % self.runs.len();
        current
    }
}

impl Agent for Replay {
    fn run(&self, input: RunInput, _: Cancel) -> Events {
        let lap = self.advance(&input);
        let mut events = self.runs[lap.next_run].clone();
        for event in &mut events {
            for id in event.subagent.iter_mut().chain(ids(&mut event.kind)) {
                id.push_str(&lap.suffix);
            }
            match &mut event.kind {
                // The recorded input is left out: the question is the one that was just asked.
                started @ EventKind::RunStarted { .. } => {
                    *started = crate::run_started(&input);
                    // These name the recorded answer, and a client needs a new name for each.
                    if let Some(metadata) = &mut event.metadata {
                        metadata.retain(|key, _| key != "turnId" && key != "ai-sdk.id");
                    }
                }
                EventKind::RunFinished { thread_id, run_id, .. } => {
                    (*thread_id, *run_id) = (input.thread_id.clone(), input.run_id.clone());
                }
                EventKind::MessagesSnapshot(messages) => {
                    messages.splice(..0, input.messages.iter().take(lap.earlier).cloned());
                }
                _ => {}
            }
        }
        pace::play(events)
    }
}

/// Every id in an event that names a message, a call, a subagent or an interrupt.
fn ids(kind: &mut EventKind) -> Vec<&mut String> {
    use EventKind::*;
    use loquat_core::Extension::*;
    match kind {
        TextStart { id, .. }
        | TextDelta { id, .. }
        | TextEnd { id, .. }
        | ToolCallArgs { id, .. }
        | ToolCallEnd { id }
        | ReasoningStarted { id }
        | ReasoningFinished { id }
        | Encrypted { id, .. }
        | ActivitySnapshot { id, .. }
        | ActivityDelta { id, .. }
        | Extension(Card { id, .. } | ToolNote { id, .. } | Rewrite { id, .. } | Annotate { id })
        | SubagentError { id, .. } => vec![id],
        Extension(Retract(ids)) => ids.iter_mut().collect(),
        ToolCallStart { id, parent_id, .. } => parent_id.iter_mut().chain([id]).collect(),
        ToolResult { id, call_id, .. } => vec![id, call_id],
        MessagesSnapshot(messages) => messages.iter_mut().flat_map(message_ids).collect(),
        SubagentStarted(subagent) => {
            let parents = [
                &mut subagent.parent_subagent,
                &mut subagent.parent_tool_call_id,
                &mut subagent.parent_message_id,
            ];
            parents.into_iter().flatten().chain([&mut subagent.id]).collect()
        }
        SubagentFinished { id, outcome: Some(SubagentOutcome::Suspended { interrupt_ids }), .. } => {
            interrupt_ids.iter_mut().flatten().chain([id]).collect()
        }
        SubagentFinished { id, .. } => vec![id],
        RunFinished { outcome: Some(RunOutcome::Success { pending_calls }), .. } => {
            pending_calls.iter_mut().flatten().collect()
        }
        RunFinished { outcome: Some(RunOutcome::Interrupted(interrupts)), .. } => interrupts
            .iter_mut()
            .flat_map(|asked| [Some(&mut asked.id), asked.tool_call_id.as_mut(), asked.subagent.as_mut()])
            .flatten()
            .collect(),
        RunStarted { .. }
        | RunFinished { .. }
        | RunError { .. }
        | StepStarted { .. }
        | StepFinished { .. }
        | StateSnapshot(_)
        | StateDelta(_)
        | Extension(Status(_) | Followups(_) | Title(_) | CanRetry(_))
        | Custom { .. }
        | Raw { .. } => Vec::new(),
    }
}

fn message_ids(message: &mut Message) -> impl Iterator<Item = &mut String> {
    let details = message.details.edit();
    let calls = message.parts.iter_mut().filter_map(|part| match &mut part.body {
        Body::ToolCall(call) => Some(&mut call.id),
        _ => None,
    });
    calls.chain([&mut message.id]).chain(&mut details.tool_call_id).chain(&mut details.subagent)
}
