//! The highlighter, through its public interface.

mod properties;
mod samples;

use loquat_highlight::{State, Token, highlight, language};

fn tokens(name: &str, state: State, text: &str) -> (Vec<(Token, String)>, State) {
    let mut tokens = Vec::new();
    let language = language(name).expect(name);
    let end = highlight(language, state, text, &mut |token, slice| tokens.push((token, slice.to_owned())));
    (tokens, end)
}

#[test]
fn names_match_whole_and_in_any_case() {
    for name in ["JS", "Python", "C++", "c#", "Dockerfile", "YML"] {
        assert!(language(name).is_some(), "{name}");
    }
    for name in ["", " ", "text", "pyth", "js jsx"] {
        assert!(language(name).is_none(), "{name}");
    }
}
