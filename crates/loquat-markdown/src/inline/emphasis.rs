//! Where emphasis departs from CommonMark: beside CJK text, and before its closer has arrived.

use crate::Tag;
use crate::text::{after, before, byte, from, is_cjk, is_word, part, run};
use crate::tree::Tree;

/// No longer run of markers is taken for unfinished emphasis.
const MAX_RUN: usize = 3;

/// CommonMark wants a space or punctuation outside a marker that has punctuation inside it, but CJK text
/// has no spaces. So a CJK neighbour of the run `start..end` is masked as the same class as the other one.
pub fn befriend(source: &str, mask: &mut [u8], start: usize, end: usize) {
    let (left, right) = (before(source, start), after(source, end));
    if left.is_whitespace() || right.is_whitespace() || is_word(left) == is_word(right) {
        return;
    }
    // `**Note:**text` is the same slip in any script.
    let is_label = left == ':' && end - start == 2;
    let (character, from, near) = if is_cjk(left) || is_label {
        (left, start - left.len_utf8(), start - 1)
    } else if is_cjk(right) {
        (right, end, end)
    } else {
        return;
    };
    for (at, slot) in mask.iter_mut().enumerate().skip(from).take(character.len_utf8()) {
        // Its far side may touch another run, so that keeps its class.
        if at == near || !slot.is_ascii() {
            *slot = if is_word(character) == (at == near) { b'%' } else { b'a' };
        }
    }
}

/// Whether the marker at `at`, which has no closer yet, is likely to get one.
pub fn may_open(source: &str, mask: &str, at: usize) -> bool {
    let symbol = byte(mask, at);
    if !matches!(symbol, b'*' | b'_' | b'~') {
        return false;
    }
    let start = at - (1..=MAX_RUN).take_while(|back| byte(mask, at.wrapping_sub(*back)) == symbol).count();
    let length = (start..=start + MAX_RUN).take_while(|&at| byte(mask, at) == symbol).count();
    let (left, right) = (before(source, start), after(source, start + length));
    // A guess inside a word, or after a bracket, could take the sign out of a product.
    let follows_gap = if is_word(left) {
        symbol != b'_' && length > 1 && (is_cjk(left) || is_cjk(right))
    } else {
        !matches!(left, ')' | ']' | '}' | '%' | '\\' | '/' | '.' | '`' | '$') || (length > 1 && left == '.')
    };
    let is_glob = matches!(right, ',' | ')' | '/' | ';' | '=') || (right == '.' && length == 1);
    length <= MAX_RUN && follows_gap && !right.is_whitespace() && !is_glob
}

/// Opens the elements that a run of markers will stand for once it is closed.
pub fn open(tree: &mut Tree, markers: &str) {
    if byte(markers, 0) == b'~' {
        return tree.open(Tag::Strike);
    }
    if markers.len() % 2 == 1 {
        tree.open(Tag::Emphasis);
    }
    if markers.len() > 1 {
        tree.open(Tag::Strong);
    }
}

/// The length of `mask` without the markers at its end, whose meaning the next character decides.
pub fn settled_length(mask: &str) -> usize {
    let mut end = mask.len();
    while matches!(byte(mask, end.wrapping_sub(1)), b'*' | b'_' | b'~') && mask.len() - end <= 2 * MAX_RUN {
        end -= 1;
    }
    let is_blank_to_fill = run(from(mask, end)) > 2 * MAX_RUN || part(mask, 0, end).ends_with('\\');
    if is_blank_to_fill { mask.len() } else { end }
}
