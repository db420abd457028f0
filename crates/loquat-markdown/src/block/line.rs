//! Reads one line: its indentation, and what its first characters mean.

use super::Span;
use crate::definitions::footnote_label;
use crate::inline::math::environment_end;
use crate::text::{byte, code_span_length, count, count_of, from, has_any, only, part, run, starts};

/// A position in a line, which may be inside a tab.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// The document's text, up to the end of the line.
    text: &'a str,
    at: usize,
    column: usize,
    /// Columns left over from a tab that `at` has passed.
    pub pad: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, line: Span) -> Self {
        Cursor { text: part(text, 0, line.end), at: line.start, column: 0, pad: 0 }
    }

    /// Skips at most `limit` columns of white space, and says how many there were.
    pub fn skip_space(&mut self, limit: usize) -> usize {
        for skipped in 0..limit {
            if self.pad == 0 {
                self.pad = match byte(self.text, self.at) {
                    b' ' => 1,
                    b'\t' => 4 - self.column % 4,
                    _ => return skipped,
                };
                self.at += 1;
            }
            self.pad -= 1;
            self.column += 1;
        }
        limit
    }

    /// Skips the indentation and a marker of `length` bytes.
    pub fn skip_marker(&mut self, length: usize) {
        self.skip_space(usize::MAX);
        self.at += length;
        self.column += length;
    }

    /// The same line, ending after `length` bytes of [`Self::rest`].
    pub fn shortened(self, length: usize) -> Self {
        Cursor { text: part(self.text, 0, self.span_of(0, length).end), ..self }
    }

    pub fn indent(mut self) -> usize {
        self.skip_space(usize::MAX)
    }

    /// The rest of the line, with its indentation.
    pub fn span(&self) -> Span {
        Span { start: self.at, end: self.text.len() }
    }

    /// The rest of the line, without its indentation.
    pub fn rest(&self) -> &'a str {
        let rest = from(self.text, self.at);
        from(rest, count_of(rest, b" \t"))
    }

    /// Where the bytes `start..end` of [`Self::rest`] are.
    pub fn span_of(&self, start: usize, end: usize) -> Span {
        let offset = self.text.len() - self.rest().len();
        Span { start: offset + start, end: offset + end }
    }
}

/// The marker of a list item.
#[derive(Clone, Copy)]
pub struct Marker {
    pub length: usize,
    /// The bullet, or what follows the number.
    pub symbol: u8,
    pub number: Option<u32>,
}

pub fn marker(rest: &str) -> Option<Marker> {
    let digits = count(rest, |byte| byte.is_ascii_digit());
    let symbol = byte(rest, digits);
    let number = match (digits, symbol) {
        (0, b'-' | b'+' | b'*') => None,
        (1..=9, b'.' | b')') => {
            Some(rest.bytes().take(digits).fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
        }
        _ => return None,
    };
    ends_marker(rest, digits + 1).then_some(Marker { length: digits + 1, symbol, number })
}

fn ends_marker(rest: &str, at: usize) -> bool {
    matches!(rest.as_bytes().get(at), None | Some(b' ' | b'\t'))
}

pub fn heading_level(rest: &str) -> Option<usize> {
    let level = count_of(rest, b"#");
    (matches!(level, 1..=6) && ends_marker(rest, level)).then_some(level)
}

pub fn underline_level(rest: &str) -> Option<u8> {
    let level = match byte(rest, 0) {
        b'=' => 1,
        b'-' => 2,
        _ => return None,
    };
    only(from(rest, run(rest)), b" \t").then_some(level)
}

pub fn is_rule(rest: &str) -> bool {
    let symbol = byte(rest, 0);
    matches!(symbol, b'-' | b'*' | b'_')
        && only(rest, &[symbol, b' ', b'\t'])
        && rest.bytes().filter(|&byte| byte == symbol).count() >= 3
}

/// The length of the fence that `rest` starts with.
pub fn fence_length(rest: &str) -> Option<usize> {
    let length = match byte(rest, 0) {
        b'`' if !has_any(from(rest, run(rest)), b"`") => run(rest),
        b'~' => run(rest),
        _ => 0,
    };
    (length >= 3).then_some(length)
}

pub const DETAILS: &str = "<details>";
pub const SUMMARY: &str = "<summary>";
pub const END_DETAILS: &str = "</details>";
pub const END_SUMMARY: &str = "</summary>";

/// The length of `rest` up to a tag that ends `<details>` or `<summary>`, outside code spans.
pub fn length_to_end_tag(rest: &str) -> usize {
    let mut at = 0;
    loop {
        at += code_span_length(from(rest, at)).max(1);
        let tail = from(rest, at);
        if at >= rest.len() || starts(tail, END_DETAILS) || starts(tail, END_SUMMARY) {
            return at.min(rest.len());
        }
    }
}

/// Whether a line that so far ends in `rest` could still become more than one thing.
pub fn is_undecided(rest: &str) -> bool {
    let digits = count(rest, |byte| byte.is_ascii_digit());
    only(rest, b" \t-*+_=#|:~`")
        || (digits <= 9 && matches!(from(rest, digits), "" | "." | ")"))
        || fence_length(rest).is_some()
        || environment_end(rest).is_some()
        || footnote_label(rest).is_some_and(|label| label.len() + 3 == rest.len())
        || [DETAILS, SUMMARY, END_DETAILS, END_SUMMARY].iter().any(|tag| starts(tag, rest))
}
