//! Respells blocks, functions, conditions and loops.

use brush_parser::Token;

use super::Speller;
use crate::analysis::limits;

impl Speller {
    pub(super) fn block(&mut self) -> Option<()> {
        self.write(&["{"]);
        let start = self.output.len();
        self.braced()?;
        if self.input.skip("always") {
            let jumps =
                |token: &Token| matches!(token.to_str(), "return" | "exit" | "break" | "continue");
            // The second block runs even where the first jumps away, so one path must lead past that.
            if self.output[start..].iter().any(jumps) {
                self.insert(start, &["if", ":", "\n", "then"]);
                self.write(&["fi", "\n"]);
            }
            self.braced()?;
        }
        self.write(&["}"]);
        Some(())
    }

    pub(super) fn function(&mut self) -> Option<()> {
        self.input.skip("function");
        let is_anonymous = matches!(self.input.text(0), "(" | "{");
        // One without a name is given one, and called at once.
        let name = format!("anonymous-function-{}", self.output.len());
        if is_anonymous {
            self.write(&["{", &name]);
        } else {
            self.copy()?;
        }
        if self.input.skip("(") {
            self.expect(")")?;
        }
        self.skip_separators();
        self.write(&["(", ")", "{"]);
        self.command()?;
        self.write(&["\n", "}"]);
        if is_anonymous {
            self.write(&["\n", &name]);
            self.arguments()?;
            self.write(&["\n", "}"]);
        }
        Some(())
    }

    pub(super) fn conditional(&mut self) -> Option<()> {
        let mut needs_fi;
        loop {
            self.copy()?;
            self.list()?;
            self.write(&["then"]);
            needs_fi = self.input.skip("then");
            if needs_fi {
                self.list()?;
            } else {
                self.short_body()?;
            }
            if self.input.text(0) != "elif" {
                break;
            }
        }
        if self.input.text(0) == "else" {
            self.copy()?;
            needs_fi |= !self.input.text(0).starts_with('{');
            if needs_fi {
                self.list()?;
            } else {
                self.braced()?;
            }
        }
        if needs_fi {
            self.expect("fi")?;
        }
        self.write(&["fi"]);
        Some(())
    }

    fn short_body(&mut self) -> Option<()> {
        if self.input.text(0).starts_with('{') {
            return self.braced();
        }
        self.chain()?;
        self.write(&["\n"]);
        Some(())
    }

    /// Several names become one word with blanks in it, which the walk takes apart again.
    pub(super) fn for_loop(&mut self) -> Option<()> {
        let is_foreach = self.input.take()?.to_str() == "foreach";
        self.write(&["for"]);
        if self.input.is_pair("(", "(") {
            self.copy_brackets()?;
        } else {
            let mut names = vec![self.input.take()?.to_str().to_owned()];
            while self.input.is_word(0) && !matches!(self.input.text(0), "in" | "do" | "{") {
                names.push(self.input.take()?.to_str().to_owned());
            }
            self.write(&[&names.join(" ")]);
            while self.input.skip("\n") {}
            if self.input.skip("in") {
                self.write(&["in"]);
                while self.input.starts_word() {
                    self.copy_word()?;
                }
            } else if self.input.skip("(") {
                self.write(&["in"]);
                self.elements()?;
            }
        }
        self.write(&["\n"]);
        self.loop_body(is_foreach)
    }

    pub(super) fn repeat(&mut self) -> Option<()> {
        self.input.take()?;
        let count = self.input.take()?;
        match count.to_str().parse::<u64>() {
            Ok(rounds @ 1..=limits::NUMBER_RANGE) => {
                self.write(&["for", "_", "in", &format!("{{1..{rounds}}}"), "\n"]);
            }
            _ => self.write(&["while", ":", count.to_str(), "\n"]),
        }
        self.loop_body(false)
    }

    pub(super) fn loop_body(&mut self, is_foreach: bool) -> Option<()> {
        self.skip_separators();
        self.write(&["do"]);
        if self.input.skip("do") {
            self.list()?;
            self.expect("done")?;
        } else if is_foreach && self.input.text(0) != "{" {
            self.open_foreach += 1;
            self.list()?;
            self.open_foreach -= 1;
            self.expect("end")?;
        } else {
            self.short_body()?;
        }
        self.write(&["done"]);
        Some(())
    }

    pub(super) fn case(&mut self) -> Option<()> {
        self.copy()?;
        self.copy_word()?;
        self.skip_separators();
        let closer = match self.input.take()?.to_str() {
            "in" => "esac",
            "{" => "}",
            _ => return None,
        };
        self.write(&["in"]);
        let outer_braces = self.open_braces;
        self.open_braces += usize::from(closer == "}");
        loop {
            self.skip_separators();
            if self.input.skip(closer) {
                self.open_braces = outer_braces;
                self.write(&["esac"]);
                return Some(());
            }
            self.case_patterns()?;
            self.list()?;
            if self.input.skip(";") {
                self.expect("|")?;
                self.write(&[";;&"]);
            } else if self.input.text(0).starts_with(';') {
                self.copy()?;
            } else {
                self.write(&[";;"]);
            }
        }
    }

    fn case_patterns(&mut self) -> Option<()> {
        if self.input.text(0) == "(" {
            let after = self.input.closing_bracket()? + 1;
            let is_group = matches!(self.input.text(after), ")" | "|")
                || (self.input.is_word(after) && self.input.touches(after));
            if !is_group {
                self.input.take()?;
            }
        }
        self.copy_word()?;
        while self.input.text(0) == "|" {
            self.copy()?;
            self.copy_word()?;
        }
        self.write(&[")"]);
        self.expect(")")
    }

    pub(super) fn test(&mut self) -> Option<()> {
        while self.input.text(0) != "]]" {
            let operator = self.input.text(0);
            let takes_pattern = matches!(operator, "=" | "==" | "!=")
                || (operator.len() == 2 && operator.starts_with('-'));
            if self.input.is_word(0) && operator != "!" {
                self.copy_word()?;
            } else {
                self.copy()?;
            }
            if takes_pattern && self.input.text(0) != "]]" && self.input.starts_word() {
                self.copy_word()?;
            }
        }
        self.copy()
    }
}
