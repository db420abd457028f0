//! A conversation as a reader sees it, which both documents are written from.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use loquat_core::work::diff::Line;
use loquat_core::work::{Call, Notice, Plan};
use loquat_core::{Body, Conversation, Key, Media, MediaKind, Message, Role, RunStatus, Source};
use serde_json::Value;

use super::work;

/// Subagents that are nested deeper than this get turns of their own.
const MAX_DEPTH: usize = 8;

pub struct Outline<'a> {
    pub title: Option<&'a str>,
    pub turns: Vec<Turn<'a>>,
    /// Why the last run did not simply finish.
    pub ending: Option<String>,
}

/// All that one speaker said in a row.
pub struct Turn<'a> {
    pub role: Role,
    pub speaker: String,
    pub blocks: Vec<Block<'a>>,
}

pub enum Block<'a> {
    Markdown(Cow<'a, str>),
    Plain(&'a str),
    Code {
        caption: &'static str,
        language: &'static str,
        text: String,
    },
    Media(&'a Media),
    Aside(Aside<'a>),
    /// What a program printed, with its escape sequences.
    Terminal(&'a str),
    Patch {
        path: String,
        lines: Vec<Line>,
    },
    Plan(Plan),
    Notice(Notice),
    Facts(Vec<(&'static str, String)>),
    Divider(String),
}

/// Reasoning, a tool call or an activity: detail that a page folds away.
#[derive(Default)]
pub struct Aside<'a> {
    pub title: String,
    /// The file or the command.
    pub subject: String,
    /// How it ended.
    pub note: String,
    pub failed: bool,
    pub is_open: bool,
    pub blocks: Vec<Block<'a>>,
}

struct Builder<'a> {
    conversation: &'a Conversation,
    /// The messages of each subagent whose call has not been reached.
    subagents: HashMap<&'a str, Vec<Key>>,
    /// The messages that have been given a place, which may be inside a call.
    shown: HashSet<*const Message>,
}

pub fn of(conversation: &Conversation, ending: Option<String>) -> Outline<'_> {
    let mut builder = Builder { conversation, subagents: HashMap::new(), shown: HashSet::new() };
    for &key in conversation.path() {
        if let Some(subagent) =
            conversation.entry(key).message.details.get().and_then(|details| details.subagent.as_ref())
        {
            builder.subagents.entry(subagent).or_default().push(key);
        }
    }
    let mut turns: Vec<Turn> = Vec::new();
    for &key in conversation.path() {
        let mut blocks = builder.blocks(key, 0);
        let (role, speaker) = speaker(&conversation.entry(key).message);
        match turns.last_mut() {
            _ if blocks.is_empty() => {}
            // A session's card is nobody's.
            _ if matches!(blocks[..], [Block::Facts(_)]) => {
                turns.push(Turn { role: Role::Activity, speaker: "Session".into(), blocks })
            }
            Some(turn) if role == Role::Assistant && turn.speaker == speaker => {
                turn.blocks.append(&mut blocks)
            }
            _ => turns.push(Turn { role, speaker, blocks }),
        }
    }
    turns.iter_mut().for_each(|turn| keep_last_plan(&mut turn.blocks));
    Outline { title: conversation.title(), turns, ending }
}

/// Each change of a plan gives all of it anew.
fn keep_last_plan(blocks: &mut Vec<Block>) {
    let mut left = blocks.iter().filter(|block| matches!(block, Block::Plan(_))).count();
    blocks.retain(|block| {
        left -= usize::from(matches!(block, Block::Plan(_)));
        left == 0 || !matches!(block, Block::Plan(_))
    });
}

impl<'a> Builder<'a> {
    fn blocks(&mut self, key: Key, depth: usize) -> Vec<Block<'a>> {
        let (conversation, mut blocks) = (self.conversation, Vec::new());
        let message = &conversation.entry(key).message;
        if !self.shown.insert(message) {
            return blocks;
        }
        if message.role == Role::Tool {
            return vec![tool("Tool result".into(), "", Some(message))];
        }
        for part in &message.parts {
            let block = match &part.body {
                Body::Text(text) if text.trim().is_empty() => continue,
                Body::Text(text) => match message.role {
                    Role::Assistant => Block::Markdown(text.into()),
                    Role::Reasoning => aside("Reasoning".into(), vec![Block::Markdown(text.into())]),
                    _ => Block::Plain(text),
                },
                Body::Media(media) => Block::Media(media),
                Body::ToolCall(call) => {
                    let result = conversation.result_for(key, &call.id);
                    self.shown.extend(result.map(std::ptr::from_ref));
                    match Call::of(part) {
                        Some(work) => {
                            let nested = self.subagent(work.subagent.as_deref(), depth);
                            work::call(call, work, result, nested)
                        }
                        None => tool(format!("Tool: {}", call.name), &call.arguments, result),
                    }
                }
                Body::Citation(citation) => {
                    let lines = citation.title.iter().chain(&citation.url).map(|line| Block::Plain(line));
                    aside("Source".into(), lines.collect())
                }
                Body::Questions(card) => {
                    blocks.extend(card.intro.as_deref().map(Block::Plain));
                    for question in &card.questions {
                        let options = question.options.iter().map(|option| Block::Plain(&option.label));
                        blocks.push(aside(format!("Question: {}", question.prompt), options.collect()));
                    }
                    continue;
                }
                Body::Activity(activity) => work::report(activity).unwrap_or_else(|| {
                    aside(
                        format!("Activity: {}", activity.kind),
                        vec![code("Content", &activity.content.to_string())],
                    )
                }),
            };
            blocks.push(block);
        }
        blocks
    }

    fn subagent(&mut self, id: Option<&str>, depth: usize) -> Vec<Block<'a>> {
        let keys =
            id.filter(|_| depth < MAX_DEPTH).and_then(|id| self.subagents.remove(id)).unwrap_or_default();
        let mut blocks = keys.into_iter().flat_map(|key| self.blocks(key, depth + 1)).collect();
        keep_last_plan(&mut blocks);
        blocks
    }
}

/// What to call a file, and where it is if that is an address.
pub fn describe(media: &Media) -> (String, Option<&str>) {
    let kind = match media.kind {
        MediaKind::Image => "Image",
        MediaKind::Audio => "Audio",
        MediaKind::Video => "Video",
        MediaKind::Document => "Document",
    };
    let label = media.mime_type.as_ref().map_or(kind.into(), |mime_type| format!("{kind} ({mime_type})"));
    let Source::Url(url) = &media.source else { return (label, None) };
    (label, loquat_markdown::url::link_target(url).map(|_| url.as_str()))
}

fn speaker(message: &Message) -> (Role, String) {
    let (role, title) = match message.role {
        Role::User => (Role::User, "User"),
        Role::System => (Role::System, "System"),
        Role::Developer => (Role::Developer, "Developer"),
        Role::Assistant | Role::Tool | Role::Reasoning | Role::Activity => (Role::Assistant, "Assistant"),
    };
    let details = message.details.get();
    let name = details.and_then(|details| details.name.as_ref());
    let speaker = match (details.and_then(|details| details.subagent.as_ref()), name) {
        (Some(subagent), name) => format!("Subagent ({})", name.unwrap_or(subagent)),
        (None, Some(name)) => format!("{title} ({name})"),
        (None, None) => title.into(),
    };
    (role, speaker)
}

fn aside(title: String, blocks: Vec<Block<'_>>) -> Block<'_> {
    Block::Aside(Aside { title, blocks, ..Aside::default() })
}

fn tool<'a>(title: String, arguments: &str, result: Option<&'a Message>) -> Block<'a> {
    let mut blocks = Vec::new();
    if !arguments.trim().is_empty() {
        blocks.push(code("Arguments", arguments));
    }
    blocks.extend(result.iter().flat_map(|result| &result.parts).filter_map(|part| match &part.body {
        Body::Text(text) if !text.is_empty() => Some(code("Result", text)),
        Body::Media(media) => Some(Block::Media(media)),
        _ => None,
    }));
    let error = result.and_then(Message::error);
    blocks.extend(error.map(|error| code("Error", error)));
    let status = match result {
        None => " (no result)",
        Some(_) if error.is_some() => " (failed)",
        Some(_) => "",
    };
    Block::Aside(Aside { title: title + status, failed: error.is_some(), blocks, ..Aside::default() })
}

/// Compact JSON is indented, unless reading and writing it would change more than its spaces.
pub fn code(caption: &'static str, text: &str) -> Block<'static> {
    let Ok(value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) else {
        return Block::Code { caption, language: "", text: text.into() };
    };
    let indented = format!("{value:#}");
    let unspaced = |text: &str| text.split_ascii_whitespace().collect::<String>();
    let text = if unspaced(&indented) == unspaced(text) { indented } else { text.into() };
    Block::Code { caption, language: "json", text }
}

pub fn ending(status: &RunStatus) -> Option<String> {
    Some(match status {
        RunStatus::Finished => return None,
        RunStatus::Cancelled => "Stopped.".into(),
        RunStatus::NotStarted | RunStatus::Open => "The stream was cut off here.".into(),
        RunStatus::Failed { message, .. } => format!("The run failed: {message}"),
        RunStatus::Interrupted(interrupts) => {
            let questions = interrupts.iter().filter_map(|interrupt| interrupt.message.as_deref());
            ["The agent is waiting for an answer."].into_iter().chain(questions).collect::<Vec<_>>().join(" ")
        }
    })
}
