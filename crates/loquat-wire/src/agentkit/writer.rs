//! Writes AgentKit's frames.

use loquat_core::{Body, Channel, Event, EventKind, Extension, Metadata, RunOutcome, Usage};

use super::CANCELLED;
use crate::encoder::{CANNOT_ASK, Mirror, Write, takes_back, total};
use crate::extension;
use crate::named::{Calls, Step, domain_frame, frame};

const FRAMES: &[&str] = &[
    "loaded",
    "token",
    "tool",
    "question",
    "questionForm",
    "followups",
    "citation",
    "usage",
    "heartbeat",
    "message",
    "done",
    "error",
];

#[derive(Default)]
pub(crate) struct Writer {
    turn: Option<Turn>,
    heartbeats: u64,
}

#[derive(Default)]
struct Turn {
    id: String,
    /// What the `message` frame will hold.
    text: String,
    title: Option<String>,
    calls: Calls,
}

impl Write for Writer {
    fn write(&mut self, event: &Event, mirror: &Mirror, out: &mut Vec<u8>) {
        if let EventKind::Raw { .. } = event.kind {
            return;
        }
        let turn = self.turn.get_or_insert_with(|| Turn::open(event.metadata.as_ref(), mirror, out));
        for step in turn.calls.follow(&event.kind, mirror) {
            frame(out, "tool", |writer| {
                match step {
                    Step::Start(call) => {
                        writer.text("name", &call.name).text("phase", "start").optional("label", &call.label)
                    }
                    Step::End { name, .. } => writer.text("name", &name).text("phase", "end"),
                };
            });
        }
        match &event.kind {
            EventKind::TextDelta { id, channel: Channel::Text, delta } if !mirror.is_echo(id) => {
                turn.token(delta, out);
            }
            kind if takes_back(kind) => {
                let text = mirror.text(Channel::Text);
                match text.strip_prefix(&turn.text) {
                    Some(rest) => turn.token(rest, out),
                    None => turn.text = text,
                }
            }
            EventKind::Extension(Extension::Title(title)) => turn.title = Some(title.clone()),
            EventKind::Extension(followups @ Extension::Followups(_)) => {
                frame(out, "followups", |writer| extension::write(writer, followups));
            }
            EventKind::Extension(Extension::Card { id, body }) => card(id, body, out),
            EventKind::Custom { name, value } => domain_frame(out, name, value, FRAMES),
            EventKind::RunFinished { outcome, usage, .. } => {
                match outcome {
                    Some(RunOutcome::Cancelled) => turn.fail(CANCELLED, "", usage, out),
                    Some(RunOutcome::Interrupted(_)) => turn.fail("turn_failed", CANNOT_ASK, usage, out),
                    _ => turn.finish(usage, mirror, out),
                }
                self.turn = None;
            }
            EventKind::RunError { message, code, usage } => {
                turn.fail(code.as_deref().unwrap_or("turn_failed"), message, usage, out);
                self.turn = None;
            }
            _ => {}
        }
    }

    /// The kit's client counts frames, not comments.
    fn heartbeat(&mut self, out: &mut Vec<u8>) {
        self.heartbeats += 1;
        frame(out, "heartbeat", |writer| writer.key("seq").value(&self.heartbeats.into()));
    }
}

impl Turn {
    fn open(metadata: Option<&Metadata>, mirror: &Mirror, out: &mut Vec<u8>) -> Self {
        let known = |name| metadata?.get(name)?.as_str();
        let id = known("turnId").unwrap_or(&mirror.run_id);
        frame(out, "loaded", |writer| {
            writer.text("turnId", id);
            for name in ["provider", "model"] {
                writer.text(name, known(name).unwrap_or("unknown"));
            }
        });
        Self { id: id.into(), ..Self::default() }
    }

    fn token(&mut self, delta: &str, out: &mut Vec<u8>) {
        if !delta.is_empty() {
            self.text.push_str(delta);
            frame(out, "token", |writer| writer.key("delta").string(delta));
        }
    }

    fn finish(&self, spent: &[Usage], mirror: &Mirror, out: &mut Vec<u8>) {
        usage(spent, out);
        let unmixed = mirror.unmixed(Channel::Text, &self.text);
        frame(out, "message", |writer| writer.key("text").string(unmixed.as_ref().unwrap_or(&self.text)));
        frame(out, "done", |writer| {
            writer.text("turnId", &self.id).optional("title", &self.title);
        });
    }

    fn fail(&self, code: &str, detail: &str, spent: &[Usage], out: &mut Vec<u8>) {
        usage(spent, out);
        frame(out, "error", |writer| {
            writer.text("code", code);
            if !detail.is_empty() && detail != code {
                writer.text("detail", detail);
            }
            if !self.id.is_empty() {
                writer.text("turnId", &self.id);
            }
        });
    }
}

fn usage(spent: &[Usage], out: &mut Vec<u8>) {
    if let Some(total) = total(spent) {
        frame(out, "usage", |writer| {
            writer.entries(&total);
        });
    }
}

fn card(id: &str, body: &Body, out: &mut Vec<u8>) {
    match body {
        Body::Citation(_) => frame(out, "citation", |writer| extension::write_card(writer, body)),
        Body::Questions(card) => match (&card.form_id, &card.intro, card.questions.as_slice()) {
            (None, None, [question]) => {
                frame(out, "question", |writer| extension::write_question(writer.key("question"), question));
            }
            _ => frame(out, "questionForm", |writer| {
                writer.key("form").open(b'{');
                if card.form_id.is_none() {
                    writer.text("id", id);
                }
                extension::write_card(writer, body);
                writer.close(b'}');
            }),
        },
        _ => {}
    }
}
