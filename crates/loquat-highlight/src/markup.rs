//! HTML and XML, and the tags of JSX.

use crate::Token::{Keyword, Plain, Property, Type};
use crate::languages::Family;
use crate::lexer::{Lexer, one_of};
use crate::spans::{RAW_DOUBLE, RAW_SINGLE, SPACED_SLASHES};
use crate::state::{IN_CODE, IN_TAG, IN_TEXT, SCRIPT, STYLE, TAG_BRACE};

impl Lexer<'_> {
    pub fn markup(&mut self) {
        if !(self.open_span() || self.at(0) == b'<' && self.tag()) {
            self.take(self.until(1, b"<"), Plain);
        }
    }

    /// Reads from a `<` to the end of the tag's name, if it starts a tag.
    pub fn tag(&mut self) -> bool {
        let in_code = self.syntax.family == Family::Code;
        let closing = self.at(1) == b'/';
        let start = 1 + usize::from(one_of(self.at(1), b"/!?"));
        let first = self.at(start);
        let end = self.word_end(start, b"-:.");
        let is_generic = in_code
            && (self.at(end) == b',' || self.has(end, " extends ") || end == 2 && self.has(end, ">("));
        if is_generic || !(first.is_ascii_alphabetic() || in_code && first == b'>') {
            return false;
        }
        self.open.detail = match self.slice(1, end) {
            b"script" if !in_code => SCRIPT,
            b"style" if !in_code => STYLE,
            _ => 0,
        };
        self.open.place = IN_TAG;
        self.line.in_closing_tag = closing;
        self.take(start, Plain);
        self.take(end - start, if in_code && first.is_ascii_uppercase() { Type } else { Keyword });
        true
    }

    /// Reads one piece of a tag after its name.
    pub fn attribute(&mut self) {
        let in_code = self.syntax.family == Family::Code;
        if self.open_span_among(RAW_DOUBLE | RAW_SINGLE | if in_code { SPACED_SLASHES } else { 0 }) {
            return;
        }
        match self.at(0) {
            b'>' => {
                let has_content = self.before != b'/' && !self.line.in_closing_tag;
                let embedded = std::mem::take(&mut self.open.detail);
                self.open.place = if in_code && has_content { IN_TEXT } else { IN_CODE };
                if has_content && !in_code {
                    self.open.embedded = embedded & 3;
                }
                self.line.after_value = false;
                self.take(1, Plain);
                if in_code && !has_content {
                    // Either code or the parent's text follows; words alone suggest text.
                    let end = self.word_end(0, b" .!'");
                    if one_of(self.at(end), b"<{\n") {
                        self.take(end, Plain);
                    }
                }
            }
            b'{' if in_code => {
                self.open.place = IN_CODE;
                self.open.push_brace(TAG_BRACE);
                self.line.after_value = false;
                self.take(1, Plain);
            }
            _ => match self.word_end(0, b"-:.@#") {
                0 => self.take(1, Plain),
                end => self.take(end, if self.before == b'=' { crate::Token::String } else { Property }),
            },
        }
    }

    /// Reads the text of a JSX element, up to a tag or an expression.
    pub fn element_text(&mut self) {
        self.take(self.until(0, b"<{"), Plain);
        if !self.rest.is_empty() {
            self.open.place = IN_CODE;
            self.line.after_value = false;
        }
    }
}
