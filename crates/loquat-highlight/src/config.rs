//! YAML, TOML and INI.

use crate::Token::{self, Number, Plain, Property, Type};
use crate::lexer::{Lexer, one_of};
use crate::spans::INDENTED;

impl Lexer<'_> {
    pub fn yaml(&mut self) {
        let byte = self.at(0);
        if one_of(byte, b"\"'") && self.quoted_key() || self.open_span() {
            return;
        }
        if self.has(0, "- ") && !self.line.in_statement {
            // The key of an item counts as indented past its dash.
            if !one_of(self.at(2), b"|>") {
                self.line.indent += 2;
            }
            return self.take(1, Plain);
        }
        if one_of(byte, b"|>") && one_of(self.next_visible(self.skip(1, b"+-123456789")), b"\n#") {
            self.line.next_span = Some((INDENTED, self.line.indent.min(255) as u8));
            return self.take(self.until(0, b" "), Plain);
        }
        if one_of(byte, b"[]{},:") || self.has(0, "---") {
            self.line.in_brackets |= one_of(byte, b"[{");
            return self.take(self.skip(1, b"-"), Plain);
        }
        if one_of(byte, b"&*!") {
            return self.take(self.word_end(1, b"-!"), Type);
        }
        // Only in a collection does a bracket or a comma end a bare scalar.
        let may_be_key = !self.line.in_statement || self.line.in_brackets;
        let mut end = 1;
        let is_key = loop {
            let byte = self.at(end);
            if may_be_key && byte == b':' && self.at(end + 1) <= b' ' {
                break true;
            }
            if byte == b'\n' || self.has(end, " #") || self.line.in_brackets && one_of(byte, b",]}") {
                break false;
            }
            end += 1;
        };
        self.line.in_statement = true;
        if is_key { self.take(end, Property) } else { self.bare_value(end, Token::String) }
    }

    pub fn ini(&mut self) {
        let first = self.line.last == 0;
        if self.at(0) == b'[' && first && self.line.indent == 0 {
            return self.take(self.skip(self.until(0, b"]"), b"]"), Type);
        }
        if self.open_span() {
            return;
        }
        let end = self.word_end(0, b"-.:+/@");
        if end == 0 {
            self.take(1, Plain);
        } else if self.next_visible(end) == b'=' && (first || one_of(self.line.last, b"{,")) {
            self.take(end, Property);
        } else {
            // An apostrophe inside a word opens no string.
            self.bare_value(self.word_end(end, b"'"), Plain);
        }
    }

    /// Reads a value without quotes: a number, a date, a constant, or else `other`.
    fn bare_value(&mut self, mut end: usize, other: Token) {
        while end > 1 && self.at(end - 1) == b' ' {
            end -= 1;
        }
        let numeric = self.at(usize::from(self.at(0) == b'-')).is_ascii_digit()
            && self.slice(0, end).iter().all(|&byte| one_of(byte, b"0123456789._-+:eTZ"));
        self.take(end, if numeric || self.reserved(end) == Number { Number } else { other });
    }
}
