//! Splits the lines of a table into cells.

use crate::text::{append, byte, code_span_length, find, from, has_any, last, only, part, trim, trim_end};
use crate::{Align, Tag, inline::Inlines, tree::Tree};

/// Short rows are padded, so this bounds how many cells a byte of input can make.
const MAX_COLUMNS: usize = 128;
/// A longer cell is taken for prose until the delimiters come.
const MAX_GUESSED_CELL: usize = 24;

/// Whether `delimiter` makes the line `head` the head of a table.
pub fn starts(head: &str, delimiter: &str) -> bool {
    if !only(delimiter, b"|:- \t") || !has_any(delimiter, b"|") {
        return false;
    }
    let rules = split(delimiter, false, usize::MAX);
    let columns = split(head, true, usize::MAX).len();
    !rules.is_empty()
        && rules.iter().all(|rule| has_any(rule, b"-"))
        && matches!(columns, 1..=MAX_COLUMNS)
        && (byte(head, 0) == b'|' || (has_any(head, b"|") && columns == rules.len()))
}

/// Whether the last line so far looks like a head, before the line under it can tell. With no leading pipe
/// that takes short cells that start with no small letter or digit and hold no punctuation of a sentence.
pub fn may_be_head(line: &str) -> bool {
    if byte(line, 0) == b'|' {
        return true;
    }
    if !has_any(line, b"|") || has_any(line, b":,.?![`$") {
        return false;
    }
    let cells = split(line, false, usize::MAX);
    let is_title = |cell: &&str| {
        cell.len() <= MAX_GUESSED_CELL && matches!(byte(trim(cell), 0), b'A'..=b'Z' | b'*' | b'#' | 0x80..)
    };
    let is_plain = cells.first().is_some_and(|first| last(first) == ' ' && !has_any(first, b"("));
    cells.len() > 1 && is_plain && cells.iter().all(is_title)
}

/// The alignment of each column.
pub fn columns(head: &str, delimiter: &str) -> Vec<Align> {
    let rules = split(delimiter, false, usize::MAX);
    let mut columns = Vec::new();
    for column in 0..cells(head, rules.len(), MAX_COLUMNS).len() {
        let rule = trim(rules.get(column).unwrap_or(&""));
        columns.push(match (byte(rule, 0) == b':', last(rule) == ':') {
            (false, false) => Align::None,
            (true, false) => Align::Left,
            (true, true) => Align::Center,
            (false, true) => Align::Right,
        });
    }
    columns
}

/// Adds a row. If `is_open`, more of `line` may come.
pub fn row(
    tree: &mut Tree,
    inlines: &mut Inlines,
    line: &str,
    columns: &[Align],
    header: bool,
    is_open: bool,
) {
    let cells = cells(line, columns.len(), columns.len());
    tree.open(Tag::Row);
    for (column, &align) in columns.iter().enumerate() {
        let cell = cells.get(column).unwrap_or(&"");
        let mut text = String::new();
        let mut start = 0;
        while let Some(at) = find(cell, start, "\\|") {
            append(&mut text, part(cell, start, at));
            start = at + 1;
        }
        append(&mut text, from(cell, start));
        tree.open(Tag::Cell { header, align });
        // Only a cell that reaches the end of the line is still growing.
        inlines.add(tree, &text, is_open && column + 1 == cells.len() && line.ends_with(cell));
        tree.close();
    }
    tree.close();
}

/// A row with more cells than `expected` has pipes that were meant as code or math.
fn cells(line: &str, expected: usize, limit: usize) -> Vec<&str> {
    let cells = split(line, false, usize::MAX);
    if cells.len() <= expected.min(limit) { cells } else { split(line, true, limit) }
}

/// At most `limit` cells, of which the last takes what is left over.
fn split(line: &str, skips_spans: bool, limit: usize) -> Vec<&str> {
    let mut cells = Vec::new();
    let mut start = usize::from(byte(line, 0) == b'|');
    let end = trim_end(line, b" \t").len();
    let mut at = start;
    while at < end {
        match byte(line, at) {
            b'\\' if byte(line, at + 1) == b'|' => at += 1,
            b'|' if cells.len() + 1 < limit || at + 1 == end => {
                cells.push(part(line, start, at));
                start = at + 1;
            }
            b'`' if skips_spans => at += code_span_length(from(line, at)) - 1,
            b'$' if skips_spans => at = crate::inline::math::dollar_end(line, at).map_or(at, |end| end - 1),
            _ => {}
        }
        at += 1;
    }
    if start < end {
        cells.push(from(line, start));
    }
    cells
}
