//! The loop: a reply, then its calls, until the model is done or someone else must answer.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use futures_util::StreamExt;
use loquat_core::work::Level;
use loquat_core::{Event, EventKind, Extension, Interrupt, RunInput, RunOutcome, Usage};
use loquat_server::Choice;

use super::attempts::cut_off;
use super::out::Out;
use super::title::Title;
use super::toolbox::Toolbox;
use super::writer::Writer;
use super::{Chunk, Failure, FailureKind, Finish, Model, Reply, Setup, Turn, history};
use crate::{new_id, run_started};

pub struct Run {
    pub setup: Arc<Setup>,
    /// Without its messages, which have become `turns`.
    pub input: RunInput,
    pub out: Out,
    pub turns: Vec<Turn>,
    pub toolbox: Toolbox,
    pub call_ids: HashSet<String>,
    pub model: Model,
    pub level: Option<String>,
    /// The models that may still take over.
    pub fallbacks: VecDeque<Model>,
    pub reads_files: bool,
    pub has_status: bool,
    pub waiting: Waiting,
    told: HashSet<String>,
    usage: Vec<Usage>,
}

/// What the client must answer before the model can go on.
#[derive(Default)]
pub struct Waiting {
    pub approvals: Vec<Interrupt>,
    pub frontend_calls: Vec<String>,
}

pub async fn run(setup: Arc<Setup>, mut input: RunInput, out: Out) {
    out.send(run_started(&input));
    let (model, level, fallbacks) = match setup.models.choose(Choice::of(&input)).await {
        Ok(chosen) => chosen,
        Err(message) => {
            return out.send(EventKind::RunError {
                message,
                code: Some("unknown_model".into()),
                usage: Vec::new(),
            });
        }
    };
    if let Some((id, added)) = history::note_action(&mut input) {
        out.send(Event { metadata: Some(added), ..EventKind::Extension(Extension::Annotate { id }).into() });
    }
    let title = Title::due(&input).filter(|_| setup.titles);
    let toolbox = Toolbox::gather(&setup, &input).await;
    let mut turns = history::turns(std::mem::take(&mut input.messages));
    history::add_context(&mut turns, &input, toolbox.surfaces.custom_components());
    let calls = turns.iter_mut().filter_map(Turn::as_reply).flat_map(|reply| &reply.calls);
    let run = Run {
        call_ids: calls.map(|call| call.id.clone()).collect(),
        setup,
        input,
        out,
        turns,
        toolbox,
        model,
        level,
        fallbacks,
        reads_files: true,
        has_status: false,
        waiting: Waiting::default(),
        told: HashSet::new(),
        usage: Vec::new(),
    };
    run.complete(title).await;
}

impl Run {
    async fn complete(mut self, mut title: Option<Title>) {
        let ended = self.converse(&mut title).await;
        self.toolbox.surfaces.finish().into_iter().for_each(|event| self.out.send(event));
        if let Some(title) = title
            && let Some((title, usage)) = title.finish().await
        {
            self.out.extend(Extension::Title(title));
            self.spend(usage);
        }
        let Self { input: RunInput { thread_id, run_id, .. }, usage, waiting, out, .. } = self;
        let outcome = match waiting {
            Waiting { approvals, .. } if !approvals.is_empty() => Some(RunOutcome::Interrupted(approvals)),
            Waiting { frontend_calls, .. } if frontend_calls.is_empty() => None,
            Waiting { frontend_calls, .. } => {
                Some(RunOutcome::Success { pending_calls: Some(frontend_calls) })
            }
        };
        out.send(match ended {
            Ok(()) => EventKind::RunFinished { thread_id, run_id, outcome, result: None, usage },
            Err(Failure { kind, message }) => {
                let code = if matches!(kind, FailureKind::Passing(_)) {
                    "model_unavailable"
                } else {
                    "model_refused"
                };
                EventKind::RunError { message, code: Some(code.into()), usage }
            }
        });
    }

    async fn converse(&mut self, title: &mut Option<Title>) -> Result<(), Failure> {
        self.resume().await;
        for _ in 0..self.setup.max_rounds {
            if self.waiting.is_some() || !self.round(title).await? {
                return Ok(());
            }
        }
        if !self.waiting.is_some() {
            let rounds = self.setup.max_rounds;
            self.out.notice(
                Level::Warning,
                format!("Stopped at the limit of {rounds} rounds. Send a message to go on."),
            );
        }
        Ok(())
    }

    /// One reply and its calls. It gives whether the model has more to do.
    async fn round(&mut self, title: &mut Option<Title>) -> Result<bool, Failure> {
        let mut chunks = self.open_reply().await?;
        // Only now, so that it does not hold up the answer on a server that does one thing at a time.
        title.iter_mut().for_each(|title| title.start(&self.model));
        let parent = new_id();
        let mut writer = Writer::new(&self.out, &mut self.toolbox, &mut self.call_ids, &parent);
        let end = loop {
            match chunks.next().await.unwrap_or_else(|| Err(cut_off())) {
                Ok(Chunk::Text(delta)) => writer.text(delta),
                Ok(Chunk::Reasoning(delta)) => writer.reasoning(delta),
                Ok(Chunk::Call { id, name }) => writer.call(id, name),
                Ok(Chunk::Arguments { index, delta }) => writer.arguments(index, delta),
                Ok(Chunk::End { finish, usage, echo }) => break Ok((finish, usage, echo)),
                Err(failure) => break Err(failure),
            }
        };
        drop(chunks);
        let mut reply = writer.finish();
        let (finish, usage, echo) = end.inspect_err(|failure| {
            tracing::error!(model = self.model.option.id, "{}", failure.message);
            self.abandon(&reply);
        })?;
        self.spend(usage);
        reply.echo = echo.filter(|_| !reply.calls.is_empty());
        let warning = match finish {
            Finish::Length => "The answer was cut off at the model's length limit.".into(),
            Finish::Stopped(reason) => format!("The provider stopped the answer ({reason:.80})."),
            Finish::Complete if reply.calls.is_empty() => {
                // After a surface has spoken for it, a model may have nothing to add.
                if !reply.text.trim().is_empty() || self.toolbox.surfaces.has_shown() {
                    return Ok(false);
                }
                "The model gave no answer.".into()
            }
            Finish::Complete => {
                let goes_on = self.answer_calls(&mut reply, &parent).await;
                self.turns.push(Turn::Model(reply));
                return Ok(goes_on);
            }
        };
        self.abandon(&reply);
        self.out.notice(Level::Warning, warning);
        Ok(false)
    }

    /// Arguments that were cut short may still be JSON, so no call of such a reply runs.
    fn abandon(&self, reply: &Reply) {
        for call in reply.calls.iter().filter(|call| self.toolbox.is_step(&call.name)) {
            self.out.result(&call.id, &Err("The call was not run, because the reply was cut off.".into()));
        }
    }

    /// Says something once in the run.
    pub fn tell(&mut self, notice: String) {
        if !self.told.contains(&notice) {
            self.out.notice(Level::Info, notice.clone());
            self.told.insert(notice);
        }
    }

    /// One model answers a whole run, so there is one sum.
    fn spend(&mut self, more: Usage) {
        let Some(sum) = self.usage.first_mut() else {
            return self.usage.extend(more.input.or(more.output).map(|_| more));
        };
        for (sum, more) in [
            (&mut sum.input, more.input),
            (&mut sum.output, more.output),
            (&mut sum.total, more.total),
            (&mut sum.reasoning, more.reasoning),
            (&mut sum.cached_input, more.cached_input),
            (&mut sum.cache_write_input, more.cache_write_input),
        ] {
            *sum = more.map(|more| more.saturating_add(sum.unwrap_or(0))).or(*sum);
        }
    }
}

impl Waiting {
    fn is_some(&self) -> bool {
        !self.approvals.is_empty() || !self.frontend_calls.is_empty()
    }
}
