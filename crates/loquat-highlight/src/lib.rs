//! A small syntax highlighter that resumes by line.
//!
//! One lexer reads every language, steered by a table. It never looks past the end of a line,
//! and all that it carries to the next one fits in a [`State`], so a growing code block costs
//! only its new lines. Time is linear in the length of the text.
//!
//! ```
//! use loquat_highlight::{State, Token, highlight, language};
//!
//! let rust = language("rs").unwrap();
//! let state = highlight(rust, State::default(), "/* one\n", &mut |_, _| {});
//! let mut tokens = Vec::new();
//! highlight(rust, state, "two */", &mut |token, _| tokens.push(token));
//! assert_eq!(tokens, [Token::Comment]);
//! ```

mod code;
mod config;
mod css;
mod languages;
mod lexer;
mod markup;
mod prose;
mod shell;
mod spans;
mod state;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod words;

/// A language that [`highlight`] can read.
#[derive(Clone, Copy)]
pub struct Language(&'static languages::Syntax);

/// What is still open at the end of a line. The default starts a block of code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u32);

/// The kind of a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Token {
    /// Names, punctuation, operators and white space.
    Plain = 0,
    /// A reserved word, a markup tag or a heading.
    Keyword,
    /// A string, a character or a regular expression.
    String,
    /// A comment.
    Comment,
    /// A number or a constant such as `true`.
    Number,
    /// The name of a function, a macro or a command.
    Function,
    /// The name of a type.
    Type,
    /// A key, an attribute or a variable with a sigil.
    Property,
    /// A line that a diff adds.
    Inserted,
    /// A line that a diff removes.
    Deleted,
}

/// Finds a language by the name on a code fence, in any letter case.
pub fn language(name: &str) -> Option<Language> {
    languages::find(name.as_bytes()).map(Language)
}

/// Splits `text` into tokens and returns the state at its end.
///
/// `text` begins at the start of a line and holds any number of lines. The last may be
/// unfinished; to go on with it, call again from its start with the state that it began in.
/// The slices are never empty, cover the text in order, and neighbours differ in kind.
pub fn highlight(language: Language, state: State, text: &str, token: &mut dyn FnMut(Token, &str)) -> State {
    lexer::run(language.0, state.into(), text, token).into()
}
