//! Classifies each line once, following CommonMark's two steps: match the open containers, then open
//! new ones.

use super::line::{self, Cursor, Marker};
use super::state::{Container, Leaf, MAX_CONTAINERS, Scanner, Verdict};
use super::{PIECE_ITEMS, Span, Start, Token, table};
use crate::definitions::{footnote_label, may_define};
use crate::inline::math;
use crate::text::{byte, count_of, from, has_any, last, part, starts, trim};

impl Scanner {
    /// Reads a line. Returns false for an unfinished one that must wait; the caller then restores.
    pub fn line(&mut self, text: &str, span: Span, is_partial: bool) -> bool {
        self.is_partial = is_partial;
        self.at = span.start;
        let whole = Cursor::new(text, span);
        let mut line = whole;
        let mut matched = 0;
        while matched < self.state.depth && self.continues(matched, &mut line) {
            matched += 1;
        }
        let is_inside = matched == self.state.depth;
        let verdict = match self.state.leaf {
            Leaf::Fence(fence) => self.fence_line(fence, line, whole, is_inside),
            Leaf::Formula { closer, after_blank } => self.formula_line(closer, after_blank, line, is_inside),
            _ => None,
        };
        let verdict = verdict.unwrap_or_else(|| self.markdown_line(text, line, matched));
        self.state.lines += 1;
        verdict == Verdict::Read
    }

    fn continues(&mut self, depth: usize, line: &mut Cursor) -> bool {
        let (indent, rest) = (line.indent(), line.rest());
        match self.state.containers.get_mut(depth) {
            Some(Container::Quote) => indent < 4 && skip_quote(line),
            Some(Container::Indented { width, least, is_empty }) => {
                if rest.is_empty() && *is_empty {
                    return false;
                }
                if indent < usize::from(*width) && !rest.is_empty() {
                    if indent < usize::from(*least)
                        || line::marker(rest).is_some_and(|it| it.number.is_some())
                    {
                        return false;
                    }
                    *width = indent as u8;
                }
                *is_empty = false;
                line.skip_space(usize::from(*width));
                true
            }
            Some(Container::Summary) => !rest.is_empty() || matches!(self.state.leaf, Leaf::None),
            _ => true,
        }
    }

    /// Reads what follows the prefixes of the first `matched` containers.
    fn markdown_line(&mut self, text: &str, mut line: Cursor, mut matched: usize) -> Verdict {
        if line.rest().is_empty() && !self.is_partial {
            self.blank_line(line, matched);
            return Verdict::Read;
        }
        let mut has_text = false;
        loop {
            if self.is_partial && line::is_undecided(line.rest()) {
                // A tag that is still arriving does not take back the text before it.
                return if has_text { Verdict::Read } else { Verdict::Wait };
            }
            if line.rest().is_empty() {
                return Verdict::Read;
            }
            if !self.tag(&mut line, matched) && !self.container(text, &mut line, matched) {
                let rest = line.rest();
                let in_details = self.innermost(Container::Details).is_some();
                let length = if in_details { line::length_to_end_tag(rest) } else { rest.len() };
                self.leaf(text, line.shortened(length), matched);
                line.skip_marker(length);
                has_text = true;
                if length == rest.len() {
                    return Verdict::Read;
                }
            }
            matched = self.state.depth;
            self.at = line.span().start;
        }
    }

    fn blank_line(&mut self, mut line: Cursor, matched: usize) {
        if matched == self.state.depth && matches!(self.state.leaf, Leaf::Indented) {
            line.skip_space(4);
            self.code_line(line);
        } else {
            self.close_to(matched);
        }
        self.state.after_blank = !matches!(self.top(), Some(Container::Quote));
    }

    /// Reads a `<details>` or `<summary>` tag, or the end of one.
    fn tag(&mut self, line: &mut Cursor, matched: usize) -> bool {
        let rest = line.rest();
        if byte(rest, 0) != b'<' || (line.indent() >= 4 && self.innermost(Container::Details).is_none()) {
            return false;
        }
        let has_room = matched < MAX_CONTAINERS;
        for (tag, container) in
            [(line::END_DETAILS, Container::Details), (line::END_SUMMARY, Container::Summary)]
        {
            if starts(rest, tag)
                && let Some(depth) = self.innermost(container)
            {
                self.close_to(depth);
                line.skip_marker(tag.len());
                line.skip_marker(0);
                return true;
            }
        }
        let next = from(rest, line::DETAILS.len());
        // A sentence that starts with the tag's name is about the tag.
        let is_sentence = byte(next, 0) == b' ' && !matches!(byte(next, count_of(next, b" ")), 0 | b'<');
        let (container, token) = if starts(rest, line::DETAILS) && has_room && !is_sentence {
            (Container::Details, Token::Details)
        } else if starts(rest, line::SUMMARY) && has_room && matches!(self.top(), Some(Container::Details)) {
            (Container::Summary, Token::Summary)
        } else {
            return false;
        };
        self.begin(matched);
        self.open(container, token);
        line.skip_marker(line::DETAILS.len());
        line.skip_marker(0);
        true
    }

    /// Opens a quote, a list item or a footnote.
    fn container(&mut self, text: &str, line: &mut Cursor, matched: usize) -> bool {
        let (indent, rest) = (line.indent(), line.rest());
        if matched + 2 > MAX_CONTAINERS {
            return false;
        }
        let above = self.line_above(text, matched);
        if let Some(marker) = line::marker(rest) {
            let is_nested = above.is_some() && matches!(self.top(), Some(Container::Indented { .. }));
            let interrupts = above.is_none_or(|above| {
                !trim(from(rest, marker.length)).is_empty()
                    && !table::starts(above, rest)
                    && (marker.number.is_none_or(|number| number == 1)
                        || matches!(last(trim(above)), ':' | '*' | '：'))
            });
            let is_item = (indent < 4 || (is_nested && indent < 16)) && interrupts && !line::is_rule(rest);
            if is_item {
                self.item(line, marker, matched);
            }
            return is_item;
        }
        if indent >= 4 {
            return false;
        }
        if skip_quote(line) {
            self.begin(matched);
            self.open(Container::Quote, Token::Quote);
            return true;
        }
        let Some(label) = footnote_label(rest).filter(|label| byte(rest, label.len() + 3) == b':') else {
            return false;
        };
        self.begin(matched);
        let note = Container::Indented { width: 4, least: 2, is_empty: false };
        self.open(note, Token::Footnote(line.span_of(2, 2 + label.len())));
        line.skip_marker(label.len() + 4);
        line.skip_marker(0);
        true
    }

    fn item(&mut self, line: &mut Cursor, marker: Marker, matched: usize) {
        let indent = line.indent();
        line.skip_marker(marker.length);
        let is_empty = line.rest().is_empty();
        let gap = if is_empty || line.indent() > 4 { 1 } else { line.indent() };
        line.skip_space(gap);
        self.close_to(matched);
        if matches!(self.top(), Some(Container::List { symbol, .. }) if *symbol == marker.symbol) {
            self.loosen(matched.wrapping_sub(1));
        } else {
            self.begin(matched);
            let list = Container::List { symbol: marker.symbol, token: self.tokens.len(), loose: false };
            self.open(list, Token::List { start: marker.number, loose: false });
        }
        self.count_unit(1, PIECE_ITEMS);
        let width = (indent + marker.length + gap) as u8;
        let least = if marker.number.is_some() { indent as u8 + 2 } else { width };
        self.open(Container::Indented { width, least, is_empty }, Token::Item);
    }

    fn leaf(&mut self, text: &str, mut line: Cursor, matched: usize) {
        let (indent, rest) = (line.indent(), line.rest());
        let span = line.span_of(0, rest.len());
        let is_inside = matched == self.state.depth;
        let above = self.line_above(text, matched);
        let leaf = self.state.leaf;
        if let Some(above) = above.filter(|above| table::starts(above, rest)) {
            return self.open_table(span, byte(above, 0) == b'|');
        }
        if indent < 4 {
            if let Some(level) =
                line::underline_level(rest).filter(|_| above.is_some_and(|it| !may_define(it)))
            {
                self.state.leaf = Leaf::None;
                return self.tokens.push(Token::Underline(level));
            } else if line::is_rule(rest) {
                self.begin(matched);
                return self.tokens.push(Token::Rule);
            } else if let Some(level) = line::heading_level(rest) {
                self.begin(matched);
                return self.tokens.push(Token::Heading(level as u8, line.span_of(level, rest.len())));
            } else if let Some(length) = line::fence_length(rest) {
                self.begin(matched);
                return self.open_fence(line, length);
            }
        }
        let in_paragraph = matches!(leaf, Leaf::Paragraph { .. });
        if (indent < 4 || in_paragraph)
            && !matches!(leaf, Leaf::Paragraph { in_formula: true, .. })
            && let Some(closer) = math::block_closer(rest)
            && !above.is_some_and(|above| trim(above).ends_with("\\["))
        {
            self.begin(matched);
            self.state.leaf = Leaf::Formula { closer, after_blank: false };
            self.tokens.push(Token::Formula);
            return self.tokens.push(Token::Line { span, pad: 0 });
        }
        match leaf {
            Leaf::Table { is_piped } if is_inside && (!is_piped || has_any(rest, b"|")) => {
                self.count_unit(0, PIECE_ITEMS);
                self.tokens.push(Token::Row(span));
            }
            Leaf::Paragraph { .. } if is_inside || byte(rest, 0) != b'|' => self.paragraph_line(span, rest),
            _ if indent >= 4 && !in_paragraph => {
                if !(is_inside && matches!(leaf, Leaf::Indented)) {
                    self.begin(matched);
                    self.tokens.push(Token::Indented);
                }
                self.state.leaf = Leaf::Indented;
                self.state.after_blank = false;
                line.skip_space(4);
                self.code_line(line);
            }
            _ => {
                self.begin(matched);
                self.paragraph_line(span, rest);
            }
        }
    }

    pub(super) fn paragraph_line(&mut self, span: Span, rest: &str) {
        let first = self.open_paragraph().is_none();
        let token = self.open_paragraph().unwrap_or(self.tokens.len());
        let was_in_formula = matches!(self.state.leaf, Leaf::Paragraph { in_formula: true, .. });
        self.state.leaf = Leaf::Paragraph { token, in_formula: was_in_formula ^ math::has_odd_doubles(rest) };
        self.tokens.push(Token::Text { span, first });
    }

    fn open_table(&mut self, delimiter: Span, is_piped: bool) {
        if let (0, Some(&Token::Text { span, first: false })) = (self.state.depth, self.tokens.last()) {
            let end = self.end(span.start);
            self.blocks.push(Start { token: end.token - 1, line: end.line.saturating_sub(1), ..end });
        }
        self.state.leaf = Leaf::Table { is_piped };
        self.tokens.push(Token::Delimiter(delimiter));
    }

    /// The last line of the open paragraph, unless this line could only continue it lazily.
    fn line_above<'a>(&self, text: &'a str, matched: usize) -> Option<&'a str> {
        match (self.state.leaf, self.tokens.last()) {
            (Leaf::Paragraph { .. }, Some(Token::Text { span, .. })) if matched == self.state.depth => {
                Some(part(text, span.start, span.end))
            }
            _ => None,
        }
    }
}

fn skip_quote(line: &mut Cursor) -> bool {
    let is_quote = byte(line.rest(), 0) == b'>';
    if is_quote {
        line.skip_marker(1);
        line.skip_space(1);
    }
    is_quote
}
