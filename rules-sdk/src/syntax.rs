//! A program's options as data. guard and its packs read arguments through this one description.

use crate::Args;
use crate::args::GivenOption;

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
    is_tolerant: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

/// One option of the description.
#[derive(Clone, Copy)]
struct Declared {
    /// Its spellings, as in `-r|--recursive`.
    names: &'static str,
    takes: Takes,
}

impl Syntax {
    /// As in GNU tools and git: `-rf` is two options, and a long option may be cut short.
    pub const fn gnu(options: &'static str) -> Self {
        Self {
            options,
            bundles: true,
            abbreviates: true,
            options_first: false,
            is_tolerant: false,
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

    /// For a program with too many options to list, such as a cloud's client.
    ///
    /// The word after an option that is left out counts both as its value and as an operand; see
    /// [`Args::may_be_value`]. Each option is one whole word, since `-rf` may be one option or two,
    /// and options may stand anywhere. If `--` is listed, it is a flag and does not end the options.
    ///
    /// ```
    /// let syntax = rules_sdk::Syntax::exact("--region= --quiet").tolerant();
    /// let args = syntax.parse(&["--region", "eu", "--zone", "a", "--quiet", "delete"]);
    /// assert_eq!(args.operands(), ["a", "delete"]);
    /// assert_eq!(args.value("--zone"), Some("a"));
    /// assert!(args.may_be_value(0) && !args.may_be_value(1));
    /// ```
    #[must_use]
    pub const fn tolerant(self) -> Self {
        Self {
            is_tolerant: true,
            ..self
        }
    }

    /// Reads the words that follow the program's name.
    pub fn parse<'a, Word: AsRef<str>>(&self, words: &'a [Word]) -> Args<'a> {
        self.read(&mut words.iter().map(AsRef::as_ref))
    }

    pub(crate) fn read<'a>(&self, words: &mut dyn Iterator<Item = &'a str>) -> Args<'a> {
        if self.is_tolerant {
            return self.read_tolerantly(words);
        }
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

    fn read_tolerantly<'a>(&self, words: &mut dyn Iterator<Item = &'a str>) -> Args<'a> {
        // `cargo +stable` chooses a toolchain.
        let is_option = |word: &str| word.starts_with(['-', '+']);
        let is_separator = |word: &str| word == "--" && self.find("--").is_none();
        let mut args = Args::default();
        let mut words = words.peekable();
        while let Some(word) = words.next() {
            if is_separator(word) {
                args.separator = Some(args.operands.len());
                break;
            }
            if !is_option(word) {
                args.operands.push(word);
                continue;
            }

            let (name, value) = split_value(word);
            let declared = self.find(name);
            let may_take_next = match declared {
                _ if value.is_some() => false,
                Some(declared) => declared.takes == Takes::Value,
                None => !word.starts_with('+') && !word.starts_with("--no-"),
            };
            let mut next_word = None;
            if may_take_next
                && let Some(&next) = words.peek()
                && !is_separator(next)
            {
                next_word = Some(next);
                if is_option(next) {
                    // It is read again, as an option.
                } else if declared.is_some() {
                    words.next();
                } else {
                    args.possible_values.push(args.operands.len() as u32);
                }
            }
            let names = declared.map_or(name, |declared| declared.names).into();
            args.options.push(GivenOption {
                names,
                value,
                next_word,
            });
        }
        args.operands.extend(words);
        args
    }

    fn read_long<'a>(
        &self,
        mut word: &'a str,
        rest: &mut dyn Iterator<Item = &'a str>,
        args: &mut Args<'a>,
    ) {
        if !self.bundles && word.starts_with("--") {
            word = &word[1..];
        }
        let (name, attached) = split_value(word);
        match self.find(name).or_else(|| self.find_abbreviated(name)) {
            Some(Declared {
                names,
                takes: Takes::Value,
            }) => args.push(names, attached.or_else(|| rest.next())),
            Some(Declared { names, .. }) => args.push(names, attached),
            None => {
                if let Some(positive) = name.strip_prefix("--no-")
                    && let Some(negated) = self.find(&["--", positive].concat())
                {
                    args.forget(negated.names);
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
            let (letter, after) = word[index..].split_at(letter.len_utf8());
            let name = ["-", letter].concat();
            let Some(Declared { names, takes }) = self.find(&name) else {
                args.push(name, None);
                continue;
            };
            // Flag libraries that spell long options out also accept `-n=value`.
            if !self.abbreviates
                && let Some(value) = after.strip_prefix('=')
            {
                return args.push(names, Some(value));
            }
            match takes {
                Takes::Value if after.is_empty() => args.push(names, rest.next()),
                Takes::Value | Takes::AttachedValue if !after.is_empty() => {
                    return args.push(names, Some(after));
                }
                _ => args.push(names, None),
            }
        }
    }

    fn declared(&self) -> impl Iterator<Item = Declared> {
        self.options.split_ascii_whitespace().map(|option| {
            if let Some(names) = option.strip_suffix('=') {
                Declared {
                    names,
                    takes: Takes::Value,
                }
            } else if let Some(names) = option.strip_suffix("=?") {
                Declared {
                    names,
                    takes: Takes::AttachedValue,
                }
            } else {
                Declared {
                    names: option,
                    takes: Takes::Nothing,
                }
            }
        })
    }

    fn find(&self, name: &str) -> Option<Declared> {
        self.declared()
            .find(|option| option.names.split('|').any(|known| known == name))
    }

    /// The only option whose name starts so.
    fn find_abbreviated(&self, start: &str) -> Option<Declared> {
        if !self.abbreviates {
            return None;
        }
        let mut candidates = self
            .declared()
            .filter(|option| option.names.split('|').any(|name| name.starts_with(start)));
        match (candidates.next(), candidates.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }
}

/// Takes `--name=value` apart.
fn split_value(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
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
    fn a_tolerant_syntax_never_hides_an_option_in_a_value() {
        let args = Syntax::exact("--name=").tolerant().parse(&[
            "--name",
            "--force",
            "false",
            "--no-wait",
            "a",
        ]);
        assert!(args.has("--force"));
        assert_eq!(args.operands(), ["false", "a"]);
        assert_eq!((args.may_be_value(0), args.may_be_value(1)), (true, false));
    }

    #[test]
    fn a_tolerant_syntax_reads_past_a_separator_only_if_it_lists_it() {
        let words = ["run", "--", "apply", "-destroy"];
        assert!(!Syntax::exact("").tolerant().parse(&words).has("-destroy"));
        assert!(Syntax::exact("--").tolerant().parse(&words).has("-destroy"));
    }

    #[test]
    fn single_dash_options_take_either_spelling() {
        let args =
            Syntax::single_dash("-target= -destroy").parse(&["apply", "--destroy", "-target", "a"]);
        assert!(args.has("-destroy"));
        assert_eq!(args.operands(), ["apply"]);
    }
}
