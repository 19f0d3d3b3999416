//! A program's options as data. guard and its packs read arguments through this one description.

use crate::Args;

/// How a program reads its arguments.
///
/// The description lists options apart by white space, and an option's spellings apart by `|`.
/// A final `=` means that it takes a value, and `=?` that it takes one only when attached.
/// Options that are left out are read as plain flags, so list those that take a value and
/// those that you ask about.
///
/// ```
/// use rules_sdk::Syntax;
///
/// const COPY: Syntax = Syntax::gnu("-r|-R|--recursive -t|--target-directory= --backup=?");
/// let args = COPY.parse(&["a", "-vtout", "--recur", "--", "-b"]);
/// assert!(args.has("-r"));
/// assert_eq!(args.value("--target-directory"), Some("out"));
/// assert_eq!(args.operands(), ["a", "-b"]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    options: &'static str,
    bundles: bool,
    abbreviates: bool,
    options_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

/// An option's spellings, as in `-r|--recursive`, and what it takes.
type Declared = (&'static str, Takes);

impl Syntax {
    /// As in GNU tools and git: `-rf` is two options, and a long option may be cut short.
    pub const fn gnu(options: &'static str) -> Self {
        Self {
            options,
            bundles: true,
            abbreviates: true,
            options_first: false,
        }
    }

    /// As in docker, kubectl and gh: `-rf` is two options, and long options are spelled out.
    pub const fn exact(options: &'static str) -> Self {
        Self {
            abbreviates: false,
            ..Self::gnu(options)
        }
    }

    /// As in terraform and Go's own tools: `-force` is one option, the same as `--force`.
    /// Describe and ask for options with one dash.
    pub const fn single_dash(options: &'static str) -> Self {
        Self {
            bundles: false,
            ..Self::exact(options)
        }
    }

    /// Options end at the first operand, as for a wrapper or before a subcommand.
    #[must_use]
    pub const fn options_first(self) -> Self {
        Self {
            options_first: true,
            ..self
        }
    }

    /// Reads the words that follow the program's name.
    pub fn parse<'a, Word: AsRef<str>>(&self, words: &'a [Word]) -> Args<'a> {
        self.read(&mut words.iter().map(AsRef::as_ref))
    }

    pub(crate) fn read<'a>(&self, words: &mut dyn Iterator<Item = &'a str>) -> Args<'a> {
        let mut args = Args::default();
        while let Some(word) = words.next() {
            if word == "--" {
                args.separator = Some(args.operands.len());
                break;
            } else if word == "-" || !word.starts_with('-') {
                args.operands.push(word);
                if self.options_first {
                    break;
                }
            } else if word.starts_with("--") || !self.bundles {
                self.read_long(word, words, &mut args);
            } else {
                self.read_bundle(word, words, &mut args);
            }
        }
        args.operands.extend(words);
        args
    }

    fn read_long<'a>(
        &self,
        word: &'a str,
        rest: &mut dyn Iterator<Item = &'a str>,
        args: &mut Args<'a>,
    ) {
        let word = word
            .strip_prefix('-')
            .filter(|word| !self.bundles && word.starts_with('-'))
            .unwrap_or(word);
        let (name, attached) = word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value)));
        let declared = self.find(name).or_else(|| self.find_abbreviated(name));
        let negated = || self.find(&["--", name.strip_prefix("--no-")?].concat());
        match declared {
            Some((names, Takes::Value)) => args.push(names, attached.or_else(|| rest.next())),
            Some((names, _)) => args.push(names, attached),
            None => {
                if let Some((names, _)) = negated() {
                    args.forget(names);
                }
                args.push(name, attached);
            }
        }
    }

    fn read_bundle<'a>(
        &self,
        word: &'a str,
        rest: &mut dyn Iterator<Item = &'a str>,
        args: &mut Args<'a>,
    ) {
        for (index, letter) in word.char_indices().skip(1) {
            let after = index + letter.len_utf8();
            let attached = Some(&word[after..]).filter(|value| !value.is_empty());
            // Flag libraries that spell long options out also accept `-n=value`.
            let assigned = attached
                .and_then(|value| value.strip_prefix('='))
                .filter(|_| !self.abbreviates);
            let name = ["-", &word[index..after]].concat();
            match self.find(&name) {
                Some((names, _)) if assigned.is_some() => return args.push(names, assigned),
                Some((names, Takes::Value)) => {
                    return args.push(names, attached.or_else(|| rest.next()));
                }
                Some((names, Takes::AttachedValue)) => return args.push(names, attached),
                Some((names, Takes::Nothing)) => args.push(names, None),
                None => args.push(name, None),
            }
        }
    }

    fn declared(&self) -> impl Iterator<Item = Declared> {
        self.options.split_ascii_whitespace().map(|option| {
            let valued = option.strip_suffix('=').map(|names| (names, Takes::Value));
            let optional = option
                .strip_suffix("=?")
                .map(|names| (names, Takes::AttachedValue));
            valued.or(optional).unwrap_or((option, Takes::Nothing))
        })
    }

    fn find(&self, name: &str) -> Option<Declared> {
        self.declared()
            .find(|(names, _)| names.split('|').any(|known| known == name))
    }

    fn find_abbreviated(&self, start: &str) -> Option<Declared> {
        let mut candidates = self
            .declared()
            .filter(|(names, _)| names.split('|').any(|name| name.starts_with(start)));
        candidates
            .next()
            .filter(|_| self.abbreviates && candidates.next().is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUSH: Syntax =
        Syntax::gnu("-f|--force --force-with-lease=? -n|--dry-run -o|--push-option=");

    #[test]
    fn a_value_is_not_read_as_options() {
        for words in [
            &["-o", "-f"][..],
            &["-o-f"],
            &["--push-option", "-f"],
            &["--push=-f"],
        ] {
            let args = PUSH.parse(words);
            assert_eq!(
                (args.has("--force"), args.value("-o")),
                (false, Some("-f")),
                "{words:?}"
            );
        }
    }

    #[test]
    fn an_abbreviation_counts_only_when_it_is_unambiguous() {
        assert!(PUSH.parse(&["--dry"]).has("-n"));
        assert!(PUSH.parse(&["--force"]).has("-f"));
        assert!(!PUSH.parse(&["--forc"]).has("-f --force-with-lease"));
        assert!(
            !Syntax::exact("--dry-run")
                .parse(&["--dry"])
                .has("--dry-run")
        );
    }

    #[test]
    fn the_last_of_an_option_and_its_negation_wins() {
        assert!(!PUSH.parse(&["-n", "--no-dry-run"]).has("-n"));
        assert!(PUSH.parse(&["--no-dry-run", "-n"]).has("-n"));
        assert!(
            !Syntax::exact("-y|--yes")
                .parse(&["--yes", "-y=false"])
                .has("--yes")
        );
    }

    #[test]
    fn a_wrapper_leaves_its_command_alone() {
        let args = Syntax::gnu("-u=")
            .options_first()
            .parse(&["-u", "root", "rm", "-u", "--", "x"]);
        assert_eq!(args.operands(), ["rm", "-u", "--", "x"]);
    }

    #[test]
    fn single_dash_options_take_either_spelling() {
        let args =
            Syntax::single_dash("-target= -destroy").parse(&["apply", "--destroy", "-target", "a"]);
        assert!(args.has("-destroy"));
        assert_eq!(args.operands(), ["apply"]);
    }
}
