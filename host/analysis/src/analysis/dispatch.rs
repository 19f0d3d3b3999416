//! Finds out what a program is, and has it described.

use std::path::Path;

use guard_base::model::{Fact, Mark};

use super::programs;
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
        let described = programs::describer(self.catalogue, &lower_case);
        let listed = self.catalogue.program(&lower_case);
        let program = if described.is_some() {
            &lower_case
        } else {
            program
        };

        scope.follows = self.descend(|walker| {
            let mut run = Run::start(walker, program, args, scope.clone());
            if let Some((main_name, entry)) = listed {
                run.entry = entry;
                if main_name != lower_case {
                    run.note(Fact::MainName, "", main_name);
                }
            }
            let has_folder = spelled.contains('/');
            if has_folder {
                run.command().spelled_path = Some(run.show(spelled));
            }
            if !is_known(program) {
                run.flow(program, Mark::RunAsCode);
                if let Some(namesake) = run.namesake(program) {
                    run.exec(&[&[namesake], args].concat());
                }
            }
            let is_installed =
                described.is_some() && is_in_bin_folder(spelled) && run.written(spelled).is_none();
            let is_script = has_folder && !is_installed && run.execute_file(spelled);
            match described {
                _ if is_script => {}
                Some(describe) => describe(&mut run),
                None => match has_folder.then(|| run.program_behind(spelled)).flatten() {
                    Some(program) => run.exec(&[&[program], args].concat()),
                    None => run.describe_stranger(),
                },
            }
            run.finish()
        });
    }
}

impl Run<'_, '_> {
    /// A variable that we cannot see, such as `$GIT` or `$PYTHON_BIN`, most likely holds the program that it is named for.
    fn namesake(&self, program: &str) -> Option<String> {
        let name = self
            .walker
            .unknowns
            .sole(program)?
            .spelling
            .strip_prefix('$')?
            .to_ascii_lowercase();
        match ["_bin", "_cmd", "_path", "_exe"]
            .iter()
            .find_map(|ending| name.strip_suffix(ending))
            .unwrap_or(&name)
        {
            // That one is there to be empty.
            "sudo" => None,
            "shell" => Some("sh".to_owned()),
            name => name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric())
                .then(|| name.to_owned()),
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
        let name = path
            .file_name()?
            .to_str()
            .filter(|name| programs::describer(self.walker.catalogue, name).is_some())?;
        is_in_bin_folder(path.to_str()?).then(|| name.to_owned())
    }
}

fn is_in_bin_folder(spelled: &str) -> bool {
    let folder = Path::new(spelled)
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default();
    folder == ".bin" || (!spelled.starts_with(['.', 'b']) && (folder == "bin" || folder == "sbin"))
}
