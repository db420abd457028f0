//! Brings the DOM in line with a tree, touching only the components that changed.

use std::rc::Rc;

use loquat_a2ui::{to_number, to_text};
use loquat_js::js;
use serde_json::Value;
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::board::{Board, Handle};
use super::{choices, custom, display, inputs, words};
use crate::dom::{self, Listener};

pub type Node = loquat_a2ui::Node<View>;
type Update = Box<dyn FnMut(&Value)>;

pub struct View {
    pub element: Element,
    /// What an accessible name belongs on, if not the element.
    pub control: Option<Element>,
    pub children: Children,
    /// Shows the properties that can change without a new view.
    pub update: Option<Update>,
    /// Is called when something inside it has changed.
    pub placed: Option<Box<dyn Fn()>>,
    pub listeners: Vec<Listener>,
    /// The properties that need a new view.
    shape: String,
    weight: Option<f64>,
}

/// Where a view has its children.
pub enum Children {
    None,
    /// All in its element.
    Inside,
    /// All in this one.
    Within(Element),
    /// Each in its own one of these.
    Each(Vec<Element>),
    /// The same, with a list item for each child that there is.
    Items(Vec<Element>),
}

impl View {
    pub fn new(tag: &str, class: &str) -> Self {
        Self::of(dom::element(tag, class))
    }

    pub fn of(element: Element) -> Self {
        let (control, update, placed, weight) = (None, None, None, None);
        Self {
            element,
            control,
            children: Children::None,
            update,
            placed,
            listeners: Vec::new(),
            shape: String::new(),
            weight,
        }
    }

    /// One that hosts can style as `::part(surface-NAME)`.
    pub fn part(tag: &str, name: &str) -> Self {
        let view = Self::new(tag, &["a2-", name].concat());
        dom::set(&view.element, "part", &["surface-", name].concat());
        view
    }

    /// Passes properties on to the style sheet.
    pub fn styled(self, props: &Value, names: &[&str]) -> Self {
        for name in names {
            props[name]
                .as_str()
                .inspect(|value| dom::set(&self.element, &["data-a2-", name].concat(), value));
        }
        self
    }
}

pub struct Painter<'a> {
    pub board: &'a Rc<Board>,
    pub surface: &'a str,
    /// What was only late may have become a fault.
    pub looks_at_all: bool,
}

impl Painter<'_> {
    pub fn handle(&self, node: &Node) -> Rc<Handle> {
        let (id, scope) = (node.id.clone(), node.scope.clone());
        Rc::new(Handle { board: Rc::downgrade(self.board), surface: self.surface.into(), id, scope })
    }

    pub fn say(&self, words: words::Words) -> String {
        words::say(&self.board.context, words)
    }

    /// Returns whether the node has a new element, which its parent must place.
    pub fn paint(&self, node: &mut Node) -> bool {
        if !std::mem::take(&mut node.has_news) && !self.looks_at_all {
            return false;
        }
        let is_due = std::mem::take(&mut node.is_changed) || !node.problems.is_empty();
        let is_new = is_due && self.show(node);
        let mut is_regrouped = std::mem::take(&mut node.is_regrouped) | is_new;
        for child in &mut node.children {
            is_regrouped |= self.paint(child);
        }
        if let Some(view) = &mut node.view {
            if is_regrouped {
                place(view, &node.children);
            }
            view.placed.iter().for_each(|placed| placed());
        }
        is_new
    }

    fn show(&self, node: &mut Node) -> bool {
        node.problems.iter().for_each(|problem| self.board.report(problem));
        let shape = self.shape(node);
        let is_new = node.view.as_ref().is_none_or(|view| view.shape != shape);
        if is_new {
            let view = View { shape, ..self.build(node) };
            describe(&view, &node.props["accessibility"]);
            node.view.replace(view).inspect(|old| old.element.remove());
        }
        if let Some(view) = &mut node.view {
            view.update.iter_mut().for_each(|update| update(&node.props));
            let weight = to_number(&node.props["weight"]);
            if std::mem::replace(&mut view.weight, weight) != weight {
                dom::toggle(&view.element, "data-a2-weight", weight.is_some());
                js::set(
                    &js::get(&view.element, "style"),
                    "flexGrow",
                    &weight.map_or("".into(), JsValue::from),
                );
            }
        }
        is_new
    }

    fn shape(&self, node: &Node) -> String {
        let Some(props) = node.props.as_object() else { return self.fault(node).unwrap_or_default().into() };
        let is_custom = self.is_custom(node.kind());
        let mut shape = String::from(if is_custom { "custom" } else { "" });
        for (name, value) in props {
            let is_live = match name.as_str() {
                "component" | "accessibility" => false,
                "text" | "value" | "checks" | "weight" => true,
                _ => is_custom,
            };
            if !is_live {
                shape.extend(["\0", name, &to_text(value)]);
            }
        }
        shape
    }

    fn is_custom(&self, kind: &str) -> bool {
        self.board.surfaces.borrow().catalog.0["components"].get(kind).is_some()
    }

    fn fault<'a>(&self, node: &'a Node) -> Option<&'a str> {
        node.problems.first().filter(|problem| self.board.counts(problem)).map(|problem| &*problem.message)
    }

    fn build(&self, node: &Node) -> View {
        if let Some(view) = self.is_custom(node.kind()).then(|| custom::new(self, node)).flatten() {
            return view;
        }
        let fault = |detail| View::of(display::fault(&self.say(words::FAULT), detail));
        match node.kind() {
            "Text" => display::text(self, node),
            "Image" | "Video" | "AudioPlayer" => display::media(self, node),
            "Icon" => display::icon(node),
            "Row" => display::group(node, "row"),
            "Column" => display::group(node, "column"),
            "Card" => display::group(node, "card"),
            "List" => display::list(node),
            "Divider" => display::divider(node),
            "Modal" => display::modal(self),
            "Tabs" => choices::tabs(self, node),
            "ChoicePicker" => choices::picker(self, node),
            "Button" => inputs::button(self, node),
            "TextField" => inputs::text_field(self, node),
            "CheckBox" => inputs::check_box(self, node),
            "Slider" => inputs::slider(self, node),
            "DateTimeInput" => inputs::date_time(self, node),
            "" => self.fault(node).map_or_else(|| View::new("span", "a2-late"), fault),
            _ => fault("the catalog gives it neither render nor element"),
        }
    }
}

fn describe(view: &View, accessibility: &Value) {
    let target = view.control.as_ref().unwrap_or(&view.element);
    for name in ["label", "description", "live", "hidden"] {
        let text = to_text(&accessibility[name]);
        if text.is_empty() {
            continue;
        }
        dom::set(target, &["aria-", name].concat(), &text);
        if name == "label" && target.matches(":is(div, span):not([role])") == Ok(true) {
            dom::set(target, "role", "group");
        }
    }
}

fn place(view: &mut View, children: &[Node]) {
    let mut elements = children.iter().filter_map(|child| Some(&child.view.as_ref()?.element));
    if let Children::Items(items) = &mut view.children {
        items.drain(children.len().min(items.len())..).for_each(|item| item.remove());
        items.resize_with(children.len(), || dom::child(&view.element, "li", ""));
    }
    match &view.children {
        Children::None => {}
        Children::Inside => arrange(&view.element, &mut elements),
        Children::Within(holder) => arrange(holder, &mut elements),
        Children::Each(holders) | Children::Items(holders) => {
            holders.iter().for_each(|holder| arrange(holder, &mut elements.next().into_iter()));
        }
    }
}

/// Makes these the children of `parent`. Moving one would cost it the focus, so those in place stay.
pub fn arrange(parent: &Element, wanted: &mut dyn Iterator<Item = &Element>) {
    let after =
        |node: &web_sys::Node| Some(js::get(node, "nextSibling")).filter(JsValue::is_object).map(Into::into);
    let mut next: Option<web_sys::Node> = parent.first_child();
    for element in wanted {
        let is_inside = next.is_some() && js::get(element, "parentNode") == JsValue::from(parent);
        while let Some(other) = next.take_if(|next| is_inside && *next != **element) {
            next = after(&other);
            dom::remove(&other);
        }
        match &next {
            Some(same) if is_inside => next = after(same),
            _ => dom::insert(parent, element, next.as_ref()),
        }
    }
    while let Some(rest) = next {
        next = after(&rest);
        dom::remove(&rest);
    }
}
