//! Rewrites a formula into a form that the parser reads safely and rightly.
//!
//! The result has no macros, comments or odd spaces; its groups balance; and every argument is in
//! braces, which keeps the parser from recursing. Lengths and colours are ASCII.

use pulldown_latex::event::{Content, Event};
use pulldown_latex::{Parser, Storage};

use crate::MAX_DEPTH;
use crate::input::Input;
use crate::macros::Macros;
use crate::marks;

pub struct Preparer {
    pub input: Input,
    pub output: String,
    pub macros: Macros,
    /// The source of a `\tag`, held until the end of its row.
    pub tag: String,
    depth: usize,
}

/// What ended a run of tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Input,
    Brace,
    Right,
    End,
    Cell,
    Row,
}

pub fn prepare(tex: &str) -> Option<String> {
    if tex.chars().any(marks::is_reserved) {
        return None;
    }
    let mut preparer = Preparer {
        input: Input::default(),
        output: String::new(),
        macros: Macros::new(),
        tag: String::new(),
        depth: 0,
    };
    preparer.input.push(tex);
    preparer.formula()?;
    Some(preparer.output)
}

/// Asks the parser how many arguments a command takes, and for its character if it is a symbol.
fn probe(name: &str) -> Option<(usize, Option<char>)> {
    let mut call = String::from('\\') + name;
    let storage = Storage::new();
    for arguments in 0..=2 {
        let mut symbol = None;
        let parses = Parser::new(&call, &storage).all(|event| {
            symbol = match event {
                Ok(Event::Content(Content::Ordinary { content, .. } | Content::BinaryOp { content, .. })) => {
                    Some(content)
                }
                Ok(Event::Content(Content::Relation { content, .. })) => {
                    crate::render::relation(content).pop()
                }
                _ => None,
            };
            event.is_ok()
        });
        if parses {
            return Some((arguments, symbol));
        }
        call += "{}";
    }
    None
}

impl Preparer {
    /// Runs `read` one level deeper.
    pub fn nested(&mut self, read: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return None;
        }
        read(self)?;
        self.depth -= 1;
        Some(())
    }

    /// Expands macros until the next token is none, and returns its first character, if any.
    fn peek_expanded(&mut self) -> Option<Option<char>> {
        while self.input.eat('\\') {
            let name = self.input.name()?;
            if !self.macros.expand(&name, &mut self.input)? {
                self.input.push(&name);
                self.input.push("\\");
                break;
            }
        }
        Some(self.input.peek_visible())
    }

    /// Copies tokens up to one that ends a group or a cell.
    pub fn run(&mut self) -> Option<Stop> {
        let start = self.output.len();
        let mut is_fraction = false;
        let stop = loop {
            let Some(first) = self.peek_expanded()? else { break Stop::Input };
            self.input.next();
            match first {
                '}' => break Stop::Brace,
                '&' => break Stop::Cell,
                '\\' => match &*self.input.name()? {
                    "\\" => break Stop::Row,
                    "right" => break Stop::Right,
                    "end" => break Stop::End,
                    infix @ ("over" | "choose") if !is_fraction => {
                        is_fraction = true;
                        self.output.insert_str(start, if infix == "over" { r"\frac{" } else { r"\binom{" });
                        self.output += "}{";
                    }
                    name => self.command(name)?,
                },
                '{' => self.group()?,
                '^' | '_' => {
                    self.output.push(first);
                    self.argument()?;
                }
                _ => self.character(first),
            }
        };
        if is_fraction {
            self.output.push('}');
        }
        Some(stop)
    }

    /// Copies the rest of a group whose `{` has been read.
    pub fn group(&mut self) -> Option<()> {
        self.output.push('{');
        self.nested(&mut |this| (this.run()? == Stop::Brace).then_some(()))?;
        self.output.push('}');
        Some(())
    }

    /// Copies source that was read earlier, as a group.
    pub fn group_of(&mut self, source: &str) -> Option<()> {
        self.input.push("}");
        self.input.push(source);
        self.group()
    }

    fn argument(&mut self) -> Option<()> {
        let first = self.peek_expanded()??;
        self.input.next();
        if first == '{' {
            return self.group();
        }
        self.output.push('{');
        match first {
            '}' | '&' | '^' | '_' => return None,
            '\\' => {
                let name = self.input.name()?;
                self.nested(&mut |this| this.command(&name))?;
            }
            _ => self.character(first),
        }
        self.output.push('}');
        Some(())
    }

    fn character(&mut self, character: char) {
        let is_digit = |ahead| self.input.peek(ahead).is_some_and(|next| next.is_ascii_digit());
        match character {
            // The parser would count these when it looks for the end of an optional argument.
            '[' => self.output += r"\lbrack ",
            ']' => self.output += r"\rbrack ",
            '~' => self.output += "\\text{\u{a0}}",
            '−' => self.output.push('-'),
            // Only a comma between thousands stays inside a number.
            ',' if !(is_digit(0) && is_digit(1) && is_digit(2)) || is_digit(3) => self.output += " ,",
            _ => self.output.push(character),
        }
        // `50%` is a percentage far more often than the start of a comment.
        if character.is_ascii_digit() && self.input.peek(0) == Some('%') {
            self.input.push("\\");
        }
    }

    fn write_command(&mut self, name: &str) {
        self.output.push('\\');
        self.output += name;
        self.output.push(' ');
    }

    pub fn command(&mut self, name: &str) -> Option<()> {
        match name {
            "begin" => self.nested(&mut Self::environment)?,
            "left" => {
                self.delimiter(name)?;
                self.nested(&mut |this| (this.run()? == Stop::Right).then_some(()))?;
                self.delimiter("right")?;
            }
            "middle" => self.marked(marks::MIDDLE, &mut |this| this.delimiter("big"))?,
            "big" | "bigl" | "bigr" | "bigm" | "Big" | "Bigl" | "Bigr" | "Bigm" | "bigg" | "biggl"
            | "biggr" | "biggm" | "Bigg" | "Biggl" | "Biggr" | "Biggm" => self.delimiter(name)?,
            "boxed" => self.marked(marks::BOX, &mut Self::argument)?,
            "cancel" => self.marked(marks::CANCEL, &mut Self::argument)?,
            "overline" => self.marked(marks::OVERLINE, &mut Self::argument)?,
            "underline" => self.marked(marks::UNDERLINE, &mut Self::argument)?,
            "phantom" => self.marked(marks::PHANTOM, &mut Self::argument)?,
            "vphantom" => self.marked(marks::STRUT, &mut Self::argument)?,
            "mathrel" | "mathbin" => self.marked(marks::RELATION, &mut Self::argument)?,
            "mathord" | "mathopen" | "mathclose" | "mathpunct" => self.argument()?,
            "mathop" => self.operator(&mut Self::argument)?,
            "operatorname" if self.input.eat('*') => self.operator(&mut Self::operator_name)?,
            "operatorname" => self.operator_name()?,
            "text" | "mbox" | "hbox" | "textnormal" | "textup" | "textrm" => self.text("text")?,
            "emph" | "textsl" => self.text("textit")?,
            "textbf" | "textit" | "textsf" | "texttt" => self.text(name)?,
            "tag" => {
                let (open, close) = if self.input.eat('*') { ("", "") } else { ("(", ")") };
                self.tag = String::from(r"\qquad\text{") + open + &self.input.argument()? + close + "}";
            }
            "def" | "gdef" | "newcommand" | "renewcommand" | "providecommand" | "DeclareMathOperator" => {
                self.macros.define(name, &mut self.input)?;
            }
            "hspace" | "mspace" | "kern" | "mkern" | "hskip" | "mskip" => {
                self.input.eat('*');
                self.write_command("kern");
                self.output += &self.input.length()?;
                self.output.push(' ');
            }
            "color" | "textcolor" | "colorbox" => self.colored(name)?,
            "sqrt" | "xrightarrow" | "xleftarrow" => {
                self.write_command(name);
                if self.input.eat('[') {
                    let optional = self.input.until(']')?;
                    self.output.push('[');
                    self.group_of(&optional)?;
                    self.output.push(']');
                }
                self.argument()?;
            }
            "substack" => {
                let rows = self.input.argument()?;
                self.input.push(&(String::from("{subarray}{c}") + &rows + r"\end{subarray}"));
                self.command("begin")?;
            }
            "limits" | "nolimits" => self.write_command(name),
            "|" => self.write_command("Vert"),
            _ if name.trim().is_empty() => self.character('~'),
            _ => self.parsers_own(name)?,
        }
        Some(())
    }

    fn parsers_own(&mut self, name: &str) -> Option<()> {
        // These define macros or read raw input, in ways that a probe does not show.
        if matches!(name, "let" | "futurelet" | "char") {
            return None;
        }
        match probe(name)? {
            // The parser would take `\rightarrow` for the `\right` that it is looking for.
            (0, Some(symbol)) if name.starts_with("left") || name.starts_with("right") => {
                self.output.push(symbol)
            }
            (arguments, _) => {
                self.write_command(name);
                for _ in 0..arguments {
                    self.argument()?;
                }
            }
        }
        Some(())
    }

    fn marked(&mut self, mark: char, read: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.output.push('{');
        self.output.push(mark);
        read(self)?;
        self.output.push('}');
        Some(())
    }

    /// Writes an operator whose scripts go above and below it in a display.
    fn operator(&mut self, read: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.marked(marks::OPERATOR, read)?;
        let _ = self.input.eat_command("limits") || self.input.eat_command("nolimits");
        Some(())
    }

    fn delimiter(&mut self, command: &str) -> Option<()> {
        self.write_command(command);
        let first = self.peek_expanded()??;
        self.input.next();
        match first {
            '\\' => {
                let name = self.input.name()?;
                // `\left\uparrow` is a delimiter; `\left\rightarrow` would end the group.
                (!name.starts_with("left") && !name.starts_with("right")).then_some(())?;
                self.write_command(&name);
            }
            '<' => self.output.push('⟨'),
            '>' => self.output.push('⟩'),
            '{' | '}' => return None,
            _ => self.character(first),
        }
        Some(())
    }

    fn colored(&mut self, command: &str) -> Option<()> {
        let color = self.input.argument()?;
        let color = color.trim();
        if !color.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#') {
            return None;
        }
        self.write_command(command);
        self.output.push('{');
        self.output += color;
        self.output.push('}');
        match command {
            "textcolor" => self.argument(),
            "colorbox" => self.plain_text(),
            _ => Some(()),
        }
    }
}
