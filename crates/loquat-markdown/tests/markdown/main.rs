//! Tests of the markdown parser, through its public interface.

mod cases;
mod document;
mod limits;
mod oracle;
mod spec;
mod splits;
mod streaming;
mod syntax;

use loquat_markdown::html::{self, Leaves, escape};
use loquat_markdown::{Code, Document, Image, Node};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// How many seeds a property test tries.
fn rounds(usual: u64) -> u64 {
    std::env::var("LOQUAT_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// Writes code and images as the CommonMark spec does.
struct Plain;

impl Leaves for Plain {
    fn code(&mut self, out: &mut String, code: &Code) {
        out.push_str("<pre><code");
        if !code.language.is_empty() {
            out.push_str(" class=\"language-");
            escape(out, &code.language);
            out.push('"');
        }
        out.push('>');
        escape(out, &code.text);
        out.push_str("</code></pre>");
    }

    fn math(&mut self, out: &mut String, tex: &str, display: bool) {
        out.push_str(if display { "<math block>" } else { "<math>" });
        escape(out, tex);
        out.push_str("</math>");
    }

    fn image(&mut self, out: &mut String, image: &Image) {
        out.push_str("<img");
        for (name, value) in [("src", &image.url), ("alt", &image.alt), ("title", &image.title)] {
            if name != "title" || !value.is_empty() {
                out.extend([" ", name, "=\""]);
                escape(out, value);
                out.push('"');
            }
        }
        out.push('>');
    }
}

fn to_html(nodes: &[Node]) -> String {
    let mut out = String::new();
    html::write(&mut out, nodes, &mut Plain);
    out
}

/// Every piece of every block.
fn nodes(document: &Document) -> Vec<Node> {
    let pieces =
        |block| (0..document.outline(block).pieces).flat_map(move |piece| document.parse(block, piece));
    (0..document.len()).flat_map(pieces).collect()
}

/// An unfinished document.
fn open(text: &str) -> Document {
    let mut document = Document::default();
    document.push(text);
    document
}

/// Compares the HTML of each text with what is expected, and reports every difference.
#[track_caller]
fn check(parse: fn(&str) -> Vec<Node>, examples: &[(&str, &str)]) {
    let mut failures = String::new();
    for (text, expected) in examples {
        let actual = to_html(&parse(text));
        if actual != *expected {
            failures += &format!("\n{text:?}\n  gave {actual:?}\n   not {expected:?}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
