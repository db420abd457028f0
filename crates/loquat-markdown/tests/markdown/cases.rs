//! Replies as models write them, from `cases.json`.

use loquat_markdown::{Document, Node, Tag, parse};
use serde_json::Value;

use crate::nodes;

/// What a reader sees, with the default of not fetching images.
fn visible(nodes: &[Node]) -> String {
    fn walk(nodes: &[Node], out: &mut String) {
        for node in nodes {
            match node {
                Node::Text(text) => out.push_str(text),
                Node::Code(code) => out.push_str(&code.text),
                Node::Image(image) => out.push_str(&image.alt),
                Node::Math { .. } => out.push('∑'),
                Node::Element(tag, children) => {
                    walk(children, out);
                    if matches!(
                        tag,
                        Tag::Paragraph | Tag::Heading(_) | Tag::Item | Tag::Cell { .. } | Tag::Break
                    ) {
                        out.push(' ');
                    }
                }
            }
        }
    }
    let mut text = String::new();
    walk(nodes, &mut text);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The simple selectors that match `node`.
fn selectors_of(node: &Node) -> Vec<String> {
    match node {
        Node::Code(_) => vec!["pre code".into()],
        Node::Math { .. } => vec!["math".into()],
        Node::Element(tag, _) => {
            let name = tag.name();
            let mut all = vec![name.to_string()];
            tag.attributes(&mut |key, value| {
                all.push(format!("{name}[{key}]"));
                all.push(format!("{name}[{key}={value}]"));
                all.push(format!("{name}[{key}=\"{value}\"]"));
                all.push(format!("{name}[type=checkbox]:{key}"));
            });
            all
        }
        Node::Text(_) | Node::Image(_) => Vec::new(),
    }
}

fn matches(nodes: &[Node], ancestors: &[&str], selector: &str) -> usize {
    let mut total = 0;
    for node in nodes {
        let is_match =
            |own: &String| own == selector || ancestors.iter().any(|it| format!("{it} {own}") == selector);
        total += usize::from(selectors_of(node).iter().any(is_match));
        if let Node::Element(tag, children) = node {
            total += matches(children, &[ancestors, &[tag.name()]].concat(), selector);
        }
    }
    total
}

pub fn all() -> Vec<Value> {
    serde_json::from_str(include_str!("cases.json")).unwrap()
}

fn strings<'a>(case: &'a Value, field: &str) -> impl Iterator<Item = &'a str> {
    case[field].as_array().unwrap().iter().map(|value| value.as_str().unwrap())
}

#[test]
fn whole_replies() {
    for case in all() {
        let (name, nodes) = (&case["name"], parse(case["markdown"].as_str().unwrap()));
        let text = visible(&nodes);
        for wanted in strings(&case, "text_includes") {
            assert!(text.contains(wanted), "{name}: no {wanted:?} in {text:?}");
        }
        for unwanted in strings(&case, "text_excludes") {
            assert!(!text.contains(unwanted), "{name}: {unwanted:?} in {text:?}");
        }
        for (selector, count) in case["selectors"].as_object().unwrap() {
            assert_eq!(*count, matches(&nodes, &[], selector), "{name}: {selector} in {nodes:?}");
        }
    }
}

#[test]
fn one_character_at_a_time() {
    for case in all() {
        let (name, markdown) = (&case["name"], case["markdown"].as_str().unwrap());
        let mut document = Document::default();
        for character in markdown.chars() {
            document.push(character.encode_utf8(&mut [0; 4]));
            let text = visible(&nodes(&document));
            for unwanted in strings(&case, "while_streaming_never_shows") {
                assert!(!text.contains(unwanted), "{name}: {:?} shows {text:?}", document.text());
            }
        }
        document.finish();
        assert_eq!(nodes(&document), parse(markdown), "{name}");
    }
}
