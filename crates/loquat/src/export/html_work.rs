//! Diffs, terminal output and plans in the static page.

use anstream::adapter::WinconBytes;
use anstyle::{Color, Effects};
use loquat_core::work::{Plan, Progress};

use super::html::element;

pub fn patch(out: &mut String, path: &str, hunks: &str) {
    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
    element(out, "<figure class=\"diff\"><figcaption><span>", path, "</span>");
    *out += &format!("<ins>+{}</ins><del>−{}</del></figcaption><pre tabindex=\"0\">", count('+'), count('-'));
    for line in hunks.lines() {
        let (before, after) = match line.as_bytes().first() {
            Some(b'+') => ("<ins>", "\n</ins>"),
            Some(b'-') => ("<del>", "\n</del>"),
            Some(b'@' | b'\\') => ("<i>", "\n</i>"),
            _ => ("<span>", "\n</span>"),
        };
        element(out, before, line, after);
    }
    *out += "</pre></figure>";
}

/// Keeps the eight named colours and bold, which can be read on either background.
pub fn terminal(out: &mut String, text: &str) {
    *out += "<pre class=\"terminal\" tabindex=\"0\">";
    for (style, run) in WinconBytes::new().extract_next(text.trim_end().as_bytes()) {
        let colour = match style.get_fg_color() {
            Some(Color::Ansi(colour)) => format!("a{} ", colour as u8 % 8),
            _ => String::new(),
        };
        let classes = colour + if style.get_effects().contains(Effects::BOLD) { "bold" } else { "" };
        if classes.is_empty() {
            element(out, "", &run, "");
        } else {
            element(out, &format!("<span class=\"{classes}\">"), &run, "</span>");
        }
    }
    *out += "</pre>";
}

pub fn plan(out: &mut String, plan: &Plan) {
    let done = plan.entries.iter().filter(|entry| entry.status == Progress::Completed).count();
    *out += &format!("<section class=\"plan\"><header>Plan <small>{done} of {} done</small></header><ul>", plan.entries.len());
    for entry in &plan.entries {
        let status = entry.status.name();
        *out += &format!("<li class=\"{status}\"><b role=\"img\" aria-label=\"{}\"></b>", status.replace('_', " "));
        element(out, "<span dir=\"auto\">", &entry.text, "</span></li>");
    }
    *out += "</ul></section>";
}
