//! Shells, and the files that are mostly shell: Dockerfiles and Makefiles.

use crate::Token::{Function, Keyword, Number, Plain, Property};
use crate::languages::{ANY_CASE, Family};
use crate::lexer::{Lexer, one_of};
use crate::state::{IN_CODE, IN_TEXT};
use crate::words::listed;

const WORD_ENDS: &[u8] = b" \t\"'`$;|&<>(){}=\\";

impl Lexer<'_> {
    pub fn shell(&mut self) {
        if self.open.place == IN_TEXT {
            self.open.place = IN_CODE;
            self.line.in_statement = self.at(0) != b'#';
        } else if self.line.last == 0 && self.at(0) != b'#' && self.line_opening() {
            return;
        }
        let byte = self.at(0);
        if self.open_span() || byte == b'$' && self.variable() {
            self.line.in_statement |= !self.line.in_assignment;
            return;
        }
        if self.heredoc() {
            return;
        }
        // PowerShell escapes with a backtick.
        if byte == if self.allows(ANY_CASE) { b'`' } else { b'\\' } {
            if self.rest.len() == 1 && self.line.in_statement {
                self.open.place = IN_TEXT;
            }
            return self.take(2, Plain);
        }
        if self.before <= b' ' {
            self.line.in_assignment = false;
        }
        let end = self.until(0, WORD_ENDS);
        if end == 0 {
            if one_of(byte, b";|(`")
                || byte == b'&' && self.before != b'>'
                || byte == b'{' && self.at(1) <= b' '
            {
                // Two parentheses open arithmetic, not a command.
                self.line.in_statement = byte == b'(' && self.before == b'(';
                self.line.in_assignment = false;
            } else if byte == b')' {
                self.line.in_statement = true;
            }
            return self.take(1, Plain);
        }
        let is_command = !self.line.in_statement && !self.line.in_assignment;
        let word = self.slice(0, end);
        let token = if self.at(end) == b'=' && self.word_end(0, b"") == end && self.before <= b' ' {
            self.line.in_assignment = true;
            Property
        } else if is_command && self.reserved(end) == Keyword && self.syntax.family != Family::Docker {
            self.line.in_statement = listed("for case export local select", word);
            Keyword
        } else if self.skip(0, b"0123456789") == end {
            Number
        } else if is_command && word != b"!" {
            self.line.in_statement = word != b"sudo";
            if one_of(byte, b"[-*") { Plain } else { Function }
        } else {
            Plain
        };
        self.take(end, token);
    }

    /// Reads what may come before a command: a prompt, an instruction, a target or a setting.
    fn line_opening(&mut self) -> bool {
        let end = self.until(0, b" \t");
        match self.syntax.family {
            Family::Docker if self.reserved(end) == Keyword => {
                self.line.in_statement = !self.has(0, "RUN");
                self.take(end, Keyword);
            }
            Family::Make if self.line.indent == 0 && self.reserved(end) == Plain => {
                let end = self.until(0, b":=?+#");
                let token = match self.at(self.skip(end, b":?+")) {
                    b'=' => Property,
                    _ if self.at(end) == b':' => Function,
                    _ => return false,
                };
                self.line.in_statement = true;
                self.take(end, token);
                self.take(1, Plain);
            }
            _ if end == 1 && one_of(self.at(0), b"$%") => self.take(1, Plain),
            Family::Console if one_of(self.at(end - 1), b"$#>") => self.take(end, Plain),
            Family::Console => self.take_rest(Plain),
            _ => return false,
        }
        true
    }
}
