//! Cuts text into the terms that are searched, the same for both databases.

use loquat_core::history::is_unspaced;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A longer word is known by its start.
const MAX_TERM_BYTES: usize = 64;

/// Calls `found` with each term and where it starts in `text`.
///
/// A word is in lower case, without accents. Scripts that put no spaces between words give each
/// letter together with the next, so that a search by the start of terms finds any stretch of them.
pub fn each_term(text: &str, mut found: impl FnMut(usize, &str)) {
    let (mut term, mut start, mut is_dense) = (String::new(), 0, false);
    let mut take = |at: usize, letter: char| {
        let dense = !letter.is_ascii() && is_unspaced(letter);
        let in_word = letter.is_alphanumeric() || !letter.is_ascii() && is_combining_mark(letter);
        if !term.is_empty() && (is_dense || dense || !in_word) {
            if is_dense && dense && in_word {
                term.push(letter);
            }
            found(start, &term);
            term.clear();
        }
        if in_word && term.len() < MAX_TERM_BYTES {
            if term.is_empty() {
                (start, is_dense) = (at, dense);
            }
            term.push(letter);
        }
    };
    for (at, letter) in text.char_indices() {
        if letter.is_ascii() || is_unspaced(letter) {
            take(at, letter.to_ascii_lowercase());
            continue;
        }
        decompose_compatible(letter, |part| {
            for lower in part.to_lowercase().filter(|lower| !matches!(lower, '\u{300}'..='\u{36f}')) {
                take(at, if lower == 'ς' { 'σ' } else { lower });
            }
        });
    }
    take(text.len(), ' ');
}
