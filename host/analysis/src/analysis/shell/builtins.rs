//! The builtins that change the shell's own state or its path through the script.

use guard_base::model::Mark;
use guard_base::system::search_path;

use super::fields::Reading;
use super::words::Expanded;
use crate::analysis::control::LoopJumps;
use crate::analysis::limits::cost;
use crate::analysis::run::Run;
use crate::analysis::scope::{Options, Outcome, Scope};
use crate::analysis::unknown::{Empty, Unknown};
use crate::analysis::variables::Value;
use crate::analysis::walker::Walker;
use crate::facts::secrets::is_secret_file_in;

impl Walker<'_> {
    /// `words` starts with the name.
    pub(super) fn builtin_or_program(
        &mut self,
        name: &str,
        words: &[&Expanded],
        mut scope: Scope,
    ) -> Outcome {
        let rest = &words[1..];
        if scope.options.zsh
            && let Some(outcome) = self.zsh_builtin(name, rest, &scope)
        {
            return outcome;
        }
        // A script installs what is missing, and leaves alone what is there.
        if self.finds_program(name, rest, &scope) {
            return Outcome {
                failed: None,
                ..self.program(words, scope)
            };
        }
        let mut arguments = || self.argv(rest, Reading::Symbolic, &scope);
        match name {
            "cd" | "pushd" | "popd" => return self.change_directory(name, rest, scope),
            "test" => return self.plain_test(rest, scope),
            "[" => {
                return self
                    .plain_test(rest.split_last().map_or(rest, |(_, inside)| inside), scope);
            }
            "command" | "builtin"
                if rest
                    .first()
                    .is_some_and(|word| !word.text().starts_with('-')) =>
            {
                return self
                    .descend(|walker| walker.builtin_or_program(&rest[0].text(), rest, scope));
            }
            "read" | "mapfile" | "readarray" => {
                let arguments = arguments();
                return self.read_input(name, &arguments, scope);
            }
            "eval" | "source" | "." => {
                let arguments = arguments();
                return self.run_here(name, &arguments, scope);
            }
            "exit" | "return" | "break" | "continue" => {
                let status = arguments()
                    .first()
                    .and_then(|status| status.parse::<u8>().ok());
                return self.jump(name, status, scope);
            }
            "alias" => {
                for definition in arguments() {
                    scope.define_alias(&definition);
                }
            }
            "set" | "export" | "declare" | "typeset" if lists_variables(name, rest) => {
                return self.program(&[&Expanded::quoted("printenv".to_owned())], scope);
            }
            "declare" | "typeset" if rest.first().is_some_and(|word| word.text() == "-p") => {
                return self.program(
                    &[&[&Expanded::quoted("printenv".to_owned())], rest].concat(),
                    scope,
                );
            }
            "export" | "local" | "declare" | "typeset" | "readonly" => {
                let arguments = arguments();
                self.declare(name, &arguments, &mut scope);
            }
            "unset" => {
                for name in arguments() {
                    scope.assign(&name, vec![Value::default()]);
                }
            }
            "set" => set(&arguments(), &mut scope),
            "shopt" => {
                scope.options.dotglob |= arguments().iter().any(|option| option == "dotglob")
            }
            "shift" => {
                let arguments = arguments();
                self.shift(&arguments, &mut scope);
            }
            "trap" => {
                let handler = arguments().into_iter().find(|word| !word.starts_with('-'));
                scope.traps.extend(handler.map(Into::into));
            }
            "let" => {
                let expression = arguments().join(",").replace(['$', '`'], "");
                self.arithmetic(&expression, &mut scope);
            }
            "getopts" => {
                let arguments = arguments();
                return self.getopts(&arguments, scope);
            }
            "printf" if rest.len() > 2 && rest[0].text() == "-v" => {
                let (outcome, text) = self
                    .capture(|walker| walker.program(&[&words[..1], &rest[2..]].concat(), scope));
                scope = outcome.ok.unwrap_or_default();
                scope.set(&rest[1].text(), &text);
            }
            // Left undecided, so that what follows either is still judged.
            ":" | "true" | "false" => {
                arguments();
                return Outcome::either(scope);
            }
            _ => return self.program(words, scope),
        }
        Outcome::success(scope)
    }

    fn shift(&mut self, arguments: &[String], scope: &mut Scope) {
        let count = arguments
            .first()
            .and_then(|count| count.parse().ok())
            .unwrap_or(1);
        let mut shifted = Vec::new();
        let mut bytes = 0;
        for words in self.lookup("@", scope) {
            shifted.push(words.iter().skip(count).cloned().collect());
        }
        for words in &scope.assign("@", shifted).values {
            bytes += words
                .iter()
                .map(|word| cost::WORD + word.len())
                .sum::<usize>();
        }
        self.spend(0, bytes);
    }

    fn getopts(&mut self, arguments: &[String], mut scope: Scope) -> Outcome {
        let has_options = self
            .lookup("@", &scope)
            .iter()
            .any(|value| !value.is_empty());
        let option = arguments.get(1).map(String::as_str);
        for name in [option, Some("OPTARG")].into_iter().flatten() {
            let value = self.unknown(Unknown::new(format!("${name}"), Empty::Never));
            scope.set(name, &value);
        }
        if has_options {
            Outcome::either(scope)
        } else {
            Outcome::of(Some(false), scope)
        }
    }

    fn jump(&mut self, builtin: &str, status: Option<u8>, scope: Scope) -> Outcome {
        if builtin == "exit" {
            self.exit(scope);
        } else if builtin == "return" {
            let Some(earlier) = self.control.jumps().returned.take() else {
                return Outcome::either(scope);
            };
            let outcome = Outcome::of(status.map(|status| status == 0), scope);
            let returned = self.join_outcomes(earlier, outcome);
            self.control.jumps().returned = Some(returned);
        } else {
            let Some(LoopJumps {
                continued,
                mut broke,
            }) = self.control.jumps().in_loop.take()
            else {
                return Outcome::either(scope);
            };
            // Either may name an outer loop, so each counts as both: more rounds can only show more.
            if builtin == "break" || status.is_some() {
                broke = self.join(broke, Some(scope.clone()));
            }
            let continued = self.join(continued, Some(scope));
            self.control.jumps().in_loop = Some(LoopJumps { continued, broke });
        }
        Outcome::default()
    }

    /// `eval` and `source`.
    fn run_here(&mut self, builtin: &str, arguments: &[String], mut scope: Scope) -> Outcome {
        let arguments = arguments
            .strip_prefix(&["--".to_owned()])
            .unwrap_or(arguments);
        let likely: Vec<_> = arguments
            .iter()
            .map(|word| self.likely(word, &scope))
            .collect();
        let Some(file) = likely.first() else {
            return Outcome::success(scope);
        };
        let is_secret = builtin != "eval" && is_secret_file_in(self.catalogue, file.as_ref());
        let mut run = Run::start(self, builtin, &likely, scope.clone());
        if builtin == "eval" {
            let code = run.load(&arguments.join(" "));
            let outcome =
                self.follow_code(&code, |walker| walker.evaluate(&code.text, scope.clone()));
            return outcome.unwrap_or_else(|| Outcome::either(scope));
        }

        // A trace shows each assignment with its value.
        if scope.options.xtrace && is_secret {
            let text = run.read(file);
            run.flow(&text, Mark::Shown);
        }
        let code = run.load_file(file);
        let effects = &run.command().effects;
        scope.secrets_loaded |=
            is_secret || effects.iter().any(|effect| effect.marks.has(Mark::Secret));
        if code.text.is_empty() || !self.enter_with(file, arguments.into(), &scope) {
            return Outcome::either(scope);
        }
        self.control.make_local("BASH_SOURCE", &scope);
        scope.set("BASH_SOURCE", file);
        if scope.options.zsh {
            self.control.make_local("0", &scope);
            scope.set("0", file);
        }
        if arguments.len() > 1 {
            self.control.make_local("@", &scope);
            scope.assign("@", vec![arguments[1..].into()]);
        }
        let (submitted, followed) = (scope.submitted, scope.followed);
        let inside = Scope {
            submitted: submitted && !code.from_disk,
            followed: true,
            ..scope
        };
        let mut outcome = self.leave(|walker| {
            let outcome =
                walker.follow_code(&code, |walker| walker.evaluate(&code.text, inside.clone()));
            outcome.unwrap_or_else(|| Outcome::either(inside))
        });
        for scope in outcome.scopes() {
            scope.submitted = submitted;
            scope.followed = followed;
        }
        outcome
    }

    /// Whether a script on disk looks for a program that is on the hook's PATH.
    fn finds_program(&self, name: &str, words: &[&Expanded], scope: &Scope) -> bool {
        if !scope.is_from_disk() || scope.remote.is_some() || scope.variables.contains_key("PATH") {
            return false;
        }
        let wanted = match (name, words) {
            ("command", [option, wanted]) if option.text() == "-v" => wanted.text(),
            ("which" | "type" | "hash", [wanted]) => wanted.text(),
            _ => return false,
        };
        let path = self.machine.var("PATH").unwrap_or_default();
        search_path::find(&wanted, path, Some(scope.dir().as_ref()))
            .next()
            .is_some()
    }
}

/// Whether `set`, `export`, `declare` or `typeset` only prints the variables.
fn lists_variables(builtin: &str, words: &[&Expanded]) -> bool {
    if builtin == "set" {
        return words.is_empty();
    }
    words
        .iter()
        .all(|word| matches!(word.text().as_str(), "-p" | "-x"))
}

fn set(arguments: &[String], scope: &mut Scope) {
    let operands = scope.options.read(arguments);
    if !operands.is_empty() || arguments.last().is_some_and(|word| word == "--") {
        scope.assign("@", vec![operands.into()]);
    }
}

impl Options {
    /// Applies a shell's leading options, such as `-euo pipefail`, and returns the words after them.
    pub fn read<'a>(&mut self, mut words: &'a [String]) -> &'a [String] {
        while let Some((word, rest)) = words.split_first()
            && word.starts_with(['-', '+'])
        {
            words = rest;
            if word == "--" || word == "-" {
                break;
            }
            let takes_name = ["--rcfile", "--init-file"].contains(&&**word)
                || (!word.starts_with("--") && word.contains(['o', 'O']));
            let name = if takes_name {
                words.split_off_first().map_or("", String::as_str)
            } else {
                ""
            };
            let letters = if word.starts_with("--") { "" } else { word };
            if name == "pipefail" {
                self.pipefail = word.starts_with('-');
            }
            if self.zsh {
                self.set_by_zsh_name(
                    word.strip_prefix("--").unwrap_or(name),
                    word.starts_with('-'),
                );
            }
            // To zsh, `-f` means that no start-up files are read.
            let noglob = if self.zsh { 'F' } else { 'f' };
            for (option, letter, long) in [
                (&mut self.errexit, 'e', "errexit"),
                (&mut self.nounset, 'u', "nounset"),
                (&mut self.noglob, noglob, "noglob"),
                (&mut self.xtrace, 'x', "xtrace"),
            ] {
                if letters.contains(letter) || name == long {
                    *option = word.starts_with('-');
                }
            }
        }
        words
    }
}
