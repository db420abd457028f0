//! What holds for any text in any language.

use loquat_highlight::{State, Token, highlight, language};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::samples::samples;
use crate::tokens;

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "\0",
    "\"",
    "'",
    "`",
    "\"\"\"",
    "```",
    "\\",
    "/",
    "//",
    "/*",
    "*/",
    "#",
    "#[",
    "r#\"",
    "\"#",
    "${",
    "$",
    "$(",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "[[",
    "<",
    ">",
    "</",
    "/>",
    "<a ",
    "<script>",
    "</script>",
    "<style>",
    "<!--",
    "-->",
    "<<EOF",
    "<<",
    "EOF",
    ":",
    ": ",
    "- ",
    "|",
    "=",
    ";",
    ",",
    ".",
    "@",
    "*",
    "--",
    "{-",
    "-}",
    "!",
    "?",
    "+",
    "a",
    "fn",
    "if",
    "Ab",
    "R",
    "1",
    "1e",
    "url(",
    "é",
    "語",
    "🙂",
];

fn names() -> Vec<&'static str> {
    samples().map(|(name, ..)| name).collect()
}

fn kind_of_each_byte(tokens: &[(Token, String)]) -> impl Iterator<Item = Token> {
    tokens.iter().flat_map(|(token, text)| text.bytes().map(|_| *token))
}

fn check(name: &str, text: &str) {
    let (whole, end) = tokens(name, State::default(), text);
    assert_eq!(whole.iter().map(|(_, text)| &**text).collect::<String>(), text);
    assert!(whole.iter().all(|(_, text)| !text.is_empty()));
    assert!(whole.windows(2).all(|pair| pair[0].0 != pair[1].0));

    let mut state = State::default();
    let mut by_line = Vec::new();
    for line in text.split_inclusive('\n') {
        let (tokens, next) = tokens(name, state, line);
        by_line.extend(tokens);
        state = next;
    }
    assert!(kind_of_each_byte(&by_line).eq(kind_of_each_byte(&whole)));
    assert_eq!(state, end);
}

proptest! {
    #![proptest_config(Config {
        cases: 6000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn line_by_line_equals_whole(
        name in select(names()),
        pieces in prop::collection::vec(select(PIECES), 0..60),
    ) {
        check(name, &pieces.concat());
    }
}

#[test]
fn code_may_be_cut_anywhere() {
    for (name, code, _) in samples() {
        for (cut, _) in code.char_indices() {
            check(name, &code[..cut]);
        }
    }
}

/// A reader that rescanned the line for each of these would not finish.
#[test]
fn megabyte_lines_are_covered() {
    for (name, piece) in [
        ("js", "=/["),
        ("json", "\"\\"),
        ("yaml", "[a,"),
        ("css", "a:b "),
        ("make", "\\\t"),
        ("make", "\0 "),
        ("md", "](*`"),
    ] {
        let line = piece.repeat(1_000_000 / piece.len());
        let mut covered = 0;
        highlight(language(name).unwrap(), State::default(), &line, &mut |_, slice| covered += slice.len());
        assert_eq!(covered, line.len());
    }
}
