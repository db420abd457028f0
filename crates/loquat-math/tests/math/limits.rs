//! Each stated limit, from both sides.

use loquat_math::{MAX_COLUMNS, MAX_DEPTH, MAX_LENGTH, Step, to_mathml};

fn renders(tex: &str) -> bool {
    to_mathml(tex, true).is_some()
}

#[test]
fn length() {
    assert!(renders(&"1".repeat(MAX_LENGTH)));
    assert!(!renders(&"1".repeat(MAX_LENGTH + 1)));
}

#[test]
fn depth() {
    for (open, close) in [
        ("{", "}"),
        (r"\hat ", ""),
        (r"\frac a", ""),
        (r"\not", " "),
        ("x^{", "}"),
        (r"\left(", r"\right)"),
        (r"\text{", "}"),
        (r"\begin{pmatrix}", r"\end{pmatrix}"),
    ] {
        let nest = |depth| open.repeat(depth) + " x" + &close.repeat(depth);
        assert!(renders(&nest(MAX_DEPTH)), "{open}");
        assert!(!renders(&nest(MAX_DEPTH + 2)), "{open}");
        assert!(!renders(&nest(MAX_LENGTH / 30)), "{open}");
    }
}

#[test]
fn expansion() {
    let doubled = |times| String::from(r"\def\d#1{#1#1}") + &r"\d{".repeat(times) + "1" + &"}".repeat(times);
    assert!(renders(&doubled(8)));
    assert!(!renders(&doubled(30)));
    for endless in [r"\def\a{\a}\a", r"\def\a{\a\a}\text{\a}", r"\def\a#1{\a{#1#1}}\a x", r"\let\a\a\a"] {
        assert!(!renders(endless), "{endless}");
    }
}

#[test]
fn columns_and_steps() {
    assert!(renders(&"&".repeat(MAX_COLUMNS - 1)));
    assert!(!renders(&"&".repeat(MAX_COLUMNS)));
    assert!(renders(&"a+".repeat(2000)));
    assert!(!renders(&"a+".repeat(8000)));
}

#[test]
fn sizes_are_clamped() {
    let steps = to_mathml(r"\Huge a \hspace{99999cm} \kern-99in b \\[500em] c", true).unwrap();
    crate::check(&steps);
    assert!(steps.contains(&Step::Attribute("width".into(), "10.00em".into())));
}
