//! The command that an MCP tool's input spells out, for tools that wrap a shell or git.

use serde_json::Value;

use super::run::Run;
use super::unknown::import;

const FOLDER_FIELDS: [&str; 5] = [
    "cwd",
    "directory",
    "working_directory",
    "workdir",
    "repo_path",
];

/// Fields of a git tool, and the option that each stands for when it is true.
const GIT_SWITCHES: [(&str, &str); 5] = [
    ("force", "--force"),
    ("hard", "--hard"),
    ("directories", "-d"),
    ("dry_run", "--dry-run"),
    ("dryRun", "--dry-run"),
];

/// Runs the command if the input gives one as separate words, and says whether it does.
pub fn run_words(run: &mut Run, tool: &str, input: &Value) -> bool {
    if let Some(folder) = FOLDER_FIELDS.iter().find_map(|field| input[field].as_str()) {
        run.change_dir(&run.path_word(folder));
    }
    let argv = match tool.strip_prefix("git_") {
        Some(subcommand @ ("add" | "clean" | "push" | "reset")) => git_words(subcommand, input),
        _ if input["command"].is_array()
            || (input["command"].is_string() && input["args"].is_array()) =>
        {
            [words(&input["command"]), words(&input["args"])].concat()
        }
        _ => return false,
    };
    run.exec(&argv);
    // A command that holds a space is text for a shell, whatever follows it.
    !input["command"]
        .as_str()
        .is_some_and(|command| command.contains(' '))
}

fn git_words(subcommand: &str, input: &Value) -> Vec<String> {
    let mut argv = vec!["git".to_owned(), subcommand.to_owned()];
    for (field, option) in GIT_SWITCHES {
        if input[field] == true {
            argv.push(option.to_owned());
        }
    }
    argv.extend(words(&input["mode"]).iter().map(|mode| format!("--{mode}")));
    if subcommand == "push" {
        argv.push(import(input["remote"].as_str().unwrap_or("origin")));
    }
    [argv, words(&input["branch"]), words(&input["files"])].concat()
}

fn words(value: &Value) -> Vec<String> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(import).collect()
}
