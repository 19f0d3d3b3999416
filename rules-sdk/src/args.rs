use std::borrow::Cow;

use crate::{Syntax, sys, wildcard_matches};

/// A command's arguments, sorted into options and operands by a [`Syntax`].
///
/// Ask for an option by any of its spellings, or for any of several options at once: `"-f --mirror"`.
#[derive(Debug, Default)]
pub struct Args<'a> {
    pub(crate) options: Vec<GivenOption<'a>>,
    pub(crate) operands: Vec<&'a str>,
    /// The positions, in order, of the operands that may be the value of an unknown option.
    pub(crate) possible_values: Vec<u32>,
    pub(crate) separator: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct GivenOption<'a> {
    /// All its spellings if the syntax lists it, as in `-r|--recursive`, and otherwise its name as typed.
    pub names: Cow<'a, str>,
    pub value: Option<&'a str>,
    /// Under a tolerant syntax, the word after it, if that is or may be its value.
    pub next_word: Option<&'a str>,
}

impl<'a> Args<'a> {
    /// A view of the parse that the host has made.
    pub(crate) fn from_host(parsed: &'a sys::ParsedArguments) -> Self {
        let options = parsed.options.iter().map(|option| GivenOption {
            names: Cow::Borrowed(&option.names),
            value: option.value.as_deref(),
            next_word: option.next_word.as_deref(),
        });
        Self {
            options: options.collect(),
            operands: parsed.operands.iter().map(String::as_str).collect(),
            possible_values: parsed.possible_values.clone(),
            separator: parsed.separator.map(|count| count as usize),
        }
    }

    pub(crate) fn push(&mut self, names: impl Into<Cow<'a, str>>, value: Option<&'a str>) {
        let names = names.into();
        if value == Some("false") {
            self.forget(&names);
        }
        self.options.push(GivenOption {
            names,
            value,
            next_word: None,
        });
    }

    pub(crate) fn forget(&mut self, names: &str) {
        self.options.retain(|option| option.names != names);
    }

    fn given(&self, wanted: &str) -> impl DoubleEndedIterator<Item = &GivenOption<'a>> {
        let is_gap = |letter: char| letter == '|' || letter.is_ascii_whitespace();
        let is_wanted = move |name| wanted.split(is_gap).any(|wanted| wanted == name);
        self.options
            .iter()
            .filter(move |option| option.names.split('|').any(is_wanted))
    }

    /// Whether any of these options is given, and not as `--option=false`.
    pub fn has(&self, options: &str) -> bool {
        self.given(options)
            .any(|option| option.value != Some("false"))
    }

    /// How many times these options are given, as in `-ff`.
    pub fn count(&self, options: &str) -> usize {
        self.given(options).count()
    }

    /// The last value given to these options.
    pub fn value(&self, options: &str) -> Option<&'a str> {
        self.values(options).pop()
    }

    /// Every value given to these options, in order.
    pub fn values(&self, options: &str) -> Vec<&'a str> {
        self.given(options)
            .filter_map(|option| option.value.or(option.next_word))
            .collect()
    }

    /// Every option in order: its spellings apart by `|`, and its value where that is certain.
    pub fn options(&self) -> impl DoubleEndedIterator<Item = (&str, Option<&'a str>)> {
        self.options
            .iter()
            .map(|option| (&*option.names, option.value))
    }

    /// The words that are neither options nor their values.
    pub fn operands(&self) -> &[&'a str] {
        &self.operands
    }

    /// The operand at this position.
    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).copied()
    }

    /// Whether the operand at this position follows an option that a [tolerant](Syntax::tolerant)
    /// syntax does not list, and so may really be that option's value.
    pub fn may_be_value(&self, index: usize) -> bool {
        self.possible_values.binary_search(&(index as u32)).is_ok()
    }

    /// The operands before and after `--`, if it is there.
    pub fn around_separator(&self) -> Option<(&[&'a str], &[&'a str])> {
        self.separator.map(|index| self.operands.split_at(index))
    }

    /// Whether the program would only print its help or version.
    /// `-h` counts unless the syntax gives it a value or another long name.
    pub fn asks_for_help(&self) -> bool {
        let is_bare = |name| self.options().any(|option| option == (name, None));
        self.has("--help -help")
            || is_bare("-h")
            || (is_bare("--version") && self.operands.is_empty())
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
        let mut operands = self.operands();
        for word in subcommand.split_ascii_whitespace() {
            let (operand, rest) = operands.split_first()?;
            if !word
                .split('|')
                .any(|pattern| wildcard_matches(pattern, operand))
            {
                return None;
            }
            operands = rest;
        }
        Some(operands)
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
