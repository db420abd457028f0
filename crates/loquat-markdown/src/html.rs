//! Writes parsed markdown as HTML.

use crate::{Code, Image, Node, Tag};

/// Writes the nodes whose look is the caller's choice. Each method must [`escape`] what it writes.
pub trait Leaves {
    /// Writes a code block.
    fn code(&mut self, out: &mut String, code: &Code);
    /// Writes a formula.
    fn math(&mut self, out: &mut String, tex: &str, display: bool);
    /// Writes an image, or something in its place.
    fn image(&mut self, out: &mut String, image: &Image);
}

/// Appends `nodes` to `out` as HTML, with no white space added.
pub fn write(out: &mut String, nodes: &[Node], leaves: &mut dyn Leaves) {
    for node in nodes {
        match node {
            Node::Text(text) => escape(out, text),
            Node::Code(code) => leaves.code(out, code),
            Node::Math { tex, display } => leaves.math(out, tex, *display),
            Node::Image(image) => leaves.image(out, image),
            Node::Element(tag, children) => {
                out.extend(["<", tag.name()]);
                tag.attributes(&mut |name, value| {
                    out.extend([" ", name, "=\""]);
                    escape(out, value);
                    out.push('"');
                });
                out.push('>');
                if !matches!(tag, Tag::Rule | Tag::Break | Tag::Checkbox { .. }) {
                    write(out, children, leaves);
                    out.extend(["</", tag.name(), ">"]);
                }
            }
        }
    }
}

/// Appends `text` to `out`, safe as an element's content or as a double-quoted attribute value.
pub fn escape(out: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            _ => out.push(character),
        }
    }
}
