//! The commands that are part of `cmd`.

use std::rc::Rc;

use super::super::posix::{self, Finished, Line};
use super::super::utilities::Arguments;
use super::super::{interpreter_of, paths};
use super::syntax::Statement;
use super::{Cmd, words};

/// These change no file and show none.
const HARMLESS: &[&str] = &[
    "setlocal", "endlocal", "pause", "cls", "title", "color", "chcp", "ver", "vol", "shift",
    "timeout", "where", "date", "time",
];

impl Cmd<'_, '_, '_> {
    /// Walks a command whose variables have been put in.
    pub(super) fn command(&mut self, text: &str, input: &str) -> Finished {
        // A builtin needs no space after its name, as in `rd/s` and `cd..`.
        let end = text.find(|letter: char| !letter.is_ascii_alphabetic());
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        let name = name.to_ascii_lowercase();
        let stands_alone = rest.is_empty()
            || rest.starts_with([' ', '\t', '/'])
            || (["cd", "echo", "goto"].contains(&name.as_str())
                && rest.starts_with(['.', '\\', ':', '(']));
        if !stands_alone {
            return self.program(&words(text, ""), input);
        }
        let arguments = Arguments::read(&words(rest, ",;"), &[]);
        let mut output = String::new();
        match name.as_str() {
            // A redirection that stands alone, or follows a block.
            "" if rest.is_empty() => output = input.to_owned(),
            _ if HARMLESS.contains(&name.as_str()) || arguments.has("?") => {}
            "echo" => output = format!("{}\n", rest.get(1..).unwrap_or_default()),
            "set" => return self.set(rest.trim()),
            "cd" | "chdir" | "pushd" => {
                let folder = paths::local(self.run, &arguments.operands.join(" "));
                if !folder.is_empty() {
                    let command = if name == "pushd" { "pushd" } else { "cd" };
                    return Line::new(&[command, &folder]).walk(self.run, "");
                }
                output = format!("{}\n", self.run.dir());
            }
            "popd" => return Line::new(&["popd"]).walk(self.run, ""),
            "exit" => self.has_jumped = true,
            "goto" => {
                let label = rest.trim().trim_start_matches(':');
                self.script.targets.push(label.to_ascii_lowercase());
                self.has_jumped = true;
            }
            "call" => return self.call(&words(rest, ""), input),
            "start" => return self.start(rest),
            "find" | "findstr" => return self.search(&arguments, rest, input),
            _ => match self.file_command(&name, &arguments) {
                Some(printed) => output = printed,
                None => return self.program(&words(text, ""), input),
            },
        }
        Finished {
            output,
            succeeded: None,
        }
    }

    /// Returns what the command prints, or nothing if there is no such builtin.
    fn file_command(&mut self, name: &str, arguments: &Arguments) -> Option<String> {
        let files = arguments.paths(self.run);
        match (name, files.as_slice()) {
            ("del" | "erase", _) => {
                for file in &files {
                    self.delete(file, arguments.has("s"));
                }
            }
            ("rd" | "rmdir", _) if arguments.has("s") => posix::delete(self.run, &files, true),
            ("rd" | "rmdir", _) => {
                Line::new(&["rmdir"]).patterns(&files).walk(self.run, "");
            }
            ("md" | "mkdir", _) => {
                Line::new(&["mkdir", "-p"])
                    .patterns(&files)
                    .walk(self.run, "");
            }
            ("copy", [source, file]) if source == "/dev/null" => {
                Line::redirection(file, false).walk(self.run, "");
            }
            ("copy" | "move", [_, ..]) => {
                let (sources, destination) = match files.as_slice() {
                    [sources @ .., last] if !sources.is_empty() => (sources, last.as_str()),
                    sources => (sources, "."),
                };
                let program = if name == "copy" { "cp" } else { "mv" };
                posix::transfer(self.run, &[program], sources, destination);
            }
            ("ren" | "rename", [file, new_name]) => {
                posix::transfer(
                    self.run,
                    &["mv", "-n"],
                    &files[..1],
                    &paths::beside(file, new_name),
                );
            }
            ("type" | "more", [_, ..]) => {
                let line = Line::new(&["cat", "--"]).patterns(&files);
                return Some(line.walk(self.run, "").output);
            }
            ("dir", _) => {
                return Some(self.list(arguments, files.first().map_or(".", String::as_str)));
            }
            ("format", _) => {
                let drive = arguments.operands.iter().find(|it| paths::has_drive(it))?;
                posix::format_drive(self.run, drive);
            }
            _ => return None,
        }
        Some(String::new())
    }

    /// `del` takes the files in a folder that it is given. With `/s` it looks for the name in every folder below.
    fn delete(&mut self, file: &str, recursive: bool) {
        let is_folder = self.run.is_folder(file);
        let pattern = if is_folder {
            format!("{file}/*")
        } else {
            file.to_owned()
        };
        if recursive && paths::file_name(&pattern) == "*" {
            posix::delete(self.run, &[pattern], true);
        } else if recursive {
            let files = self.matching(&pattern, "fl", true);
            posix::delete(self.run, &files, false);
        } else {
            posix::delete(self.run, &[pattern], false);
        }
    }

    fn list(&mut self, arguments: &Arguments, path: &str) -> String {
        let kinds = if arguments.has("ad") || arguments.has("a:d") {
            "d"
        } else if arguments.has("a-d") || arguments.has("a:-d") {
            "fl"
        } else {
            "dfl"
        };
        let pattern = if self.run.is_folder(path) {
            format!("{path}/*")
        } else {
            path.to_owned()
        };
        self.matching(&pattern, kinds, arguments.has("s"))
            .join("\n")
            + "\n"
    }

    fn search(&mut self, arguments: &Arguments, text: &str, input: &str) -> Finished {
        let words = words(text, "");
        let phrase = words
            .iter()
            .find_map(|word| word.strip_prefix("/c:").or(word.strip_prefix("/C:")));
        let mut operands = Arguments::read(&words, &[]).operands.into_iter();
        let pattern = phrase.map(str::to_owned).or_else(|| operands.next());
        let mut line = Line::new(&["grep", "-e", &pattern.unwrap_or_default()]);
        for option in ["i", "v"] {
            if arguments.has(option) {
                line.word(&format!("-{option}"));
            }
        }
        for file in operands {
            line.pattern(&paths::local(self.run, &file));
        }
        line.walk(self.run, input)
    }

    fn set(&mut self, text: &str) -> Finished {
        let is_computed = text.starts_with('/');
        let text = if is_computed {
            text.get(2..).unwrap_or_default().trim_start()
        } else {
            text
        };
        let text = match text.strip_prefix('"') {
            Some(quoted) => quoted.rsplit_once('"').map_or(quoted, |(inside, _)| inside),
            None => text,
        };
        let mut finished = Finished::default();
        match text.split_once('=') {
            Some((name, _)) if is_computed => {
                let value = self.run.unknown(&format!("%{name}%"), "");
                self.run.set_var(&name.trim().to_ascii_uppercase(), &value);
            }
            Some((name, value)) => self.run.set_var(&name.to_ascii_uppercase(), value),
            // It shows the variables whose names start with the text.
            None => {
                let start = text.to_ascii_uppercase();
                for name in self.run.machine().env.keys() {
                    if name.starts_with(&start) {
                        finished.output += &format!("{name}={}\n", self.run.var_or_unknown(name));
                    }
                }
            }
        }
        finished
    }

    fn call(&mut self, words: &[String], input: &str) -> Finished {
        let Some(label) = words.first().and_then(|word| word.strip_prefix(':')) else {
            return self.program(words, input);
        };
        let label = label.to_ascii_lowercase();
        let lines = Rc::clone(&self.script.lines);
        let is_wanted = |line: &Statement| matches!(line, Statement::Label(name) if *name == label);
        let mut finished = Finished::default();
        if let Some(first) = lines.iter().position(is_wanted)
            && self
                .run
                .walker
                .enter_with(&words[0], words.into(), &self.run.scope)
        {
            let file = self.script.arguments.iter().take(1);
            let arguments = file.chain(&words[1..]).cloned().collect();
            finished.output = self.lines_from(lines, first, arguments);
            self.run.walker.close_frame();
        }
        finished
    }

    /// `start ["title"] [switches] program arguments`
    fn start(&mut self, text: &str) -> Finished {
        let words = words(text, "");
        let has_title = text.trim_start().starts_with('"');
        let after_title = words.iter().skip(usize::from(has_title));
        let command: Vec<_> = after_title
            .skip_while(|word| word.starts_with('/'))
            .cloned()
            .collect();
        self.program(&command, "")
    }

    fn program(&mut self, words: &[String], input: &str) -> Finished {
        let Some((program, arguments)) = words.split_first() else {
            return Finished::default();
        };
        let path = paths::local(self.run, program);
        let is_batch_file =
            |file: &String| interpreter_of(file) == interpreter_of(".bat") && self.run.exists(file);
        let candidates = ["", ".bat", ".cmd"].map(|extension| format!("{path}{extension}"));
        let Some(file) = candidates.into_iter().find(is_batch_file) else {
            return Line::native(self.run, program, arguments).walk(self.run, input);
        };
        let code = self.run.load_file(&file);
        let mut finished = Finished::default();
        if self
            .run
            .walker
            .enter_with(&file, words.into(), &self.run.scope)
        {
            let origin = (self.run.scope.submitted, self.run.scope.followed);
            self.run.scope.submitted &= !code.from_disk;
            self.run.scope.followed = true;
            let arguments = [&[paths::absolute(self.run, &file)][..], arguments].concat();
            finished.output = self.text(&code.text, arguments);
            (self.run.scope.submitted, self.run.scope.followed) = origin;
            self.run.walker.close_frame();
        }
        finished
    }
}
