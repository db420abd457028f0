//! A conversation as a reader sees it, which both documents are written from.

use std::collections::HashSet;

use loquat_core::{Body, Conversation, Media, MediaKind, Message, Role, RunStatus, Source};
use serde_json::Value;

pub struct Outline<'a> {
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
    Markdown(&'a str),
    Plain(&'a str),
    Code {
        caption: &'static str,
        language: &'static str,
        text: String,
    },
    Media(&'a Media),
    /// Reasoning, a tool call or an activity: detail that a page folds away.
    Aside {
        title: String,
        failed: bool,
        blocks: Vec<Block<'a>>,
    },
}

pub fn of(conversation: &Conversation) -> Outline<'_> {
    let mut turns: Vec<Turn> = Vec::new();
    let mut results_shown = HashSet::new();
    for &key in conversation.path() {
        let message = &conversation.entry(key).message;
        let mut blocks = Vec::new();
        if message.role != Role::Tool {
            for part in &message.parts {
                let block = match &part.body {
                    Body::Text(text) if text.trim().is_empty() => continue,
                    Body::Text(text) => match message.role {
                        Role::Assistant => Block::Markdown(text),
                        Role::Reasoning => aside("Reasoning".into(), vec![Block::Markdown(text)]),
                        _ => Block::Plain(text),
                    },
                    Body::Media(media) => Block::Media(media),
                    Body::ToolCall(call) => {
                        let result = conversation.result_for(key, &call.id);
                        results_shown.extend(result.map(std::ptr::from_ref));
                        tool(format!("Tool: {}", call.name), &call.arguments, result)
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
                    Body::Activity(activity) => aside(
                        format!("Activity: {}", activity.kind),
                        vec![code("Content", &activity.content.to_string())],
                    ),
                };
                blocks.push(block);
            }
        } else if !results_shown.contains(&std::ptr::from_ref(message)) {
            blocks.push(tool("Tool result".into(), "", Some(message)));
        }
        let (role, speaker) = speaker(message);
        match turns.last_mut() {
            Some(turn) if role == Role::Assistant && turn.speaker == speaker => {
                turn.blocks.append(&mut blocks)
            }
            _ if blocks.is_empty() => {}
            _ => turns.push(Turn { role, speaker, blocks }),
        }
    }
    Outline { turns, ending: ending(&conversation.run().status) }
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
    Block::Aside { title, failed: false, blocks }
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
    Block::Aside { title: title + status, failed: error.is_some(), blocks }
}

/// Compact JSON is indented, unless reading and writing it would change more than its spaces.
fn code(caption: &'static str, text: &str) -> Block<'static> {
    let Ok(value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) else {
        return Block::Code { caption, language: "", text: text.into() };
    };
    let indented = format!("{value:#}");
    let unspaced = |text: &str| text.split_ascii_whitespace().collect::<String>();
    let text = if unspaced(&indented) == unspaced(text) { indented } else { text.into() };
    Block::Code { caption, language: "json", text }
}

fn ending(status: &RunStatus) -> Option<String> {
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
