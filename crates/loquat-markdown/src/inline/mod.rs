//! The text of a paragraph, heading or cell.
//!
//! One pass over the text lists its [`Item`]s. An emphasis marker or a bracket is listed as text, and
//! changes its [`Kind`] when its closer is found. The items and the text between them then go into the tree.

mod autolink;
mod bracket;
mod emphasis;
pub mod escape;
pub mod link;
pub mod math;
mod scan;

use crate::definitions::{Definitions, Space};
use crate::text::{count_of, from, part, trim};
use crate::tree::Tree;
use crate::url::link_target;
use crate::{Image, Node, Tag};
use scan::Scanner;

/// How many footnote marks on the unfinished line get a number before the line ends.
const MAX_NEW_LABELS: usize = 64;

/// A range of the text that may stand for something else.
struct Item {
    start: usize,
    end: usize,
    kind: Kind,
}

enum Kind {
    /// A marker, bracket or tag that has no partner, and shows as written.
    Text,
    Hidden,
    Character(char),
    Node(Node),
    /// Starts emphasis or a link. These nest properly, and with images.
    Start(Tag),
    StartImage(Image),
    End,
    /// An HTML tag, which may overlap the others.
    Open(Tag),
    /// Ends the HTML element of this name.
    Close(&'static str),
}

/// What the inline text of one piece needs to know about the rest of the document.
pub struct Inlines<'a> {
    pub definitions: &'a Definitions,
    pub is_finished: bool,
    /// Footnote labels that the unfinished line brings. `None` if the piece cannot hold that line.
    pub new_labels: Option<Vec<String>>,
}

impl Inlines<'_> {
    /// Adds the nodes of `text` to `tree`. If `is_open`, more of it may come.
    pub fn add(&mut self, tree: &mut Tree, text: &str, is_open: bool) {
        let text = if is_open { from(text, count_of(text, b" \t")) } else { trim(text) };
        let (mut items, end) = Scanner::read(text, is_open, self);
        build(tree, part(text, 0, end), &mut items);
    }

    pub fn footnote_number(&mut self, label: &str) -> Option<u32> {
        if let Some(entry) = self.definitions.get(Space::Number, label) {
            return Some(entry.number);
        }
        let labels = self.new_labels.as_mut().filter(|labels| labels.len() < MAX_NEW_LABELS)?;
        let index = labels.iter().position(|known| known == label).unwrap_or_else(|| {
            labels.push(label.into());
            labels.len() - 1
        });
        Some(self.definitions.numbers() + 1 + index as u32)
    }

    /// A mark shows its number at once, and turns back into text if its note never comes.
    fn mark_number(&mut self, label: &str) -> Option<u32> {
        let is_dangling = self.is_finished && self.definitions.get(Space::Note, label).is_none();
        if is_dangling { None } else { self.footnote_number(label) }
    }
}

/// Adds `items` and the text between them to `tree`.
fn build(tree: &mut Tree, text: &str, items: &mut [Item]) {
    let level = tree.level();
    // For each `Start` that has not ended, the tree's level outside it and whether a link was open there.
    let mut starts = Vec::new();
    let mut in_link = false;
    let mut done = 0;
    for item in items {
        tree.text(part(text, done, item.start));
        done = item.end;
        match std::mem::replace(&mut item.kind, Kind::Hidden) {
            Kind::Text => done = item.start,
            Kind::Hidden => {}
            Kind::Character(character) => tree.text(character.encode_utf8(&mut [0; 4])),
            Kind::Node(node @ Node::Element(Tag::Link { .. }, _)) if in_link => tree.flatten(&node),
            Kind::Node(node) => tree.push(node),
            Kind::Start(tag) => {
                starts.push((tree.level(), in_link));
                let is_link = matches!(tag, Tag::Link { .. });
                let is_refused =
                    matches!(&tag, Tag::Link { url: Some(url), .. } if link_target(url).is_none());
                if !(is_refused || (is_link && in_link)) {
                    tree.open(tag);
                }
                in_link |= is_link;
            }
            Kind::StartImage(image) => {
                starts.push((tree.level(), in_link));
                tree.open_image(image);
            }
            Kind::End => {
                if let Some((level, was_in_link)) = starts.pop() {
                    tree.close_to(level);
                    in_link = was_in_link;
                }
            }
            Kind::Open(tag) => tree.open(tag),
            Kind::Close(name) => {
                // The opener's element has gone if it started inside emphasis that has ended.
                if tree.innermost().is_some_and(|tag| tag.name() == name) {
                    tree.close();
                }
            }
        }
    }
    tree.text(from(text, done));
    tree.close_to(level);
}
