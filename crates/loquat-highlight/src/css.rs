//! Style sheets.

use crate::Token::{self, Function, Keyword, Number, Plain, Property, Type};
use crate::lexer::{Lexer, is_word, one_of};

impl Lexer<'_> {
    pub fn css(&mut self) {
        if self.open_span() {
            return;
        }
        let byte = self.at(0);
        if one_of(byte, b"{};") {
            self.line.in_statement = false;
            return self.take(1, Plain);
        }
        let first = !std::mem::replace(&mut self.line.in_statement, true);
        if first {
            let end = self.until(0, b"{};");
            let in_list =
                self.at(end) == b'\n' && self.at(end - 1) == b',' && !self.has(self.until(0, b":"), ": ");
            self.line.in_selector = byte != b'@' && (self.at(end) == b'{' || in_list);
        }
        let in_selector = self.line.in_selector;
        let end = self.word_end(1, b"-");
        let end = end + usize::from(self.at(end) == b'%');
        let named = end > 1;
        let token = match byte {
            b'@' | b'!' if named => Keyword,
            b'$' => Property,
            b'.' | b'#' | b':' if in_selector && named => Type,
            b'#' if named => Number,
            b'0'..=b'9' => Number,
            b'.' | b'-' if self.at(1).is_ascii_digit() => Number,
            _ if !(is_word(byte) || byte == b'-' && named) => return self.take(1, Plain),
            _ if self.at(end) == b'(' => Function,
            _ if in_selector => Keyword,
            _ if byte == b'-' || self.at(end) == b':' => Property,
            _ => Plain,
        };
        let is_url = self.has(0, "url(") && !one_of(self.at(4), b"\"'");
        self.take(end, token);
        if is_url {
            self.take(1, Plain);
            self.take(self.until(0, b")"), Token::String);
        }
    }
}
