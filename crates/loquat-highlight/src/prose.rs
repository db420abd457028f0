//! Markdown and diffs.

use crate::Token::{self, Comment, Deleted, Inserted, Keyword, Plain, Property, Type};
use crate::lexer::{Lexer, one_of};
use crate::spans::FENCED;

impl Lexer<'_> {
    pub fn diff(&mut self) {
        let is_header =
            self.has(0, "+++ ") || self.has(0, "--- ") || self.has(0, "diff ") || self.has(0, "index ");
        self.take_rest(match self.at(0) {
            _ if is_header => Comment,
            b'+' | b'>' => Inserted,
            b'-' | b'<' => Deleted,
            b'@' => Property,
            _ => Plain,
        });
    }

    pub fn markdown(&mut self) {
        if self.open_span() {
            return;
        }
        let byte = self.at(0);
        let first = self.line.last == 0;
        let run = if one_of(byte, b"`~#-*+=") { self.skip(0, &[byte]) } else { 1 };
        let digits = if first { self.skip(0, b"0123456789") } else { 0 };
        let (end, token) = match byte {
            b'`' | b'~' if first && run >= 3 => {
                (self.open.span, self.open.detail) = (FENCED, run.min(255) as u8);
                return;
            }
            b'#' if first && self.at(run) == b' ' => (self.rest.len(), Keyword),
            b'>' if first => (self.rest.len(), Comment),
            b'-' | b'*' | b'+' | b'=' if first && self.at(run) <= b' ' => (run, Keyword),
            _ if digits > 0 && self.has(digits, ". ") => (digits + 1, Keyword),
            b'`' => (self.skip(self.until(run, b"`"), b"`"), Token::String),
            b'*' if self.at(run) > b' ' => (self.skip(self.until(run, b"*"), b"*"), Type),
            b'(' if self.before == b']' => (self.until(0, b")") + 1, Property),
            b'\\' => (2, Plain),
            _ => (self.until(run, b"`*(<\\"), Plain),
        };
        self.take(end, token);
    }
}
