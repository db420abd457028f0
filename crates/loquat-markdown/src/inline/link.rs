//! The syntax that links and their definitions share: labels, addresses and titles.

use crate::text::{byte, count_of, from, is_in, part, trim};

/// How deeply parentheses may nest in an address. This bounds how often a byte is read.
const MAX_PARENTHESES: usize = 32;
/// The most characters that CommonMark allows in a label.
const MAX_LABEL: usize = 999;

/// Where a link leads, as written.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub url: &'a str,
    pub title: &'a str,
}

/// What follows the `]` of a link's text.
pub enum Tail<'a> {
    /// `(address "title")`, and where it ends.
    Closed(Target<'a>, usize),
    /// The text ends inside it.
    Unfinished,
    None,
}

/// What a part holds and where it ends, or where reading it failed.
type Part<'a> = Result<(&'a str, usize), usize>;

/// Reads the tail whose `(` should be at `start`.
pub fn tail(text: &str, start: usize) -> Tail<'_> {
    if byte(text, start) != b'(' {
        return Tail::None;
    }
    match target(text, skip_space(text, start + 1)) {
        Ok((target, at)) if byte(text, at) == b')' => Tail::Closed(target, at + 1),
        Ok((_, at)) | Err(at) if at >= text.len() => Tail::Unfinished,
        _ => Tail::None,
    }
}

fn target(text: &str, start: usize) -> Result<(Target<'_>, usize), usize> {
    let (url, end) = address(text, start)?;
    let (title, end) = title(text, end)?;
    Ok((Target { url, title }, skip_space(text, end)))
}

/// The label and target of the definition that `text` starts with, and the text on the lines after it.
pub fn definition(text: &str) -> Option<(&str, Target<'_>, &str)> {
    let label = label(text).filter(|label| byte(text, label.len() + 2) == b':' && !trim(label).is_empty())?;
    let start = skip_space(text, label.len() + 3);
    let (url, end) = address(text, start).ok().filter(|&(_, end)| end > start)?;
    // A title with more after it on its line is the start of a paragraph.
    let (title, end) = title(text, end).ok().filter(|&(_, end)| ends_line(text, end)).unwrap_or(("", end));
    ends_line(text, end).then(|| (label, Target { url, title }, from(text, skip_space(text, end))))
}

/// What is inside the label that `text` starts with.
pub fn label(text: &str) -> Option<&str> {
    if byte(text, 0) != b'[' {
        return None;
    }
    let (label, _) = enclosed(text, 0, b"][").ok()?;
    let characters = label.bytes().filter(|byte| !matches!(byte, 0x80..0xc0)).count();
    (characters <= MAX_LABEL).then_some(label)
}

fn address(text: &str, start: usize) -> Part<'_> {
    if byte(text, start) == b'<' {
        return enclosed(text, start, b"><\n");
    }
    let (mut at, mut depth) = (start, 0);
    loop {
        match byte(text, at) {
            b'(' if depth == MAX_PARENTHESES => return Err(at),
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            0..=b' ' if depth > 0 => return Err(at),
            0..=b' ' | b')' => return Ok((part(text, start, at), at)),
            _ => {}
        }
        at = step(text, at);
    }
}

/// The title, if there is one, after the address that ends at `end`.
fn title(text: &str, end: usize) -> Part<'_> {
    let start = skip_space(text, end);
    match byte(text, start) {
        b'(' if start > end => enclosed(text, start, b")("),
        quote @ (b'"' | b'\'') if start > end => enclosed(text, start, &[quote]),
        _ => Ok(("", end)),
    }
}

/// Reads from the opener at `start` to the first of `stops`. It fails at any of the others.
fn enclosed<'a>(text: &'a str, start: usize, stops: &[u8]) -> Part<'a> {
    let mut at = start + 1;
    while at < text.len() && !is_in(byte(text, at), stops) {
        at = step(text, at);
    }
    if stops.first() == Some(&byte(text, at)) { Ok((part(text, start + 1, at), at + 1)) } else { Err(at) }
}

/// Goes past one byte, or one backslash escape.
fn step(text: &str, at: usize) -> usize {
    at + 1 + usize::from(byte(text, at) == b'\\' && byte(text, at + 1).is_ascii_punctuation())
}

fn skip_space(text: &str, at: usize) -> usize {
    at + count_of(from(text, at), b" \t\n")
}

fn ends_line(text: &str, at: usize) -> bool {
    matches!(byte(text, at + count_of(from(text, at), b" \t")), 0 | b'\n')
}
