//! Prepares rows and cells: those of an environment, and those of a formula that lacks one.

use crate::MAX_COLUMNS;
use crate::prepare::{Preparer, Stop};

impl Preparer {
    pub fn formula(&mut self) -> Option<()> {
        let (has_rows, has_cells) = self.rows(Stop::Input, false)?;
        if has_rows || has_cells {
            self.output.insert_str(0, if has_cells { r"\begin{aligned}" } else { r"\begin{gathered}" });
            self.output += if has_cells { r"\end{aligned}" } else { r"\end{gathered}" };
        }
        Some(())
    }

    /// Copies from after `\begin` to the end of its environment.
    pub fn environment(&mut self) -> Option<()> {
        let written = self.input.argument()?;
        let name = match written.trim().trim_end_matches('*') {
            "align" | "aligned" | "split" | "flalign" | "eqnarray" => "aligned",
            "alignat" | "alignedat" => self.input.argument().map(|_| "aligned")?,
            "equation" | "displaymath" | "gather" | "multline" => "gathered",
            "darray" => "array",
            name if name.bytes().all(|byte| byte.is_ascii_alphabetic()) => name,
            _ => return None,
        };
        let braced = String::from('{') + name + "}";
        self.output += r"\begin";
        self.output += &braced;
        if name.ends_with("array") {
            self.columns()?;
        }
        self.rows(Stop::End, name == "aligned")?;
        self.output += r"\end";
        self.output += &braced;
        (self.input.argument()? == written).then_some(())
    }

    /// Copies an array's columns and rules, without widths and separators such as `@{}`.
    fn columns(&mut self) -> Option<()> {
        self.input.eat('{').then_some(())?;
        self.output.push('{');
        let start = self.output.len();
        loop {
            match self.input.next()? {
                '}' => break,
                '{' => drop(self.input.until('}')?),
                'p' => self.output.push('l'),
                column @ ('l' | 'c' | 'r' | '|' | ':') => self.output.push(column),
                _ => {}
            }
        }
        self.output.push('}');
        // A column may have two rules beside it.
        (self.output.len() - start <= 3 * MAX_COLUMNS + 3).then_some(())
    }

    /// Copies cells up to `end`, and returns whether there were several rows, and several columns.
    fn rows(&mut self, end: Stop, aligned: bool) -> Option<(bool, bool)> {
        let (mut has_rows, mut has_cells) = (false, false);
        let mut stop = Stop::Row;
        loop {
            while stop == Stop::Row
                && (self.input.eat_command("hline") || self.input.eat_command("hdashline"))
            {
                self.output += r"\hline ";
            }
            stop = self.run()?;
            if stop != Stop::Cell && !self.tag.is_empty() {
                // In a column of their own, the tags of an alignment line up.
                self.output += if aligned { " & " } else { "" };
                let tag = std::mem::take(&mut self.tag);
                self.group_of(&tag)?;
            }
            match stop {
                Stop::Cell => self.output += " & ",
                Stop::Row => self.row_end()?,
                _ => return (stop == end).then_some((has_rows, has_cells)),
            }
            has_rows |= stop == Stop::Row;
            has_cells |= stop == Stop::Cell;
        }
    }

    fn row_end(&mut self) -> Option<()> {
        self.output += r"\\";
        // After a space, a bracket begins the next row instead of giving a gap.
        if self.input.peek(0) == Some('[') {
            self.input.next();
            self.output.push('[');
            self.output += &self.input.length()?;
            self.output.push(']');
            self.input.eat(']').then_some(())?;
        }
        self.output.push(' ');
        Some(())
    }
}
