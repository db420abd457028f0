//! A table.

use std::rc::Rc;

use loquat_markdown::Node;
use web_sys::Element;

use super::members::Members;
use super::tree::{self, View};
use crate::context::Context;
use crate::dom;

/// A shorter table is seldom seen with only part of its rows mounted.
const RULER_ROWS: usize = 16;

pub struct TableView {
    pub element: Element,
    pub rows: Members,
    head: Element,
    head_rows: Vec<View>,
    ruler: Ruler,
}

impl TableView {
    pub fn new(context: &Rc<Context>) -> Self {
        let element = dom::element("div", "table");
        dom::set(&element, "part", "table");
        dom::set(&element, "tabindex", "0");
        let table = dom::child(&element, "table", "");
        let head = dom::child(&table, "thead", "");
        let rows = Members::new(context, &dom::child(&table, "tbody", ""), None);
        Self {
            element,
            rows,
            head,
            head_rows: Vec::new(),
            ruler: Ruler { table, row: None, cells: Vec::new() },
        }
    }

    /// Shows the head in `sections`, and their rows from row `from` on.
    pub fn update(&mut self, context: &Rc<Context>, from: usize, sections: Vec<Node>) {
        let mut sections = sections.into_iter().map(|section| match section {
            Node::Element(_, rows) => rows,
            _ => Vec::new(),
        });
        tree::patch(context, &self.head, &mut self.head_rows, sections.next().unwrap_or_default());
        let changed = self.rows.update(from, sections.next().unwrap_or_default());
        if context.virtualised && self.rows.nodes.len() > RULER_ROWS {
            self.ruler.measure(&self.rows.nodes, changed);
        }
    }
}

/// An invisible row with the longest text of each column, so that the columns keep their widths
/// whichever rows are mounted.
struct Ruler {
    table: Element,
    row: Option<Element>,
    /// Each cell, and the length of its text.
    cells: Vec<(Element, usize)>,
}

impl Ruler {
    fn measure(&mut self, rows: &[Node], changed: usize) {
        let measured = if self.row.is_some() { changed } else { 0 };
        let ruler_row = self.row.get_or_insert_with(|| {
            let foot = dom::child(&self.table, "tfoot", "");
            dom::set(&foot, "aria-hidden", "true");
            dom::child(&foot, "tr", "")
        });
        let mut text = String::new();
        for row in rows.iter().skip(measured) {
            let Node::Element(_, cells) = row else { continue };
            for (column, cell) in cells.iter().enumerate() {
                if column == self.cells.len() {
                    self.cells.push((dom::child(ruler_row, "td", ""), 0));
                }
                text.clear();
                collect_text(cell, &mut text);
                if let Some((element, longest)) =
                    self.cells.get_mut(column).filter(|cell| cell.1 < text.len())
                {
                    *longest = text.len();
                    dom::set(element, "data-text", &text);
                }
            }
        }
    }
}

fn collect_text(node: &Node, text: &mut String) {
    match node {
        Node::Text(more) => text.push_str(more),
        Node::Element(_, children) => children.iter().for_each(|child| collect_text(child, text)),
        _ => {}
    }
}
