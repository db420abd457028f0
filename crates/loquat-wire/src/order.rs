//! What the strict rules of the formats other than AG-UI keep track of.

use std::collections::{BTreeMap, HashSet};

use loquat_core::{Diagnostic, Metadata, Severity};
use serde_json::Value;

use crate::report::quote;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    NotStarted,
    Open,
    Ended,
}

/// The state of one turn. Items are named by their sort and their id.
#[derive(Default)]
pub(crate) struct Order {
    pub phase: Phase,
    /// The number of the current wire event.
    pub number: usize,
    pub found: Vec<Diagnostic>,
    /// The length of the interim text, in UTF-16 code units.
    pub interim_units: u64,
    /// The events that would end the turn.
    terminals: &'static str,
    /// With the numbers of the events that opened each, since a name may be open twice.
    open: BTreeMap<(&'static str, String), Vec<usize>>,
    known: HashSet<(&'static str, String)>,
}

impl Order {
    pub fn begin(&mut self, terminals: &'static str) {
        let (number, found) = (self.number, std::mem::take(&mut self.found));
        *self = Self { phase: Phase::Open, number, found, terminals, ..Self::default() };
    }

    /// The event `name` ends the turn as a success.
    pub fn finish(&mut self, name: &str) {
        self.phase = Phase::Ended;
        for ((sort, id), numbers) in std::mem::take(&mut self.open) {
            for opened in numbers {
                self.violation(
                    "still-open",
                    format!("{name} while {sort} {}, from event {opened}, is open", quote(&id)),
                );
            }
        }
    }

    /// The stream ends here.
    pub fn end_stream(&mut self) {
        match self.phase {
            Phase::NotStarted => self.violation("no-run", "the stream holds no run".into()),
            Phase::Open => self.violation("truncated", format!("the stream ends before {}", self.terminals)),
            Phase::Ended => {}
        }
    }

    pub fn after_run(&mut self, name: &str) {
        self.violation("after-run", format!("{} comes after the end of the run", quote(name)));
    }

    pub fn open(&mut self, sort: &'static str, id: &str) {
        self.open.entry((sort, id.into())).or_default().push(self.number);
    }

    pub fn is_open(&self, sort: &'static str, id: &str) -> bool {
        self.open.get(&(sort, id.into())).is_some_and(|numbers| !numbers.is_empty())
    }

    /// The event `name` continues an item.
    pub fn go_on(&mut self, name: &str, sort: &'static str, id: &str) {
        if !self.is_open(sort, id) {
            self.violation("not-open", format!("{name} for {sort} {}, which is not open", quote(id)));
        }
    }

    pub fn close(&mut self, name: &str, sort: &'static str, id: &str) {
        self.go_on(name, sort, id);
        self.open.get_mut(&(sort, id.into())).and_then(Vec::pop);
    }

    pub fn close_all(&mut self) {
        self.open.clear();
    }

    pub fn learn(&mut self, sort: &'static str, id: &str) {
        self.known.insert((sort, id.into()));
    }

    pub fn knows(&self, sort: &'static str, id: &str) -> bool {
        self.known.contains(&(sort, id.into()))
    }

    /// Reports absent fields that the decoder can do without.
    pub fn require(&mut self, name: &str, frame: &Metadata, fields: &[&str]) {
        for field in fields.iter().filter(|field| frame.get(**field).is_none_or(Value::is_null)) {
            self.violation("missing-field", format!("{name}: {field} is missing"));
        }
    }

    pub fn violation(&mut self, rule: &'static str, message: String) {
        self.found.push(Diagnostic { event: self.number, severity: Severity::Violation, rule, message });
    }

    pub fn warning(&mut self, rule: &'static str, message: String) {
        self.found.push(Diagnostic { event: self.number, severity: Severity::Warning, rule, message });
    }
}
