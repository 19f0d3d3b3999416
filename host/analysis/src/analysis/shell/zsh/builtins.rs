//! The builtins that zsh has and bash lacks, or that it runs differently.

use std::path::Path;

use guard_base::system::search_path;
use rules_sdk::Syntax;

use crate::analysis::limits::cost;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::shell::fields::Reading;
use crate::analysis::shell::words::{Expanded, Piece};
use crate::analysis::unknown;
use crate::analysis::variables::Kind;
use crate::analysis::walker::Walker;

const PRINT: Syntax = Syntax::exact("-f= -u= -v= -C= -x= -X=");

/// Other names of builtins and programs.
const SYNONYMS: [(&str, &str); 11] = [
    ("chdir", "cd"),
    ("bye", "exit"),
    ("integer", "typeset"),
    ("float", "typeset"),
    ("zf_rm", "rm"),
    ("zf_rmdir", "rmdir"),
    ("zf_mv", "mv"),
    ("zf_ln", "ln"),
    ("zf_mkdir", "mkdir"),
    ("zf_chmod", "chmod"),
    ("zf_chown", "chown"),
];

impl Walker<'_> {
    /// Nothing if bash would do the same. `rest` is the words after the name.
    pub fn zsh_builtin(
        &mut self,
        name: &str,
        rest: &[&Expanded],
        scope: &Scope,
    ) -> Option<Outcome> {
        let has_word = |wanted: fn(&str) -> bool| rest.iter().any(|word| wanted(&word.text()));
        Some(match name {
            "noglob" => {
                let mut inner = scope.clone();
                inner.options.noglob = true;
                // Only the words are spared. The command itself may glob, as `zmv` does.
                let words = self.argv(rest, Reading::Symbolic, &inner);
                self.run_texts(&words, scope.clone())
            }
            "-" => self.descend(|walker| walker.run_words(rest, scope.clone())),
            "setopt" | "unsetopt" => {
                let mut scope = scope.clone();
                for option in self.argv(rest, Reading::Likely, &scope) {
                    scope.options.set_by_zsh_name(&option, name == "setopt");
                }
                Outcome::success(scope)
            }
            "emulate" => self.emulate(rest, scope.clone()),
            "print" => self.zsh_print(rest, scope.clone()),
            "echo" if has_word(|word| word.contains('\\')) && !has_word(|word| word == "-E") => {
                let start = ["echo", "-e"].map(|word| Expanded::quoted(word.to_owned()));
                let words: Vec<_> = start.iter().chain(rest.iter().copied()).collect();
                self.program(&words, scope.clone())
            }
            "set" if rest.first().is_some_and(|word| word.text() == "-A") => {
                let words = self.argv(&rest[1..], Reading::Symbolic, scope);
                let (array, elements) = words.split_first()?;
                let mut scope = scope.clone();
                scope.assign(array, vec![elements.into()]).kind = Kind::Array;
                Outcome::success(scope)
            }
            "shift" => self.shift_array(rest, scope.clone())?,
            "zargs" => self.zargs(rest, scope.clone())?,
            "zmv" | "zcp" | "zln" => self.zmv(name, rest, scope.clone()),
            _ => {
                let (_, usual) = SYNONYMS.iter().find(|(synonym, _)| *synonym == name)?;
                let usual_word = Expanded::quoted((*usual).to_owned());
                self.builtin_or_program(usual, &[&[&usual_word], rest].concat(), scope.clone())
            }
        })
    }

    /// `shift [count] name`
    fn shift_array(&mut self, words: &[&Expanded], mut scope: Scope) -> Option<Outcome> {
        let (name, count): (String, usize) = match words {
            [name] => (name.text(), 1),
            [count, name] => (name.text(), count.text().parse().ok()?),
            _ => return None,
        };
        let array = scope
            .variables
            .get(name.as_str())
            .filter(|one| one.kind == Kind::Array)?;
        let mut shifted = Vec::new();
        for items in &array.values {
            let bytes = items.iter().map(|item| cost::WORD + item.len()).sum();
            self.spend(0, bytes);
            shifted.push(items.iter().skip(count).cloned().collect());
        }
        scope.assign(&name, shifted).kind = Kind::Array;
        Some(Outcome::success(scope))
    }

    /// `zargs [options] -- inputs -- command`, which gives the inputs to the command as `xargs` does.
    fn zargs(&mut self, words: &[&Expanded], scope: Scope) -> Option<Outcome> {
        let parts: Vec<_> = words.splitn(3, |word| word.text() == "--").collect();
        let [.., inputs, command] = parts[..] else {
            return None;
        };
        let words = match command.iter().position(|word| word.text() == "{}") {
            Some(place) => [&command[..place], inputs, &command[place + 1..]].concat(),
            None => [command, inputs].concat(),
        };
        Some(self.descend(|walker| walker.run_words(&words, scope)))
    }

    /// Runs words that are already expanded.
    pub(super) fn run_texts(&mut self, texts: &[String], scope: Scope) -> Outcome {
        let words = self.as_words(texts);
        self.descend(|walker| walker.run_words(&words.iter().collect::<Vec<_>>(), scope))
    }

    fn as_words(&self, texts: &[String]) -> Vec<Expanded> {
        let word = |text: &String| Expanded {
            pieces: vec![Piece::Quoted(text.clone())],
            has_variable: self.origins.of(text).variable,
        };
        texts.iter().map(word).collect()
    }

    /// The path that `=name` stands for.
    pub fn path_of_command(&self, word: &str, scope: &Scope) -> Option<String> {
        let name = word.strip_prefix('=')?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if name.is_empty() || !name.chars().all(is_plain) {
            return None;
        }
        let path = self.machine.var("PATH").unwrap_or_default();
        let found = search_path::find(name, path, Some(Path::new(scope.dir()))).next();
        Some(match found {
            Some(file) => unknown::import(&file.to_string_lossy()),
            None => format!("/usr/bin/{name}"),
        })
    }

    fn emulate(&mut self, words: &[&Expanded], mut scope: Scope) -> Outcome {
        let words = self.argv(words, Reading::Likely, &scope);
        let Some(position) = words.iter().position(|word| !word.starts_with('-')) else {
            return Outcome::success(scope);
        };
        let outer = scope.options;
        scope.options.emulate(&words[position]);
        scope.options.localoptions =
            outer.localoptions || words[..position].iter().any(|word| word.contains('L'));
        let Some(code) = scope.options.read(&words[position + 1..]).first() else {
            return Outcome::success(scope);
        };
        let mut outcome = self.run_texts(&["eval".to_owned(), code.clone()], scope);
        for scope in outcome.scopes() {
            scope.options = outer;
        }
        outcome
    }

    /// Walks `print` as the `printf` that prints the same.
    fn zsh_print(&mut self, words: &[&Expanded], scope: Scope) -> Outcome {
        let words = self.argv(words, Reading::Symbolic, &scope);
        let args = PRINT.options_first().parse(&words);
        let operands = args.operands();
        let operands = operands.strip_prefix(&["-"]).unwrap_or(operands);
        let text = if args.has("-r") || args.has("-R") {
            "%s"
        } else {
            "%b"
        };
        let format = match args.value("-f") {
            Some(format) => format.to_owned(),
            None if args.has("-N") => format!("{text}\\0"),
            None if args.has("-l") => format!("{text}\\n"),
            None if args.has("-n") || args.has("-v") => vec![text; operands.len()].join(" "),
            None => vec![text; operands.len()].join(" ") + "\\n",
        };
        let mut printf = vec!["printf"];
        if let Some(name) = args.value("-v") {
            printf.extend(["-v", name]);
        }
        printf.push(&format);
        printf.extend(operands);
        // The names keep the origin that a glob gave them, for whatever reads them from a pipe.
        let origins: Vec<_> = operands.iter().map(|word| self.origins.of(word)).collect();
        let printf: Vec<_> = printf.into_iter().map(str::to_owned).collect();
        let printf = self.as_words(&printf);
        let outcome = self.builtin_or_program("printf", &printf.iter().collect::<Vec<_>>(), scope);
        for (word, origin) in operands.iter().zip(origins) {
            self.origins.note(word, origin);
        }
        outcome
    }
}
