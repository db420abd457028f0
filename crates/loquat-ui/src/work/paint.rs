//! Writes one line in colour: a terminal's, or that of its language.

use std::ops::Range;

use loquat_core::work::ansi::{self, Colour, Style};
use loquat_js::js;
use web_sys::Element;

use super::facts::file_name;
use crate::dom;
use crate::markdown::highlight::highlight;

/// What the highlighter calls the language of a file.
pub fn language_of(path: &str) -> String {
    file_name(path).rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

/// Writes code that begins in the lexer's `state`, and gives the state after it.
pub fn code(parent: &Element, language: &str, state: u32, text: &str, emphasis: &Range<usize>) -> u32 {
    // The lexer ends a comment or a string only at a line's end.
    let (runs, state) = highlight(language, state, &[text, "\n"].concat());
    let (mut start, mut mark) = (0, None);
    for run in runs {
        let end = text.len().min(start + run.bytes);
        let edges = [start, emphasis.start.clamp(start, end), emphasis.end.clamp(start, end), end];
        for (index, piece) in edges.windows(2).map(|edge| text.get(edge[0]..edge[1])).enumerate() {
            let Some(piece) = piece.filter(|piece| !piece.is_empty()) else { continue };
            let parent =
                if index == 1 { mark.get_or_insert_with(|| dom::child(parent, "mark", "")) } else { parent };
            match run.token {
                0 => dom::append(parent, &dom::text(piece)),
                token => drop(dom::words(parent, "span", &["t", &token.to_string()].concat(), piece)),
            }
        }
        start = end;
    }
    state
}

/// Writes a line of a terminal, which begins in `style` and leaves that as it ends.
pub fn terminal(parent: &Element, line: &str, style: &mut Style) {
    for (style, text) in ansi::spans(line, style) {
        if style == Style::default() {
            dom::append(parent, &dom::text(&text));
            continue;
        }
        let (ink, paper) = match style.inverse {
            true => (style.background, style.foreground.or(Some(Colour::Named(8)))),
            false => (style.foreground, style.background),
        };
        let span = dom::words(parent, "span", "", &text);
        let flags = [
            (style.bold, " bold"),
            (style.faint, " faint"),
            (style.italic, " italic"),
            (style.underline, " underline"),
            (style.struck, " struck"),
        ];
        let mut look: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| *name).collect();
        for (colour, name) in [(ink, "ink"), (paper, "paper")] {
            let value = match colour {
                None => continue,
                Some(Colour::Named(8)) => "var(--_muted)".into(),
                Some(Colour::Named(index)) => ["var(--_ansi-", &(index % 8).to_string(), ")"].concat(),
                Some(Colour::Rgb(parts)) => {
                    look.extend([" exact-", name]);
                    ["rgb(", &parts.map(|part| part.to_string()).join(" "), ")"].concat()
                }
            };
            look.extend([" ", name]);
            // Through the object model, which `style-src 'self'` allows.
            let _ = js::call_method(
                &js::get(&span, "style"),
                "setProperty",
                &[&["--_", name].concat().into(), &value.into()],
            );
        }
        dom::set(&span, "data-ansi", look.trim_ascii_start());
    }
}
