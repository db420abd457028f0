//! Names a thread, while its first answer is written.

use std::time::Duration;

use futures_util::StreamExt;
use loquat_core::{Role, RunInput, Usage};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::text::one_line;
use super::{Chunk, Chunks, Content, Model, Request, Turn};

/// How long the end of a run waits for it. The thread's first words remain its title otherwise.
const GRACE: Duration = Duration::from_secs(3);
const QUESTION_CHARS: usize = 1000;
const TITLE_CHARS: usize = 80;
/// Enough for a model that reasons first.
const MAX_TOKENS: u32 = 2048;
const INSTRUCTIONS: &str = "Write a title of at most six words for a chat that begins with the user's message, in \
                            the language of that message. Do not answer the message. Write only the title.";

pub struct Title {
    question: Option<String>,
    /// Dropping it aborts the request.
    task: JoinSet<Option<(String, Usage)>>,
}

impl Title {
    /// One, if this is the thread's first turn.
    pub fn due(input: &RunInput) -> Option<Self> {
        let mut spoken = input.messages.iter().filter(|it| matches!(it.role, Role::User | Role::Assistant));
        let first = spoken.next().filter(|first| first.role == Role::User && spoken.next().is_none())?;
        let question = Some(one_line(&first.text(), QUESTION_CHARS)).filter(|question| !question.is_empty());
        question.is_some().then(|| Self { question, task: JoinSet::new() })
    }

    pub fn start(&mut self, model: &Model) {
        let Some(question) = self.question.take() else { return };
        self.task.spawn(read(model.provider.reply(&Request {
            model: &model.name,
            system: INSTRUCTIONS,
            turns: &[Turn::User(vec![Content::Text(question)])],
            tools: &[],
            thinking_level: model.option.thinking_levels.first().map(String::as_str),
            max_output: Some(model.max_output.map_or(MAX_TOKENS, |most| most.min(MAX_TOKENS))),
        })));
    }

    pub async fn finish(mut self) -> Option<(String, Usage)> {
        timeout(GRACE, self.task.join_next()).await.ok()??.ok()?
    }
}

async fn read(mut chunks: Chunks) -> Option<(String, Usage)> {
    let mut text = String::new();
    // What runs on is an answer, as small models give, and no title.
    while text.trim().chars().count() <= TITLE_CHARS {
        match chunks.next().await?.ok()? {
            Chunk::Text(delta) => text += &delta,
            Chunk::End { usage, .. } => {
                let line = text.trim().lines().next()?;
                let title = line.trim_matches(|it: char| it.is_whitespace() || "\"“”„*#`.".contains(it));
                return (!title.is_empty()).then(|| (title.into(), usage));
            }
            _ => {}
        }
    }
    None
}
