//! Formulas as models write them.

use loquat_math::{Step, to_mathml};

use crate::{FORMULAS, check, outline};

fn has(tex: &str, display: bool, name: &str, value: &str) -> bool {
    to_mathml(tex, display).unwrap().contains(&Step::Attribute(name.into(), value.into()))
}

#[test]
fn common_formulas_render_in_both_modes() {
    for tex in FORMULAS.lines() {
        for display in [false, true] {
            check(&to_mathml(tex, display).expect(tex));
            assert_eq!(has(tex, display, "display", "block"), display);
        }
    }
}

#[test]
fn structure_follows_tex() {
    for (tex, expected) in [
        (r"\dfrac12 + x^23", "mfrac(1 2) + msup(x 2) 3"),
        (r"x ^ a _ b", "msubsup(x b a)"),
        (r"\sqrt[n+1]x", "mroot(x n + 1)"),
        (r"a+b \over c", "mfrac(a + b c)"),
        (r"\left( a \rightarrow b \right]", "(a → b ]"),
        (r"\sum_i x_\max", "munder(∑ i) msub(x max)"),
        (r"\operatorname*{ess sup}_x \operatorname f x", "munder(ess␣sup x) f x"),
        (r"\tag{3} \mathbb{RA} \boldsymbol\mu", "ℝ 𝔸 𝝁 (3)"),
        (r"1,000 + f(1,2)", "1,000 + f (1 , 2)"),
        ("50% + 5\\% + \\$2 % note\r\n + 1", "50 % + 5 % + $ 2 + 1"),
        (r"\text{if $x^2$ costs \$5 or $6}", "if␣ msup(x 2) ␣costs␣$5␣or␣$6"),
        (r"a &= b \\ [c] &= d \\", "mtable(mtr(mtd(a) mtd(= b)) mtr(mtd([ c ]) mtd(= d)))"),
        (r"\newcommand\f[2]{#2\pi#1} \DeclareMathOperator{\g}{gg} \f xy \g", "y π x gg"),
        ("\u{feff}a\u{a0}\\kern1em\u{2003}b", "a b"),
    ] {
        assert_eq!(outline(tex), expected, "{tex}");
    }
}

#[test]
fn markup_stays_text() {
    assert_eq!(outline(r"a < b \& \text{<b>&amp;} \operatorname{<i>}"), "a < b & <b>&amp; <i>");
}

#[test]
fn looks_are_attributes_and_classes() {
    assert!(has(r"\textcolor{red}{x}", false, "mathcolor", "#ff0000"));
    assert!(has(r"\boxed{x}", false, "class", "m-box"));
    assert!(has(r"\dfrac ab", false, "displaystyle", "true"));
    assert!(has(r"\begin{array}{l|r} a & b \end{array}", true, "class", "m-bar m-right"));
}

#[test]
fn only_a_binary_minus_is_spaced() {
    assert!(has("a - b", false, "lspace", ".22em"));
    assert!(!has("a = -b", false, "rspace", ".22em"));
}

#[test]
fn broken_or_unknown_tex_is_refused() {
    for tex in [
        r"\frac{a",
        "a}",
        "x^",
        "x^a^b",
        r"\left(",
        r"\right)",
        "\\",
        r"\unknown",
        r"\href{a}{b}",
        r"\begin{cases} a \end{matrix}",
        r"\char é",
        r"\color{#aéaé}",
        "{\u{e000}x}",
    ] {
        assert_eq!(to_mathml(tex, true), None, "{tex}");
    }
}
