//! Diffs, terminal output and plans in the static page.

use loquat_core::work::ansi::{self, Colour, Style};
use loquat_core::work::diff::{self, Change, Line};
use loquat_core::work::{Plan, Progress};

use super::html::element;

pub fn patch(out: &mut String, path: &str, lines: &[Line]) {
    let [added, removed] = diff::counts(lines);
    element(out, "<figure class=\"diff\"><figcaption><span>", path, "</span>");
    *out += &format!("<ins>+{added}</ins><del>−{removed}</del></figcaption><pre tabindex=\"0\">");
    for Line { change, numbers, text, emphasis } in lines {
        let tag = match change {
            Change::Same => "span",
            Change::Added => "ins",
            Change::Removed => "del",
            Change::Gap(_) => "i",
        };
        let number = numbers[1].or(numbers[0]).map(|number| number.to_string()).unwrap_or_default();
        element(out, &format!("<{tag} data-n=\"{number}\">"), &text[..emphasis.start], "");
        if !emphasis.is_empty() {
            element(out, "<mark>", &text[emphasis.clone()], "</mark>");
        }
        element(out, "", &text[emphasis.end..], &format!("\n</{tag}>"));
    }
    *out += "</pre></figure>";
}

/// Keeps bold and the named colours, which can be read on either background.
pub fn terminal(out: &mut String, text: &str) {
    *out += "<pre class=\"terminal\" tabindex=\"0\">";
    let mut style = Style::default();
    for line in text.trim_end().lines() {
        for (style, run) in ansi::spans(line, &mut style) {
            let colour = if let Some(Colour::Named(index)) = style.foreground {
                Some(format!("a{}", index % 8))
            } else {
                None
            };
            let classes: Vec<String> = colour.into_iter().chain(style.bold.then(|| "bold".into())).collect();
            if classes.is_empty() {
                element(out, "", &run, "");
            } else {
                element(out, &format!("<span class=\"{}\">", classes.join(" ")), &run, "</span>");
            }
        }
        out.push('\n');
    }
    *out += "</pre>";
}

pub fn plan(out: &mut String, plan: &Plan) {
    let done = plan.entries.iter().filter(|entry| entry.status == Progress::Completed).count();
    *out += &format!(
        "<section class=\"plan\"><header>Plan <small>{done} of {} done</small></header><ul>",
        plan.entries.len()
    );
    for entry in &plan.entries {
        let status = entry.status.name();
        *out += &format!(
            "<li class=\"{status}\"><b role=\"img\" aria-label=\"{}\"></b>",
            status.replace('_', " ")
        );
        element(out, "<span dir=\"auto\">", &entry.text, "</span></li>");
    }
    *out += "</ul></section>";
}
