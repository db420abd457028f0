//! The space between the atoms of a row, by TeX's rules.
//!
//! MathML's own spacing knows no unary minus, function names or tight scripts.

use pulldown_latex::event::{Dimension, DimensionUnit as Unit};

use crate::node::Class::*;
use crate::node::Node;

/// The widest space that a formula may ask for, in hundredths of an em.
const MAX_SPACE: i32 = 1000;

/// A length in hundredths of an em, with 10 points to the em.
pub fn hundredths(length: Dimension) -> i32 {
    let scale = match length.unit {
        Unit::Em => 100.0,
        Unit::Ex => 43.0,
        Unit::Mu => 5.6,
        Unit::Pt | Unit::Bp | Unit::Dd => 10.0,
        Unit::Pc | Unit::Cc => 120.0,
        Unit::Mm => 28.5,
        Unit::Cm => 285.0,
        Unit::In => 723.0,
        Unit::Sp => 0.0,
    };
    (length.value * scale) as i32
}

pub fn space(hundredths: i32) -> Node {
    let space = Node::new("mspace", Vec::new()).classed(Space);
    if hundredths < 0 {
        // MathML Core has no negative widths; any such space steps back by a thin one.
        return space.with("class", "m-back");
    }
    let width = hundredths.min(MAX_SPACE) as u32;
    let fraction = (100 + width % 100).to_string();
    space.with("width", &((width / 100).to_string() + "." + fraction.get(1..).unwrap_or_default() + "em"))
}

/// Spaces a row. In a script, only the thin spaces around function names remain.
pub fn spaced(mut nodes: Vec<Node>, in_script: bool) -> Vec<Node> {
    let mut before = Open;
    let last = nodes.iter().rposition(|node| node.class != Space);
    for (index, node) in nodes.iter_mut().enumerate() {
        let lacks_operand = !matches!(before, Ordinary | Close | Fenced) || Some(index) == last;
        if node.class == Binary && lacks_operand {
            node.class = Ordinary;
        }
        if node.class != Space {
            before = node.class;
        }
    }
    let mut row: Vec<Node> = Vec::new();
    let mut before = Space;
    for mut node in nodes {
        let width = match (before, node.class) {
            (Space, _) | (_, Space) => "",
            (Function | Large, Ordinary | Function | Large | Fenced)
            | (Ordinary | Close | Fenced, Function | Large) => ".17em",
            _ if in_script => "",
            (Punctuation, _) => ".17em",
            (Relation, Relation | Close | Punctuation) | (Open, Relation) => "",
            (Relation, _) | (_, Relation) => ".28em",
            (Binary, _) | (_, Binary) => ".22em",
            _ => "",
        };
        if node.class != Space {
            before = node.class;
        }
        // An operator carries the space where it can, which saves an element.
        match row.last_mut() {
            _ if width.is_empty() => {}
            Some(previous) if previous.name == "mo" => previous.set("rspace", width),
            _ if node.name == "mo" => node.set("lspace", width),
            _ => row.push(Node::new("mspace", Vec::new()).with("width", width).classed(Space)),
        }
        row.push(node);
    }
    row
}

/// Splits a spaced row after its relations and operators, where a line may break.
pub fn breakable(nodes: Vec<Node>) -> Vec<Node> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut depth = 0_usize;
    for node in nodes {
        let class = node.class;
        piece.push(node);
        match class {
            Open => depth += 1,
            Close => depth = depth.saturating_sub(1),
            Relation | Binary | Punctuation if depth == 0 => {
                pieces.push(Node::new("mrow", std::mem::take(&mut piece)))
            }
            _ => {}
        }
    }
    if !piece.is_empty() {
        pieces.push(Node::new("mrow", piece));
    }
    pieces
}
