//! One start of an interpreter: getting hold of its code, and deciding whether to follow it.

use guard_base::model::{Class, Content};

use super::evaluator::Evaluator;
use super::languages::Language;
use super::library::Library;
use crate::analysis::programs::{lists, network};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

/// Scripts that are a framework's command line, which packs know by these names.
const FRAMEWORK_SCRIPTS: &str =
    "manage.py setup.py artisan console ace rails rake wp drush symfony";

pub struct Program<'a> {
    pub language: &'static Language,
    pub arguments: &'a [&'a str],
    /// The file that holds the code, if any does.
    pub file: Option<&'a str>,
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
            prints_result: false,
            lines: Lines::default(),
        }
    }

    /// Runs the script that the first argument names, or else standard input.
    pub fn run_operand(mut self, run: &mut Run) {
        match self.arguments.split_off_first().copied() {
            None | Some("-" | "/dev/stdin") => {
                let code = run.input();
                let printed = run.piped("", |run| self.run_text(run, &code));
                run.print(&printed);
            }
            Some(url) if url.starts_with("https://") || url.starts_with("http://") => {
                let code = run.piped("", |run| network::fetch(run, url));
                self.run_text(run, &code);
            }
            Some(file) => self.run_file(run, file),
        }
    }

    /// Only a script that this call has written is followed.
    fn run_file(mut self, run: &mut Run, file: &'a str) {
        run.file(Class::Execute, file, Reach::File);
        let name = file.rsplit('/').next().unwrap_or(file);
        match run.written(file) {
            Some(code) if run.walker.enter(file, &run.scope) => {
                (self.file, run.scope.followed) = (Some(file), true);
                self.run_text(run, &code);
                run.walker.calls.pop();
            }
            None if lists(FRAMEWORK_SCRIPTS, name)
                || file.contains(".bin/")
                || file.contains("vendor/bin/") =>
            {
                run.exec(&[&[name], self.arguments].concat());
            }
            _ => _ = run.named(Class::Unknown, run.program),
        }
    }

    pub fn run_text(self, run: &mut Run, text: &str) {
        run.named(Class::Execute, run.program);
        for file in self.arguments.iter().filter(|_| self.lines.in_place) {
            run.file(Class::Write, file, Reach::File).content = Some(Content::Patched);
        }
        let code = run.load(text);
        run.scope.submitted &= !code.from_disk;
        let library = Library::new(self.language.library);
        let shows_files = self.lines.read && !self.lines.in_place;
        if shows_files || self.language.may_act(&code.text, &library) {
            Evaluator::new(run, &self, &library).follow(&code.text);
        }
    }
}
