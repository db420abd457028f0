//! Reads the ten events.

use loquat_core::{Channel, EventKind, Extension, Metadata};
use serde_json::Value;

use crate::decoder::Read;
use crate::extension;
use crate::json::{self, Object};
use crate::named::Answer;
use crate::turn::{self, Ending, Frames, Turn};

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
        if name == "text" || name == "interim_text" { "content" } else { "" }
    }

    fn read(&mut self, name: &str, frame: &mut Object, turn: &mut Turn) {
        let answer = &mut self.0;
        match name {
            "status" => {
                turn.begin(None, Metadata::new());
                turn.extend(Extension::Status(Some(extension::status(frame))));
            }
            "phase" => match &*frame.tag("phase") {
                "planning" => turn.begin(None, Metadata::new()),
                "answering" => turn.extend(Extension::Status(None)),
                _ => frame.wrong("phase", "planning or answering"),
            },
            "tool_use" => {
                let arguments = frame.value("input").map(|input| json::to_string(&input));
                answer.start_call(turn, &frame.tag("tool"), arguments.unwrap_or_default(), None);
            }
            "tool_result" => answer.end_call(turn, &frame.tag("tool"), Some(frame.string("summary"))),
            "interim_text" => answer.say(turn, Channel::Reasoning, frame.string("content")),
            "text" => answer.say(turn, Channel::Text, frame.string("content")),
            "text_bulk" => {
                if frame.require("content") {
                    answer.replace(turn, frame.string("content"));
                }
            }
            "interim_commit_final" => {
                frame.require("length");
                answer.unthink(turn, frame.count("length").unwrap_or(0));
            }
            "error" => {
                turn.ending.can_retry = Some(frame.boolean("canRetry").unwrap_or(false));
                turn.ending.error = Some(frame.string("message"));
                answer.end(turn);
            }
            "done" => {
                // After an error it may come or not, and changes nothing.
                if turn.is_open || !turn.ending.is_due {
                    answer.end(turn);
                }
                turn.ending = Ending { is_due: true, ..Ending::default() };
            }
            _ => turn.send(EventKind::Custom { name: name.into(), value: Value::Object(frame.remaining()) }),
        }
    }
}
