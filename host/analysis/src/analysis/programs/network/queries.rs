//! Notes the text of the queries that a database client is given, from its arguments, its input and files.

use std::io::{self, Read};
use std::mem;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use guard_base::model::{Class, Command, Fact, Mark};
use rules_sdk::matches_any;

use super::query_clients::{self, Client, Language};
use crate::analysis::run::Run;
use crate::analysis::script_files::{decode_unicode, open};
use crate::analysis::unknown::{self, Shape, is_known, is_unknown};
use crate::facts::secrets::is_secret_file_in;
use crate::facts::sql::{Origin, UNKNOWN_VALUE, notes};

/// How much is read of all the files of one client. What lies beyond counts as a statement that is unknown.
const SQL_BYTES: usize = 4 << 20;
/// The same for code that packs search themselves.
const CODE_BYTES: usize = 256 << 10;
/// How many files one client is followed into.
const MOST_FILES: usize = 256;
/// How many programs back a client's input is traced.
const MOST_SOURCES: usize = 16;

const SCRIPT_NAMES: &[&str] = &["*.sql", "*.js", "*.rb", "*.php", "*.exs"];

/// Paths of files that are meant to be loaded into a developer's database, unless they say that they empty it.
const SETUP_PATHS: &[&str] = &[
    "*schema*",
    "*structure*",
    "*migrat*",
    "*seed*",
    "*fixture*",
    "*init*",
    "*setup*",
    "*create*",
];
const EMPTYING_NAMES: &[&str] = &["*reset*", "*wipe*", "*nuke*", "drop*", "*truncate*"];

/// A client's commands that run a file. `\ir` looks beside the file that it stands in.
const INCLUDES: &[&str] = &[
    "\\i",
    "\\include",
    "\\ir",
    "\\include_relative",
    "\\.",
    "source",
    ".read",
    ":r",
    "!source",
];

/// How a console's code starts to run a file.
const LOADS: &[&str] = &["exec(open(", "load(", "load ", "require ", "include "];

/// Methods of frameworks whose first argument is SQL.
const RAW_SQL_CALLS: &[&str] = &[
    "*.execute",
    "*.exec_*",
    "*Repo.query*",
    "*DB::statement",
    "*DB::unprepared",
    "*DB::delete",
    "*DB::update",
];

pub fn note(run: &mut Run) {
    let Some(client) = query_clients::find(run.main_name(), run.args) else {
        return;
    };
    if let Language::Sql(dialect) = client.language {
        run.note(notes::DIALECT, "", dialect);
    }
    if is_local(run, client) {
        run.note(notes::IS_LOCAL, "", "true");
    }
    if opens_only_missing_files(run) {
        run.note(notes::IS_MISSING, "", "true");
    }
    let is_sql = matches!(client.language, Language::Sql(_));
    let mut collector = Collector {
        run,
        language: client.language,
        bytes_left: if is_sql { SQL_BYTES } else { CODE_BYTES },
        files_left: MOST_FILES,
    };
    collector.take_all(client);
}

fn is_local(run: &Run, client: &Client) -> bool {
    let commands = &run.walker.analysis.commands[..=run.index];
    let reaches_out = |command: &Command| {
        let mut effects = command.effects.iter();
        effects.any(|it| it.class == Class::Network && !it.marks.has(Mark::Loopback))
    };
    // This is the client itself, or the program that has started it elsewhere.
    let starter = commands.iter().rfind(|it| !it.marks.has(Mark::Remote));
    let is_here = !run.is_remote()
        || starter.is_some_and(|it| it.main_name().starts_with("docker") && !reaches_out(it));
    let args = run.parse(&client.syntax);
    let may_name_host = |word: &str| !is_known(word) && !word.contains(' ');
    client.is_local_by_default
        && is_here
        && !commands.last().is_some_and(reaches_out)
        && !args.values("-h -d -D").into_iter().any(may_name_host)
        && !args.operands().iter().copied().any(may_name_host)
}

fn opens_only_missing_files(run: &Run) -> bool {
    let effects = run.walker.analysis.commands[run.index].effects.iter();
    let opened: Vec<_> = effects
        .filter(|it| it.noted(Fact::Database).is_some())
        .collect();
    let is_missing = |path: &Path| !path.exists() && run.walker.disk.written(path).is_none();
    !opened.is_empty()
        && opened
            .iter()
            .all(|it| it.file().is_some_and(|file| is_missing(&file.path)))
}

struct Collector<'r, 'a, 'm> {
    run: &'r mut Run<'a, 'm>,
    language: Language,
    bytes_left: usize,
    files_left: usize,
}

impl Collector<'_, '_, '_> {
    fn take_all(&mut self, client: &Client) {
        let args = self.run.parse(&client.syntax);
        if let Some(database) = args.value("-d -D").or(args.operand(0))
            && client.is_local_by_default
        {
            let name = database.rsplit('/').next().unwrap_or(database);
            if name
                .chars()
                .all(|it| it.is_alphanumeric() || it == '_' || it == '-')
            {
                self.run.note(notes::DATABASE, "", name);
            }
        }
        let mut input_origin = Origin::Given;
        for (names, value) in args.options() {
            match value {
                Some("-" | "/dev/stdin") | None => continue,
                Some(text) if names.ends_with("--sql") => self.take_text(text, Origin::Given, None),
                Some(file) if names.ends_with("--file") => self.take_named_file(file),
                Some(text) => {
                    self.take_word(text);
                    continue;
                }
            }
            // Beside a query, the input is more likely its data.
            input_origin = Origin::Guessed;
        }
        for operand in args.operands() {
            match operand.strip_prefix('@') {
                Some(file) => self.take_named_file(file),
                None if matches_any(SCRIPT_NAMES, operand) && !operand.contains(' ') => {
                    self.take_named_file(operand);
                }
                None => {
                    self.take_word(operand);
                    if operand.contains(' ') && !operand.contains("host=") {
                        input_origin = Origin::Guessed;
                    }
                }
            }
        }
        let input = self.run.walker.streams.input();
        self.take_text(&input, input_origin, None);
    }

    /// An argument that may be a query, or the name of a database.
    fn take_word(&mut self, word: &str) {
        let source = self.run.walker.unknowns.sole(word);
        let is_file_text = source.is_some_and(|it| matches!(it.shape, Shape::FileText(_)));
        if is_file_text || word.contains(char::is_whitespace) {
            self.take_text(word, Origin::Guessed, None);
        }
    }

    fn take_named_file(&mut self, word: &str) {
        let Some(path) = self.run.path(word) else {
            return self.note_sql(UNKNOWN_VALUE, Origin::Given);
        };
        match self.run.walker.disk.written(&path) {
            Some(text) if self.count_file() => self.take_script(&text, Origin::Given, &path),
            _ => self.take_file(&path, Origin::Given),
        }
    }

    /// Says whether one more file may be read.
    fn count_file(&mut self) -> bool {
        let may_read = self.files_left > 0;
        self.files_left = self.files_left.saturating_sub(1);
        may_read
    }

    fn take_file(&mut self, path: &Path, origin: Origin) {
        if !self.count_file() || is_secret_file_in(self.run.walker.catalogue, path) {
            return self.note_sql(UNKNOWN_VALUE, origin);
        }
        // A file that is missing now may be made by a program earlier in the call.
        let Ok(mut bytes) = read_start(path, self.bytes_left) else {
            return self.note_sql(UNKNOWN_VALUE, origin);
        };
        self.bytes_left -= bytes.len();
        let is_cut_short = self.bytes_left == 0;
        if is_cut_short {
            bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
        }
        let text_origin = if self.is_setup_file(path) {
            Origin::Setup
        } else {
            origin
        };
        self.take_script(&decode_unicode(&bytes), text_origin, path);
        if is_cut_short {
            self.note_sql(UNKNOWN_VALUE, origin);
        }
    }

    fn take_script(&mut self, text: &str, origin: Origin, path: &Path) {
        if self.run.walker.spend(0, text.len()) {
            self.run.note(Fact::Script, "", text);
            self.take_text(text, origin, path.parent());
        }
    }

    fn is_setup_file(&self, path: &Path) -> bool {
        let project = (self.run.walker.find_project)();
        let Ok(relative) = path.strip_prefix(&project) else {
            return false;
        };
        let relative = relative.to_string_lossy().to_lowercase();
        let name = relative.rsplit('/').next().unwrap_or_default();
        matches_any(SETUP_PATHS, &relative) && !matches_any(EMPTYING_NAMES, name)
    }

    /// Notes a text, and in their places the files that it includes or was read from.
    fn take_text(&mut self, text: &str, origin: Origin, folder: Option<&Path>) {
        let mut taken = String::new();
        for piece in text.split_inclusive(['\n', ';']) {
            let included = match self.language {
                Language::Console => loaded_file(piece),
                _ => included_file(piece, folder),
            };
            if let Some(file) = included {
                self.note_text(&mem::take(&mut taken), origin);
                self.take_named_file(&file);
            } else if is_known(piece) {
                taken.push_str(piece);
            } else if piece.trim().trim_end_matches(';').chars().all(is_unknown) {
                self.note_text(&mem::take(&mut taken), origin);
                for part in unknown::parts(piece) {
                    self.take_output(part, origin);
                }
            } else {
                taken.push_str(&self.with_named_values(piece));
            }
        }
        self.note_text(&taken, origin);
    }

    /// The text with a name in the place of each part that cannot be known.
    fn with_named_values(&self, text: &str) -> String {
        let unknowns = &self.run.walker.unknowns;
        unknowns.substitute(text, |part, unknown| match &unknown.shape {
            Shape::Probably(text) if is_known(text) => Some(text.clone()),
            _ => Some(format!("{UNKNOWN_VALUE}{}", u32::from(part))),
        })
    }

    /// Traces what another program printed back to a file, a dump or a query.
    fn take_output(&mut self, mut part: char, origin: Origin) {
        for _ in 0..MOST_SOURCES {
            let Some(output) = self.run.walker.unknowns.get(part).cloned() else {
                break;
            };
            if let Shape::FileText(path) = &output.shape {
                return self.take_file(path, origin);
            }
            let commands = &self.run.walker.analysis.commands;
            if let Some(source) = output.source.and_then(|it| commands.get(it.command)) {
                if dump_drops_tables(source) {
                    return self.note_sql("DROP TABLE of_the_dump", Origin::Given);
                }
                let queries: Vec<&str> = source.noted(notes::TEXT, "").collect();
                if !queries.is_empty() {
                    let queries = queries.join(";\n");
                    return self.note_sql(&queries, Origin::Generator);
                }
            }
            match unknown::parts(&output.made_from).next() {
                Some(earlier) => part = earlier,
                None => break,
            }
        }
        self.note_sql(UNKNOWN_VALUE, origin);
    }

    fn note_text(&mut self, text: &str, origin: Origin) {
        if self.language == Language::Console {
            for sql in raw_sql(text) {
                self.run.note(notes::TEXT, Origin::Guessed.into(), sql);
            }
        }
        self.note_sql(text, origin);
    }

    fn note_sql(&mut self, text: &str, origin: Origin) {
        if matches!(self.language, Language::Sql(_)) && !text.trim().is_empty() {
            self.run.note(notes::TEXT, origin.into(), text);
        }
    }
}

/// The first bytes of a file. A dump that is packed with gzip is unpacked.
fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    let reader: Box<dyn Read> = match path.extension().and_then(|it| it.to_str()) {
        Some("gz") => Box::new(MultiGzDecoder::new(file)),
        Some("bz2" | "xz" | "zst" | "zip") => return Err(io::ErrorKind::Unsupported.into()),
        _ => Box::new(file),
    };
    let mut bytes = Vec::new();
    reader.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The file that a line such as `\i FILE` or `source FILE;` runs.
fn included_file(line: &str, folder: Option<&Path>) -> Option<String> {
    let (verb, rest) = line.trim().split_once(' ')?;
    let verb = INCLUDES.iter().find(|it| verb.eq_ignore_ascii_case(it))?;
    let file = rest.trim_matches([' ', ';', '\'', '"']);
    // A column may be named `source` too.
    if *verb == "source" && (file.contains([' ', ',']) || !file.contains(['.', '/'])) {
        return None;
    }
    match folder {
        Some(folder) if matches!(*verb, "\\ir" | "\\include_relative") => {
            Some(folder.join(file).to_string_lossy().into_owned())
        }
        _ => Some(file.to_owned()),
    }
}

/// The file that a line such as `exec(open("tidy.py").read())` runs.
fn loaded_file(line: &str) -> Option<String> {
    let rest = LOADS
        .iter()
        .find_map(|start| line.trim().strip_prefix(start))?;
    let file = rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
    matches_any(&["*.py", "*.rb", "*.php"], file).then(|| file.to_owned())
}

/// Whether the command prints a dump that drops each table before it makes it again.
fn dump_drops_tables(command: &Command) -> bool {
    let has = |options: &[&str]| command.args.iter().any(|it| matches_any(options, &it.text));
    match command.program.as_str() {
        "pg_dump" | "pg_dumpall" | "pg_restore" => has(&["-c", "--clean"]),
        "mysqldump" | "mariadb-dump" => !has(&[
            "-t",
            "--no-create-info",
            "--skip-add-drop-table",
            "--skip-opt",
            "--compact",
        ]),
        _ => false,
    }
}

/// The strings that a console's code runs as SQL, as in `connection.execute("DELETE FROM users")`.
fn raw_sql(code: &str) -> Vec<&str> {
    let mut strings = Vec::new();
    let mut rest = code;
    while let Some(start) = rest.find(['"', '\'']) {
        let (before, string) = rest.split_at(start);
        let is_triple = string.starts_with("\"\"\"") || string.starts_with("'''");
        let (quote, string) = string.split_at(if is_triple { 3 } else { 1 });
        let (text, after) = string.split_once(quote).unwrap_or((string, ""));
        let call = before.trim_end_matches(['(', ' ', '\n', 'f']);
        if matches_any(
            RAW_SQL_CALLS,
            call.rsplit([' ', '\n']).next().unwrap_or(call),
        ) {
            strings.push(text);
        }
        rest = after;
    }
    strings
}
