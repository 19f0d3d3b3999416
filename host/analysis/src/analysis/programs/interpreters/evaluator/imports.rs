//! The project's own modules, which the code imports.
//!
//! A module is parsed only when it is used, unless the entry file imports it and it looks destructive.

use std::path::{Path, PathBuf};

use guard_base::system::paths;

use super::super::languages::Family;
use super::super::local_files;
use super::Evaluator;
use super::env_files::USUAL_ENV_FILE;
use super::money::is_money_library;
use super::namespaces::{ENTRY, Namespace};
use super::value::{Arguments, Value};
use crate::analysis::unread;

/// How much imported code one start of an interpreter may have read.
pub const MAX_IMPORTED_BYTES: usize = 64 << 10;
/// What opening a file counts for.
const BYTES_PER_FILE: usize = 1 << 10;
/// With one of these, a module may set up the environment or wipe a database just by being imported.
const SIGNS_OF_SETUP: [&str; 6] = [
    "dotenv",
    "chdir",
    "DROP ",
    "TRUNCATE ",
    "DELETE ",
    "drop_all",
];

const JAVASCRIPT_ENDINGS: &[&str] = &[
    "",
    ".js",
    ".ts",
    ".mjs",
    ".cjs",
    ".mts",
    ".tsx",
    "/index.js",
    "/index.ts",
];

impl Evaluator<'_, '_, '_> {
    /// What a dotted name in a Python `import` stands for.
    pub(super) fn import_dotted(&mut self, dotted: &str) -> Value {
        match self.python_module(dotted) {
            Some((file, "")) => {
                let module = self.module(file);
                Value::Object(module)
            }
            Some((file, name)) => {
                let module = self.module(file);
                self.imported_member(module, name)
            }
            None => self.symbol(dotted),
        }
    }

    /// The deepest local file that the name leads through, and the rest of the name.
    fn python_module<'n>(&mut self, dotted: &'n str) -> Option<(PathBuf, &'n str)> {
        let name = dotted.trim_start_matches('.');
        let top = name.split('.').next()?;
        let dots = dotted.len() - name.len();
        let is_library = self.library.has_module(top) || is_money_library(top);
        if self.program.language.family != Family::Python || (dots == 0 && is_library) {
            return None;
        }
        let mut file = if dots > 0 {
            let folder = self.folder_of(self.current_module())?;
            folder.ancestors().nth(dots - 1)?.join("__init__.py")
        } else {
            let mut roots = vec![self.folder_of(ENTRY)?];
            roots.extend(local_files::python_roots(self.run));
            roots.dedup();
            let has_top = |root: &PathBuf| self.python_file(root, top).is_some();
            roots.into_iter().find(has_top)?.join("__init__.py")
        };
        let mut rest = name;
        while !rest.is_empty() {
            let (step, after) = rest.split_once('.').unwrap_or((rest, ""));
            let Some(inner) = self.submodule(&file, step) else {
                break;
            };
            (file, rest) = (inner, after);
        }
        Some((file, rest))
    }

    fn submodule(&self, package: &Path, name: &str) -> Option<PathBuf> {
        if !package.ends_with("__init__.py") {
            return None;
        }
        self.python_file(package.parent()?, name)
    }

    /// A package need not have its `__init__.py`.
    fn python_file(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let file = folder.join(format!("{name}.py"));
        if local_files::is_file(self.run, &file) {
            Some(file)
        } else if self.run.walker.disk.is_folder(&folder.join(name)) {
            Some(folder.join(name).join("__init__.py"))
        } else {
            None
        }
    }

    /// What JavaScript's `require` and `import` give.
    pub(super) fn import_named(&mut self, name: &str) -> Value {
        if name == "dotenv/config" {
            return self.load_env_file(USUAL_ENV_FILE, Arguments(&[]));
        }
        if self.program.language.family != Family::JavaScript {
            return self.import_dotted(name);
        }
        if !name.starts_with(['.', '/']) {
            return self.symbol(name.trim_start_matches("node:").trim_start_matches("npm:"));
        }
        let Some(folder) = self.folder_of(self.current_module()) else {
            return Value::unknown();
        };
        // TypeScript names a file by what it will be compiled to.
        let stem = name.strip_suffix(".js").unwrap_or(name);
        let found = JAVASCRIPT_ENDINGS
            .iter()
            .map(|ending| paths::lexical(&folder.join(format!("{stem}{ending}"))))
            .find(|file| local_files::is_file(self.run, file));
        match found {
            Some(file) if !name.ends_with(".json") => Value::Object(self.module(file)),
            _ => Value::unknown(),
        }
    }

    /// Ruby's `require_relative`, `require` and `load`, which make all of a file's names visible.
    pub(super) fn require(&mut self, name: &str, is_relative: bool) {
        if name == "dotenv/load" {
            self.load_env_file(USUAL_ENV_FILE, Arguments(&[]));
        }
        let folder = if is_relative {
            self.folder_of(self.current_module())
        } else if name.starts_with(['.', '/']) || name.ends_with(".rb") {
            self.run.path(".")
        } else {
            self.run.path("lib")
        };
        let Some(folder) = folder else { return };
        let file = paths::lexical(&folder.join(format!("{}.rb", name.trim_end_matches(".rb"))));
        if local_files::is_file(self.run, &file) {
            let module = self.module(file);
            self.include(&Value::Object(module));
        }
    }

    fn folder_of(&self, module: usize) -> Option<PathBuf> {
        match &self.namespaces[module].file {
            Some(file) => file.parent().map(Path::to_owned),
            None => self.run.path("."),
        }
    }

    fn module(&mut self, file: PathBuf) -> usize {
        if let Some(&module) = self.modules.get(&file) {
            return module;
        }
        let is_urgent = self.current_module() == ENTRY && self.may_destroy_on_import(&file);
        let module = self.namespaces.len();
        self.modules.insert(file.clone(), module);
        self.namespaces.push(Namespace {
            is_on_disk: self.run.walker.disk.written(&file).is_none(),
            file: Some(file),
            is_unread: true,
            ..Namespace::default()
        });
        if is_urgent {
            self.read_module(module);
        }
        module
    }

    fn may_destroy_on_import(&self, file: &Path) -> bool {
        let Some(code) = local_files::read(self.run, file, self.import_bytes_left) else {
            return false;
        };
        unread::harm_in(&code).is_some() || SIGNS_OF_SETUP.iter().any(|sign| code.contains(sign))
    }

    pub(super) fn read_module(&mut self, module: usize) {
        let namespace = &mut self.namespaces[module];
        if !std::mem::take(&mut namespace.is_unread) {
            return;
        }
        let Some(file) = namespace.file.clone() else {
            return;
        };
        let Some(code) = local_files::read(self.run, &file, self.import_bytes_left) else {
            return;
        };
        self.import_bytes_left = self
            .import_bytes_left
            .saturating_sub(code.len() + BYTES_PER_FILE);
        let language = self.program.language.of_file(&file);
        let returned = self.returned.take();
        self.within(module, |this| {
            this.set("__name__", Value::text("imported"));
            let code = this.defer_definitions(&code);
            this.code_in(language, &code)
        });
        self.returned = returned;
        // The import may be one that is allowed to fail.
        self.leaving = None;
    }

    /// A name that is imported from a module, which is left unread until that name is used.
    pub(super) fn imported_member(&mut self, object: usize, name: &str) -> Value {
        if self.namespaces[object].is_unread {
            Value::Imported(object, name.into())
        } else {
            self.object_member(object, name)
        }
    }

    pub(super) fn module_member(&mut self, module: usize, name: &str) -> Value {
        self.read_module(module);
        let value = self
            .value_in(module, &format!("exports.{name}"))
            .or_else(|| self.value_in(module, "default")?.entry(name).cloned())
            .or_else(|| self.defined_in(module, name));
        match (value, self.value_in(module, "default")) {
            (Some(Value::Imported(other, name)), _) => self.object_member(other, &name),
            (Some(value), _) => value,
            (None, Some(whole)) => self.member(whole, name),
            (None, None) => {
                let package = self.namespaces[module].file.clone().unwrap_or_default();
                match self.submodule(&package, name) {
                    Some(file) => Value::Object(self.module(file)),
                    None => self.symbol(&format!("Model.{name}")),
                }
            }
        }
    }
}
