//! Reads AgentKit's frames.

use loquat_core::{Body, Channel, EventKind, Extension, Metadata, Questions};
use serde_json::Value;

use super::CANCELLED;
use crate::decoder::Read;
use crate::extension;
use crate::json::Object;
use crate::named::{self, Answer};
use crate::report::quote;
use crate::turn::{self, Frames, Turn};

pub(crate) fn reader() -> Box<dyn Read + Send> {
    turn::Reader::boxed(Box::<Reader>::default())
}

#[derive(Default)]
struct Reader(Answer);

impl Frames for Reader {
    fn is_named(&self) -> bool {
        true
    }

    fn delta_field(&self, name: &str) -> &'static str {
        if name == "token" { "delta" } else { "" }
    }

    fn read(&mut self, name: &str, frame: &mut Object, turn: &mut Turn) {
        let answer = &mut self.0;
        match name {
            "loaded" => {
                let id = frame.peek("turnId").map(String::from);
                frame.require("turnId");
                turn.usage.provider = frame.peek("provider").map(String::from);
                turn.usage.model = frame.peek("model").map(String::from);
                turn.begin(id.as_deref(), frame.rest(""));
            }
            "token" => answer.say(turn, Channel::Text, frame.string("delta")),
            "tool" => {
                let name = frame.tag("name");
                match &*frame.tag("phase") {
                    "start" => answer.start_call(turn, &name, String::new(), frame.optional("label")),
                    "end" => answer.end_call(turn, &name, None),
                    _ => frame.wrong("phase", "start or end"),
                }
            }
            "question" | "questionForm" => {
                let field = if name == "question" { "question" } else { "form" };
                frame.require(field);
                frame.child(field, &mut |object| {
                    let body = if field == "form" {
                        object.require("id");
                        extension::form(object)
                    } else {
                        let questions = vec![extension::question(object)];
                        Body::Questions(Box::new(Questions { form_id: None, intro: None, questions }))
                    };
                    answer.pause(turn);
                    turn.card(body, Metadata::new());
                });
            }
            "followups" => turn.extend(extension::followups(frame)),
            "citation" => drop(turn.card(extension::citation(frame), Metadata::new())),
            "usage" => {
                (turn.usage.input, turn.usage.output) =
                    (frame.count("inputTokens"), frame.count("outputTokens"));
            }
            "heartbeat" => {
                frame.require("seq");
            }
            "message" => {
                if frame.require("text") {
                    answer.replace(turn, frame.string("text"));
                }
            }
            "done" | "error" => {
                if !turn.ending.is_due {
                    turn.begin(frame.peek("turnId"), Metadata::new());
                }
                if name == "error" {
                    let code = frame.string("code");
                    turn.ending.cancelled = code == CANCELLED;
                    if code != CANCELLED {
                        turn.ending.error = Some(frame.optional("detail").unwrap_or_else(|| code.clone()));
                        turn.ending.code = Some(code);
                    }
                } else {
                    frame.require("turnId");
                    if let Some(title) = frame.optional("title") {
                        turn.extend(Extension::Title(title));
                    }
                }
                answer.end(turn);
            }
            _ if named::is_valid_name(name) => {
                turn.send(EventKind::Custom { name: name.into(), value: Value::Object(frame.remaining()) });
            }
            _ => frame.report.violation("invalid-name", &["no frame may be named ", &quote(name)]),
        }
    }
}
