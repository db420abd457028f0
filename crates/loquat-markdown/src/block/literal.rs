//! Lines inside a fence or a formula, where markdown means nothing.

use super::line::{Cursor, fence_length, marker};
use super::state::{Leaf, Scanner, Verdict};
use super::{PIECE_LINES, Token};
use crate::inline::math::has_prose;
use crate::text::{byte, count_of, find, from, only, trim};

#[derive(Clone, Copy)]
pub struct Fence {
    symbol: u8,
    length: usize,
    indent: usize,
    is_markdown: bool,
    /// Tagged fences that are open inside a `markdown` fence.
    inner: usize,
    is_empty: bool,
    /// The fence is in a list item, but its lines are not indented to match.
    is_outdented: bool,
}

impl Scanner {
    pub(super) fn open_fence(&mut self, line: Cursor, length: usize) {
        let rest = line.rest();
        let info = trim(from(rest, length));
        self.tokens.push(Token::Fence(line.span_of(length, rest.len())));
        self.state.leaf = Leaf::Fence(Fence {
            symbol: byte(rest, 0),
            length,
            indent: line.indent(),
            is_markdown: info.eq_ignore_ascii_case("markdown") || info.eq_ignore_ascii_case("md"),
            inner: 0,
            is_empty: true,
            is_outdented: false,
        });
    }

    /// `line` is past the prefixes of the containers, all of them if `is_inside`; `whole` is not.
    /// `None` means that the fence ended before this line.
    pub(super) fn fence_line<'a>(
        &mut self,
        mut fence: Fence,
        mut line: Cursor<'a>,
        whole: Cursor<'a>,
        is_inside: bool,
    ) -> Option<Verdict> {
        let rest = line.rest();
        let length = count_of(rest, &[fence.symbol]);
        let is_bare = only(from(rest, length), b" \t");
        let may_be_fence = line.indent() < 4 || fence.is_outdented;
        if self.is_partial && is_bare && may_be_fence {
            return Some(Verdict::Wait);
        }
        let is_fence = may_be_fence && length >= fence.length;
        if !is_inside {
            fence.is_outdented |= fence.is_empty && marker(rest).is_none();
            if self.is_quoted() || !(fence.is_outdented || (is_fence && is_bare)) {
                return None;
            }
        }
        if is_fence && is_bare {
            if fence.inner == 0 {
                self.state.leaf = Leaf::None;
                return Some(Verdict::Read);
            }
            fence.inner -= 1;
        } else if is_fence && fence.is_markdown && fence_length(rest).is_some() {
            fence.inner += 1;
        }
        if fence.is_outdented {
            line = whole;
        } else {
            line.skip_space(fence.indent);
        }
        fence.is_empty = false;
        self.state.leaf = Leaf::Fence(fence);
        self.count_unit(0, PIECE_LINES);
        self.code_line(line);
        Some(Verdict::Read)
    }

    pub(super) fn code_line(&mut self, line: Cursor) {
        self.tokens.push(Token::Line { span: line.span(), pad: line.pad });
    }

    /// `None` means that the formula ended, with no closer, before this line.
    pub(super) fn formula_line(
        &mut self,
        closer: &'static str,
        after_blank: bool,
        line: Cursor,
        is_inside: bool,
    ) -> Option<Verdict> {
        let rest = line.rest();
        let has_left = !is_inside && (self.is_quoted() || marker(rest).is_some());
        // A formula that lacks its closer must not take the rest of the reply.
        if has_left || fence_length(rest).is_some() || (after_blank && has_prose(rest)) {
            return None;
        }
        let end = find(rest, 0, closer).map(|at| at + closer.len());
        self.tokens.push(Token::Line { span: line.span_of(0, end.unwrap_or(rest.len())), pad: 0 });
        self.state.leaf = Leaf::Formula { closer, after_blank: rest.is_empty() };
        if let Some(end) = end {
            self.tokens.push(Token::End);
            self.state.leaf = Leaf::None;
            let start = end + count_of(from(rest, end), b" \t");
            if start < rest.len() {
                let span = line.span_of(start, rest.len());
                self.begin(self.state.depth);
                self.paragraph_line(span, from(rest, start));
            }
        }
        Some(Verdict::Read)
    }
}
