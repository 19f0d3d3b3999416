//! A justfile with its imports, its variables and the environment that its recipes get.

use std::cell::{Cell, RefCell};
use std::collections::{HashSet, VecDeque};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::super::{files, steps};
use super::syntax::{Expr, Justfile};
use super::values::{self, Locals, Values};
use super::{Call, FILE_NAMES};
use crate::analysis::run::Run;
use crate::analysis::scope::{Options, Scope};

/// The shells whose code is walked without more ado.
const PLAIN_SHELLS: [&str; 3] = ["sh", "bash", "dash"];

pub struct Module {
    pub call: Rc<Call>,
    pub file: PathBuf,
    pub justfile: Justfile,
    pub work_folder: String,
    /// The variables that have been worked out or overridden.
    pub values: RefCell<Locals>,
    /// The program and options that run a line.
    pub shell: Vec<String>,
    /// The state in which its recipes start.
    pub scope: Scope,
    /// An `error(…)` has surely been reached, and just has ended there.
    pub has_failed: Cell<bool>,
}

impl Module {
    /// Reads the file and evaluates its variables, as just does before any recipe.
    pub fn load(run: &mut Run, call: &Rc<Call>, file: &Path) -> Option<Rc<Self>> {
        steps::apart(run, |run| {
            let mut module = Self {
                call: Rc::clone(call),
                file: file.to_owned(),
                justfile: with_imports(run, file)?,
                work_folder: files::word(files::folder_of(file)),
                values: RefCell::default(),
                shell: vec!["sh".to_owned(), "-cu".to_owned()],
                scope: Scope::default(),
                has_failed: Cell::new(false),
            };
            if file == call.root {
                module.values.get_mut().clone_from(&call.overrides);
                if let Some(folder) = &call.work_folder {
                    module.work_folder.clone_from(folder);
                }
            }
            module.apply_settings(run);
            module.assign_variables(run);
            module.scope = run.scope.clone();
            Some(Rc::new(module))
        })
    }

    /// The file of a `mod` that this one declares.
    pub fn file_of_submodule(&self, run: &mut Run, name: &str) -> Option<PathBuf> {
        let (folder, path) = self.justfile.modules.get(name)?;
        let path = path.as_ref().map(|path| literal(run, path));
        let place = run.path(&files::within(run, folder, path.as_deref().unwrap_or(name)))?;
        let beside = format!("{name}.just");
        match path {
            Some(_) if !run.walker.disk.is_folder(&place) => return Some(place),
            Some(_) => None,
            None => files::first_in(run, Path::new(folder), &[&beside]),
        }
        .or_else(|| files::first_in(run, &place, &["mod.just"]))
        .or_else(|| files::first_in(run, &place, FILE_NAMES))
    }

    /// The words of a setting that is a list, or the one word of any other.
    pub fn setting(&self, run: &mut Run, name: &str) -> Vec<String> {
        let locals = Locals::new();
        let values = Values::new(self, &locals);
        match self.justfile.settings.get(name) {
            Some(Expr::List(items)) => values.all(run, items),
            Some(single) => vec![values.of(run, single)],
            None => Vec::new(),
        }
    }

    /// Runs one line with the module's shell. `words` become `$0`, `$1` and so on.
    pub fn run_line(&self, run: &mut Run, line: &str, words: &[&str]) {
        match plain_shell(&self.shell) {
            Some(options) => steps::shell(run, line, options, words),
            None => {
                let shell: Vec<_> = self.shell.iter().map(String::as_str).collect();
                run.exec(&[shell.as_slice(), &[line], words].concat());
            }
        }
    }

    /// What a backtick or `shell()` gives.
    pub fn output_of(&self, run: &mut Run, command: &str, words: &[&str]) -> String {
        steps::output_of(run, command, |run| {
            run.change_dir(&self.work_folder);
            self.run_line(run, command, words);
        })
    }

    fn apply_settings(&mut self, run: &mut Run) {
        if let Some(folder) = self.setting(run, "working-directory").pop() {
            self.work_folder = files::within(run, &self.work_folder, &folder);
        }
        if !self.call.shell.is_empty() {
            self.shell.clone_from(&self.call.shell);
        } else if self.justfile.settings.contains_key("shell") {
            self.shell = self.setting(run, "shell");
        }
        if let Some(file) = self.env_file(run) {
            files::load_env_file(run, &file, self.justfile.is_set("dotenv-override"));
        }
    }

    fn env_file(&self, run: &mut Run) -> Option<String> {
        if self.call.skips_env_file {
            return None;
        }
        let path = self.call.env_path.clone();
        if let Some(path) = path.or_else(|| self.setting(run, "dotenv-path").pop()) {
            return Some(files::within(run, &self.work_folder, &path));
        }
        let name = self.call.env_name.clone();
        let name = name.or_else(|| self.setting(run, "dotenv-filename").pop());
        let is_wanted = ["dotenv-load", "dotenv-required", "dotenv-override"]
            .iter()
            .any(|setting| self.justfile.is_set(setting));
        if name.is_none() && !is_wanted {
            return None;
        }
        let folder = run.path(&self.work_folder)?;
        let file = files::nearest(run, &folder, &[name.as_deref().unwrap_or(".env")])?;
        Some(files::word(&file))
    }

    fn assign_variables(&self, run: &mut Run) {
        let locals = Locals::new();
        let mut exported = Vec::new();
        for (name, is_exported) in &self.justfile.assigned {
            if *is_exported || self.justfile.is_set("export") {
                exported.push((name, Values::new(self, &locals).variable(run, name)));
            } else if !self.justfile.is_set("lazy") {
                Values::new(self, &locals).variable(run, name);
            }
        }
        for (name, value) in exported {
            run.set_var(name, &value);
        }
        // An assignment runs its backticks whichever recipe is asked for.
        for (_, text) in &self.justfile.unread {
            let first_line = text.lines().next().unwrap_or_default();
            if first_line.contains(":=") && (text.contains('`') || text.contains("shell(")) {
                files::leave_unparsed(run, &self.file, text);
            }
        }
    }
}

/// The options that these words give to a plain shell, or nothing if they start another program.
pub fn plain_shell(mut argv: &[String]) -> Option<Options> {
    loop {
        let word = argv.split_off_first()?;
        let name = word.rsplit('/').next().unwrap_or(word);
        if PLAIN_SHELLS.contains(&name) {
            let mut options = Options::default();
            options.read(argv);
            return Some(options);
        }
        if name != "env" && name != "-S" {
            return None;
        }
    }
}

/// A nearer file's items win over a deeper one's, so files are read level by level.
fn with_imports(run: &mut Run, file: &Path) -> Option<Justfile> {
    let mut whole: Option<Justfile> = None;
    let mut seen = HashSet::from([file.to_owned()]);
    let mut pending = VecDeque::from([file.to_owned()]);
    while let Some(file) = pending.pop_front() {
        let Some(text) = files::read(run, &file) else {
            continue;
        };
        let mut justfile = Justfile::parse(&text, &file);
        for import in mem::take(&mut justfile.imports) {
            let path = literal(run, &import);
            let folder = files::word(files::folder_of(&file));
            if let Some(path) = run.path(&files::within(run, &folder, &path))
                && seen.insert(path.clone())
            {
                pending.push_back(path);
            }
        }
        match &mut whole {
            Some(whole) => whole.merge(justfile),
            None => whole = Some(justfile),
        }
    }
    whole
}

/// The path of an import or a module, which cannot use variables.
fn literal(run: &mut Run, path: &Expr) -> String {
    match path {
        Expr::Text(text) => text.clone(),
        Expr::Expanded(text) => values::expand(run, text),
        _ => String::new(),
    }
}
