//! Builds a tree of [`Node`]s of bounded depth from a flat sequence of calls.

use crate::{Node, Tag};

/// No tree is deeper than this, so walking one by recursion is safe.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Tree {
    /// The children, so far, of the innermost open element.
    pub nodes: Vec<Node>,
    /// Each open element and its earlier siblings. `None` is too deep, and leaves only its children.
    open: Vec<Option<(Tag, Vec<Node>)>>,
    depth: usize,
}

impl Tree {
    pub fn open(&mut self, tag: Tag) {
        // Two levels are kept for a leaf element and its text.
        if self.depth + 2 >= MAX_DEPTH {
            return self.open.push(None);
        }
        self.depth += 1;
        self.open.push(Some((tag, std::mem::take(&mut self.nodes))));
    }

    pub fn innermost(&self) -> Option<&Tag> {
        Some(&self.open.last()?.as_ref()?.0)
    }

    pub fn close(&mut self) {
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
        self.nodes.push(node);
    }

    /// Adds an element that holds only `text`.
    pub fn leaf(&mut self, tag: Tag, text: &str) {
        self.push(leaf(tag, text));
    }

    pub fn text(&mut self, text: &str) {
        match self.nodes.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.push(Node::Text(text.into())),
        }
    }

    /// Closes everything and gives the text without its markup.
    pub fn into_plain_text(mut self) -> String {
        self.close_to(0);
        let mut text = String::new();
        flatten(&self.nodes, &mut text);
        text
    }
}

/// An element that holds only `text`.
pub fn leaf(tag: Tag, text: &str) -> Node {
    Node::Element(tag, if text.is_empty() { Vec::new() } else { vec![Node::Text(text.into())] })
}

fn flatten(nodes: &[Node], out: &mut String) {
    for node in nodes {
        match node {
            Node::Text(text) | Node::Math { tex: text, .. } => out.push_str(text),
            Node::Element(Tag::Break, _) => out.push(' '),
            Node::Element(_, children) => flatten(children, out),
            Node::Image(image) => out.push_str(&image.alt),
            Node::Code(_) => {}
        }
    }
}
