//! Getting hold of an interpreter's code, and deciding whether to follow it.

use guard_base::model::{Class, Content};

use super::evaluator::Evaluator;
use super::library::Library;
use super::program::Program;
use crate::analysis::programs::network;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

/// Scripts that are a framework's command line, which packs know by these names.
const FRAMEWORK_SCRIPTS: &[&str] = &[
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

    /// Only a script that this call has written is followed.
    fn run_file(mut self, run: &mut Run, file: &'a str) {
        run.file(Class::Execute, file, Reach::File);
        let name = file.rsplit('/').next().unwrap_or(file);
        let is_tool = FRAMEWORK_SCRIPTS.contains(&name)
            || file.contains(".bin/")
            || file.contains("vendor/bin/");
        match run.written(file) {
            Some(code) if run.walker.enter(file, &run.scope) => {
                self.file = Some(file);
                run.scope.followed = true;
                self.run_text(run, &code);
                run.walker.close_frame();
            }
            None if is_tool => run.exec(&[&[name], self.arguments].concat()),
            _ => {
                run.named(Class::Unknown, run.program);
            }
        }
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
