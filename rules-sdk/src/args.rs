use std::borrow::Cow;

use crate::{Syntax, wildcard_matches};

/// A command's arguments, sorted into options and operands by a [`Syntax`].
///
/// Ask for an option by any of its spellings, or for any of several options at once: `"-f --mirror"`.
#[derive(Debug, Default)]
pub struct Args<'a> {
    options: Vec<(Cow<'a, str>, Option<&'a str>)>,
    pub(crate) operands: Vec<&'a str>,
    pub(crate) separator: Option<usize>,
}

impl<'a> Args<'a> {
    pub(crate) fn push(&mut self, names: impl Into<Cow<'a, str>>, value: Option<&'a str>) {
        if value == Some("false") {
            let names = names.into();
            self.forget(&names);
            self.options.push((names, value));
        } else {
            self.options.push((names.into(), value));
        }
    }

    pub(crate) fn forget(&mut self, names: &str) {
        self.options.retain(|(given, _)| given != names);
    }

    fn given(&self, wanted: &str) -> impl DoubleEndedIterator<Item = Option<&'a str>> {
        let is_wanted = |name| wanted.split_ascii_whitespace().any(|wanted| wanted == name);
        self.options
            .iter()
            .filter(move |(names, _)| names.split('|').any(is_wanted))
            .map(|(_, value)| *value)
    }

    /// Whether any of these options is given, and not as `--option=false`.
    pub fn has(&self, options: &str) -> bool {
        self.given(options).any(|value| value != Some("false"))
    }

    /// How many times these options are given, as in `-ff`.
    pub fn count(&self, options: &str) -> usize {
        self.given(options).count()
    }

    /// The last value given to these options.
    pub fn value(&self, options: &str) -> Option<&'a str> {
        self.given(options).flatten().next_back()
    }

    /// Every value given to these options, in order.
    pub fn values(&self, options: &str) -> Vec<&'a str> {
        self.given(options).flatten().collect()
    }

    /// The words that are neither options nor their values.
    pub fn operands(&self) -> &[&'a str] {
        &self.operands
    }

    /// The operand at this position.
    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }

    /// The operands before and after `--`, if it is there.
    pub fn around_separator(&self) -> Option<(&[&'a str], &[&'a str])> {
        self.separator.map(|index| self.operands.split_at(index))
    }

    /// Whether the program would only print its help or version.
    /// `-h` counts unless the syntax gives it a value or another long name.
    pub fn asks_for_help(&self) -> bool {
        let bare = |name| {
            self.options
                .iter()
                .any(|(names, value)| names == name && value.is_none())
        };
        self.has("--help -help") || bare("-h") || (bare("--version") && self.operands.is_empty())
    }

    /// The operands that follow a subcommand, if the operands start with it. Its words stand
    /// apart by spaces; each may have alternatives apart by `|`, and `*` as a wildcard.
    ///
    /// ```
    /// let args = rules_sdk::Syntax::exact("").parse(&["volume", "rm", "-f", "data"]);
    /// assert_eq!(args.after("volume rm|remove"), Some(&["data"][..]));
    /// assert!(!args.is("volume prune"));
    /// ```
    pub fn after(&self, subcommand: &str) -> Option<&[&'a str]> {
        subcommand
            .split_ascii_whitespace()
            .try_fold(self.operands(), |operands, word| {
                let (operand, rest) = operands.split_first()?;
                word.split('|')
                    .any(|pattern| wildcard_matches(pattern, operand))
                    .then_some(rest)
            })
    }

    /// Whether the operands start with this subcommand. See [`Args::after`].
    pub fn is(&self, subcommand: &str) -> bool {
        self.after(subcommand).is_some()
    }

    /// Reads what follows a subcommand with that subcommand's own syntax. Use it on arguments
    /// that were read with [`Syntax::options_first`].
    pub fn subcommand(&self, subcommand: &str, syntax: &Syntax) -> Option<Args<'a>> {
        Some(syntax.read(&mut self.after(subcommand)?.iter().copied()))
    }
}
