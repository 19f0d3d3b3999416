//! One start of an interpreter, as its command line describes it.

use super::languages::Language;

pub struct Program<'a> {
    pub language: &'static Language,
    pub arguments: &'a [&'a str],
    /// The file that holds the code, if any does.
    pub file: Option<&'a str>,
    /// That file was there before the call.
    pub is_on_disk: bool,
    /// The value of the last expression is printed, as by `node -p`.
    pub prints_result: bool,
    pub lines: Lines,
}

/// How Perl and Ruby loop over the files that their arguments name.
#[derive(Clone, Copy, Default)]
pub struct Lines {
    pub read: bool,
    pub printed: bool,
    pub in_place: bool,
}

impl<'a> Program<'a> {
    pub fn new(language: &'static Language, arguments: &'a [&'a str]) -> Self {
        Self {
            language,
            arguments,
            file: None,
            is_on_disk: false,
            prints_result: false,
            lines: Lines::default(),
        }
    }
}
