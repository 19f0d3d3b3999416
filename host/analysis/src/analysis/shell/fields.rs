//! The second half of expansion: choosing a reading of the unknown values, splitting and globbing.

use super::variables::USUAL_SEPARATORS;
use super::words::{Expanded, Piece};
use super::{glob, zsh};
use crate::analysis::limits::cost;
use crate::analysis::origins::Origin;
use crate::analysis::scope::{Options, Scope};
use crate::analysis::unknown::{self, Assumption, Empty, Shape, Unknown};
use crate::analysis::walker::Walker;

/// What these print is a list far more often than one name.
const FILTERS: &[&str] = &[
    "awk", "comm", "cut", "grep", "rg", "sed", "sort", "tr", "uniq", "xargs",
];

/// What to make of a value that cannot be known.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// Keep it unknown, for whatever uses it later to read.
    Symbolic,
    /// Take its likely value, if it has one.
    Likely,
    /// Take it as empty, if it can be.
    Empty,
}

#[derive(Default)]
struct Field {
    text: String,
    pattern: String,
    is_glob: bool,
    /// Quotes make a field even of nothing.
    started: bool,
}

/// The characters at which text is split into fields.
pub(super) fn separators(scope: &Scope) -> &str {
    let ifs = scope.variables.get("IFS").and_then(|ifs| ifs.first_text());
    ifs.filter(|ifs| unknown::is_known(ifs))
        .map_or(USUAL_SEPARATORS, String::as_str)
}

impl Walker<'_> {
    pub(super) fn fields(
        &mut self,
        word: &Expanded,
        reading: Reading,
        scope: &Scope,
    ) -> Vec<String> {
        if let Some(position) = word
            .pieces
            .iter()
            .position(|piece| matches!(piece, Piece::Each(_)))
        {
            return self.fields_for_each(word, position, reading, scope);
        }
        let options = scope.options;
        let separators = separators(scope);
        let loose = word
            .pieces
            .iter()
            .filter(|piece| matches!(piece, Piece::Loose(_)));
        let splits: usize = loose
            .map(|piece| piece.text().matches(|c| separators.contains(c)).count())
            .sum();
        if !self.spend(0, cost::FIELD * splits) {
            return Vec::new();
        }
        let (mut fields, mut field) = (Vec::new(), Field::default());
        for piece in &word.pieces {
            let text = self.read(piece.text(), reading, scope);
            match piece {
                Piece::Quoted(_) => {
                    field.started = true;
                    field.push(&text, false, options);
                }
                Piece::Whole(_) | Piece::Each(_) => field.push(&text, false, options),
                Piece::Bare(_) => field.push(&text, true, options),
                Piece::Break => fields.push(std::mem::take(&mut field)),
                Piece::Loose(_) => {
                    for (index, part) in text.split(|c| separators.contains(c)).enumerate() {
                        if index > 0 {
                            fields.push(std::mem::take(&mut field));
                        }
                        field.push(part, !options.zsh || options.globsubst, options);
                    }
                }
            }
        }
        fields.push(field);

        let mut words = Vec::new();
        for field in fields.into_iter().filter(|field| field.started) {
            let globs = field.is_glob && !scope.options.noglob;
            let is_list = match word.pieces.as_slice() {
                [Piece::Loose(text) | Piece::Whole(text)] => self.comes_from_a_filter(text),
                _ => false,
            };
            let origin = Origin {
                variable: word.has_variable,
                is_list,
                globbed: globs,
                every_entry: globs && glob::takes_every_name(&field.pattern),
            };
            if globs && options.zsh && zsh::glob::is_zsh_only(&field.pattern, scope) {
                words.extend(self.zsh_glob(&field.pattern, origin, scope));
                continue;
            }
            let mut matches = if globs {
                self.glob(&field.pattern, scope)
            } else {
                Vec::new()
            };
            if matches.is_empty() {
                matches.push(field.text);
            }
            for text in matches {
                self.origins.note(&text, origin);
                words.push(text);
            }
        }
        self.spend(0, words.iter().map(|word| cost::WORD + word.len()).sum());
        words
    }

    /// The fields of a word that is repeated for each element of one of its pieces.
    fn fields_for_each(
        &mut self,
        word: &Expanded,
        position: usize,
        reading: Reading,
        scope: &Scope,
    ) -> Vec<String> {
        let mut fields = Vec::new();
        for element in word.pieces[position].text().split_terminator('\0') {
            if !self.spend(0, cost::EXPANSION + word.text().len()) {
                break;
            }
            let mut one = word.clone();
            one.pieces[position] = Piece::Whole(element.to_owned());
            fields.extend(self.nest(|walker| walker.fields(&one, reading, scope)));
        }
        fields
    }

    /// The program whose unknown output the text consists of.
    pub(super) fn program_that_printed(&self, text: &str) -> Option<&str> {
        let source = self.unknowns.sole(text)?.source?;
        Some(&self.analysis.commands.get(source.command)?.program)
    }

    fn comes_from_a_filter(&self, text: &str) -> bool {
        let is_opaque = self
            .unknowns
            .sole(text)
            .is_some_and(|unknown| matches!(unknown.shape, Shape::Opaque));
        is_opaque
            && self
                .program_that_printed(text)
                .is_some_and(|program| FILTERS.contains(&program))
    }

    /// What a pattern expands to when a program, not the shell, expands it.
    pub fn glob_word(&mut self, pattern: &str, scope: &Scope) -> Vec<String> {
        let has_variable = self.origins.of(pattern).variable;
        self.fields(
            &Expanded {
                pieces: vec![Piece::Bare(pattern.to_owned())],
                has_variable,
            },
            Reading::Likely,
            scope,
        )
    }

    /// The text with each unknown part that has a likely value replaced by it.
    pub fn likely(&self, text: &str, scope: &Scope) -> String {
        self.read(text, Reading::Likely, scope)
    }

    /// The likely text, without the unknown parts that may be empty.
    pub fn emptied(&self, text: &str, scope: &Scope) -> String {
        self.read(&self.likely(text, scope), Reading::Empty, scope)
    }

    pub(super) fn read(&self, text: &str, reading: Reading, scope: &Scope) -> String {
        self.unknowns
            .substitute(text, |character, unknown| match &unknown.shape {
                _ if reading == Reading::Symbolic => None,
                _ if reading == Reading::Empty && may_be_empty(character, unknown, scope) => {
                    Some(String::new())
                }
                Shape::Probably(value) => Some(value.clone()),
                _ => None,
            })
    }

    /// What the empty reading of these words supposes, if they have one.
    pub(super) fn empty_assumption(
        &self,
        words: &[&Expanded],
        scope: &Scope,
    ) -> Option<Assumption> {
        let parts = words
            .iter()
            .flat_map(|word| &word.pieces)
            .flat_map(|piece| unknown::parts(piece.text()));
        let emptiable = parts.filter_map(|part| {
            self.unknowns
                .get(part)
                .filter(|unknown| may_be_empty(part, unknown, scope))
        });
        let least_sure = emptiable.reduce(|first, next| {
            if next.empty > first.empty {
                next
            } else {
                first
            }
        })?;
        Some(Assumption {
            spelling: least_sure.spelling.clone(),
            unassigned: least_sure.empty == Empty::Unset && !scope.followed,
        })
    }

    /// How the text may be empty, if it may.
    pub(super) fn emptiness(&self, text: &str, scope: &Scope) -> Empty {
        let mut emptiness = Empty::Never;
        for character in text.chars() {
            match self.unknowns.get(character) {
                Some(unknown) if may_be_empty(character, unknown, scope) => {
                    emptiness = emptiness.max(unknown.empty)
                }
                _ => return Empty::Never,
            }
        }
        emptiness
    }

    /// One word or line of the text. Splitting leaves no empty ones.
    pub fn item_of(&mut self, text: &str, scope: &Scope) -> String {
        match self.unknowns.sole(text).map(|unknown| &unknown.shape) {
            Some(Shape::Opaque | Shape::FileText(_))
                if self.emptiness(text, scope) != Empty::Never =>
            {
                let item = self.derived(text, Empty::Never, text);
                self.origins.note(
                    &item,
                    Origin {
                        globbed: true,
                        ..Origin::default()
                    },
                );
                item
            }
            _ => text.to_owned(),
        }
    }
}

fn may_be_empty(character: char, unknown: &Unknown, scope: &Scope) -> bool {
    let ruled_out =
        unknown.empty == Empty::Never || (unknown.empty == Empty::Unset && scope.options.nounset);
    !ruled_out && !scope.filled.contains(&character)
}

impl Field {
    fn push(&mut self, text: &str, globs: bool, options: Options) {
        self.started |= !text.is_empty();
        self.text.push_str(text);
        if globs {
            self.is_glob |= text.contains(glob::SPECIAL)
                || (options.zsh && zsh::pattern::has_special(text, options.extendedglob));
            self.pattern.push_str(text);
        } else if options.zsh {
            self.pattern.push_str(&zsh::pattern::escape(text));
        } else {
            self.pattern.push_str(&glob::escape(text));
        }
    }
}
