//! Builds a tree of [`Node`]s of bounded depth from a flat sequence of calls.

use crate::url::is_image;
use crate::{Image, Node, Tag};

/// No tree is deeper than this, so walking one by recursion is safe.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Tree {
    /// The children, so far, of the innermost open element.
    pub nodes: Vec<Node>,
    /// Each open element and its earlier siblings. `None`, too deep or in an image, leaves only its children.
    open: Vec<Option<(Tag, Vec<Node>)>>,
    depth: usize,
    /// The level inside the outermost open image, where only the text of nodes is kept.
    image_level: Option<usize>,
    /// Whether the last node is that image, which takes the text as its description.
    is_describing: bool,
}

impl Tree {
    pub fn open(&mut self, tag: Tag) {
        // Two levels are kept for a leaf element and its text.
        if self.depth + 2 >= MAX_DEPTH || self.image_level.is_some() {
            return self.open.push(None);
        }
        self.depth += 1;
        self.open.push(Some((tag, std::mem::take(&mut self.nodes))));
    }

    /// Opens an image. One that is refused or inside another leaves only its description.
    pub fn open_image(&mut self, image: Image) {
        self.open.push(None);
        if self.image_level.is_none() {
            self.is_describing = is_image(&image.url);
            if self.is_describing {
                self.push(Node::Image(image));
            }
            self.image_level = Some(self.level());
        }
    }

    pub fn innermost(&self) -> Option<&Tag> {
        Some(&self.open.last()?.as_ref()?.0)
    }

    pub fn close(&mut self) {
        if self.image_level == Some(self.level()) {
            (self.image_level, self.is_describing) = (None, false);
        }
        if let Some(Some((tag, siblings))) = self.open.pop() {
            self.depth -= 1;
            let children = std::mem::replace(&mut self.nodes, siblings);
            self.push(Node::Element(tag, children));
        }
    }

    /// How many levels are open.
    pub fn level(&self) -> usize {
        self.open.len()
    }

    pub fn close_to(&mut self, level: usize) {
        while self.level() > level {
            self.close();
        }
    }

    pub fn push(&mut self, node: Node) {
        if self.image_level.is_some() { self.flatten(&node) } else { self.nodes.push(node) }
    }

    /// Adds an element that holds only `text`.
    pub fn leaf(&mut self, tag: Tag, text: &str) {
        self.push(leaf(tag, text));
    }

    pub fn text(&mut self, text: &str) {
        match self.nodes.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            Some(Node::Image(image)) if self.is_describing => image.alt.push_str(text),
            _ if text.is_empty() => {}
            _ => self.nodes.push(Node::Text(text.into())),
        }
    }

    /// Adds the text of an inline leaf, without its markup.
    pub fn flatten(&mut self, leaf: &Node) {
        match leaf {
            Node::Text(text) | Node::Math { tex: text, .. } => self.text(text),
            Node::Element(_, children) => match children.first() {
                Some(child) => self.flatten(child),
                // A line break.
                None => self.text(" "),
            },
            _ => {}
        }
    }
}

/// An element that holds only `text`.
pub fn leaf(tag: Tag, text: &str) -> Node {
    Node::Element(tag, if text.is_empty() { Vec::new() } else { vec![Node::Text(text.into())] })
}
