//! A growing text and its blocks. For now the whole text is one block.
#![allow(missing_docs)]
use crate::{Code, Node, Tag};
use pulldown_cmark::{Event, Parser, Tag as Cmark};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Prose,
    Code,
    Table,
    List,
}
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub kind: Kind,
    pub bytes: usize,
    pub lines: usize,
    pub pieces: usize,
    pub revision: u32,
}
#[derive(Default)]
pub struct Document {
    text: String,
    changed: Option<usize>,
}
impl Document {
    pub fn push(&mut self, delta: &str) {
        self.text.push_str(delta);
        self.changed = Some(0);
    }
    pub fn finish(&mut self) {
        self.changed = Some(0);
    }
    pub fn text(&self) -> &str {
        &self.text
    }
    pub fn len(&self) -> usize {
        usize::from(!self.text.is_empty())
    }
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
    pub fn take_changed(&mut self) -> Option<usize> {
        self.changed.take()
    }
    pub fn outline(&self, _block: usize) -> Outline {
        Outline { bytes: self.text.len(), lines: 1, pieces: 1, ..Outline::default() }
    }
    pub fn parse(&self, block: usize, piece: usize) -> Vec<Node> {
        if block + piece == 0 { parse(&self.text) } else { Vec::new() }
    }
}
pub fn parse(text: &str) -> Vec<Node> {
    let mut stack = Vec::new();
    let mut nodes = Vec::new();
    for event in Parser::new(text) {
        match event {
            Event::Start(tag) => stack.push((tag, std::mem::take(&mut nodes))),
            Event::End(_) => {
                if let Some((tag, parent)) = stack.pop() {
                    let children = std::mem::replace(&mut nodes, parent);
                    nodes.push(match tag {
                        Cmark::CodeBlock(_) => Node::Code(Code {
                            language: String::new(),
                            text: match children.first() {
                                Some(Node::Text(text)) => text.clone(),
                                _ => String::new(),
                            },
                            closed: true,
                        }),
                        Cmark::Heading { level, .. } => Node::Element(Tag::Heading(level as u8), children),
                        Cmark::List(start) => Node::Element(Tag::List { start }, children),
                        Cmark::Item => Node::Element(Tag::Item, children),
                        Cmark::Strong => Node::Element(Tag::Strong, children),
                        Cmark::Emphasis | Cmark::Link { .. } | Cmark::Image { .. } => {
                            Node::Element(Tag::Emphasis, children)
                        }
                        _ => Node::Element(Tag::Paragraph, children),
                    });
                }
            }
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                match nodes.last_mut() {
                    Some(Node::Text(last)) => last.push_str(&text),
                    _ => nodes.push(Node::Text(text.into_string())),
                }
            }
            _ => {}
        }
    }
    nodes
}
