//! Writes the ten events.

use loquat_core::{Channel, Event, EventKind, Extension, RunOutcome};
use serde_json::Value;

use super::EVENTS;
use crate::encoder::{CANNOT_ASK, Mirror, Write, takes_back};
use crate::named::{Calls, Step, domain_frame, frame};
use crate::{extension, json};

/// What the current run has sent.
#[derive(Default)]
pub(crate) struct Writer {
    phase: &'static str,
    text: String,
    interim: String,
    calls: Calls,
    rounds_ended: u64,
    /// A result has come since the last call, so the next call is in a new round.
    answered: bool,
}

impl Write for Writer {
    fn write(&mut self, event: &Event, mirror: &Mirror, out: &mut Vec<u8>) {
        for step in self.calls.follow(&event.kind, mirror) {
            self.step(step, out);
        }
        match &event.kind {
            EventKind::RunStarted { .. } => self.enter("planning", out),
            EventKind::TextDelta { id, channel, delta } if !mirror.is_echo(id) => {
                self.say(*channel, delta, out)
            }
            kind if takes_back(kind) => self.restate(mirror, out),
            EventKind::Extension(Extension::Status(None)) => {
                self.phase = "";
                self.enter("answering", out);
            }
            EventKind::Extension(status @ Extension::Status(_)) => {
                frame(out, "status", |writer| extension::write(writer, status));
            }
            EventKind::Custom { name, value } => domain_frame(out, name, value, EVENTS),
            EventKind::RunFinished { outcome: Some(RunOutcome::Interrupted(_)), .. } => {
                self.fail(CANNOT_ASK, false, out);
            }
            EventKind::RunFinished { .. } => {
                if mirror
                    .unmixed(Channel::Text, &self.text)
                    .or(mirror.unmixed(Channel::Reasoning, &self.interim))
                    .is_some()
                {
                    self.restate(mirror, out);
                }
                frame(out, "done", |_| {});
                *self = Self::default();
            }
            EventKind::RunError { message, .. } => {
                self.fail(message, mirror.conversation.run().can_retry.unwrap_or(true), out);
            }
            _ => {}
        }
    }
}

impl Writer {
    fn enter(&mut self, phase: &'static str, out: &mut Vec<u8>) {
        if std::mem::replace(&mut self.phase, phase) != phase {
            frame(out, "phase", |writer| writer.key("phase").string(phase));
        }
    }

    fn say(&mut self, channel: Channel, delta: &str, out: &mut Vec<u8>) {
        if delta.is_empty() {
            return;
        }
        let (phase, name, sent) = match channel {
            Channel::Text => ("answering", "text", &mut self.text),
            Channel::Reasoning => ("planning", "interim_text", &mut self.interim),
        };
        sent.push_str(delta);
        self.enter(phase, out);
        frame(out, name, |writer| writer.key("content").string(delta));
    }

    fn step(&mut self, step: Step, out: &mut Vec<u8>) {
        match step {
            Step::Start(call) => {
                self.enter("planning", out);
                self.rounds_ended += u64::from(std::mem::take(&mut self.answered));
                let input =
                    json::arguments(&call.arguments).unwrap_or_else(|| call.arguments.as_str().into());
                frame(out, "tool_use", |writer| {
                    writer.text("tool", &call.name).any("input", Some(&input));
                    writer.key("round").value(&Value::from(self.rounds_ended + 1));
                });
            }
            Step::End { name, summary } => {
                self.answered = true;
                frame(out, "tool_result", |writer| {
                    writer.text("tool", &name).key("summary").string(&summary)
                });
            }
        }
    }

    /// Makes both channels say what the conversation now does.
    fn restate(&mut self, mirror: &Mirror, out: &mut Vec<u8>) {
        let interim = mirror.text(Channel::Reasoning);
        let same = self.interim.chars().zip(interim.chars()).take_while(|(sent, due)| sent == due);
        let kept = same.map(|(same, _)| same.len_utf8()).sum();
        let length = self.interim.split_off(kept).encode_utf16().count();
        if length > 0 {
            frame(out, "interim_commit_final", |writer| writer.key("length").value(&length.into()));
        }
        self.say(Channel::Reasoning, &interim[kept..], out);

        let text = mirror.text(Channel::Text);
        if let Some(rest) = text.strip_prefix(&self.text) {
            return self.say(Channel::Text, rest, out);
        }
        self.enter("answering", out);
        frame(out, "text_bulk", |writer| writer.key("content").string(&text));
        self.text = text;
    }

    fn fail(&mut self, message: &str, can_retry: bool, out: &mut Vec<u8>) {
        frame(out, "error", |writer| {
            writer
                .text("message", message)
                .flag("canRetry", can_retry)
                .flag("partial", !self.text.is_empty());
        });
        *self = Self::default();
    }
}
