//! Programming languages, and data written like them.

use crate::Token::{self, Function, Keyword, Number, Plain, Property, Type};
use crate::languages::*;
use crate::lexer::{Lexer, is_word, one_of};
use crate::spans::{self, RAW_DOUBLE, TEMPLATE};
use crate::state::{CODE_BRACE, IN_TAG, IN_TEXT, TAG_BRACE, TEMPLATE_BRACE};
use crate::words::listed;

impl Lexer<'_> {
    pub fn code(&mut self) {
        if self.open.place == IN_TEXT {
            return self.element_text();
        }
        let after_value = std::mem::take(&mut self.line.after_value);
        let after_definer = std::mem::take(&mut self.line.after_definer);
        let byte = self.at(0);
        if byte.is_ascii_digit() {
            self.line.after_value = true;
            self.take(self.number_end(0), Number);
        } else if is_word(byte) {
            if byte != b'R' || !self.open_span() {
                self.word(after_definer);
            }
        } else if !self.punctuated(byte, after_value) {
            self.line.after_value =
                one_of(byte, b")]") || after_value && one_of(byte, b"+-!") && self.before > b' ';
            self.take(1, Plain);
            match byte {
                b'{' => self.open.push_brace(CODE_BRACE),
                b'}' => match self.open.pop_brace() {
                    TEMPLATE_BRACE => self.open.span = spans::number(TEMPLATE),
                    TAG_BRACE => self.open.place = IN_TAG,
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// The end of the number at `from`, with its fraction, exponent and suffix.
    pub fn number_end(&self, from: usize) -> usize {
        let mut end = self.word_end(from, b"");
        while self.at(end + 1).is_ascii_digit()
            && match self.at(end) {
                b'.' | b'\'' => true,
                b'+' | b'-' => self.at(end.wrapping_sub(1)) | 32 == b'e' && self.at(from + 1) != b'x',
                _ => false,
            }
        {
            end = self.word_end(end + 1, b"");
        }
        end
    }

    fn word(&mut self, after_definer: bool) {
        let mut end = self.word_end(0, if self.allows(PRIMES) { b"'" } else { b"" });
        let word = self.slice(0, end);
        if self.allows(PREFIXES) && end <= 2 && self.prefixed_string(end) {
            return;
        }
        let next = self.at(end);
        let is_key = self.allows(KEYS)
            && !self.has(end, "::")
            && next == b':'
            && (self.line.last == 0 || one_of(self.line.last, b"{(,["));
        let is_setting = self.allows(SETTINGS) && self.next_visible(end) == b'=' && self.line.last == 0;
        let is_member = self.before == b'.' && self.line.after_dot_is_member;
        let mut token = self.reserved(end);
        if is_member && word != b"await" || is_setting || is_key && word != b"default" {
            token = Plain;
        }
        if token == Keyword {
            self.line.after_definer = listed("fn def defp fun func function", word);
        } else if token == Plain {
            let capitalised = self.allows(CAPITALS)
                && self.at(0).is_ascii_uppercase()
                && (end == 1 || word.iter().any(u8::is_ascii_lowercase));
            let is_call = next == b'(' || self.has(end, "::<");
            token = if is_key || is_setting {
                Property
            } else if next == b'!' && self.allows(RUST) && self.at(end + 1) != b'=' {
                end += 1;
                Function
            } else if after_definer || is_call && (!capitalised || is_member || self.allows(CAPITAL_CALLS)) {
                Function
            } else if capitalised && !(is_member && self.allows(CAPITAL_CALLS)) {
                Type
            } else {
                Plain
            };
        }
        self.line.after_value = token != Keyword;
        self.take(end, token);
        if token != Keyword && next == b'\'' && self.allows(TAGS) {
            // An apostrophe in the text of an element.
            self.take(1, Plain);
        }
    }

    /// Reads the start of `f"…"`, `b'…'` or `r#"…"#`, given the length of its letters.
    fn prefixed_string(&mut self, letters: usize) -> bool {
        if self.skip(0, b"rbfucRBFUL") != letters {
            return false;
        }
        let quote = self.skip(letters, b"#");
        if self.allows(RUST) && self.at(letters - 1) == b'r' && self.at(quote) == b'"' {
            self.open.span = spans::number(RAW_DOUBLE);
            self.open.detail = (quote - letters) as u8;
            self.take(quote + 1, Token::String);
            return true;
        }
        let quoted = one_of(self.at(letters), b"\"'");
        if quoted {
            self.take(letters, Token::String);
        }
        quoted
    }

    /// Reads a token that starts with punctuation, if there is one here.
    fn punctuated(&mut self, byte: u8, after_value: bool) -> bool {
        let next = self.at(1);
        let named = is_word(next) && !next.is_ascii_digit();
        let first = self.line.last == 0;
        let (end, token) = match byte {
            b'"' if self.allows(QUOTED_KEYS) && self.quoted_key() => return true,
            b'\'' if self.allows(PRIMES | RUST) => self.character(),
            b'#' if self.allows(ATTRIBUTES) && one_of(next, b"[!") => {
                let end = self.until(0, b"]\"");
                (end + usize::from(self.at(end) == b']'), Property)
            }
            b'#' if self.allows(DIRECTIVES) && first => return self.directive(),
            b'#' if first && next == b'!' => (self.rest.len(), Token::Comment),
            b'$' if self.allows(DOLLARS) => {
                self.line.after_value = true;
                return self.variable();
            }
            b'@' if named && self.allows(AT_NAMES) => (self.word_end(1, b""), Property),
            b':' if named && self.allows(SYMBOLS) && self.before != b':' => (self.word_end(1, b"?!"), Number),
            b'.' => {
                // After a range or a spread comes an expression.
                self.line.after_dot_is_member = self.before != b'.';
                return false;
            }
            b'<' if self.allows(DOLLARS) && self.has(1, "?php") => (5, Keyword),
            b'<' => {
                return self.allows(HEREDOCS) && self.heredoc()
                    || self.allows(TAGS)
                        && (next == b'/' || !after_value && self.before != b'<')
                        && self.tag();
            }
            b'/' if self.allows(REGEXES) && !after_value && !one_of(next, b"/*> ") => return self.regex(),
            _ => return self.open_span(),
        };
        self.line.after_value = true;
        self.take(end, token);
        true
    }

    /// Tells a character from a lifetime or a label.
    fn character(&self) -> (usize, Token) {
        let end = match self.at(1) {
            b'\\' => self.until(3, b"'"),
            first => 1 + first.leading_ones().max(1) as usize,
        };
        if self.at(end) == b'\'' || self.at(1) == b'\\' {
            (end + 1, Token::String)
        } else {
            (self.word_end(1, b""), Type)
        }
    }

    /// Reads a quoted name, if a colon follows it.
    pub fn quoted_key(&mut self) -> bool {
        let quote = self.at(0);
        let mut end = 1;
        while end < self.rest.len() && self.at(end) != quote {
            end += 1 + usize::from(self.at(end) == b'\\');
        }
        let is_key = self.next_visible(end + 1) == b':';
        if is_key {
            self.take(end + 1, Property);
        }
        is_key
    }

    fn directive(&mut self) -> bool {
        let end = self.word_end(self.skip(1, b" "), b"");
        self.take(end, Keyword);
        if self.next_visible(0) == b'<' {
            self.take(self.skip(0, b" "), Plain);
            self.take(self.until(0, b">") + 1, Token::String);
        }
        true
    }

    fn regex(&mut self) -> bool {
        let mut at = 1;
        let mut in_class = false;
        while at < self.rest.len() && !self.line.no_regex {
            match self.at(at) {
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => {
                    self.line.after_value = true;
                    self.take(self.word_end(at + 1, b""), Token::String);
                    return true;
                }
                _ => {}
            }
            at += 1;
        }
        self.line.no_regex = true;
        false
    }
}
