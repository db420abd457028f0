//! The MathML tree.

use crate::Step;

/// How a node is spaced from its neighbours, after TeX's classes of atom.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Class {
    #[default]
    Ordinary,
    Function,
    Large,
    Binary,
    Relation,
    Open,
    Close,
    Fenced,
    Punctuation,
    Space,
}

#[derive(Default)]
pub struct Node {
    pub name: &'static str,
    pub class: Class,
    /// The class of a lone atom in braces, which make it ordinary.
    pub inner_class: Class,
    pub text: String,
    pub children: Vec<Node>,
    /// Scripts go above and below this node in a display.
    pub takes_limits: bool,
    attributes: Vec<(&'static str, String)>,
}

impl Node {
    pub fn new(name: &'static str, children: Vec<Self>) -> Self {
        Self { name, children, ..Self::default() }
    }

    pub fn token(name: &'static str, text: String) -> Self {
        Self { name, text, ..Self::default() }
    }

    /// An operator with no space of its own: `spacing` adds what TeX would.
    pub fn operator(text: String, class: Class) -> Self {
        Self::token("mo", text).with("lspace", "0").with("rspace", "0").classed(class)
    }

    /// One node that stands for a row of them.
    pub fn row(mut children: Vec<Self>) -> Self {
        match children.pop() {
            Some(only) if children.is_empty() => only,
            last => {
                children.extend(last);
                Self::new("mrow", children)
            }
        }
    }

    pub fn classed(mut self, class: Class) -> Self {
        self.class = class;
        self
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.set(name, value);
        self
    }

    pub fn set(&mut self, name: &'static str, value: &str) {
        match self.attributes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value.into(),
            None => self.attributes.push((name, value.into())),
        }
    }

    pub fn flatten(self, steps: &mut Vec<Step>) {
        steps.push(Step::Open(self.name.into()));
        for (name, value) in self.attributes {
            steps.push(Step::Attribute(name.into(), value));
        }
        if !self.text.is_empty() {
            steps.push(Step::Text(self.text));
        }
        for child in self.children {
            child.flatten(steps);
        }
        steps.push(Step::Close);
    }
}
