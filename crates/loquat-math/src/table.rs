//! Matrices, arrays, cases and alignments.

use pulldown_latex::event::{ArrayColumn, ColumnAlignment, EnvironmentFlow, Event, Grouping};

use crate::MAX_COLUMNS;
use crate::node::Node;
use crate::render::{Context, Renderer, fenced};
use crate::spacing::{hundredths, spaced};

impl Renderer<'_> {
    /// Builds an environment whose start has been read.
    pub fn table(&mut self, grouping: &Grouping, context: Context) -> Option<Node> {
        let aligned = matches!(grouping, Grouping::Aligned);
        let display = aligned || matches!(grouping, Grouping::Gathered);
        let context = Context { display, ..context };
        let columns = match grouping {
            Grouping::Array(columns) => column_classes(columns)?,
            _ => Vec::new(),
        };
        let mut rows = Vec::new();
        let mut cells = Vec::new();
        let (mut ruled, mut gap) = (false, false);
        loop {
            let mut atoms = self.atoms(context)?;
            let event = self.events.pop()?;
            if let Event::EnvironmentFlow(EnvironmentFlow::StartLines { .. }) = event {
                ruled = true;
                continue;
            }
            let is_blank = atoms.is_empty() && cells.is_empty();
            if aligned && cells.len() % 2 == 1 {
                // As in TeX, an empty atom gives a leading `=` or `+` its space.
                atoms.insert(0, Node::new("mrow", Vec::new()));
            }
            let mut cell = Node::new("mtd", spaced(atoms, context.in_script));
            if let Some(class) = columns.get(cells.len()).filter(|class| !class.is_empty()) {
                cell.set("class", class.trim_start());
            }
            cells.push(cell);
            if cells.len() > MAX_COLUMNS {
                return None;
            }
            if let Event::EnvironmentFlow(EnvironmentFlow::Alignment) = event {
                continue;
            }
            // A `\\` after the last row starts no other.
            if !(is_blank && matches!(event, Event::End)) {
                let mut row = Node::new("mtr", std::mem::take(&mut cells));
                if ruled || gap {
                    row.set("class", if ruled { "m-rule" } else { "m-gap" });
                }
                rows.push(row);
                ruled = false;
            }
            let Event::EnvironmentFlow(EnvironmentFlow::NewLine { spacing, horizontal_lines }) = event else {
                break;
            };
            ruled = !horizontal_lines.is_empty();
            gap = spacing.map_or(0, hundredths) > 0;
        }
        let mut table = Node::new("mtable", rows);
        if display {
            table.set("displaystyle", "true");
        }
        match grouping {
            Grouping::Aligned => table.set("class", "m-aligned"),
            Grouping::Cases { .. } => table.set("class", "m-cases"),
            Grouping::SubArray { .. } => table.set("class", "m-stack"),
            Grouping::Matrix { .. } => table.set("class", "m-matrix"),
            _ => {}
        }
        if ruled {
            table = Node::new("mrow", vec![table]).with("class", "m-ruled");
        }
        Some(match grouping {
            Grouping::Cases { left: true } => fenced(Some('{'), vec![table], None),
            Grouping::Cases { left: false } => fenced(None, vec![table], Some('}')),
            _ => table,
        })
    }
}

/// The classes of each column of an array, every one after a space.
fn column_classes(columns: &[ArrayColumn]) -> Option<Vec<String>> {
    let mut classes: Vec<String> = Vec::new();
    let mut before = None;
    for column in columns {
        let ruled = matches!(before, Some(&ArrayColumn::Separator(_)));
        before = Some(column);
        match column {
            ArrayColumn::Column(alignment) => classes.push(
                String::from(if ruled { " m-bar" } else { "" })
                    + match alignment {
                        ColumnAlignment::Left => " m-left",
                        ColumnAlignment::Center => "",
                        ColumnAlignment::Right => " m-right",
                    },
            ),
            ArrayColumn::Separator(_) => {}
        }
    }
    if let Some(ArrayColumn::Separator(_)) = before {
        *classes.last_mut()? += " m-end-bar";
    }
    Some(classes)
}
