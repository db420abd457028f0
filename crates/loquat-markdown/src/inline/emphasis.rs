//! Emphasis and strikethrough: CommonMark's pairing of runs of markers, with allowances for CJK text and
//! for a closer that has not arrived.

use super::Kind;
use super::scan::Scanner;
use crate::Tag;
use crate::text::{after, before, byte, count, from, run, starts};
use crate::unicode::{is_cjk, is_punctuation, is_space, is_word};

/// No longer run of markers is taken for unfinished emphasis.
pub const MAX_RUN: usize = 3;

/// Equal markers side by side. Each is an item of its own.
#[derive(Clone, Copy)]
pub struct Run {
    /// The first marker that has no partner yet.
    pub item: usize,
    /// How many have none.
    unpaired: usize,
    /// The length as written, modulo 3.
    remainder: u8,
    symbol: u8,
    can_open: bool,
    can_close: bool,
    /// Whether it is likely to get a closer, if more text comes.
    is_promising: bool,
}

impl Run {
    /// CommonMark's rule of three keeps the inner markers of `*a**b**c*` from pairing with the outer ones.
    fn opens(&self, closer: &Run) -> bool {
        let is_ambiguous = (self.can_close || closer.can_open) && self.symbol != b'~';
        self.symbol == closer.symbol && !(is_ambiguous && self.remainder + closer.remainder == 3)
    }

    /// Closers of one class, from 0 to 17, accept the same openers.
    fn class(&self) -> usize {
        let symbol = usize::from(self.symbol == b'_') + 2 * usize::from(self.symbol == b'~');
        symbol * 6 + usize::from(self.can_open) * 3 + usize::from(self.remainder)
    }
}

impl Scanner<'_> {
    pub fn markers(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let (symbol, length) = (byte(text, start), run(from(text, start)));
        let end = start + length;
        if symbol == b'~' && length != 2 {
            return Some(end);
        }
        if let Some(name) = special_name_length(from(text, start)) {
            return Some(start + name);
        }
        let (left, right) = (before(text, start), after(text, end));
        // A bare address counts as a word, whatever it ends in.
        let edge = if self.address_end == Some(start) { 'a' } else { left };
        let (mut can_open, mut can_close) = (flanks(right, edge), flanks(edge, right));
        if symbol == b'_' {
            (can_open, can_close) = (
                can_open && (!can_close || is_punctuation(edge)),
                can_close && (!can_open || is_punctuation(right)),
            );
        } else if !is_space(left) && !is_space(right) && is_word(left) != is_word(right) {
            // CommonMark wants a space or punctuation outside a marker that has punctuation inside it, but
            // CJK text has no spaces. `**Note:**text` is the same slip in any script.
            let is_excused = is_cjk(left) || is_cjk(right) || (left == ':' && length == 2);
            can_open |= is_excused;
            can_close |= is_excused;
        }
        can_open |= symbol == b'~' && !is_space(right);
        if can_open || can_close {
            self.runs.push(Run {
                item: self.items.len(),
                unpaired: length,
                remainder: (length % 3) as u8,
                symbol,
                can_open,
                can_close,
                is_promising: self.is_open && is_promising(text, start, end),
            });
            for at in start..end {
                self.push(at, at + 1, Kind::Text);
            }
        }
        Some(end)
    }

    /// Pairs the runs from the item `first` on, and forgets them. If `guesses`, an opener that is likely
    /// to get a closer takes effect up to the end of the text.
    pub fn pair_markers(&mut self, first: usize, guesses: bool) {
        let kept = self.runs.iter().rposition(|run| run.item < first).map_or(0, |last| last + 1);
        let mut openers: Vec<Run> = Vec::new();
        // No opener that starts before these items suits a closer of each class, so no search is repeated.
        let mut floors = [0; 18];
        let mut next = kept;
        while let Some(mut run) = self.runs.get(next).copied() {
            if let Some(floor) = floors.get_mut(run.class()).filter(|_| run.can_close) {
                self.close(&mut run, &mut openers, floor);
            }
            if run.can_open && run.unpaired > 0 {
                openers.push(run);
            }
            next += 1;
        }
        self.runs.truncate(kept);
        for opener in openers.iter_mut().filter(|opener| guesses && opener.is_promising) {
            while opener.unpaired > 0 {
                self.open(opener, opener.unpaired.min(2));
            }
        }
    }

    /// Pairs as many markers of `closer` as it can, with the nearest openers that suit it.
    fn close(&mut self, closer: &mut Run, openers: &mut Vec<Run>, floor: &mut usize) {
        let mut index = openers.len();
        while closer.unpaired > 0 {
            index = index.wrapping_sub(1);
            let Some(opener) = openers.get_mut(index).filter(|opener| opener.item >= *floor) else {
                *floor = closer.item;
                return;
            };
            if opener.opens(closer) {
                let width = opener.unpaired.min(closer.unpaired).min(2);
                self.open(opener, width);
                self.replace_markers(closer.item, width, Kind::End);
                closer.item += width;
                closer.unpaired -= width;
                index += usize::from(opener.unpaired > 0);
                openers.truncate(index);
            }
        }
    }

    /// Starts an element with the last `width` unpaired markers of `opener`.
    fn open(&mut self, opener: &mut Run, width: usize) {
        let tag = match (opener.symbol, width) {
            (b'~', _) => Tag::Strike,
            (_, 1) => Tag::Emphasis,
            _ => Tag::Strong,
        };
        opener.unpaired -= width;
        self.replace_markers(opener.item + opener.unpaired, width, Kind::Start(tag));
    }

    fn replace_markers(&mut self, first: usize, width: usize, kind: Kind) {
        self.set(first + width - 1, Kind::Hidden);
        self.set(first, kind);
    }
}

/// The length of the Python name that `rest` starts with, as in `__init__.py` or `__len__()`.
fn special_name_length(rest: &str) -> Option<usize> {
    let end = 2 + count(from(rest, 2), |byte| byte.is_ascii_lowercase());
    let tail = from(rest, end);
    let is_used = starts(tail, "__(") || (starts(tail, "__.") && byte(tail, 3).is_ascii_lowercase());
    (starts(rest, "__") && is_used).then_some(end + 2)
}

/// Whether a run with these neighbours can be the edge of emphasis that holds `inside`.
fn flanks(inside: char, outside: char) -> bool {
    !is_space(inside) && (!is_punctuation(inside) || is_space(outside) || is_punctuation(outside))
}

/// Whether the markers at `start..end` look more like emphasis than like a product, a glob or code.
fn is_promising(text: &str, start: usize, end: usize) -> bool {
    let (left, right, length) = (before(text, start), after(text, end), end - start);
    // A guess inside a word, or after a bracket, could take the sign out of a product.
    let follows_gap = if is_word(left) {
        length > 1 && (is_cjk(left) || is_cjk(right))
    } else {
        !matches!(left, ')' | ']' | '}' | '%' | '\\' | '/' | '.' | '`' | '$') || (length > 1 && left == '.')
    };
    let is_glob = matches!(right, ',' | ')' | '/' | ';' | '=') || (right == '.' && length == 1);
    // `f(*items`, `*args` and `**kwargs`.
    let is_argument =
        (left == '(' && right.is_ascii_lowercase() && before(text, start - 1).is_ascii_alphanumeric())
            || starts(from(text, end), if length == 1 { "args" } else { "kw" });
    length <= MAX_RUN && follows_gap && !is_glob && !is_argument
}
