//! What an unfinished text shows.

use crate::{nodes, open};

#[track_caller]
fn check(examples: &[(&str, &str)]) {
    crate::check(|text| nodes(&open(text)), examples);
}

#[test]
fn plain_text_is_never_late() {
    for text in [
        "Hello, wor",
        "Done!",
        "Costs $5",
        "Run $HOME",
        "R&D",
        "items[0",
        "a < b",
        "3 apples",
        "12*4",
        "2**1",
        "(a+b)*c",
    ] {
        assert_eq!(
            crate::to_html(&nodes(&open(text))),
            format!("<p>{}</p>", text.replace('&', "&amp;").replace('<', "&lt;"))
        );
    }
    let long = "word ".repeat(200) + "end";
    check(&[
        (&long, &format!("<p>{long}</p>")),
        ("in [0, 1) or", "<p>in [0, 1) or</p>"),
        ("all *.rs", "<p>all *.rs</p>"),
    ]);
}

#[test]
fn open_markers_take_effect_at_once() {
    check(&[
        ("a **b", "<p>a <strong>b</strong></p>"),
        ("a **b *c", "<p>a <strong>b <em>c</em></strong></p>"),
        ("***a*", "<p><em><strong>a</strong></em></p>"),
        ("**a**", "<p><strong>a</strong></p>"),
        ("**a\n", "<p><strong>a</strong></p>"),
        ("a _b ~~c~", "<p>a <em>b <del>c</del></em></p>"),
        ("这是**重点", "<p>这是<strong>重点</strong></p>"),
        ("run `a *b", "<p>run <code>a *b</code></p>"),
        ("**`a`*", "<p><strong><code>a</code></strong></p>"),
        ("**a**`", "<p><strong>a</strong></p>"),
        ("H<sub>2</su", "<p>H<sub>2</sub></p>"),
        ("## A **b", "<h2>A <strong>b</strong></h2>"),
        ("**a\n\nb", "<p>**a</p><p>b</p>"),
    ]);
}

#[test]
fn half_an_address_is_not_a_link() {
    check(&[
        ("see [the **gui", "<p>see the <strong>gui</strong></p>"),
        ("see [guide]", "<p>see guide</p>"),
        ("see [guide](https://a.example/x_(y) \"ti", "<p>see <a>guide</a></p>"),
        ("see https://a.exam", "<p>see <a>https://a.exam</a></p>"),
        ("see https://a.example.", "<p>see <a>https://a.example</a>.</p>"),
        ("see <https://a.exam", "<p>see <a>https://a.exam</a></p>"),
        ("to a@b.co", "<p>to <a>a@b.co</a></p>"),
        ("see ![chart](/a.pn", "<p>see</p>"),
        ("[![badge](/a.png)](/b", "<p><a><img src=\"/a.png\" alt=\"badge\"></a></p>"),
        ("[a]: /url \"Half a ti", ""),
    ]);
}

#[test]
fn what_would_flash_is_held_back() {
    for tail in [
        "*",
        "**",
        "`",
        "$",
        "$x^",
        "$\\frac{a}{",
        "\\",
        "\\(a +",
        "&am",
        "<b",
        "<br /",
        "[",
        "[^no",
        "!",
        "~",
        "**$x",
    ] {
        check(&[(&format!("a {tail}"), "<p>a</p>")]);
    }
    for line in [
        "-", "- ", "--", "==", "1", "1.", "##", ">", "``", "```py", "|", "$$", "$$\nx", "\\[\nx", "<deta",
        "[^1]",
    ] {
        check(&[(&format!("a\n{line}"), "<p>a</p>")]);
    }
    check(&[
        ("- a\n- [x", "<ul><li>a</li><li></li></ul>"),
        ("```\na\n``", "<pre><code>a\n</code></pre>"),
        ("<details><summary>Why</summ", "<details><summary>Why</summary></details>"),
        ("<details><summary>Why</summary>", "<details><summary>Why</summary></details>"),
    ]);
}

#[test]
fn a_table_shows_from_its_first_cell() {
    let head = "<table><thead><tr><th>a</th><th><strong>b</strong></th></tr></thead><tbody></tbody></table>";
    check(&[("| a | **b", head), ("| a | **b** |\n|--|:", head)]);
}

#[test]
fn a_footnote_mark_has_its_number_before_its_note() {
    check(&[(
        "a[^y]\nb[^x][^y]",
        "<p>a<sup data-footnote-mark=\"1\">1</sup>\nb<sup data-footnote-mark=\"2\">2</sup>\
         <sup data-footnote-mark=\"1\">1</sup></p>",
    )]);
}

#[test]
fn stars_in_code_and_products_are_not_guessed_to_be_emphasis() {
    for text in ["takes *args and", "takes **kw", "takes *args, **kwargs", "call f(*items", "so 2*x + 1"] {
        check(&[(text, &format!("<p>{text}</p>"))]);
    }
    check(&[
        ("the *args* tuple", "<p>the <em>args</em> tuple</p>"),
        ("so (*not", "<p>so (<em>not</em></p>"),
        ("**a _b** c", "<p><strong>a _b</strong> c</p>"),
    ]);
}

#[test]
fn a_head_with_no_leading_pipe_shows_from_its_second_cell() {
    let head = "<table><thead><tr><th>Name</th><th>A</th></tr></thead><tbody></tbody></table>";
    check(&[("Name | A", head), ("Name | A\n--- | -", head)]);
    for text in ["Type string | null", "P(A | B", "Date: May | By", "A|B", "Home | About\nand more"] {
        check(&[(text, &format!("<p>{text}</p>"))]);
    }
}
