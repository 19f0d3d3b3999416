//! Each language's grammar, lowering and library.

mod javascript;
mod javascript_library;
mod lowering;
mod perl;
mod perl_library;
mod python;
mod python_library;
mod python_outline;
mod ruby;
mod ruby_library;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use lowering::{Lowered, Lowering};
pub use python_outline::outline;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::expr::Expr;
use super::library::{Library, Table};

const MAX_BYTES: usize = 2 << 20;
/// Code this short is followed even if it only prints, since its output may be a command's text or target.
const ALWAYS_FOLLOWED_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Python,
    JavaScript,
    Ruby,
    Perl,
}

pub struct Language {
    pub family: Family,
    grammar: fn() -> tree_sitter::Language,
    lower: fn(&mut Lowering, Node) -> Expr,
    pub library: Table,
    /// Where a name that the code never defines is looked for, as after `from os import *`.
    pub open_modules: &'static [&'static str],
    /// Syntax that acts without naming anything in the library, or that packs are told about.
    /// In Ruby and Perl almost any punctuation may.
    acting_syntax: &'static [&'static str],
    /// As in Ruby and Perl, a function that is given to a listing is called for each item, and
    /// a call takes any number of paths.
    pub has_blocks: bool,
}

pub static PYTHON: Language = Language {
    family: Family::Python,
    grammar: || tree_sitter_python::LANGUAGE.into(),
    lower: python::lower,
    library: python_library::LIBRARY,
    open_modules: &[
        "os",
        "os.path",
        "shutil",
        "subprocess",
        "pathlib",
        "glob",
        "sys",
        "urllib.request",
        "sqlalchemy",
    ],
    acting_syntax: &["import", "compile", "breakpoint", "getattr"],
    has_blocks: false,
};

/// Inline TypeScript too: the parser steps over what it does not know.
pub static JAVASCRIPT: Language = Language {
    family: Family::JavaScript,
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    lower: javascript::lower,
    library: javascript_library::LIBRARY,
    open_modules: &["fs", "child_process"],
    acting_syntax: &["this", "constructor"],
    has_blocks: false,
};

static TYPESCRIPT: Language = Language {
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..JAVASCRIPT
};

static TSX: Language = Language {
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..JAVASCRIPT
};

pub static RUBY: Language = Language {
    family: Family::Ruby,
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    lower: ruby::lower,
    library: ruby_library::LIBRARY,
    open_modules: &["Kernel", "FileUtils"],
    acting_syntax: &[""],
    has_blocks: true,
};

pub static PERL: Language = Language {
    family: Family::Perl,
    grammar: || ts_parser_perl::LANGUAGE.into(),
    lower: perl::lower,
    library: perl_library::LIBRARY,
    open_modules: &[],
    acting_syntax: &[""],
    has_blocks: true,
};

/// PHP's calls, variables and strings are Perl's, which is enough for a one-liner.
pub static PHP: Language = Language {
    library: perl_library::PHP,
    ..PERL
};

impl Language {
    /// The dialect that a file's ending calls for.
    pub fn of_file(&'static self, file: &Path) -> &'static Self {
        match file.extension().and_then(|ending| ending.to_str()) {
            _ if self.family != Family::JavaScript => self,
            Some("ts" | "mts" | "cts") => &TYPESCRIPT,
            Some("tsx") => &TSX,
            _ => &JAVASCRIPT,
        }
    }

    /// A quick look that spares the parse: without one of a few words, code can only compute and print.
    pub fn may_act(&self, source: &str, library: &Library) -> bool {
        if source.len() <= ALWAYS_FOLLOWED_BYTES
            || self.acting_syntax.iter().any(|text| source.contains(text))
        {
            return true;
        }
        let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"_$".contains(letter);
        let acting: HashSet<_> = library
            .acting_names()
            .filter_map(|name| name.split(is_separator).next())
            .collect();
        source
            .split(is_separator)
            .any(|word| !word.is_empty() && acting.contains(word))
    }

    /// Code with syntax errors is lowered as far as it makes sense.
    pub fn lower(&self, source: &str) -> Option<Lowered> {
        let mut source = Cow::Borrowed(source);
        // Perl's scanner never returns from a heredoc whose line has no end. A backslash may take the first.
        if self.family == Family::Perl && source.contains("<<") {
            source.to_mut().push_str("\n\n");
        }
        let tree = self.parse(&source)?;
        Some(Lowering::of(&source, tree.root_node(), self.lower))
    }

    fn parse(&self, source: &str) -> Option<tree_sitter::Tree> {
        if source.len() > MAX_BYTES {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&(self.grammar)()).ok()?;
        // The parser reports every hundred steps, and real code takes a few steps a byte.
        let mut reports_left = 100 + source.len() / 4;
        let mut progress = |_: &ParseState| {
            if reports_left == 0 {
                return ControlFlow::Break(());
            }
            reports_left -= 1;
            ControlFlow::Continue(())
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(
            &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        )
    }
}
