//! `zmv`, which renames the files that match a pattern.

use rules_sdk::Syntax;

use super::pattern::Pattern;
use crate::analysis::origins::Origin;
use crate::analysis::scope::{Outcome, Scope};
use crate::analysis::shell::fields::Reading;
use crate::analysis::shell::words::Expanded;
use crate::analysis::unknown::{Empty, is_known};
use crate::analysis::walker::Walker;

const ZMV: Syntax = Syntax::exact("-o= -p= -P=");

impl Walker<'_> {
    pub(super) fn zmv(&mut self, name: &str, words: &[&Expanded], scope: Scope) -> Outcome {
        let words = self.argv(words, Reading::Likely, &scope);
        let args = ZMV.parse(&words);
        let [source, target] = args.operands() else {
            return Outcome::either(scope);
        };
        let (mut source, mut target) = ((*source).to_owned(), (*target).to_owned());
        if args.has("-w") || args.has("-W") {
            source = replace_wildcards(&source, |wildcard, _| format!("({wildcard})"));
        }
        if args.has("-W") {
            target = replace_wildcards(&target, |_, number| format!("${{{number}}}"));
        }
        let program = match args.value("-p").or(args.value("-P")) {
            Some(program) => program,
            None if args.has("-C") || name == "zcp" => "cp",
            None if args.has("-L") || name == "zln" => "ln",
            None => "mv",
        };
        let mut command: Vec<_> = program.split_whitespace().map(str::to_owned).collect();
        let options = args.value("-o").unwrap_or_default();
        command.extend(options.split_whitespace().map(str::to_owned));
        // Without `-f`, it stops where a target exists.
        if !args.has("-f") && matches!(program, "mv" | "cp") {
            command.push("-n".to_owned());
        }

        let mut inner = scope.clone();
        inner.options.extendedglob = true;
        // The last group holds qualifiers only with `-Q`.
        let qualified = if args.has("-Q") || source.contains("(#q") {
            source.clone()
        } else {
            format!("{source}(#qN)")
        };
        let groups = Pattern::new(&source.replace("(**/)", "(*/|)").replace("**/", "*"), true);
        for file in self.zsh_glob(&qualified, Origin::default(), &inner) {
            let mut captures = groups.captures(&file);
            if !is_known(&file) || captures.is_empty() {
                captures = vec![self.derived("$1", Empty::Never, &file); 9];
            }
            inner.set("f", &file);
            inner.assign("@", vec![captures.into()]);
            for renamed in self.heredoc(&target, &mut inner) {
                if renamed != file && !args.has("-n") {
                    let argv = [
                        command.clone(),
                        vec!["--".to_owned(), file.clone(), renamed],
                    ];
                    self.run_texts(&argv.concat(), scope.clone());
                }
            }
        }
        self.spend(0, groups.take_cost());
        Outcome::either(scope)
    }
}

/// Each wildcard is given with its number, from one.
fn replace_wildcards(mut text: &str, replacement: impl Fn(&str, usize) -> String) -> String {
    let (mut result, mut number) = (String::new(), 0);
    while let Some(start) = text.find(['*', '?']) {
        let length = if text[start..].starts_with("**/") {
            3
        } else {
            1
        };
        number += 1;
        result.push_str(&text[..start]);
        result.push_str(&replacement(&text[start..start + length], number));
        text = &text[start + length..];
    }
    result + text
}
