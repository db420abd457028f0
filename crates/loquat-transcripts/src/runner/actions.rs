//! Tool actions as a runner prints them: a glyph and a label, then indented lines.

use loquat_core::work::{Call, Kind, Plan, PlanEntry};

use crate::out::{Answer, Out};
use crate::text::number_after;
use crate::tools::{Described, progress};

/// Glyphs that prose has no use for, and those that also begin an item of a list.
const GLYPHS: &[&str] = &["●", "⏺", "◆", "▶", "✓", "✔"];
const BULLETS: &[&str] = &["*", "•"];
const CROSSES: &[&str] = &["x", "X", "✗", "✘", "×"];

#[derive(Clone)]
pub(super) struct Action {
    label: String,
    failed: bool,
    pub output: String,
}

impl Action {
    /// The action that `line` begins. Amid prose, a bullet begins one only before a known verb.
    pub fn begin(line: &str, is_stderr: bool, in_prose: bool) -> Option<Self> {
        let (glyph, label) = line.split_once(' ')?;
        let (label, is_cross) = (label.trim(), CROSSES.contains(&glyph));
        let is_known = kind_of(label) != Kind::Other;
        let is_action = match glyph {
            "x" | "X" => is_known || label.starts_with(char::is_uppercase),
            _ if BULLETS.contains(&glyph) => is_known || !in_prose,
            _ => is_cross || GLYPHS.contains(&glyph),
        };
        let lower = label.to_lowercase();
        let failed = is_stderr
            || is_cross
            || lower.contains("exited with error")
            || lower.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "failed");
        (is_action && !label.is_empty()).then(|| Self { label: label.into(), failed, output: String::new() })
    }

    /// Takes `line` if it is indented.
    pub fn go_on(&mut self, line: &str, is_stderr: bool) -> bool {
        if !line.starts_with([' ', '\t']) && !line.is_empty() {
            return false;
        }
        let trimmed = line.trim_start();
        let text = trimmed
            .strip_prefix(['|', '│', '└', '⎿'])
            .map_or(trimmed, |text| text.strip_prefix(' ').unwrap_or(text));
        self.output.extend([text, "\n"]);
        self.failed |= is_stderr && !text.is_empty();
        true
    }

    pub fn finish(self, out: &mut Out) {
        let Self { label, failed, output } = self;
        let (verb, object) = label.split_once(' ').unwrap_or((&label, ""));
        let mut work = Call::new(kind_of(&label));
        match work.kind {
            Kind::Think if object.starts_with('[') => return out.report(|| plan(object)),
            Kind::Read | Kind::Edit | Kind::Delete | Kind::Move if !object.is_empty() => {
                work.paths.push(object.into())
            }
            Kind::Command => {
                let line = if verb.eq_ignore_ascii_case("run") || verb.eq_ignore_ascii_case("execute") {
                    object
                } else {
                    &label
                };
                work.command = line.split(" (shell)").next().map(Into::into);
            }
            _ => {}
        }
        let code = number_after(&label, "exited with error");
        let words = if work.command.is_some() || !work.paths.is_empty() {
            ""
        } else if work.kind == Kind::Search {
            object
        } else {
            &label
        };
        super::finished_call(
            verb,
            Described::new(work, words),
            Answer { failed, ..Answer::new(output.trim_end(), code) },
            out,
        );
    }
}

fn kind_of(label: &str) -> Kind {
    match label.split([' ', ':', '(']).next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "todo" => Kind::Think,
        _ if label.contains("(shell)") => Kind::Command,
        "read" => Kind::Read,
        "search" => Kind::Search,
        "run" | "execute" | "build" | "check" => Kind::Command,
        "edit" | "write" | "create" | "update" | "apply" => Kind::Edit,
        "delete" => Kind::Delete,
        "move" => Kind::Move,
        "task" => Kind::Task,
        _ => Kind::Other,
    }
}

/// Reads `[status] title; [status] title`.
fn plan(list: &str) -> Plan {
    let entry = |item: &str| {
        let (status, text) = item.split_once(']')?;
        Some(PlanEntry { text: text.trim().into(), status: progress(status.trim()) })
    };
    Plan { entries: list.trim_start_matches('[').split("; [").filter_map(entry).collect() }
}
