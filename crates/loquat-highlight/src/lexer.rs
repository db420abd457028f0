//! The cursor that all the readers share, and the loop over lines.
//!
//! Invariant: a reader that looks far ahead either consumes what it saw or does so once a line.

use crate::Token;
use crate::languages::{self, Family, Syntax};
use crate::spans;
use crate::state::{IN_TAG, Open, SCRIPT};
use crate::words::Words;

pub struct Lexer<'a> {
    pub syntax: &'static Syntax,
    pub open: Open,
    /// What is left of the line, without its ending.
    pub rest: &'a [u8],
    /// The byte before the cursor; a space at the start of a line.
    pub before: u8,
    pub line: Line,
    words: Words,
    text: &'a str,
    position: usize,
    run_start: usize,
    run_token: Token,
    emit: &'a mut dyn FnMut(Token, &str),
}

/// What is known only until the end of the line.
#[derive(Default)]
pub struct Line {
    pub indent: usize,
    /// The last byte that was not white space; 0 while there is none.
    pub last: u8,
    /// The last token was a value, so `/` divides and `<` compares.
    pub after_value: bool,
    /// The last token was a word such as `fn`.
    pub after_definer: bool,
    /// The last dot stood alone, so a word right after it is a member.
    pub after_dot_is_member: bool,
    /// The command of a shell statement, or the kind of a CSS statement, has been seen.
    pub in_statement: bool,
    pub in_selector: bool,
    pub in_assignment: bool,
    pub in_brackets: bool,
    pub in_closing_tag: bool,
    /// A search for the end of a regular expression failed; another would repeat the work.
    pub no_regex: bool,
    /// A span, with its detail, that begins on the next line.
    pub next_span: Option<(u8, u8)>,
}

pub fn run<'a>(
    syntax: &'static Syntax,
    open: Open,
    text: &'a str,
    emit: &'a mut dyn FnMut(Token, &str),
) -> Open {
    let mut lexer = Lexer {
        syntax,
        open,
        rest: &[],
        before: b' ',
        line: Line::default(),
        words: Words::new(syntax.words),
        text,
        position: 0,
        run_start: 0,
        run_token: Token::Plain,
        emit,
    };
    while let Some(rest @ [_, ..]) = text.as_bytes().get(lexer.position..) {
        lexer.rest = rest;
        let whole = lexer.until(0, b"\n");
        let length = whole - usize::from(lexer.at(whole.wrapping_sub(1)) == b'\r');
        lexer.rest = rest.get(..length).unwrap_or_default();
        lexer.read_line(syntax);
        lexer.rest = rest.get(length..).unwrap_or_default();
        lexer.take(whole - length + 1, spans::token(lexer.open.span));
        if let Some(next) = lexer.line.next_span {
            (lexer.open.span, lexer.open.detail) = next;
        }
    }
    lexer.flush();
    lexer.open
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

pub fn one_of(byte: u8, set: &[u8]) -> bool {
    // The sets are short, and `contains` would bring in a whole memchr.
    set.iter().fold(false, |found, &member| found | (member == byte))
}

impl<'a> Lexer<'a> {
    fn read_line(&mut self, host: &'static Syntax) {
        self.before = b' ';
        self.line = Line { indent: self.skip(0, b" \t"), ..Line::default() };
        self.block_line();
        while !self.rest.is_empty() {
            if self.open.embedded == 0 {
                self.use_syntax(host);
                self.step();
            } else {
                self.read_embedded();
            }
        }
        self.end_short_span();
    }

    /// Reads a script or a style sheet, up to its closing tag.
    fn read_embedded(&mut self) {
        let (syntax, closing) = match self.open.embedded {
            SCRIPT => (languages::TYPESCRIPT, "</script"),
            _ => (languages::CSS, "</style"),
        };
        self.use_syntax(syntax);
        let whole = self.rest;
        let length = (0..whole.len()).find(|&at| self.has(at, closing)).unwrap_or(whole.len());
        self.rest = self.slice(0, length);
        while !self.rest.is_empty() {
            self.step();
        }
        self.rest = whole.get(length..).unwrap_or_default();
        if !self.rest.is_empty() {
            self.open = Open::default();
        }
    }

    fn use_syntax(&mut self, syntax: &'static Syntax) {
        if !std::ptr::eq(self.syntax, syntax) {
            self.syntax = syntax;
            self.words = Words::new(syntax.words);
        }
    }

    /// Consumes at least one byte, or changes the state so that the next step will.
    fn step(&mut self) {
        let family = self.syntax.family;
        if self.open.span != 0 {
            self.span_body();
        } else if family == Family::Diff {
            self.diff();
        } else if matches!(self.at(0), b' ' | b'\t') {
            self.take(self.skip(0, b" \t"), Token::Plain);
        } else if self.open.place == IN_TAG {
            self.attribute();
        } else {
            match family {
                Family::Code => self.code(),
                Family::Css => self.css(),
                Family::Ini => self.ini(),
                Family::Yaml => self.yaml(),
                Family::Markup => self.markup(),
                Family::Markdown | Family::Diff => self.markdown(),
                Family::Shell | Family::Console | Family::Docker | Family::Make => self.shell(),
            }
        }
    }

    /// Consumes up to `length` bytes as `token`.
    pub fn take(&mut self, length: usize, token: Token) {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, &[]));
        let Some(&last) = taken.last() else { return };
        if token != self.run_token && self.flush() {
            self.run_token = token;
        }
        self.rest = rest;
        self.position += taken.len();
        self.before = last;
        if let Some(&visible) = taken.iter().rfind(|&&byte| byte != b' ' && byte != b'\t') {
            self.line.last = visible.max(1);
        }
    }

    pub fn take_rest(&mut self, token: Token) {
        self.take(self.rest.len(), token);
    }

    /// Ends the current run, unless that would split a character.
    fn flush(&mut self) -> bool {
        let Some(run) = self.text.get(self.run_start..self.position) else { return false };
        if !run.is_empty() {
            (self.emit)(self.run_token, run);
        }
        self.run_start = self.position;
        true
    }

    /// The byte at an offset from the cursor; a line feed past the end of the line.
    pub fn at(&self, offset: usize) -> u8 {
        self.rest.get(offset).copied().unwrap_or(b'\n')
    }

    pub fn slice(&self, start: usize, end: usize) -> &'a [u8] {
        self.rest.get(start..end).unwrap_or_default()
    }

    pub fn has(&self, offset: usize, text: &str) -> bool {
        text.bytes().zip(offset..).all(|(byte, at)| self.at(at) == byte)
    }

    /// The first offset from `from` whose byte is not in `set`.
    pub fn skip(&self, mut from: usize, set: &[u8]) -> usize {
        while one_of(self.at(from), set) {
            from += 1;
        }
        from
    }

    /// The first offset from `from` whose byte is in `set`, or the end of the line.
    pub fn until(&self, mut from: usize, set: &[u8]) -> usize {
        while self.rest.get(from).is_some_and(|&byte| !one_of(byte, set)) {
            from += 1;
        }
        from
    }

    /// The end of the word at `from`, which may also hold the bytes of `extra`.
    pub fn word_end(&self, mut from: usize, extra: &[u8]) -> usize {
        while is_word(self.at(from)) || one_of(self.at(from), extra) {
            from += 1;
        }
        from
    }

    /// The first byte from `from` that is not a space.
    pub fn next_visible(&self, from: usize) -> u8 {
        self.at(self.skip(from, b" \t"))
    }

    pub fn allows(&self, feature: u32) -> bool {
        self.syntax.features & feature != 0
    }

    /// The kind of the next `length` bytes, if they are a reserved word.
    pub fn reserved(&self, length: usize) -> Token {
        self.words.kind(self.slice(0, length), self.allows(languages::ANY_CASE))
    }
}
