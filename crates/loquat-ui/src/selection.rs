//! Keeps the reader's selection across updates.
//!
//! Appending leaves a selection alone. Where the shape of a block changes under it (a word turns
//! out to be a keyword, a list turns out to be loose), it is put back by its offset in the text.

use js_sys::Array;
use loquat_js::js;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node, Range, Selection, ShadowRoot};

use crate::dom;

/// The nearest things whose text only grows at the end.
const SCOPES: &str = ".lines, td, th, .block";

/// The selection as a live range that may reach into `root`, if anything is selected.
pub fn range(root: &ShadowRoot) -> Option<Range> {
    let selection = current().filter(|selection| selection.type_() == "Range")?;
    let options = js::object(&[("shadowRoots", &js::array(&[root]))]);
    let Ok(composed) = js::call_method(&selection, "getComposedRanges", &[&options]) else {
        return selection.get_range_at(0).ok().map(|range| range.clone_range());
    };
    let ends: Range = composed.unchecked_ref::<Array>().get(0).unchecked_into();
    let range = Range::new().ok()?;
    range.set_start(&ends.start_container().ok()?, ends.start_offset().ok()?).ok()?;
    range.set_end(&ends.end_container().ok()?, ends.end_offset().ok()?).ok()?;
    Some(range)
}

/// Runs `update`, and repairs the selection if that moved it.
pub fn preserve(root: &ShadowRoot, update: &mut dyn FnMut()) {
    let saved = range(root).and_then(|range| Some((places(&range)?, range)));
    let backward = saved.is_some() && current().is_some_and(|now| js::get(&now, "direction") == "backward");
    update();
    let Some((before, range)) = saved else { return };
    if places(&range).as_ref() == Some(&before) {
        return;
    }
    let [start, end] = before.map(|place| place.find());
    if let (Some(start), Some(end), Some(selection)) = (start, end, current()) {
        let (from, to) = if backward { (end, start) } else { (start, end) };
        let _ = selection.set_base_and_extent(&from.0, from.1, &to.0, to.1);
    }
}

fn current() -> Option<Selection> {
    dom::document().get_selection().ok()?
}

fn places(range: &Range) -> Option<[Place; 2]> {
    Some([
        Place::of(range.start_container().ok()?, range.start_offset().ok()?)?,
        Place::of(range.end_container().ok()?, range.end_offset().ok()?)?,
    ])
}

#[derive(PartialEq)]
enum Place {
    /// So many UTF-16 units into the text of a scope.
    Within(Element, u32),
    /// Somewhere that updates do not touch.
    Fixed(Node, u32),
}

impl Place {
    fn of(node: Node, offset: u32) -> Option<Self> {
        let is_element = node.node_type() == Node::ELEMENT_NODE;
        let element = if is_element { Some(node.clone().unchecked_into()) } else { node.parent_element() };
        let Some(scope) = element.and_then(|element| element.closest(SCOPES).ok()?) else {
            return Some(Self::Fixed(node, offset));
        };
        let before = Range::new().ok()?;
        before.set_start(&scope, 0).ok()?;
        before.set_end(&node, offset).ok()?;
        Some(Self::Within(scope, before.to_string().length()))
    }

    fn find(self) -> Option<(Node, u32)> {
        match self {
            Self::Fixed(node, offset) => Some((node, offset)),
            Self::Within(scope, mut offset) if scope.is_connected() => text_at(&scope, &mut offset)
                .map(|node| (node, offset))
                .or_else(|| Some((scope.clone().into(), length(&js::get(&scope, "childNodes"))))),
            Self::Within(..) => None,
        }
    }
}

/// The text node `offset` units into `node`, leaving in `offset` how far into that.
fn text_at(node: &Node, offset: &mut u32) -> Option<Node> {
    if node.node_type() != Node::TEXT_NODE {
        return std::iter::successors(node.first_child(), Node::next_sibling)
            .find_map(|child| text_at(&child, offset));
    }
    let length = length(node);
    if *offset <= length {
        return Some(node.clone());
    }
    *offset -= length;
    None
}

fn length(of: &JsValue) -> u32 {
    js::get(of, "length").as_f64().unwrap_or_default() as u32
}
