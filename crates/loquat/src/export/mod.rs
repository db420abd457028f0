//! `loquat export`.

mod html;
mod markdown;
mod outline;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use loquat_core::{
    A2UI_ACTIVITY, A2UI_EARLIER, Body, Conversation, Diagnostic, Event, EventKind, Message, Part, Role,
    RunStatus,
};
use loquat_wire::{Sink, ag_ui};
use serde_json::{Map, Value};

use crate::recording;

/// How many faults in a recording are named on standard error.
const FAULTS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// A recorded stream, or - for standard input
    file: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t, ignore_case = true, value_name = "FORMAT")]
    to: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
}

/// Writes the conversation in a recording to standard output, whatever its outcome.
pub fn run(options: Options) -> Result<ExitCode> {
    let mut reader = Reader::default();
    recording::decode(&options.file, &mut reader)?;
    reader.add_usage();
    if reader.faults > FAULTS_SHOWN {
        note(&format!("and {} more; `loquat check` lists them all", reader.faults - FAULTS_SHOWN));
    }
    recording::print(&match options.to {
        Format::Json => json(&reader.conversation, reader.usage),
        Format::Markdown => markdown::write(&outline::of(&reader.conversation)),
        Format::Html => html::write(&outline::of(&reader.conversation)),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// One message to a line, for `grep` and `diff`.
fn json(conversation: &Conversation, usage: Map<String, Value>) -> String {
    let status = &conversation.run().status;
    let outcome = match status {
        RunStatus::Finished | RunStatus::Cancelled => "finished",
        RunStatus::Interrupted(_) => "interrupted",
        RunStatus::Failed { .. } => "error",
        RunStatus::NotStarted | RunStatus::Open => "truncated",
    };
    let mut out = format!("{{\n  \"outcome\": \"{outcome}\",\n");
    if *status == RunStatus::Cancelled {
        out += "  \"cancelled\": true,\n";
    }
    out += "  \"messages\": [";
    for (index, message) in conversation.messages().enumerate() {
        out.extend([
            if index == 0 { "\n    " } else { ",\n    " },
            &ag_ui::message_to_json(&as_sent(message)),
        ]);
    }
    out += &format!("\n  ],\n  \"state\": {}", conversation.state());
    if !usage.is_empty() {
        out += &format!(",\n  \"usage\": {}", Value::Object(usage));
    }
    out + "\n}\n"
}

/// An A2UI activity without the snapshots that it replaced, which only a renderer needs.
fn as_sent(message: &Message) -> Cow<'_, Message> {
    let mut message = Cow::Borrowed(message);
    if message.role == Role::Activity
        && let [Part { body: Body::Activity(activity), .. }] = &mut message.to_mut().parts[..]
        && let (A2UI_ACTIVITY, Value::Object(content)) = (&*activity.kind, &mut activity.content)
    {
        content.remove(A2UI_EARLIER);
    }
    message
}

fn note(line: &str) {
    let _ = writeln!(io::stderr(), "loquat: {line}");
}

#[derive(Default)]
struct Reader {
    conversation: Conversation,
    /// Tokens over all runs. A count that no run gave is absent, not zero.
    usage: Map<String, Value>,
    number: usize,
    faults: usize,
}

impl Reader {
    fn add_usage(&mut self) {
        for usage in &self.conversation.run().usage {
            for (name, count) in [("input", usage.input), ("output", usage.output)] {
                if let Some(count) = count {
                    let total = self.usage.entry(name).or_insert(Value::Null);
                    *total = total.as_u64().unwrap_or(0).saturating_add(count).into();
                }
            }
        }
    }
}

impl Sink for Reader {
    fn event(&mut self, event: Event) {
        if let EventKind::RunStarted { .. } = event.kind {
            self.add_usage();
        }
        if let Err(skipped) = self.conversation.apply(event) {
            self.diagnostic(Diagnostic { event: self.number, ..skipped });
        }
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        // Nothing is lost by it.
        if diagnostic.rule == "null-field" {
            return;
        }
        self.faults += 1;
        if self.faults <= FAULTS_SHOWN {
            note(&recording::describe(&diagnostic));
        }
    }

    fn position(&mut self, number: usize) {
        self.number = number;
    }
}
