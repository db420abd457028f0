//! A few lines of code. Each group is laid out on its own, so a new line costs the same however
//! long the block is.

use web_sys::{Element, Node, Text};

use super::highlight::Run;
use crate::dom;
use crate::stack::Item;

pub struct Lines {
    element: Element,
    text: String,
    spans: Vec<Span>,
}

struct Span {
    run: Run,
    text: Text,
    /// The text itself where it is plain, else the element around it.
    outer: Node,
}

impl Lines {
    pub fn new() -> Self {
        Self { element: dom::element("span", "lines"), text: String::new(), spans: Vec::new() }
    }

    /// Shows `text` in these runs, keeping the nodes of those that start as before.
    pub fn update(&mut self, text: &str, runs: &[Run]) {
        let (mut old_start, mut start, mut kept) = (0, 0, 0);
        for &run in runs {
            let new = text.get(start..start + run.bytes).unwrap_or_default();
            start += run.bytes;
            match self.spans.get_mut(kept).filter(|span| span.run.token == run.token) {
                Some(span) => {
                    let old = self.text.get(old_start..old_start + span.run.bytes).unwrap_or_default();
                    old_start += std::mem::replace(&mut span.run, run).bytes;
                    dom::rewrite(&span.text, old, new);
                }
                None => {
                    self.truncate(kept);
                    self.push(run, new);
                }
            }
            kept += 1;
        }
        self.truncate(kept);
        text.clone_into(&mut self.text);
    }

    fn push(&mut self, run: Run, text: &str) {
        const CLASSES: [&str; 9] = ["t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "t9"];
        let text = dom::text(text);
        let outer: Node = match CLASSES.get(usize::from(run.token).wrapping_sub(1)) {
            Some(class) => {
                let span = dom::element("span", class);
                dom::append(&span, &text);
                span.into()
            }
            None => text.clone().into(),
        };
        dom::append(&self.element, &outer);
        self.spans.push(Span { run, text, outer });
    }

    fn truncate(&mut self, len: usize) {
        for span in self.spans.drain(len.min(self.spans.len())..) {
            dom::remove(&span.outer);
        }
    }
}

impl Item for Lines {
    fn element(&self) -> &Element {
        &self.element
    }
}
