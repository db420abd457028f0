//! Looks up a language's reserved words.
//!
//! The lists stay plain text, which compresses well, and are hashed when a call begins.

use crate::Token;

pub struct Words {
    list: &'static [u8],
    /// Open addressing. Every list is far shorter than this, so a probe meets an empty slot.
    slots: [Slot; 256],
}

#[derive(Clone, Copy)]
struct Slot {
    start: u16,
    length: u8,
    token: Token,
}

/// A hash that ignores letter case.
pub fn hash(word: &[u8]) -> u8 {
    word.iter().fold(0, |hash: u8, byte| hash.wrapping_mul(37).wrapping_add(byte | 32))
}

impl Words {
    /// Reads `keywords|constants|types`, each a list of words with spaces between.
    pub fn new(list: &'static str) -> Self {
        let list = list.as_bytes();
        let mut slots = [Slot { start: 0, length: 0, token: Token::Plain }; 256];
        let mut token = Token::Keyword;
        let mut start = 0;
        for end in 0..=list.len() {
            let byte = list.get(end).copied().unwrap_or(b' ');
            if byte != b' ' && byte != b'|' {
                continue;
            }
            let mut index = hash(list.get(start..end).unwrap_or_default());
            while slots[usize::from(index)].length != 0 {
                index = index.wrapping_add(1);
            }
            slots[usize::from(index)] = Slot { start: start as u16, length: (end - start) as u8, token };
            start = end + 1;
            if byte == b'|' {
                token = if token == Token::Keyword { Token::Number } else { Token::Type };
            }
        }
        Self { list, slots }
    }

    /// The kind of a reserved word, else [`Token::Plain`].
    pub fn kind(&self, word: &[u8], any_case: bool) -> Token {
        let mut index = hash(word);
        loop {
            let slot = self.slots[usize::from(index)];
            if slot.length == 0 {
                return Token::Plain;
            }
            let start = usize::from(slot.start);
            let known = self.list.get(start..start + usize::from(slot.length)).unwrap_or_default();
            if known == word || any_case && known.eq_ignore_ascii_case(word) {
                return slot.token;
            }
            index = index.wrapping_add(1);
        }
    }
}

/// Whether `word` is in a short list with spaces between, in any letter case.
pub fn listed(list: &str, word: &[u8]) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word))
}
