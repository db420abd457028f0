//! The output of a tool, in which only the text says whether it failed.

use loquat_core::work::Level;

use crate::json::{Json, Tape};
use crate::out::{Answer, Called};
use crate::text::{image_part, join, number_after, starts_with_any};

const HEADERS: &[&str] =
    &["Chunk ID:", "Exit code:", "Wall time", "Process ", "Script ", "Command:", "Total output"];
const REFUSALS: &[&str] =
    &["Script failed", "apply_patch verification failed", "exec command rejected", "patch rejected"];

pub(super) fn answer(output: Json, call: Called) -> Answer {
    let body = output.get("content").or(output);
    let is_listed = body.is_array() && body.items().all(|block| block.has("text") || block.has("image_url"));
    let text = if is_listed {
        join(body.items().map(|block| block.get("text").text()), "\n").into()
    } else {
        body.shown()
    };
    let mut answer = wrapped(&text).unwrap_or_else(|| {
        let (header, printed) = split(&text);
        let mut answer = Answer::new(printed, exit_code(header));
        let seconds = number_after(header, "Wall time:").or_else(|| number_after(header, "Wall time"));
        answer.outcome.duration_ms = seconds.map(milliseconds);
        let tool = text.split_once(' ').filter(|(_, rest)| rest.starts_with("failed")).unwrap_or_default().0;
        answer.failed |= starts_with_any(&text, REFUSALS) || !tool.is_empty() && call.is_named(tool);
        answer
    });
    answer.parts.extend(body.items().filter_map(|block| Some(image_part(&block.get("image_url").string()?))));
    answer
}

/// Older versions give `{"output", "metadata"}` as text.
fn wrapped(text: &str) -> Option<Answer> {
    let mut tape = Tape::default();
    let object = tape.parse(if text.starts_with('{') { text } else { "" });
    let about = Some(object.get("metadata")).filter(|about| about.has("exit_code"))?;
    let mut answer = Answer::new(object.get("output").text(), about.get("exit_code").integer());
    answer.outcome.duration_ms = about.get("duration_seconds").number().map(milliseconds);
    Some(answer)
}

/// The lines about a command, and what it printed.
fn split(text: &str) -> (&str, &str) {
    match text.split_once("\nOutput:") {
        _ if !starts_with_any(text, HEADERS) => ("", text),
        Some((header, printed)) => (header, printed.trim_start_matches(['\r', '\n'])),
        None => (text, text),
    }
}

fn exit_code(header: &str) -> Option<i64> {
    number_after(header, "Process exited with code").or_else(|| number_after(header, "Exit code:"))
}

fn milliseconds(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}

/// What to show of a command that the person ran.
pub(super) fn of_user_command(result: &str) -> (Level, String) {
    let (header, printed) = split(result);
    match exit_code(header) {
        Some(0) | None => (Level::Info, printed.into()),
        Some(code) => (Level::Warning, join([printed, &["Exit code ", &code.to_string()].concat()], "\n")),
    }
}
