//! The JSON of the `loquat.*` events and cards. Citations, questions and followups have AgentKit's
//! shapes, and a status has that of `agentic-sse`.

use loquat_core::{Body, Channel, Choice, Citation, Extension, Question, Questions, Status};
use serde_json::Value;

use crate::ag_ui::{read_media, write_media};
use crate::json::{Object, Writer};

/// The names of the events, after `loquat.`.
const NAMES: &str = "status followups title retry tool rewrite retract metadata citation questions file";

/// Reads the event `name` from a field of `object`, unless it is not one of Loquat's. A card's id may
/// be empty.
pub(crate) fn read_field(name: &str, object: &mut Object, field: &'static str) -> Option<Extension> {
    let (short, mut found) = (name.strip_prefix("loquat.")?, None);
    if NAMES.split(' ').any(|known| known == short) {
        object.child(field, &mut |object| found = read(short, object));
    }
    found
}

fn read(name: &str, object: &mut Object) -> Option<Extension> {
    Some(match name {
        "status" => Extension::Status(object.peek("step").is_some().then(|| status(object))),
        "followups" => followups(object),
        "title" => Extension::Title(object.string("title")),
        "retry" => Extension::CanRetry(object.boolean("canRetry").unwrap_or(true)),
        "tool" => Extension::ToolNote {
            id: object.string("toolCallId"),
            label: object.optional("label"),
            summary: object.optional("summary"),
            preview: object.optional("preview"),
        },
        "rewrite" => {
            let channel = match &*object.tag("of") {
                "arguments" => None,
                "reasoning" => Some(Channel::Reasoning),
                _ => Some(Channel::Text),
            };
            Extension::Rewrite { id: object.string("id"), channel, text: object.string("text") }
        }
        "retract" => Extension::Retract(object.strings("messageIds").unwrap_or_default()),
        "metadata" => Extension::Annotate { id: object.string("messageId") },
        "citation" => card(citation(object), object),
        "questions" => card(form(object), object),
        _ => card(read_media(object)?, object),
    })
}

fn card(body: Body, object: &mut Object) -> Extension {
    Extension::Card { id: object.optional("messageId").unwrap_or_default(), body }
}

/// Whether an activity of this type is a card.
pub(crate) fn is_card(name: &str) -> bool {
    matches!(name, "loquat.citation" | "loquat.questions" | "loquat.file")
}

pub(crate) fn status(object: &mut Object) -> Status {
    Status { text: object.string("step"), round: object.count("round"), attempt: object.count("attempt") }
}

pub(crate) fn followups(object: &mut Object) -> Extension {
    object.require("prompts");
    Extension::Followups(object.strings("prompts").unwrap_or_default())
}

pub(crate) fn citation(object: &mut Object) -> Body {
    Body::Citation(Box::new(Citation { title: object.optional("title"), url: object.optional("url") }))
}

pub(crate) fn form(object: &mut Object) -> Body {
    let (form_id, intro, mut questions) = (object.optional("id"), object.optional("intro"), Vec::new());
    object.require("questions");
    object.each("questions", "a question", &mut |object| questions.push(question(object)));
    Body::Questions(Box::new(Questions { form_id, intro, questions }))
}

pub(crate) fn question(object: &mut Object) -> Question {
    let mut options = Vec::new();
    object.each("options", "an option", &mut |option| {
        options.push(Choice {
            id: option.string("id"),
            label: option.string("label"),
            detail: option.optional("detail"),
        });
    });
    Question {
        id: object.string("id"),
        prompt: object.string("prompt"),
        options,
        multi_select: object.boolean("multiSelect").unwrap_or(false),
        allow_other: object.boolean("allowOther").unwrap_or(true),
        other_placeholder: object.optional("otherPlaceholder"),
    }
}

pub(crate) fn name(extension: &Extension) -> &'static str {
    match extension {
        Extension::Status(_) => "loquat.status",
        Extension::Followups(_) => "loquat.followups",
        Extension::Title(_) => "loquat.title",
        Extension::CanRetry(_) => "loquat.retry",
        Extension::Card { body, .. } => card_name(body),
        Extension::ToolNote { .. } => "loquat.tool",
        Extension::Rewrite { .. } => "loquat.rewrite",
        Extension::Retract(_) => "loquat.retract",
        Extension::Annotate { .. } => "loquat.metadata",
    }
}

pub(crate) fn card_name(body: &Body) -> &'static str {
    match body {
        Body::Citation(_) => "loquat.citation",
        Body::Questions(_) => "loquat.questions",
        _ => "loquat.file",
    }
}

/// Writes the fields of an event's value.
pub(crate) fn write(writer: &mut Writer, extension: &Extension) {
    match extension {
        Extension::Status(None) => writer,
        Extension::Status(Some(status)) => writer
            .text("step", &status.text)
            .any("round", status.round.map(Value::from).as_ref())
            .any("attempt", status.attempt.map(Value::from).as_ref()),
        Extension::Followups(prompts) => {
            writer.list("prompts", prompts, |writer, prompt| writer.string(prompt))
        }
        Extension::Title(title) => writer.text("title", title),
        Extension::CanRetry(can_retry) => writer.flag("canRetry", *can_retry),
        Extension::Card { id, body } => {
            write_card(writer.text("messageId", id), body);
            writer
        }
        Extension::ToolNote { id, label, summary, preview } => writer
            .text("toolCallId", id)
            .optional("label", label)
            .optional("summary", summary)
            .optional("preview", preview),
        Extension::Rewrite { id, channel, text } => {
            let of = match channel {
                Some(Channel::Text) => "text",
                Some(Channel::Reasoning) => "reasoning",
                None => "arguments",
            };
            writer.text("id", id).text("of", of).text("text", text)
        }
        Extension::Retract(ids) => writer.list("messageIds", ids, |writer, id| writer.string(id)),
        Extension::Annotate { id } => writer.text("messageId", id),
    };
}

/// Writes the fields of a card's content.
pub(crate) fn write_card(writer: &mut Writer, body: &Body) {
    match body {
        Body::Citation(citation) => {
            writer.optional("title", &citation.title).optional("url", &citation.url);
        }
        Body::Questions(card) => {
            writer.optional("id", &card.form_id).optional("intro", &card.intro);
            writer.list("questions", &card.questions, write_question);
        }
        Body::Media(media) => write_media(writer, media),
        Body::Text(_) | Body::ToolCall(_) | Body::Activity(_) => {}
    }
}

pub(crate) fn write_question(writer: &mut Writer, question: &Question) {
    writer.open(b'{').text("id", &question.id).text("prompt", &question.prompt);
    writer.list("options", &question.options, |writer, option| {
        writer.open(b'{').text("id", &option.id).text("label", &option.label);
        writer.optional("detail", &option.detail).close(b'}');
    });
    writer.flag("multiSelect", question.multi_select).flag("allowOther", question.allow_other);
    writer.optional("otherPlaceholder", &question.other_placeholder).close(b'}');
}
