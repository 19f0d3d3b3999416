//! Getting hold of an interpreter's code, and deciding whether to follow it.

use std::path::{Path, PathBuf};

use guard_base::model::{Class, Content};

use super::django_commands;
use super::evaluator::Evaluator;
use super::languages::Family;
use super::library::Library;
use super::local_files::{self, MAX_SCRIPT_BYTES};
use super::program::Program;
use crate::analysis::programs::network;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;
use crate::analysis::unknown;

/// Scripts that are a framework's command line, which packs know by these names.
pub const FRAMEWORK_SCRIPTS: &[&str] = &[
    "manage.py",
    "setup.py",
    "artisan",
    "console",
    "ace",
    "rails",
    "rake",
    "wp",
    "drush",
    "symfony",
    "composer",
    "composer.phar",
];

impl<'a> Program<'a> {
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

    pub fn run_file(mut self, run: &mut Run, file: &'a str) {
        run.file(Class::Execute, file, Reach::File);
        let name = file.rsplit('/').next().unwrap_or(file);
        let is_tool = FRAMEWORK_SCRIPTS.contains(&name)
            || file.contains(".bin/")
            || file.contains("vendor/bin/");
        match run.written(file) {
            Some(code) if run.walker.enter(file, &run.scope) => {
                self.file = Some(file);
                self.language = self.language.of_file(Path::new(file));
                run.scope.followed = true;
                self.run_text(run, &code);
                run.walker.close_frame();
            }
            Some(_) => {
                run.named(Class::Unknown, run.program);
            }
            None => {
                if is_tool {
                    run.exec(&[&[name], self.arguments].concat());
                } else {
                    run.named(Class::Unknown, run.program);
                }
                if self.language.family != Family::Perl
                    && let Some(path) = self.script_path(run, file)
                    && let Some(code) = local_files::read(run, &path, MAX_SCRIPT_BYTES)
                {
                    if name == "manage.py" {
                        django_commands::follow(run, &path, self.arguments);
                    }
                    self.run_on_disk(run, &unknown::import(&path.to_string_lossy()), &code);
                }
            }
        }
    }

    /// The file that a word names, which may lack its ending or be a folder.
    fn script_path(&self, run: &Run, word: &str) -> Option<PathBuf> {
        let endings: &[&str] = match self.language.family {
            Family::Python => &["", "/__main__.py"],
            Family::JavaScript => &["", ".js", ".ts", "/index.js", "/index.ts"],
            Family::Ruby | Family::Perl => &[""],
        };
        endings
            .iter()
            .filter_map(|ending| run.path(&format!("{word}{ending}")))
            .find(|path| local_files::is_file(run, path))
    }

    /// Follows what a file that was there before the call plainly does. It still counts as unseen code.
    pub fn run_on_disk(self, run: &mut Run, file: &str, code: &str) {
        let program = Program {
            language: self.language.of_file(Path::new(file)),
            arguments: self.arguments,
            file: Some(file),
            is_on_disk: true,
            prints_result: false,
            lines: self.lines,
        };
        let library = Library::new(program.language.library);
        // Even a script that starts itself is only followed a few times.
        if !run.walker.enter(file, &run.scope) {
            return;
        }
        let input = run.walker.streams.input();
        let printed = run.piped(&input, |run| {
            Evaluator::new(run, &program, &library).follow(code);
        });
        run.walker.close_frame();
        // It may print more than was seen.
        let output = run.output_from(&printed);
        run.walker.streams.print(&output);
    }

    pub fn run_text(self, run: &mut Run, text: &str) {
        run.named(Class::Execute, run.program);
        if self.lines.in_place {
            for file in self.arguments {
                run.file(Class::Write, file, Reach::File).content = Some(Content::Patched);
            }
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
