//! Input far beyond real use neither overflows the stack nor loses its text.

use loquat_markdown::{Node, Tag, parse};

use crate::{nodes, open, to_html};

fn depth(nodes: &[Node]) -> usize {
    let own = |node: &Node| if let Node::Element(_, children) = node { 1 + depth(children) } else { 1 };
    nodes.iter().map(own).max().unwrap_or(0)
}

#[test]
fn deep_nesting_is_flattened() {
    let pairs = [
        ("> ", ""),
        ("- ", ""),
        ("*a ", " a*"),
        ("**", "**"),
        ("<sub>", "</sub>"),
        ("<details>", ""),
        ("![", "](a)"),
    ];
    for (opener, closer) in pairs {
        let text = format!("{}needle `code`{}", opener.repeat(5000), closer.repeat(5000));
        for nodes in [parse(&text), nodes(&open(&text))] {
            assert!(depth(&nodes) <= 32, "{opener}");
        }
        assert!(to_html(&parse(&text)).contains("needle"), "{opener}");
    }
}

#[test]
fn a_very_wide_table_is_text() {
    let table = |columns: usize| format!("{}|\n{}|\n|x\n", "|h".repeat(columns), "|-".repeat(columns));
    assert_eq!(to_html(&parse(&table(128))).matches("<td>").count(), 128);
    assert!(to_html(&parse(&table(129))).starts_with("<p>|h|h"));
}

/// At this size, work that grew with the square of the length would not end in a test's time.
#[test]
fn long_runs_of_unpaired_syntax_keep_their_text() {
    for unit in ["*a ", "a_ ", "*a b_ ", "[", "![", "]", "[](", "[a](<", "[a](b (x", "<", "$ ", "&a", "a@"] {
        let text = format!("a {}z", unit.repeat(30_000));
        assert_eq!(parse(&text), [Node::Element(Tag::Paragraph, vec![Node::Text(text.clone())])], "{unit}");
        assert!(depth(&nodes(&open(&text))) <= 32, "{unit}");
    }
}

#[test]
fn references_copy_a_bounded_amount() {
    let text = format!("{}\n\n[a]: /{}", "[a] ".repeat(1000), "u".repeat(9999));
    let html = to_html(&parse(&text));
    assert_eq!((html.matches("<a ").count(), html.matches("[a]").count()), (10, 990));
}

#[test]
fn each_of_many_definitions_is_found() {
    let text: String = (0..2000).map(|number| format!("[{number}]\n\n[{number}]: /{number}\n\n")).collect();
    let html: String = (0..2000).map(|number| format!("<p><a href=\"/{number}\">{number}</a></p>")).collect();
    // Finishing takes each definition on trial, and the next push takes it back.
    let mut document = open("");
    for delta in text.split_inclusive('/') {
        document.push(delta);
        document.finish();
    }
    assert_eq!(to_html(&nodes(&document)), html);
}
