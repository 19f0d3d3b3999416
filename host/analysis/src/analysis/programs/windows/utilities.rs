//! Programs that come with Windows.

use guard_base::model::{Pattern, Test};

use super::paths;
use super::posix::{self, Line};
use crate::analysis::run::Run;

/// Arguments in the style of Windows, where `/s` is a switch.
pub struct Arguments {
    /// In lower case, without the slash, each with the words that follow it.
    switches: Vec<(String, Vec<String>)>,
    pub operands: Vec<String>,
}

impl Arguments {
    /// The switches in `taking_words` take all the words up to the next switch.
    pub fn read(words: &[String], taking_words: &[&str]) -> Self {
        let mut switches: Vec<(String, Vec<String>)> = Vec::new();
        let mut operands = Vec::new();
        for word in words {
            if is_switch(word) {
                for name in word.split('/').filter(|name| !name.is_empty()) {
                    switches.push((name.to_ascii_lowercase(), Vec::new()));
                }
            } else if let Some((name, values)) = switches.last_mut()
                && taking_words.contains(&name.as_str())
            {
                values.push(word.clone());
            } else {
                operands.push(word.clone());
            }
        }
        Self { switches, operands }
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.switches.iter().any(|(name, _)| name == wanted)
    }

    fn values(&self, wanted: &str) -> Vec<&String> {
        let given = self.switches.iter().filter(|(name, _)| name == wanted);
        given.flat_map(|(_, values)| values).collect()
    }

    pub fn paths(&self, run: &mut Run) -> Vec<String> {
        let operands = self.operands.iter();
        operands.map(|word| paths::local(run, word)).collect()
    }
}

/// `/s`, `/s/q`, `/MIR` and `/LOG:a/b` are switches, as is `//s` from Git Bash. `/home/me` is a path.
pub fn is_switch(word: &str) -> bool {
    let name = word.trim_start_matches('/');
    let name = name.split(':').next().unwrap_or(name);
    let is_name = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "-?+".contains(letter));
    let are_letters = name.split('/').all(|step| step.len() == 1 && step != "*");
    word.starts_with('/') && !name.is_empty() && (is_name || are_letters)
}

pub fn robocopy(run: &mut Run) {
    let arguments = Arguments::read(run.args, &["xd", "xf"]);
    let paths = arguments.paths(run);
    let [source, destination, names @ ..] = paths.as_slice() else {
        return;
    };
    if arguments.has("l") {
        return;
    }
    let mut line = Line::new(&["rsync", "-a"]);
    if arguments.has("mir") || arguments.has("purge") {
        line.word("--delete");
    }
    if arguments.has("mov") || arguments.has("move") {
        line.word("--remove-source-files");
    }
    for name in [arguments.values("xd"), arguments.values("xf")].concat() {
        line.word(&format!("--exclude={}", paths::file_name(name)));
    }
    if names.is_empty() || names == ["*"] {
        line.word(&format!("{source}/"));
    } else {
        for name in names {
            line.pattern(&format!("{source}/{name}"));
        }
    }
    line.word(&format!("{destination}/"));
    line.walk(run, "");
}

pub fn xcopy(run: &mut Run) {
    let arguments = Arguments::read(run.args, &[]);
    let paths = arguments.paths(run);
    let Some(source) = paths.first() else { return };
    if arguments.has("l") {
        return;
    }
    let source = if run.is_folder(source) {
        format!("{source}/.")
    } else {
        source.clone()
    };
    let destination = paths.get(1).map_or(".", String::as_str);
    posix::transfer(run, &["cp", "-r"], &[source], destination);
}

/// Runs a command for each file that fits a name.
pub fn forfiles(run: &mut Run) {
    let words: Vec<String> = run.args.iter().map(|word| dash_as_slash(word)).collect();
    let arguments = Arguments::read(&words, &["p", "m", "c"]);
    let value = |name, default: &str| match arguments.values(name).first() {
        Some(value) => (*value).clone(),
        None => default.to_owned(),
    };
    let mut tests = vec![Test::Name(Pattern::ignoring_case(&value("m", "*")))];
    // `/d` picks by age.
    if arguments.has("d") {
        tests.push(Test::Maybe);
    }
    tests.push(Test::Pick);
    let folder = paths::local(run, &value("p", "."));
    let depth = if arguments.has("s") { usize::MAX } else { 1 };
    for files in posix::listings(run, &folder, depth, &Test::All(tests)) {
        let mut command = value("c", "");
        for name in ["@path", "@PATH", "@file", "@FILE", "@relpath", "@RELPATH"] {
            command = command.replace(name, &files);
        }
        run.exec(&["cmd", "/c", &command]);
    }
}

pub fn taskkill(run: &mut Run) {
    let words: Vec<String> = run.args.iter().map(|word| dash_as_slash(word)).collect();
    let arguments = Arguments::read(&words, &["im", "pid", "fi"]);
    for name in arguments.values("im") {
        posix::kill_by_name(run, name);
    }
    for process in arguments.values("pid") {
        Line::new(&["kill", process]).walk(run, "");
    }
}

fn dash_as_slash(word: &str) -> String {
    match word.strip_prefix('-') {
        Some(name) => format!("/{name}"),
        None => word.to_owned(),
    }
}
