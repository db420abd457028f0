//! Real code, with each token written as `‹K…›`: its kind's initial, then its text.

use loquat_highlight::{State, Token};

use crate::tokens;

/// Blocks that each begin with a line `=== language`.
const SAMPLES: &str = include_str!("samples.txt");

/// Each sample's language, bare code and marked code.
pub fn samples() -> impl Iterator<Item = (&'static str, String, &'static str)> {
    SAMPLES.split("=== ").skip(1).map(|block| {
        let (name, marked) = block.split_once('\n').unwrap();
        let mut pieces = marked.split('‹');
        let start = pieces.next().unwrap().to_owned();
        let code = pieces.fold(start, |code, piece| code + &piece[1..]);
        (name, code.replace('›', ""), marked)
    })
}

fn mark(name: &str, code: &str) -> String {
    let (tokens, _) = tokens(name, State::default(), code);
    let marked = tokens.into_iter().map(|(token, text)| match token {
        Token::Plain => text,
        _ => format!("‹{}{text}›", &format!("{token:?}")[..1]),
    });
    marked.collect()
}

#[test]
fn samples_are_marked_as_recorded() {
    for (name, code, marked) in samples() {
        let actual = mark(name, &code);
        assert!(actual == marked, "{name} gave:\n{actual}");
    }
}

#[test]
fn crlf_changes_nothing() {
    for (name, code, _) in samples() {
        let windows = mark(name, &code.replace('\n', "\r\n"));
        assert_eq!(windows.replace('\r', ""), mark(name, &code));
    }
}
