//! Prepares text inside a formula, which the parser takes as it stands.

use crate::marks::{JOINT, hide};
use crate::prepare::Preparer;

impl Preparer {
    /// Copies the argument of a command such as `\textbf`, with any math inside it.
    pub fn text(&mut self, command: &str) -> Option<()> {
        self.open_argument()?;
        self.output.push('{');
        self.nested(&mut |this| {
            let mut depth = 0;
            loop {
                this.output.push('\\');
                this.output += command;
                match this.words(&mut depth)?.as_str() {
                    "" => return Some(()),
                    "$" => {
                        let math = this.input.until('$')?;
                        this.group_of(&math)?;
                    }
                    "(" => {
                        let mut math = this.input.next()?.to_string();
                        while !math.ends_with(r"\)") {
                            math.push(this.input.next()?);
                        }
                        this.group_of(math.strip_suffix(r"\)")?)?;
                    }
                    name => this.command(name)?,
                }
            }
        })?;
        self.output.push('}');
        Some(())
    }

    /// Copies an argument that may hold only text.
    pub fn plain_text(&mut self) -> Option<()> {
        self.open_argument()?;
        self.words(&mut 0)?.is_empty().then_some(())
    }

    pub fn operator_name(&mut self) -> Option<()> {
        self.output += r"\operatorname";
        self.plain_text()
    }

    /// Passes an argument's opening brace, or gives a lone token a closing one.
    fn open_argument(&mut self) -> Option<()> {
        if !self.input.eat('{') {
            let token = self.input.argument()?;
            self.input.push("}");
            self.input.push(&token);
        }
        Some(())
    }

    /// Copies plain text into braces. Returns the name of the command that interrupts it, `$` at
    /// math, or nothing at the end of the argument.
    fn words(&mut self, depth: &mut usize) -> Option<String> {
        self.output.push('{');
        let interruption = loop {
            let character = match self.input.next()? {
                '}' if *depth == 0 => break String::new(),
                '$' if !self.is_price() => break String::from('$'),
                brace @ ('{' | '}') => {
                    *depth = if brace == '{' { *depth + 1 } else { *depth - 1 };
                    continue;
                }
                JOINT => continue,
                '\\' => match self.input.name()?.as_str() {
                    "," | ":" | ";" => '\u{2009}',
                    "!" | "-" => continue,
                    "\\" => ' ',
                    name @ ("%" | "$" | "&" | "#" | "_" | "{" | "}" | " ") => name.chars().next()?,
                    name if self.macros.expand(name, &mut self.input)? => continue,
                    name => break name.to_owned(),
                },
                character => character,
            };
            // MathML drops ordinary spaces at the ends of text.
            if character != '~' && character > ' ' {
                self.output.push(hide(character));
            } else if character == '~' || !self.output.ends_with('\u{a0}') {
                self.output.push('\u{a0}');
            }
        };
        self.output.push('}');
        Some(interruption)
    }

    /// Whether no second dollar sign follows within the argument.
    fn is_price(&self) -> bool {
        let mut depth = 0_usize;
        for ahead in 0.. {
            match self.input.peek(ahead) {
                Some('$') => return false,
                Some('{') => depth += 1,
                Some('}') if depth > 0 => depth -= 1,
                Some('}') | None => break,
                _ => {}
            }
        }
        true
    }
}
