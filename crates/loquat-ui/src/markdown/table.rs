//! A table whose rows are mounted in groups.

use std::rc::Rc;

use loquat_markdown::Node;
use web_sys::Element;

use super::tree::{self, View};
use crate::context::{Context, LINE};
use crate::dom;
use crate::stack::{Item, Sight, Stack};

const GROUP_ROWS: usize = 8;
/// A table with no more rows than this is never partly unmounted for long enough to need a ruler.
const SHORT_ROWS: usize = 24;

pub struct TableView {
    context: Rc<Context>,
    element: Element,
    head: Group,
    rows: Vec<Node>,
    groups: Stack<Group>,
    ruler: Ruler,
}

impl TableView {
    pub fn new(context: &Rc<Context>) -> Self {
        let element = dom::element("div", "table");
        dom::set(&element, "part", "table");
        let table = dom::child(&element, "table", "");
        let head = Group { element: dom::child(&table, "thead", ""), rows: Vec::new() };
        let foot = dom::child(&table, "tfoot", "");
        let groups = Stack::new(context, &table, Some(foot.clone()));
        let ruler = Ruler { foot, row: None, cells: Vec::new(), rows_seen: 0 };
        Self { context: context.clone(), element, head, rows: Vec::new(), groups, ruler }
    }

    /// Shows the head in `sections`, and their rows from row `from` on.
    pub fn update(&mut self, from: usize, sections: Vec<Node>) {
        let Self { context, head, rows, groups, ruler, .. } = self;
        let mut sections = sections.into_iter().map(|section| match section {
            Node::Element(_, rows) => rows,
            _ => Vec::new(),
        });
        tree::patch(context, &head.element, &mut head.rows, 0, sections.next().unwrap_or_default());
        let new = sections.next().unwrap_or_default();
        let from = from.min(rows.len());
        let same = rows[from..].iter().zip(&new).take_while(|(old, new)| old == new).count();
        let changed = from + same;
        rows.truncate(changed);
        rows.extend(new.into_iter().skip(same));

        let estimate = |index| 1.5 * LINE * group_of(rows, index).len() as f32;
        let first = changed / GROUP_ROWS;
        groups.resize(first, rows.len().div_ceil(GROUP_ROWS), &estimate, &|index, _| Some(index));
        for (index, group) in groups.mounted().filter(|(index, _)| *index >= first) {
            let skip = changed.saturating_sub(index * GROUP_ROWS);
            let nodes = group_of(rows, index).iter().skip(skip).cloned().collect();
            tree::patch(context, &group.element, &mut group.rows, skip, nodes);
        }
        if context.virtualised && rows.len() > SHORT_ROWS {
            ruler.measure(rows, changed);
        }
        self.fill();
    }

    pub fn fill(&mut self) -> bool {
        let Self { context, rows, groups, .. } = self;
        groups.fill(&mut |index| {
            let mut group = Group { element: dom::create("tbody"), rows: Vec::new() };
            tree::patch(context, &group.element, &mut group.rows, 0, group_of(rows, index).to_vec());
            group
        })
    }
}

impl Item for TableView {
    fn element(&self) -> &Element {
        &self.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.groups.survey(sight)
    }
}

fn group_of(rows: &[Node], index: usize) -> &[Node] {
    rows.chunks(GROUP_ROWS).nth(index).unwrap_or_default()
}

struct Group {
    element: Element,
    rows: Vec<View>,
}

impl Item for Group {
    fn element(&self) -> &Element {
        &self.element
    }
}

/// An invisible row with the longest text of each column, so that the columns keep their widths
/// whichever rows are mounted.
struct Ruler {
    foot: Element,
    row: Option<Element>,
    /// Each cell, and the length of its text.
    cells: Vec<(Element, usize)>,
    rows_seen: usize,
}

impl Ruler {
    fn measure(&mut self, rows: &[Node], changed: usize) {
        let ruler_row = self.row.get_or_insert_with(|| {
            dom::set(&self.foot, "aria-hidden", "true");
            dom::child(&self.foot, "tr", "")
        });
        let mut text = String::new();
        for row in rows.iter().skip(changed.min(self.rows_seen)) {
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
        self.rows_seen = rows.len();
    }
}

fn collect_text(node: &Node, text: &mut String) {
    match node {
        Node::Text(more) => text.push_str(more),
        Node::Element(_, children) => children.iter().for_each(|child| collect_text(child, text)),
        _ => {}
    }
}
