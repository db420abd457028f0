//! Turns the tokens in a block's prose into links and references.

use js_sys::{JSON, JsString};
use loquat_js::js;
use loquat_markdown::url::link_target;
use loquat_markdown::{Code, Document, Node, Tag};
use wasm_bindgen::JsValue;

use super::SIGN;
use super::pattern::{Match, Pattern, winners};
use crate::context::Context;

/// Tokens that are found in one way and become one kind of node.
struct Pass<'a> {
    patterns: Vec<(usize, Pattern)>,
    /// Whether a token may be a whole address that the parser made a link of.
    takes_addresses: bool,
    /// The end of the source, as far as it may still change.
    tail: &'a str,
    make: &'a dyn Fn(usize, &str, &JsValue) -> Option<Node>,
}

pub fn block(context: &Context, document: &Document, index: usize, nodes: &mut Vec<Node>) {
    let is_growing = index + 1 == document.len() && !document.is_finished();
    let tail = &if is_growing { unsettled(document.text()) } else { "" }.replace('\\', "");

    // Links come first, so that a renderer never takes a token that is linked.
    let tasks = context.setting("taskReferences");
    if js::get(&tasks, "resolve").is_function() {
        let pattern = Pattern::new(&js::get(&tasks, "pattern")).unwrap_or_else(Pattern::task_key);
        let make = &|_, key: &str, groups: &JsValue| task_link(&tasks, key, groups);
        Pass { patterns: vec![(0, pattern)], takes_addresses: false, tail, make }
            .walk(nodes, &mut tail.len());
    }

    let matchers = js::items(&context.setting("references"));
    let usable = matchers.iter().enumerate().filter(|(_, matcher)| js::get(matcher, "render").is_function());
    let patterns: Vec<_> = usable
        .filter_map(|(index, matcher)| Some((index, Pattern::new(&js::get(matcher, "pattern"))?)))
        .collect();
    if !patterns.is_empty() {
        Pass { patterns, takes_addresses: true, tail, make: &reference }.walk(nodes, &mut tail.len());
    }
}

/// The last word of a source, or all from a bracket that may yet begin a link.
fn unsettled(source: &str) -> &str {
    let open = source.strip_suffix(']').unwrap_or(source);
    let bracket = open.rfind(['[', ']', '\n']).filter(|at| open[*at..].starts_with('['));
    let ends_word = |c: char| c.is_whitespace() || "。、，；：！？」』）".contains(c);
    let settled = source[..bracket.unwrap_or(source.len())].trim_end_matches(|c| !ends_word(c));
    &source[settled.len()..]
}

fn task_link(tasks: &JsValue, key: &str, groups: &JsValue) -> Option<Node> {
    let task = js::call_method(tasks, "resolve", &[&key.into(), groups]).inspect_err(js::report).ok()?;
    let url = task.as_string().or_else(|| js::get(&task, "href").as_string())?;
    link_target(&url).filter(|_| !url.is_empty())?;
    let link = Tag::Link { url: Some(url), title: js::text(&task, "title") };
    Some(Node::Element(link, vec![Node::Text(key.into())]))
}

fn reference(index: usize, token: &str, groups: &JsValue) -> Option<Node> {
    let found = JSON::stringify(&js::object(&[("index", &index.to_string().into()), ("groups", groups)]));
    let language = [SIGN, &found.ok()?.as_string()?].concat();
    Some(Node::Code(Code { language, text: token.into(), closed: true }))
}

impl Pass<'_> {
    /// Goes backward. `reach` is how many more bytes of text may have come from the tail.
    fn walk(&self, nodes: &mut Vec<Node>, reach: &mut usize) {
        let mut marked = Vec::with_capacity(nodes.len());
        while let Some(mut node) = nodes.pop() {
            match &mut node {
                Node::Text(text) => {
                    marked.extend(self.split(text, *reach).into_iter().rev());
                    *reach = reach.saturating_sub(text.len());
                    continue;
                }
                Node::Element(Tag::Link { url, .. }, label) => {
                    let address = url.as_deref().filter(|_| self.takes_addresses);
                    node = address.and_then(|url| self.address(url, label)).unwrap_or(node);
                }
                Node::Element(Tag::InlineCode | Tag::Kbd | Tag::FootnoteMark { .. }, _) => {}
                Node::Element(_, children) => self.walk(children, reach),
                _ => {}
            }
            marked.push(node);
        }
        nodes.extend(marked.into_iter().rev());
    }

    /// A token that ends in the tail waits, as text: `AGT-1` may become `AGT-12`.
    fn split(&self, text: &str, reach: usize) -> Vec<Node> {
        let units = JsString::from(text);
        let settled = text.char_indices().take_while(|(at, _)| at + reach < text.len());
        let settled = settled.map(|(_, c)| c.len_utf16() as u32).sum::<u32>();
        // Some of the tail may be markup, which leaves `reach` too long.
        let is_in_tail =
            |token: &str| token.split_whitespace().next_back().is_some_and(|word| self.tail.contains(word));
        let slice = |from, to| Some(String::from(units.slice(from, to))).filter(|text| !text.is_empty());
        let (mut nodes, mut shown) = (Vec::new(), 0);
        for (index, Match { start, end, groups }) in winners(&self.patterns, &units) {
            let token = slice(start, end).filter(|token| end <= settled || !is_in_tail(token));
            if let Some(node) = token.and_then(|token| (self.make)(index, &token, &groups)) {
                nodes.extend(slice(shown, start).map(Node::Text));
                nodes.push(node);
                shown = end;
            }
        }
        nodes.extend(slice(shown, units.length()).map(Node::Text));
        nodes
    }

    /// The reference for a bare address, if a pattern takes all of it.
    fn address(&self, url: &str, label: &[Node]) -> Option<Node> {
        let [Node::Text(written)] = label else { return None };
        let units = JsString::from(written.as_str());
        let (index, found) = winners(&self.patterns, &units).into_iter().next()?;
        let is_whole = written == url && found.start == 0 && found.end == units.length();
        is_whole.then(|| (self.make)(index, written, &found.groups))?
    }
}
