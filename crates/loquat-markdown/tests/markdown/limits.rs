//! Input far beyond real use neither overflows the stack nor loses its text.

use loquat_markdown::{Node, parse};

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
