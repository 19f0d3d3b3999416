//! Following shell code into the files that hold it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use guard_base::model::{Class, Mark};
use guard_base::system::store;

use super::limits::cost;
use super::run::Run;
use super::scope::Scope;
use super::script_files::{commands_among_settings, decode, is_from_autoconf, open, read_head};
use super::target::Reach;
use super::unknown::{self, Shape};
use super::walker::Walker;
use super::{installed, limits, programs};
use crate::facts::secrets::is_secret_file_in;

/// Shell code, with what is known about where it came from.
pub struct Code {
    pub text: String,
    /// Part of it was read from a file that was there before this call.
    pub from_disk: bool,
    /// The file that holds it, if that may be meant for another shell.
    tool_file: Option<PathBuf>,
}

impl Walker<'_> {
    /// Walks code by the rules for where it came from. Returns nothing if it is too long to follow.
    pub(super) fn follow_code<T>(
        &mut self,
        code: &Code,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        match &code.tool_file {
            Some(file) => {
                let what = format!("the script {}", unknown::import(&file.to_string_lossy()));
                self.follow_script(|walker| walker.forgiving_syntax(&what, &code.text, walk).0)
            }
            None if code.from_disk => self.follow_script(walk),
            None => Some(walk(self)),
        }
    }

    fn walk_shell(&mut self, code: &Code, scope: Scope) {
        // A package's script is on disk too, though it is not a file of its own.
        if scope.is_from_disk() && !code.from_disk {
            self.follow_script(|walker| walker.shell(&code.text, scope));
        } else {
            self.follow_code(code, |walker| walker.shell(&code.text, scope));
        }
    }
}

impl Run<'_, '_> {
    /// Runs text in a new shell whose `$0`, `$1` and so on are these words.
    pub fn shell_with(&mut self, text: &str, words: &[&str]) {
        let code = self.load(text);
        self.start_shell(&code, words);
    }

    /// Runs text that may be meant for a shell or for something else, such as keys sent to a terminal.
    /// If it does not parse, it is an ask only if it may delete or overwrite.
    pub fn typed_text(&mut self, text: &str) {
        if self.shell_forgiving_syntax(text) {
            self.foreign_text(&programs::FISH_OR_CSH, text);
        }
    }

    /// Runs text in a new shell, and says whether it has a syntax error.
    pub(super) fn shell_forgiving_syntax(&mut self, text: &str) -> bool {
        let code = self.load(text);
        let child = self.child_shell(&code, &[]);
        let walk = |walker: &mut Walker| walker.walk_shell(&code, child);
        let what = "text that does not parse as a shell command";
        let ((), has_errors) = self.walker.forgiving_syntax(what, &code.text, walk);
        has_errors
    }

    /// Runs a file with a shell, as `sh FILE` does. The first word is the file.
    pub fn shell_script(&mut self, words: &[&str]) {
        let Some(file) = words.first() else { return };
        let code = self.load_file(file);
        self.scope.followed = true;
        let arguments = words
            .iter()
            .copied()
            .chain([self.dir()])
            .map(str::to_owned)
            .collect();
        if self.walker.enter_with(file, arguments, &self.scope) {
            self.start_shell(&code, words);
            self.walker.close_frame();
        }
    }

    /// Runs a file as the kernel would, and says whether it is a script that could be followed.
    pub(super) fn execute_file(&mut self, file: &str) -> bool {
        let written = self.written(file);
        let head = match (&written, self.path(file)) {
            (Some(_), _) if self.program_behind(file).is_some() => return false,
            (Some(text), _) => {
                let code = self.load(text);
                code.text.lines().next().unwrap_or_default().to_owned()
            }
            (None, Some(path)) if !self.is_installed_software(&path) => read_head(&path),
            _ => return false,
        };
        let first_line = head.lines().next().unwrap_or_default();
        let usual = programs::windows::interpreter_of(file).unwrap_or("sh");
        let interpreter = first_line
            .strip_prefix("#!")
            .filter(|line| !line.trim().is_empty());
        let mut argv: Vec<&str> = interpreter.unwrap_or(usual).split_whitespace().collect();
        let mut names = argv
            .iter()
            .map(|word| word.rsplit('/').next().unwrap_or(word));
        let is_shell =
            names.any(|name| programs::is_shell(name) || programs::is_foreign_shell(name));
        // A script may carry binary data after its code, as a self-extracting archive does.
        let is_binary = interpreter.is_none() && usual == "sh" && head.contains('\0');
        if is_binary || (written.is_none() && (head.is_empty() || !is_shell)) {
            return false;
        }
        argv.push(file);
        argv.extend(self.args.iter().map(String::as_str));
        self.exec(&argv);
        true
    }

    pub(super) fn load_file(&mut self, file: &str) -> Code {
        self.load_file_with(file, decode)
    }

    pub(super) fn load_file_with(&mut self, file: &str, decode: fn(&[u8]) -> String) -> Code {
        if ["/dev/stdin", "/dev/fd/0", "-"].contains(&file) {
            let input = self.input();
            return self.load(&input);
        }
        self.file(Class::Execute, file, Reach::File);
        self.walker.count_followed_file();
        match (self.written(file), self.path(file)) {
            (Some(text), _) => self.load(&text),
            (None, path) => {
                let text = path
                    .as_ref()
                    .and_then(|path| self.read_script(path, decode));
                let home = &self.machine().home;
                Code {
                    text: text.unwrap_or_default(),
                    from_disk: true,
                    tool_file: path.filter(|path| installed::is_in_dot_folder(path, home)),
                }
            }
        }
    }

    /// Marks the text's sources as run, and puts in the content of the files that it was read from.
    pub(super) fn load(&mut self, text: &str) -> Code {
        self.flow(text, Mark::RunAsCode);
        let mut code = Code {
            text: String::new(),
            from_disk: false,
            tool_file: None,
        };
        for line in text.split_inclusive('\n') {
            let scripts = self.scripts_in(line.trim());
            if scripts.is_empty() || !self.walker.spend(0, scripts.len()) {
                code.text.push_str(line);
            } else {
                code.text.push_str(&scripts);
                code.from_disk = true;
                self.walker.count_followed_file();
            }
        }
        code
    }

    /// The text of the files that a line consists of, as after `cat a b`.
    fn scripts_in(&mut self, line: &str) -> String {
        if unknown::is_known(line) {
            return String::new();
        }
        let file_behind = |part| match &self.walker.unknowns.get(part)?.shape {
            Shape::FileText(path) => Some(path.clone()),
            _ => None,
        };
        let Some(files) = line.chars().map(file_behind).collect::<Option<Vec<_>>>() else {
            self.check_reworked_scripts(line);
            return String::new();
        };
        let mut scripts = String::new();
        for file in files {
            if self.walker.spend(0, scripts.len())
                && let Some(script) = self.read_script(&file, decode)
            {
                scripts.push_str(&script);
                scripts.push('\n');
            }
        }
        scripts
    }

    /// A command that is made from a file's text, as by `sed … FILE | sh`, cannot be followed.
    fn check_reworked_scripts(&mut self, line: &str) {
        let commands = line.split([';', '&', '|']).map(str::trim);
        let computed = commands.filter(|command| command.chars().all(unknown::is_unknown));
        let mut pending: Vec<char> = computed.flat_map(str::chars).collect();
        let (mut seen, mut files) = (BTreeSet::new(), BTreeSet::new());
        while let Some(part) = pending.pop() {
            if seen.insert(part)
                && let Some(source) = self.walker.unknowns.get(part)
            {
                pending.extend(unknown::parts(&source.made_from));
                if let Shape::FileText(path) = &source.shape {
                    files.insert(path.clone());
                }
            }
        }
        self.walker.spend(0, cost::LOOKUP * seen.len());
        for file in files {
            if let Some(script) = self.read_script(&file, decode)
                && self.walker.spend(0, cost::LOOKUP * script.len())
            {
                let what = format!(
                    "code that is made from {}",
                    unknown::import(&file.to_string_lossy())
                );
                self.walker.leave_unread(&what, &script);
            }
        }
    }

    fn start_shell(&mut self, code: &Code, words: &[&str]) {
        let child = self.child_shell(code, words);
        self.walker.walk_shell(code, child);
    }

    /// The state in which a new shell starts on this code.
    fn child_shell(&mut self, code: &Code, words: &[&str]) -> Scope {
        let environment = self.machine().env.keys().map(String::as_str);
        let mut child = self.scope.child_shell(environment.chain(["HOME"]));
        child.options = self.shell_options;
        child.submitted &= !code.from_disk;
        child.followed |= code.from_disk;
        child.set("0", words.first().unwrap_or(&self.program));
        child.assign(
            "@",
            vec![words.iter().skip(1).map(|&word| word.to_owned()).collect()],
        );
        self.printed = true;
        child
    }

    /// Nothing for a script that is missing, secret, generated or part of installed software,
    /// each of which counts as an unknown program.
    fn read_script(&mut self, path: &Path, decode: fn(&[u8]) -> String) -> Option<String> {
        if path == Path::new("/dev/null") || self.is_installed_software(path) {
            return None;
        }
        let what = format!("the script {}", unknown::import(&path.to_string_lossy()));
        let read = open(path).and_then(|file| store::read_at_most(file, limits::TEXT_BYTES as u64));
        if is_secret_file_in(self.walker.catalogue, path) {
            // Its values must stay out of the analysis. A password manager may serve it through a FIFO.
            self.walker
                .leave_unread(&what, &commands_among_settings(&decode(&read.ok()?)));
            return None;
        }
        let mut script = match store::if_present(read) {
            Ok(bytes) => decode(&bytes?),
            Err(error) => {
                self.cannot_check(&format!("{what}: {error}"));
                return None;
            }
        };
        if is_from_autoconf(path, &script) {
            return None;
        }
        if script.len() > limits::TOKENS && script.split_ascii_whitespace().count() > limits::TOKENS
        {
            self.cannot_check(&format!(
                "all of {what}: it has over {} words",
                limits::TOKENS
            ));
            let start = &script.as_bytes()[..limits::LONG_SCRIPT_BYTES];
            script.truncate(start.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
        }
        Some(script)
    }

    fn is_installed_software(&self, path: &Path) -> bool {
        path.iter().any(|part| part == "node_modules")
            || (installed::looks_installed(path, &self.machine().home) && !self.is_in_project(path))
    }

    /// The home is no project in this sense, even where the agent was started in it.
    fn is_in_project(&self, path: &Path) -> bool {
        let project = (self.walker.find_project)();
        path.starts_with(&project) && !self.machine().home.starts_with(&project)
    }
}
