//! Turns the tokens of one piece into nodes.

use super::{Span, Token, table};
use crate::definitions::{may_define, skip_links};
use crate::inline::Inlines;
use crate::inline::escape::unescape;
use crate::text::{append, byte, count, find, from, has_any, last, part, starts, trim, trim_end};
use crate::tree::Tree;
use crate::{Code, Node, Tag};

pub struct Builder<'a> {
    pub text: &'a str,
    /// A span that ends here is on the unfinished line, and reaches the end of the text.
    pub partial_end: Option<usize>,
    /// Whether more lines may join the last leaf block of these tokens.
    pub has_open_leaf: bool,
    pub inlines: Inlines<'a>,
    pub tree: Tree,
}

/// The lines of the paragraph that `tokens` start with.
pub fn paragraph_lines(tokens: &[Token]) -> Vec<Span> {
    let mut lines = Vec::new();
    for token in tokens {
        match *token {
            Token::Text { span, first } if lines.is_empty() || !first => lines.push(span),
            _ => break,
        }
    }
    lines
}

impl<'a> Builder<'a> {
    pub fn build(mut self, mut tokens: &[Token]) -> Vec<Node> {
        // For each open container, whether its paragraphs go without an element of their own.
        let mut bare = Vec::new();
        let mut starts_item = false;
        while let Some(&token) = tokens.first() {
            let is_bare = bare.last() == Some(&true);
            let mut used = 1;
            let container = match token {
                Token::Quote => Some((Tag::Quote, false)),
                Token::List { start, loose } => Some((Tag::List { start: start.map(u64::from) }, !loose)),
                Token::Item => Some((Tag::Item, is_bare)),
                Token::Details => Some((Tag::Details, false)),
                Token::Summary => Some((Tag::Summary, true)),
                Token::Footnote(label) => {
                    let number = self.inlines.footnote_number(self.slice(label)).unwrap_or(0);
                    Some((Tag::Footnote { number }, false))
                }
                _ => None,
            };
            if let Some((tag, is_bare)) = container {
                self.tree.open(tag);
                bare.push(is_bare);
            }
            match token {
                Token::Close => {
                    self.tree.close();
                    bare.pop();
                }
                Token::Rule => self.tree.leaf(Tag::Rule, ""),
                Token::Heading(level, span) => self.heading(level, span),
                Token::Text { .. } => used = self.paragraph_or_table(tokens, is_bare, starts_item),
                Token::Fence(_) | Token::Indented | Token::Formula => used = self.literal(tokens),
                _ => {}
            }
            starts_item = matches!(token, Token::Item);
            tokens = tokens.get(used..).unwrap_or(&[]);
        }
        self.tree.close_to(0);
        self.tree.nodes
    }

    fn is_partial(&self, span: Span) -> bool {
        self.partial_end == Some(span.end)
    }

    fn slice(&self, span: Span) -> &'a str {
        part(self.text, span.start, if self.is_partial(span) { self.text.len() } else { span.end })
    }

    /// Appends a line, with its `\n` unless it is unfinished.
    fn append_line(&self, out: &mut String, span: Span) {
        append(out, self.slice(span));
        if !self.is_partial(span) {
            out.push('\n');
        }
    }

    fn heading(&mut self, level: u8, span: Span) {
        let mut line = String::new();
        append(&mut line, self.slice(span));
        let unclosed = trim_end(trim_end(&line, b" \t"), b"#");
        let text = if matches!(last(unclosed), ' ' | '\t') { unclosed } else { &line };
        let is_open = self.is_partial(span);
        self.tree.open(Tag::Heading(level));
        self.inlines.add(&mut self.tree, text, is_open);
        self.tree.close();
    }

    /// Returns how many tokens it used.
    fn paragraph_or_table(&mut self, tokens: &[Token], is_bare: bool, starts_item: bool) -> usize {
        let mut lines = paragraph_lines(tokens);
        let used = lines.len();
        let rest = tokens.get(used..).unwrap_or(&[]);
        let mut is_open = rest.is_empty() && self.has_open_leaf;
        // A line that looks like a head is shown as a table until the next line says otherwise.
        let has_head = matches!(rest.first(), Some(Token::Delimiter(_)))
            || (is_open && lines.last().is_some_and(|&line| table::may_be_head(self.slice(line))));
        let head = if has_head { lines.pop() } else { None };
        is_open &= !has_head;
        let mut text = String::new();
        for line in lines {
            self.append_line(&mut text, line);
        }
        let tag = match rest.first() {
            Some(&Token::Underline(level)) => Some(Tag::Heading(level)),
            _ => (!is_bare).then_some(Tag::Paragraph),
        };
        self.paragraph(&text, tag, starts_item, is_open);
        used + head.map_or(0, |head| self.table(head, rest))
    }

    fn paragraph(&mut self, text: &str, tag: Option<Tag>, starts_item: bool, is_open: bool) {
        let mut text = skip_links(text);
        let is_box = |text| starts_item && (starts("[ ]", text) || starts("[x]", text));
        if text.is_empty() || (is_open && (is_box(text) || is_unfinished_definition(text))) {
            return;
        }
        let level = self.tree.level();
        match tag {
            Some(tag) => self.tree.open(tag),
            None if matches!(self.tree.nodes.last(), Some(Node::Text(_))) => self.tree.text("\n"),
            None => {}
        }
        if matches!(byte(text, 3), b' ' | b'\t' | b'\n') && is_box(part(text, 0, 3)) {
            self.tree.leaf(Tag::Checkbox { checked: byte(text, 1) != b' ' }, "");
            text = from(text, 3);
        }
        self.inlines.add(&mut self.tree, text, is_open);
        let is_blank = self.tree.level() > level && self.tree.nodes.is_empty();
        self.tree.close_to(level);
        if is_blank && is_open {
            self.tree.nodes.pop();
        }
    }

    /// Returns how many of `tokens`, which follow the head, it used.
    fn table(&mut self, head: Span, tokens: &[Token]) -> usize {
        let delimiter = match tokens.first() {
            Some(&Token::Delimiter(span)) => self.slice(span),
            _ => "",
        };
        let columns = table::columns(self.slice(head), delimiter);
        let level = self.tree.level();
        self.tree.open(Tag::Table);
        self.tree.open(Tag::TableHead);
        let (line, is_open) = (self.slice(head), self.is_partial(head));
        table::row(&mut self.tree, &mut self.inlines, line, &columns, true, is_open);
        self.tree.close();
        self.tree.open(Tag::TableBody);
        let mut used = 1;
        while let Some(&Token::Row(span)) = tokens.get(used) {
            let (line, is_open) = (self.slice(span), self.is_partial(span));
            table::row(&mut self.tree, &mut self.inlines, line, &columns, false, is_open);
            used += 1;
        }
        self.tree.close_to(level);
        used
    }

    /// Adds code or a formula, and returns how many tokens it used.
    fn literal(&mut self, tokens: &[Token]) -> usize {
        let mut text = String::new();
        let mut used = 1;
        let mut filled = 0;
        while let Some(&Token::Line { span, pad }) = tokens.get(used) {
            text.push_str(part("   ", 0, pad));
            self.append_line(&mut text, span);
            if !trim(self.slice(span)).is_empty() {
                filled = text.len();
            }
            used += 1;
        }
        let closed = used < tokens.len() || !self.has_open_leaf;
        match (tokens.first(), tokens.get(used)) {
            (Some(&Token::Fence(info)), _) => {
                let language = self.language(info);
                self.tree.push(Node::Code(Code { language, text, closed }));
            }
            (Some(Token::Indented), _) => {
                let text = part(&text, 0, filled).into();
                self.tree.push(Node::Code(Code { language: String::new(), text, closed }));
            }
            (_, Some(Token::End)) => {
                // An environment's `\begin` and `\end` are part of its TeX.
                let width = if starts(&text, "\\b") { 0 } else { 2 };
                let tex =
                    trim(part(&text, width, trim_end(&text, b" \t\n").len().saturating_sub(width))).into();
                self.tree.push(Node::Math { tex, display: true });
            }
            // The closer never came, so the source is all there is to show.
            _ if closed => self.tree.leaf(Tag::Paragraph, trim(&text)),
            _ => {}
        }
        used
    }

    fn language(&self, info: Span) -> String {
        let info = trim(self.slice(info));
        unescape(part(info, 0, count(info, |byte| byte > b' ')))
    }
}

/// Whether `text` is a link definition up to its colon, or up to a title that is still open.
fn is_unfinished_definition(text: &str) -> bool {
    let Some(colon) = find(text, 0, "]").filter(|&at| may_define(text) && byte(text, at + 1) == b':') else {
        return false;
    };
    let rest = trim(from(text, colon + 2));
    let title = trim(from(rest, count(rest, |byte| byte > b' ')));
    match byte(title, 0) {
        0 => true,
        b'(' => !has_any(title, b")\n"),
        quote @ (b'"' | b'\'') => !has_any(from(title, 1), &[quote, b'\n']),
        _ => false,
    }
}
