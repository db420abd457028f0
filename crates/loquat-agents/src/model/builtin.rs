//! The tools by which a model asks the person, and suggests what they might say next.

use loquat_core::{Body, Choice, Extension, Question, Questions, Tool};
use serde::Deserialize;
use serde_json::json;

use super::text::one_line;
use super::tool::{define, parse, read};
use crate::new_id;

const MOST_QUESTIONS: usize = 12;
const MOST_FOLLOWUPS: usize = 4;
const FOLLOWUP_CHARS: usize = 200;

pub fn ask_user() -> Tool {
    let question = json!({
        "type": "object",
        "properties": {
            "prompt": { "type": "string" },
            "options": { "type": "array", "items": { "type": "string" }, "description": "None for free text" },
            "multiSelect": { "type": "boolean" },
        },
        "required": ["prompt"],
    });
    let properties =
        json!({ "intro": { "type": "string" }, "questions": { "type": "array", "items": question } });
    define(
        "ask_user",
        "Asks the user one question, or several as a form, when you cannot go on without the answer. It ends your turn.",
        json!({ "type": "object", "properties": properties, "required": ["questions"] }),
    )
}

pub fn suggest_followups() -> Tool {
    let properties = json!({ "prompts": { "type": "array", "items": { "type": "string" } } });
    define(
        "suggest_followups",
        "After your answer, offers up to four short messages that the user might send next. It ends your turn.",
        json!({ "type": "object", "properties": properties, "required": ["prompts"] }),
    )
}

#[derive(Deserialize)]
struct Asking {
    intro: Option<String>,
    questions: Vec<Asked>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    prompt: String,
    options: Option<Vec<String>>,
    multi_select: Option<bool>,
}

pub fn questions(arguments: &str) -> Result<Extension, String> {
    let Asking { intro, questions } = read(parse(arguments)?)?;
    if !(1..=MOST_QUESTIONS).contains(&questions.len())
        || questions.iter().any(|it| it.prompt.trim().is_empty())
    {
        return Err(format!("Give 1 to {MOST_QUESTIONS} questions, each with a prompt."));
    }
    let choice = |(index, label): (usize, String)| Choice { id: index.to_string(), label, detail: None };
    let question = |(index, asked): (usize, Asked)| Question {
        id: index.to_string(),
        prompt: asked.prompt,
        options: asked.options.into_iter().flatten().enumerate().map(choice).collect(),
        multi_select: asked.multi_select == Some(true),
        allow_other: true,
        other_placeholder: None,
    };
    let form_id = (questions.len() > 1).then(new_id);
    let card =
        Questions { form_id, intro, questions: questions.into_iter().enumerate().map(question).collect() };
    Ok(Extension::Card { id: new_id(), body: Body::Questions(Box::new(card)) })
}

pub fn followups(arguments: &str) -> Result<Extension, String> {
    let prompts: Vec<String> = read(parse(arguments)?["prompts"].take())?;
    let prompts = prompts.iter().map(|prompt| one_line(prompt, FOLLOWUP_CHARS)).filter(|it| !it.is_empty());
    Ok(Extension::Followups(prompts.take(MOST_FOLLOWUPS).collect()))
}
