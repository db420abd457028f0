//! The text of a paragraph, heading or cell, parsed by `pulldown-cmark`.
//!
//! The parser is given a mask of the text, of the same length, in which everything that Loquat
//! reads differently is blanked out. Its events are then filled from the real text by their offsets.

mod emphasis;
mod link;
mod mask;
pub mod math;

use pulldown_cmark::{BrokenLink, CowStr, Event, OffsetIter, Options, Parser, Tag as Markup, TagEnd};

use crate::definitions::{Definitions, Space};
use crate::text::{byte, count_of, from, has_any, part, trim};
use crate::tree::Tree;
use crate::url::{is_image, link_target};
use crate::{Image, Node, Tag};
use mask::{Atom, Kind};

/// Put before the text, so that the parser sees a paragraph whatever the text starts with.
const LEAD: &str = "a ";
/// How many footnote marks on the unfinished line get a number before the line ends.
const MAX_NEW_LABELS: usize = 64;

type Resolver<'a, 'b> = &'b mut dyn FnMut(BrokenLink<'a>) -> Option<(CowStr<'a>, CowStr<'a>)>;

/// The one way that the parser is made, so that its code is in the binary once.
pub fn parser<'a, 'b>(text: &'a str, resolver: Resolver<'a, 'b>) -> OffsetIter<'a, Resolver<'a, 'b>> {
    Parser::new_with_broken_link_callback(text, Options::ENABLE_STRIKETHROUGH, Some(resolver))
        .into_offset_iter()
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
        if !has_any(text, b"\n!$&*:<@[\\_`~") && !link::has_www(text) {
            return tree.text(trim(text));
        }
        let mut source = String::from(LEAD);
        source.push_str(if is_open { from(text, count_of(text, b" \t")) } else { trim(text) });
        let (mask, atoms) = mask::mask(&source, is_open, self);
        let definitions = self.definitions;
        let mut resolve = |link: BrokenLink<'_>| {
            let entry = definitions.get(Space::Link, link::last_label(part(&source, 0, link.span.end)))?;
            Some((CowStr::Borrowed(&entry.url), CowStr::Borrowed(&entry.title)))
        };
        let level = tree.level();
        let mut filler = Filler {
            source: &source,
            mask: &mask,
            atoms: &atoms,
            done: LEAD.len(),
            is_open,
            tree,
            open: Vec::new(),
            links: 0,
            image: None,
            markers: 0..0,
        };
        for (event, range) in parser(&mask, &mut resolve) {
            filler.event(event, range.start, range.end);
        }
        tree.close_to(level);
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

/// Turns the parser's events about the mask into nodes of the source.
struct Filler<'a> {
    source: &'a str,
    mask: &'a str,
    /// Those not yet reached.
    atoms: &'a [Atom],
    /// Everything before this offset has been added.
    done: usize,
    is_open: bool,
    tree: &'a mut Tree,
    /// The tree's level outside each element that the parser has open.
    open: Vec<usize>,
    /// How many links are open. A link holds no other.
    links: usize,
    /// The open image, its place in `open`, and the tree that it goes into.
    image: Option<(Image, usize, Tree)>,
    /// Emphasis markers with no closer yet, which have not been added.
    markers: std::ops::Range<usize>,
}

impl Filler<'_> {
    fn event(&mut self, event: Event, start: usize, end: usize) {
        let is_marker = self.is_open
            && matches!(event, Event::Text(_))
            && end == start + 1
            && emphasis::may_open(self.source, self.mask, start);
        if !is_marker || start != self.markers.end || byte(self.mask, start) != byte(self.mask, start - 1) {
            let markers = std::mem::replace(&mut self.markers, start..start);
            emphasis::open(self.tree, part(self.mask, markers.start, markers.end));
        }
        match event {
            _ if is_marker => self.markers.end = end,
            Event::Start(markup) => self.start(markup),
            Event::End(markup) => self.end(markup),
            // An entity.
            Event::Text(text) if *text != *part(self.mask, start, end) => self.tree.text(&text),
            _ => self.text(start, end),
        }
    }

    fn start(&mut self, markup: Markup) {
        let level = self.tree.level();
        match markup {
            Markup::Emphasis => self.tree.open(Tag::Emphasis),
            Markup::Strong => self.tree.open(Tag::Strong),
            Markup::Strikethrough => self.tree.open(Tag::Strike),
            Markup::Link { dest_url, title, .. } => {
                if self.links == 0 && link_target(&dest_url).is_some() {
                    self.tree.open(Tag::Link { url: Some((*dest_url).into()), title: (*title).into() });
                }
                self.links += 1;
            }
            Markup::Image { dest_url, title, .. } if self.image.is_none() => {
                let image = Image { url: (*dest_url).into(), alt: String::new(), title: (*title).into() };
                self.image = Some((image, self.open.len(), std::mem::take(self.tree)));
            }
            _ => {}
        }
        self.open.push(level);
    }

    fn end(&mut self, markup: TagEnd) {
        let Some(level) = self.open.pop() else { return };
        self.links -= usize::from(matches!(markup, TagEnd::Link));
        let place = self.open.len();
        if let Some((mut image, _, outer)) = self.image.take_if(|image| image.1 == place) {
            image.alt = std::mem::replace(self.tree, outer).into_plain_text();
            if is_image(&image.url) {
                self.tree.push(Node::Image(image));
            } else {
                self.tree.text(&image.alt);
            }
        }
        self.tree.close_to(level);
    }

    fn text(&mut self, start: usize, end: usize) {
        self.done = self.done.max(start);
        while let Some((atom, rest)) = self.atoms.split_first().filter(|(atom, _)| atom.start < end) {
            self.atoms = rest;
            if atom.start >= self.done {
                self.tree.text(part(self.source, self.done, atom.start));
                self.atom(atom);
                self.done = atom.end;
            }
        }
        self.tree.text(part(self.source, self.done, end));
    }

    fn atom(&mut self, atom: &Atom) {
        let text = part(self.source, atom.start, atom.end);
        let content = atom.content.as_str();
        match &atom.kind {
            Kind::Hidden => {}
            Kind::Literal => self.tree.text(text),
            Kind::Math { display } => self.tree.push(Node::Math { tex: content.into(), display: *display }),
            Kind::Leaf(Tag::Link { .. }) if self.links > 0 => self.tree.text(content),
            Kind::Leaf(tag) => self.tree.leaf(tag.clone(), content),
            Kind::Open(tag) => {
                self.links += usize::from(matches!(tag, Tag::Link { .. }));
                self.tree.open(tag.clone());
            }
            Kind::Close(opener) => {
                // The opener's element has gone if it started inside emphasis that has ended.
                if self.tree.innermost().is_some_and(|tag| tag.name() == *opener) {
                    self.tree.close();
                }
            }
        }
    }
}
