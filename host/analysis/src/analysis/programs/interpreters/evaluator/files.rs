//! Library calls that touch files. Where a program does the same, its description is used.

use guard_base::model::{Class, Content, Mark, Marks};

use super::super::meaning::{FileCall, Listed, PathCall};
use super::Evaluator;
use super::env_files::USUAL_ENV_FILE;
use super::value::{Arguments, Handle, Value};
use crate::analysis::target::Reach;
use crate::analysis::unknown;

const PATH_KEYWORDS: &[&str] = &["path", "file", "src", "filename", "dotenv_path"];
/// Going through this many open files is one step of work.
const FILES_PER_STEP: usize = 16;

/// A file that is open for writing, with what has not yet been recorded as written.
pub struct OpenFile {
    word: String,
    pending: Option<String>,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Replace,
    Append,
    Edit,
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn file_call(&mut self, call: FileCall, arguments: Arguments) -> Value {
        let path = arguments.get(0, PATH_KEYWORDS).cloned().unwrap_or_default();
        let env_file = path.as_str().unwrap_or(USUAL_ENV_FILE);
        let is_recursive = arguments.is_on(&["recursive"]);
        let destination = arguments.get(1, &["dst", "target"]);
        match call {
            FileCall::Delete => self.delete(arguments, is_recursive),
            FileCall::DeleteTree => self.delete(arguments, true),
            FileCall::DeleteFolder if is_recursive => self.delete(arguments, true),
            FileCall::DeleteFolder => {}
            FileCall::DeleteMatches => self.act_like(&["rimraf", "--"], arguments.plain()),
            FileCall::EmptyFolder => {
                let entries = self.path_call(PathCall::List(Listed::Entries), arguments);
                self.delete(Arguments(&[entries]), true);
            }
            FileCall::Move => self.act_like(&["mv", "--"], [&path].into_iter().chain(destination)),
            FileCall::Copy => {
                self.act_like(&["cp", "-r", "--"], [&path].into_iter().chain(destination))
            }
            FileCall::CopyContents => {
                self.act_like(&["cp", "-rT", "--"], [&path].into_iter().chain(destination))
            }
            FileCall::Archive => {
                let folder = arguments
                    .get(3, &["base_dir"])
                    .or(arguments.get(2, &["root_dir"]));
                self.act_like(&["tar", "-cf"], [&path].into_iter().chain(folder));
            }
            FileCall::SetMode => self.act_like(&["chmod", "--"], [&mode(&arguments.at(1)), &path]),
            FileCall::SetModeOf => self.act_like(
                &["chmod", "--"],
                [&mode(&path)].into_iter().chain(arguments.after(1).plain()),
            ),
            FileCall::SetModeOfTrees => {
                self.act_like(&["chmod", "-R", "--"], [&mode(&path), &arguments.at(1)])
            }
            FileCall::SetOwner => self.act_like(&["chown", "--", "user"], [&path]),
            FileCall::SetOwnerOfTrees => {
                self.act_like(&["chown", "-R", "--", "user"], [&arguments.at(2)])
            }
            FileCall::Open(default) => {
                let mode = arguments
                    .get(1, &["mode", "flags"])
                    .and_then(Value::known)
                    .unwrap_or(default);
                return self.open(&path, mode);
            }
            FileCall::OpenPerl => return self.open_as_perl(arguments),
            FileCall::Read | FileCall::ReadInto => return self.open(&path, "r"),
            FileCall::Show => {
                let content = self.open(&path, "r");
                self.print(&[content]);
            }
            FileCall::Write | FileCall::Append => {
                let appends = call == FileCall::Append
                    || arguments.option(&["flag", "mode"]).and_then(Value::known) == Some("a")
                    || arguments.is_on(&["append"]);
                let file = self.open(&path, if appends { "a" } else { "w" });
                self.put(&file, &[arguments.at(1)]);
            }
            FileCall::Put => return self.put(&arguments.at(0), arguments.after(1).0),
            FileCall::Dump => {
                return match arguments.option(&["fp", "stream"]).or(arguments.0.get(1)) {
                    Some(file @ Value::Handle(_)) => self.put(file, &[arguments.at(0)]),
                    _ => self.made_from(&[arguments.at(0)]),
                };
            }
            FileCall::Print => match arguments.option(&["file"]) {
                // The options are the last argument.
                Some(file @ Value::Handle(_)) => {
                    self.put(file, &arguments.0[..arguments.0.len() - 1]);
                }
                _ => self.print(arguments.0),
            },
            FileCall::ReadEnvKey => {
                let settings = self.read_env_file(env_file);
                return self.lookup(&settings, &arguments.at(1), None);
            }
            FileCall::ReadEnv => return self.read_env_file(env_file),
            FileCall::LoadEnv => return self.load_env_file(env_file, arguments),
        }
        Value::Nothing
    }

    /// Records what a command would do that starts with these words.
    fn act_like<'v>(&mut self, start: &[&str], operands: impl IntoIterator<Item = &'v Value>) {
        let argv: Vec<_> = start
            .iter()
            .map(|&word| word.to_owned())
            .chain(self.words(operands))
            .collect();
        self.flush();
        self.run.piped("", |run| run.exec(&argv));
    }

    /// Perl and Ruby take any number of paths. Elsewhere what follows the path is an option.
    fn delete(&mut self, arguments: Arguments, is_recursive: bool) {
        let takes = if self.program.language.has_blocks {
            usize::MAX
        } else {
            1
        };
        let paths = arguments
            .plain()
            .take(takes)
            .chain(arguments.option(PATH_KEYWORDS));
        let words = self.words(paths);
        if arguments.is_on(&["noop"]) {
            return;
        }
        let reach = if is_recursive {
            Reach::NamedTree
        } else {
            Reach::Name
        };
        for word in &words {
            self.run
                .file(Class::Delete, word, reach)
                .mark(Marks::when(is_recursive && !self.is_on_disk, Mark::Forced));
        }
    }

    fn open(&mut self, path: &Value, mode: &str) -> Value {
        let word = self.text(path);
        // Conditions narrow a listing anew each time, so a file is remembered as the code has it.
        let identity = path.as_str().unwrap_or(&word).to_owned();
        let mode = match mode.chars().next() {
            _ if word == "/dev/stdout" || word == "1" => return Value::handle(Handle::Output),
            Some('w') if self.read_files.contains(&identity) => Mode::Edit,
            Some('w') => Mode::Replace,
            Some('a' | 'x') => Mode::Append,
            _ if mode.contains('+') => Mode::Edit,
            _ => {
                self.read_files.insert(identity);
                return Value::Text(self.run.read(if word == "0" { "-" } else { &word }).into());
            }
        };
        self.open_files.push(OpenFile {
            word,
            pending: Some(String::new()),
            mode,
        });
        Value::handle(Handle::File(self.open_files.len() - 1))
    }

    /// The mode is an argument of its own, or stands before the path. A pipe makes the path a command.
    fn open_as_perl(&mut self, arguments: Arguments) -> Value {
        let spelled = self.words(arguments.0).join(" ");
        let path = spelled.trim_start_matches(['<', '>', '+', '-', '|']);
        let sign = &spelled[..spelled.len() - path.len()];
        let path = path
            .strip_prefix(':')
            .and_then(|layers| layers.split_once(' '))
            .map_or(path, |(_, path)| path)
            .trim();
        if sign.contains('|') || path.ends_with('|') {
            let command = path.trim_end_matches('|');
            return Value::text(&self.run.piped("", |run| run.typed_text(command)));
        }
        let mode = if sign.starts_with(">>") {
            "a"
        } else if sign.starts_with('>') {
            "w"
        } else if sign.starts_with('+') {
            "r+"
        } else {
            "r"
        };
        self.open(&Value::text(path), mode)
    }

    /// Writes to an open file, a connection or the output.
    pub(super) fn put(&mut self, destination: &Value, values: &[Value]) -> Value {
        let Value::Handle(handle) = destination else {
            return Value::unknown();
        };
        let text = self.texts(values).concat();
        match &**handle {
            Handle::Output => self.output(&text),
            Handle::File(position) => self.open_files[*position]
                .pending
                .get_or_insert_default()
                .push_str(&text),
            Handle::Connection {
                method, address, ..
            } => return self.send_more(method, address, text),
            Handle::Database(_) | Handle::Client(_) | Handle::Parser(_) => {}
        }
        Value::unknown()
    }

    pub(super) fn print(&mut self, values: &[Value]) {
        let line = self.texts(values).join(" ") + "\n";
        self.output(&line);
    }

    pub(super) fn output(&mut self, text: &str) {
        if self.program.lines.in_place {
            return;
        }
        // Outside the code, an unknown value is this program's output.
        let output = if unknown::is_known(text) {
            String::new()
        } else {
            self.printed_unknown()
        };
        self.run.print(&text.replace(&self.unknown_text, &output));
    }

    fn printed_unknown(&mut self) -> String {
        self.unknown_output
            .get_or_insert_with(|| self.run.output_from(""))
            .clone()
    }

    /// Records what has been written, before anything else could use it.
    pub(super) fn flush(&mut self) {
        self.spend(self.open_files.len() / FILES_PER_STEP);
        for file in &mut self.open_files {
            let Some(text) = file.pending.take() else {
                continue;
            };
            let effect = self
                .run
                .store(&file.word, &text, file.mode == Mode::Replace);
            match file.mode {
                Mode::Edit => effect.content = Some(Content::Patched),
                _ => file.mode = Mode::Append,
            }
        }
    }
}

/// A mode as `chmod` takes it. Code spells one in octal, or as a string.
fn mode(value: &Value) -> Value {
    match value.known() {
        Some(text) => Value::text(text.trim_start_matches("0o")),
        None => Value::unknown(),
    }
}
