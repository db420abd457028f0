//! Seeded random TeX is either refused or well formed, and never panics.

use loquat_math::to_mathml;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::{FORMULAS, check};

const PIECES: &str = "{ { } } [ ] ^ _ & $ % # #1 ~ ' , . | ( 1 x é 語 \u{a0} \u{2003} \n \\ \\\\ \\\\[ 1em -9cm * \\( \\) \
    \\frac \\sqrt \\hat \\not \\text \\text{ \\textbf \\left \\left( \\right \\right. \\middle \\big \\over \\choose \
    \\sum \\limits \\mathop \\operatorname \\boxed \\tag \\color \\color{red} \\colorbox{red} \\kern \\hspace \
    \\def\\a \\a \\newcommand \\let \\char \\begin \\end \\begin{cases} \\end{cases} \\begin{array}{ c \\end{array} \
    \\hline \\substack \\overset \\underbrace \\xrightarrow \\mathbf \\bf \\displaystyle \\pmod \\surd \\mathstrut";

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split(' ').collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(Config {
        cases: 8000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn random_tokens(pieces in prop::collection::vec(piece(), 0..8), display: bool) {
        if let Some(steps) = to_mathml(&pieces.concat(), display) {
            check(&steps);
        }
    }

    #[test]
    fn damaged_formulas(
        formula in select(FORMULAS.lines().collect::<Vec<_>>()),
        at: prop::sample::Index,
        removed in 0..6_usize,
        piece in piece(),
    ) {
        let at = at.index(formula.chars().count());
        let damaged: String = formula.chars().take(at).chain(piece.chars()).chain(formula.chars().skip(at + removed)).collect();
        if let Some(steps) = to_mathml(&damaged, true) {
            check(&steps);
        }
    }
}
