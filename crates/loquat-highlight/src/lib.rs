//! A small syntax highlighter that resumes by line.

#[cfg(target_arch = "wasm32")]
mod wasm;

/// A language that [`highlight`] can read.
#[derive(Clone, Copy)]
pub struct Language(());

/// What is still open at the end of a line.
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
pub fn language(_name: &str) -> Option<Language> {
    None
}

/// Splits `text` into tokens and returns the state at its end.
pub fn highlight(_language: Language, state: State, text: &str, token: &mut dyn FnMut(Token, &str)) -> State {
    token(Token::Plain, text);
    state
}
