//! Finds out what a program is, and has it described.

use std::path::Path;

use guard_base::catalogue::Program;
use guard_base::model::{Fact, Mark};

use super::programs::{self, Describe};
use super::run::Run;
use super::scope::Scope;
use super::unknown::{Shape, is_known};
use super::walker::Walker;

impl Walker<'_> {
    /// Records a run of an external program, in a scope that has one working directory.
    pub fn launch(&mut self, argv: &[String], scope: &mut Scope) {
        let Some((spelled, args)) = argv.split_first() else {
            return;
        };
        // The usual macOS file system finds `RM` too.
        let program = spelled.rsplit('/').next().unwrap_or(spelled);
        let lower_case = program.to_ascii_lowercase().replace(".exe", "");
        let listed = self.catalogue.program(&lower_case);
        let describe = listed.and_then(|(_, entry)| programs::describer(entry));
        let program = if describe.is_some() {
            &lower_case
        } else {
            program
        };

        scope.follows = self.descend(|walker| {
            let mut run = Run::start(walker, program, args, scope.clone());
            if let Some((main_name, entry)) = listed {
                run.use_entry(main_name, entry);
            }
            run.describe(spelled, describe);
            programs::network::queries::note(&mut run);
            run.finish()
        });
    }
}

impl<'a, 'm> Run<'a, 'm> {
    fn use_entry(&mut self, main_name: &str, entry: &'m Program) {
        self.entry = entry;
        if main_name != self.program {
            self.note(Fact::MainName, "", main_name);
        }
    }

    /// The catalogue's name for the program, whichever of its aliases it was run by.
    pub(super) fn main_name(&self) -> &'a str {
        match self.walker.catalogue.program(self.program) {
            Some((main_name, _)) => main_name,
            None => self.program,
        }
    }

    /// The arguments as plain words, for matching against patterns.
    pub(super) fn argument_words(&self) -> Vec<&'a str> {
        self.args.iter().map(String::as_str).collect()
    }

    /// Runs another program with this one's arguments.
    pub(super) fn exec_as(&mut self, program: &str) {
        let argv = [vec![program], self.argument_words()].concat();
        self.exec(&argv);
    }

    fn describe(&mut self, spelled: &str, describe: Option<Describe>) {
        let has_folder = spelled.contains('/');
        if has_folder {
            self.command().spelled_path = Some(self.show(spelled));
        }
        if !is_known(self.program) {
            self.flow(self.program, Mark::RunAsCode);
            if let Some(program) = self.program_named_by_variable() {
                self.exec_as(&program);
            }
        }
        let is_installed =
            describe.is_some() && is_in_bin_folder(spelled) && self.written(spelled).is_none();
        if has_folder && !is_installed && self.execute_file(spelled) {
            return;
        }
        if let Some(describe) = describe {
            describe(self);
        } else if has_folder && let Some(program) = self.program_behind(spelled) {
            self.exec_as(&program);
        } else {
            self.describe_unknown_program();
        }
        programs::follow_own_program(self);
    }

    /// A variable that we cannot see, such as `$GIT` or `$PYTHON_BIN`, most likely holds the program that it is named for.
    fn program_named_by_variable(&self) -> Option<String> {
        let unknown = self.walker.unknowns.sole(self.program)?;
        let variable = unknown.spelling.strip_prefix('$')?.to_ascii_lowercase();
        let name = ["_bin", "_cmd", "_path", "_exe"]
            .iter()
            .find_map(|ending| variable.strip_suffix(ending))
            .unwrap_or(&variable);
        match name {
            // Scripts use `$SUDO` so that it can be empty.
            "sudo" => None,
            "shell" => Some("sh".to_owned()),
            _ if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => Some(name.to_owned()),
            _ => None,
        }
    }

    /// The installed program that a file is a link to or a fresh copy of, if we know that program.
    pub(super) fn program_behind(&self, file: &str) -> Option<String> {
        let path = match self.written(file) {
            Some(text) => match &self.walker.unknowns.sole(&text)?.shape {
                Shape::FileText(source) => source.clone(),
                _ => return None,
            },
            None => self.path(file)?,
        };
        let name = path.file_name()?.to_str()?;
        let (_, entry) = self.walker.catalogue.program(name)?;
        if entry.is_described() && is_in_bin_folder(path.to_str()?) {
            Some(name.to_owned())
        } else {
            None
        }
    }
}

/// Whether the path is where a program is installed. A project's own `./bin` or `bin` is not.
fn is_in_bin_folder(spelled: &str) -> bool {
    let folder = Path::new(spelled)
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default();
    folder == ".bin" || (!spelled.starts_with(['.', 'b']) && (folder == "bin" || folder == "sbin"))
}
