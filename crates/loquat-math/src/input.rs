//! The characters of a formula that are still to be read.

use crate::marks::JOINT;

/// A stack with the next character on top, so that an expansion costs only its own length.
#[derive(Default)]
pub struct Input(Vec<char>);

impl Input {
    /// Puts `text` before all that is left.
    pub fn push(&mut self, text: &str) {
        self.0.extend(text.chars().rev());
    }

    pub fn next(&mut self) -> Option<char> {
        self.0.pop()
    }

    pub fn peek(&self, ahead: usize) -> Option<char> {
        self.0.iter().rev().nth(ahead).copied()
    }

    /// Passes white space and comments, and returns the character after them.
    pub fn peek_visible(&mut self) -> Option<char> {
        loop {
            match self.peek(0)? {
                '%' => while self.next()? != '\n' {},
                blank
                    if blank.is_whitespace() || blank.is_control() || matches!(blank, JOINT | '\u{feff}') =>
                {
                    self.next();
                }
                visible => return Some(visible),
            }
        }
    }

    /// Consumes the next visible character if it is `expected`.
    pub fn eat(&mut self, expected: char) -> bool {
        self.peek_visible() == Some(expected) && self.next().is_some()
    }

    /// Consumes the next command if it has this name.
    pub fn eat_command(&mut self, expected: &str) -> bool {
        if !self.eat('\\') {
            return false;
        }
        let name = self.name().unwrap_or_default();
        if name != expected {
            self.push(&name);
            self.push("\\");
        }
        name == expected
    }

    /// Reads a command's name, after its backslash.
    pub fn name(&mut self) -> Option<String> {
        let first = self.next()?;
        let mut name = String::from(first);
        while first.is_ascii_alphabetic() && self.peek(0).is_some_and(|next| next.is_ascii_alphabetic()) {
            name.push(self.next()?);
        }
        Some(name)
    }

    /// Reads the source of an argument: one token, or a group without its braces.
    pub fn argument(&mut self) -> Option<String> {
        self.peek_visible();
        match self.next()? {
            '{' => self.until('}'),
            '}' => None,
            '\\' => Some(String::from('\\') + &self.name()?),
            single => Some(single.into()),
        }
    }

    /// Reads up to `closer`, passing over groups, and drops it.
    pub fn until(&mut self, closer: char) -> Option<String> {
        let mut source = String::new();
        let mut depth = 0_usize;
        loop {
            let mut character = self.next()?;
            match character {
                _ if character == closer && depth == 0 => return Some(source),
                '{' => depth += 1,
                '}' => depth = depth.checked_sub(1)?,
                '\\' => {
                    source.push(character);
                    character = self.next()?;
                }
                _ => {}
            }
            source.push(character);
        }
    }

    /// Reads a length such as `-1.5em`, with or without braces. The result is ASCII.
    pub fn length(&mut self) -> Option<String> {
        let braced = self.eat('{');
        let mut length = String::new();
        while matches!(self.peek_visible()?, '0'..='9' | '.' | '-' | '+') {
            length.push(self.next()?);
        }
        for _ in 0..2 {
            length.push(self.next().filter(char::is_ascii_lowercase)?);
        }
        (!braced || self.eat('}')).then_some(length)
    }
}
