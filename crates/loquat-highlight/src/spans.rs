//! Strings, comments and blocks: all that runs from an opener to a closer.

use crate::Token::{self, Comment, Plain, Property};
use crate::languages::{Family, INTERPOLATES, RUST};
use crate::lexer::{Lexer, is_word, one_of};
use crate::state::TEMPLATE_BRACE;
use crate::words::hash;

struct Span {
    opener: &'static str,
    /// Empty for a span that runs to the end of the line.
    closer: &'static str,
    traits: u8,
}

const COMMENT: u8 = 1;
const MULTILINE: u8 = 2;
const ESCAPES: u8 = 4;
const NESTS: u8 = 8;
/// Opens only at the start of a word.
const SPACED: u8 = 16;

/// Declares the table, and a bit for each row by which a language chooses it.
macro_rules! spans {
    ($($name:ident $opener:literal $closer:literal $traits:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Row { $($name),* }
        $(pub const $name: u32 = 1 << Row::$name as u32;)*
        static SPANS: &[Span] = &[$(Span { opener: $opener, closer: $closer, traits: $traits }),*];
    };
}

// An opener comes before any other that is its prefix.
spans! {
    TRIPLE_DOUBLE "\"\"\"" "\"\"\"" MULTILINE | ESCAPES;
    TRIPLE_SINGLE "'''" "'''" MULTILINE | ESCAPES;
    DOUBLE "\"" "\"" ESCAPES;
    SINGLE "'" "'" ESCAPES;
    LONG_DOUBLE "\"" "\"" MULTILINE | ESCAPES;
    LONG_SINGLE "'" "'" MULTILINE | ESCAPES;
    RAW_DOUBLE "\"" "\"" MULTILINE;
    RAW_SINGLE "'" "'" MULTILINE;
    TEMPLATE "`" "`" MULTILINE | ESCAPES;
    RAW_BACKTICK "`" "`" MULTILINE;
    VERBATIM "@\"" "\"" MULTILINE;
    RAW_PARENS "R\"(" ")\"" MULTILINE;
    LUA_STRING "[[" "]]" MULTILINE;
    CDATA "<![CDATA[" "]]>" MULTILINE;
    SLASHES "//" "" COMMENT;
    SPACED_SLASHES "//" "" COMMENT | SPACED;
    BLOCK "/*" "*/" COMMENT | MULTILINE;
    NESTED_BLOCK "/*" "*/" COMMENT | MULTILINE | NESTS;
    HASH "#" "" COMMENT;
    SPACED_HASH "#" "" COMMENT | SPACED;
    SEMICOLON ";" "" COMMENT | SPACED;
    LUA_COMMENT "--[[" "]]" COMMENT | MULTILINE;
    DASHES "--" "" COMMENT;
    HASKELL_COMMENT "{-" "-}" COMMENT | MULTILINE | NESTS;
    MARKUP_COMMENT "<!--" "-->" COMMENT | MULTILINE;
    ANGLE_HASH "<#" "#>" COMMENT | MULTILINE;
}

// An open span is its row plus one, or one of the blocks below, which end with a whole line.
/// A here-document; the detail is the hash of its terminator.
pub const HEREDOC: u8 = 29;
/// A YAML block scalar; the detail is the indent of its key.
pub const INDENTED: u8 = 30;
/// A Markdown code fence; the detail is its length.
pub const FENCED: u8 = 31;

/// The number under which the row with this bit is open.
pub const fn number(bit: u32) -> u8 {
    bit.trailing_zeros() as u8 + 1
}

fn row(span: u8) -> Option<&'static Span> {
    SPANS.get(usize::from(span).wrapping_sub(1))
}

/// The kind of the text inside an open span.
pub fn token(span: u8) -> Token {
    match row(span) {
        Some(row) if row.traits & COMMENT != 0 => Comment,
        _ if span == 0 => Plain,
        _ => Token::String,
    }
}

impl Lexer<'_> {
    /// Opens a string or a comment of the language, if one starts here.
    pub fn open_span(&mut self) -> bool {
        self.open_span_among(self.syntax.spans)
    }

    pub fn open_span_among(&mut self, mut choices: u32) -> bool {
        while choices != 0 {
            let span = number(choices);
            choices &= choices - 1;
            if let Some(row) = row(span)
                && self.has(0, row.opener)
                && (row.traits & SPACED == 0 || self.before <= b' ')
            {
                self.open.span = span;
                self.take(row.opener.len(), token(span));
                return true;
            }
        }
        false
    }

    /// Reads the open span up to its closer, an interpolation or the end of the line.
    pub fn span_body(&mut self) {
        let span = self.open.span;
        let token = token(span);
        let Some(row) = row(span).filter(|row| !row.closer.is_empty()) else {
            return self.take_rest(token);
        };
        let interpolates = self.allows(INTERPOLATES)
            && row.traits & COMMENT == 0
            && (row.opener.as_bytes().first() == Some(&b'"'));
        let mut at = 0;
        while at < self.rest.len() {
            let byte = self.at(at);
            if byte == b'\\' && row.traits & ESCAPES != 0 {
                at += 2;
            } else if self.has(at, row.closer) {
                at += row.closer.len();
                if row.traits & NESTS != 0 && self.open.detail > 0 {
                    self.open.detail -= 1;
                    continue;
                }
                if self.allows(RUST) && self.open.detail > 0 {
                    // A raw string of Rust ends with as many hashes as it began with.
                    let end = at + usize::from(self.open.detail);
                    if self.skip(at, b"#") < end {
                        continue;
                    }
                    at = end;
                    self.open.detail = 0;
                }
                self.open.span = 0;
                self.line.after_value |= token != Comment;
                return self.take(at, token);
            } else if row.traits & NESTS != 0 && self.has(at, row.opener) {
                self.open.detail = self.open.detail.saturating_add(1);
                at += row.opener.len();
            } else if span == number(TEMPLATE) && self.has(at, "${") {
                self.take(at, token);
                self.open.span = 0;
                self.open.push_brace(TEMPLATE_BRACE);
                self.line.after_value = false;
                return self.take(2, Plain);
            } else if byte == b'$' && interpolates {
                self.take(at, token);
                at = usize::from(!self.variable());
            } else {
                at += 1;
            }
        }
        self.take_rest(token);
    }

    /// Reads `$name` or `${…}`, and in a shell `$?` and its like.
    pub fn variable(&mut self) -> bool {
        let family = self.syntax.family;
        let end = match self.at(1) {
            b'{' => {
                let end = self.until(2, b"}\"");
                end + usize::from(self.at(end) == b'}')
            }
            b'(' if family == Family::Make => self.until(2, b")") + 1,
            byte if family != Family::Code && one_of(byte, b"@#?*!$<^") => 2,
            byte if is_word(byte) => self.word_end(1, b""),
            _ => return false,
        };
        self.take(end, Property);
        true
    }

    /// Closes a span that cannot pass the end of a line, unless a backslash continues it.
    pub fn end_short_span(&mut self) {
        if row(self.open.span).is_some_and(|row| {
            row.traits & MULTILINE == 0 && (row.traits & ESCAPES == 0 || self.before != b'\\')
        }) {
            self.open.span = 0;
        }
    }

    /// Reads `<<END` and its variants. The document itself begins on the next line.
    pub fn heredoc(&mut self) -> bool {
        if !self.has(0, "<<") || self.before == b'<' {
            return false;
        }
        let in_code = self.syntax.family == Family::Code;
        let marks = 2 + usize::from(one_of(self.at(2), if in_code { b"-~<" } else { b"-" }));
        let quote = if in_code { marks } else { self.skip(marks, b" ") };
        let start = quote + usize::from(one_of(self.at(quote), b"'\""));
        let end = self.word_end(start, b"");
        // Anything else is more likely a shift.
        if end == start
            || start == quote && !self.at(start).is_ascii_uppercase()
            || !in_code && self.has(self.skip(end, b" "), "))")
        {
            return false;
        }
        self.line.next_span = Some((HEREDOC, hash(self.slice(start, end))));
        self.take(end + start - quote, Token::String);
        true
    }

    /// At the start of a line, closes the block that this line ends.
    pub fn block_line(&mut self) {
        let indent = self.line.indent;
        let detail = usize::from(self.open.detail);
        let end = match self.open.span {
            HEREDOC => {
                let end = self.word_end(indent, b"");
                let alone = end > indent && one_of(self.at(end), b"\n;,)");
                (alone && hash(self.slice(indent, end)) == self.open.detail).then_some(end)
            }
            INDENTED => (indent < self.rest.len() && indent <= detail).then_some(0),
            FENCED => {
                let end = self.skip(indent, b"`~");
                (end - indent >= detail && self.next_visible(end) == b'\n').then_some(end)
            }
            _ => None,
        };
        if let Some(end) = end {
            self.take(end, Token::String);
            (self.open.span, self.open.detail) = (0, 0);
        }
    }
}
