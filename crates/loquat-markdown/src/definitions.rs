//! Link definitions and footnotes: the only things that reach from one block into another.

use crate::inline::link;
use crate::text::{byte, code_span_length, count, find, from, hash, part, trim};
use crate::unicode::push_folded;

/// The three separate sets of labels.
#[derive(Clone, Copy)]
pub enum Space {
    Link,
    /// Every footnote label seen, whether or not it has a note.
    Number,
    Note,
}

pub struct Entry {
    key: String,
    /// Later entries, or 0. One that was taken back may have gone, or have given its place to another.
    branches: [usize; 2],
    /// As written, like the title.
    pub url: String,
    pub title: String,
    /// How many footnote labels had been seen, up to and including this entry.
    pub number: u32,
}

/// Entries are only appended, so those of an unfinished line are taken back by truncation. They form a
/// binary tree from the first, in which the bits of a key's hash choose the branches.
#[derive(Default)]
pub struct Definitions {
    pub entries: Vec<Entry>,
}

impl Definitions {
    pub fn get(&self, space: Space, label: &str) -> Option<&Entry> {
        if self.entries.is_empty() {
            return None;
        }
        self.search(&key(space, label)).ok()
    }

    /// The entry with `key`, or else the entry and the branch that it would hang from.
    fn search(&self, key: &str) -> Result<&Entry, (usize, usize)> {
        let mut hash = hash(key);
        let (mut index, mut place) = (0, (0, 0));
        while let Some(entry) = self.entries.get(index) {
            if entry.key == key {
                return Ok(entry);
            }
            hash = hash.rotate_left(1);
            place = (index, hash as usize % 2);
            index = entry.branches[hash as usize % 2];
            if index == 0 {
                break;
            }
        }
        Err(place)
    }

    /// How many footnote numbers are taken.
    pub fn numbers(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.number)
    }

    /// Adds an entry unless the label has one, and says whether it did.
    pub fn add(&mut self, space: Space, label: &str, url: &str, title: &str) -> bool {
        let key = key(space, label);
        let Err((parent, branch)) = self.search(&key) else { return false };
        let index = self.entries.len();
        if let Some(parent) = self.entries.get_mut(parent) {
            parent.branches[branch % 2] = index;
        }
        let number = self.numbers() + u32::from(matches!(space, Space::Number));
        self.entries.push(Entry { key, branches: [0; 2], url: url.into(), title: title.into(), number });
        true
    }

    /// Adds the link definitions at the start of `paragraph`, and says whether any was new.
    pub fn add_links(&mut self, mut paragraph: &str) -> bool {
        let mut added = false;
        while let Some((label, target, rest)) = link::definition(paragraph) {
            added |= self.add(Space::Link, label, target.url, target.title);
            paragraph = rest;
        }
        added
    }

    /// Numbers the footnote marks in `line`, outside code spans, and says whether any was new.
    pub fn add_marks(&mut self, line: &str) -> bool {
        let (mut at, mut added) = (0, false);
        while at < line.len() {
            let rest = from(line, at);
            if let Some(label) = footnote_label(rest) {
                added |= self.add(Space::Number, label, "", "");
            }
            at += code_span_length(rest).max(1);
        }
        added
    }
}

fn key(space: Space, label: &str) -> String {
    let mut key = String::from(char::from(b'0' + space as u8));
    for character in trim(label).chars() {
        if !character.is_ascii_whitespace() {
            push_folded(&mut key, character);
        } else if byte(&key, key.len() - 1) != b' ' {
            key.push(' ');
        }
    }
    key
}

/// What is left of `paragraph` after the link definitions at its start.
pub fn skip_links(mut paragraph: &str) -> &str {
    while let Some((_, _, rest)) = link::definition(paragraph) {
        paragraph = rest;
    }
    paragraph
}

/// Whether `text` starts like a link definition.
pub fn may_define(text: &str) -> bool {
    byte(text, 0) == b'[' && find(text, 0, "]:").is_some()
}

/// The length of the footnote label at the start of `text`.
pub fn label_length(text: &str) -> usize {
    count(text, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b':' | 0x80..))
}

/// The label, if `text` starts with `[^label]`.
pub fn footnote_label(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[^")?;
    let length = label_length(rest);
    (length > 0 && byte(rest, length) == b']').then(|| part(rest, 0, length))
}
