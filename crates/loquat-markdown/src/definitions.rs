//! Link definitions and footnotes: the only things that reach from one block into another.

use std::collections::HashMap;

use unicase::UniCase;

use crate::inline::parser;
use crate::text::{byte, code_span_length, count, find, from, part};

/// The three separate sets of labels.
#[derive(Clone, Copy)]
pub enum Space {
    Link,
    /// Every footnote label seen, whether or not it has a note.
    Number,
    Note,
}

#[derive(Default)]
pub struct Entry {
    key: String,
    pub url: String,
    pub title: String,
    /// How many footnote labels had been seen, up to and including this entry.
    pub number: u32,
}

/// Entries are only appended, so those of an unfinished line are taken back by truncation.
#[derive(Default)]
pub struct Definitions {
    pub entries: Vec<Entry>,
    /// May point at an entry that was taken back.
    index: HashMap<String, usize>,
}

impl Definitions {
    pub fn get(&self, space: Space, label: &str) -> Option<&Entry> {
        if self.entries.is_empty() {
            return None;
        }
        let key = key(space, label);
        self.entries.get(*self.index.get(&key)?).filter(|entry| entry.key == key)
    }

    /// How many footnote numbers are taken.
    pub fn numbers(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.number)
    }

    /// Adds an entry unless the label has one, and says whether it did.
    pub fn add(&mut self, space: Space, label: &str, url: &str, title: &str) -> bool {
        let is_new = self.get(space, label).is_none();
        if is_new {
            let key = key(space, label);
            let number = self.numbers() + u32::from(matches!(space, Space::Number));
            self.index.insert(key.clone(), self.entries.len());
            self.entries.push(Entry { key, url: url.into(), title: title.into(), number });
        }
        is_new
    }

    /// Adds the link definitions at the start of `paragraph`, and says whether any was new.
    pub fn add_links(&mut self, paragraph: &str) -> bool {
        let mut added = false;
        for (label, link) in parser(paragraph, &mut |_| None).reference_definitions().iter() {
            added |= self.add(Space::Link, label, &link.dest, link.title.as_deref().unwrap_or(""));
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
    for word in label.split_ascii_whitespace() {
        key.push(' ');
        key.push_str(word);
    }
    UniCase::unicode(key).to_folded_case()
}

/// What is left of `paragraph` after the link definitions at its start.
pub fn skip_links(paragraph: &str) -> &str {
    if !may_define(paragraph) {
        return paragraph;
    }
    match parser(paragraph, &mut |_| None).next() {
        Some((_, range)) => from(paragraph, range.start),
        None => "",
    }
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
