//! File, fetch and MCP tools, as the same effects that shell commands have.

use guard_base::model::{Class, Content, FileUse, Mark, Marks};
use serde_json::Value;

use super::programs::{POWERSHELL, is_foreign_shell, network};
use super::run::Run;
use super::scope::Scope;
use super::target::Reach;
use super::unknown::import;
use super::walker::Walker;
use super::{limits, mcp_commands, verbs};

const PATH_FIELDS: &[&str] = &[
    "path",
    "paths",
    "file_path",
    "filePath",
    "filepath",
    "file",
    "filename",
    "source",
    "relative_path",
    "pathInProject",
];
const COMMAND_FIELDS: &[&str] = &[
    "command",
    "cmd",
    "cli_command",
    "command_line",
    "commandLine",
    "shell_command",
];
/// These hold commands only in a tool that is a shell or a terminal.
const TERMINAL_FIELDS: &[&str] = &["input", "commands", "script", "code", "keys"];

pub fn files(walker: &mut Walker, scope: Scope, uses: &[FileUse]) {
    let mut run = Run::start(walker, "tool:file", &[], scope);
    for used in uses {
        match used {
            FileUse::Read(path) => {
                let text = run.read(&word(&run, path));
                run.print(&text);
            }
            FileUse::Search {
                path,
                glob,
                shows_content,
            } => {
                let path = word(&run, path);
                let named = glob.iter().map(|glob| {
                    format!(
                        "{path}/{}",
                        import(glob).replace("**/", "").replace('*', "")
                    )
                });
                for word in [path.clone()].into_iter().chain(named) {
                    let text = run.read_tree(&word);
                    run.print(if *shows_content { &text } else { "" });
                }
            }
            FileUse::Write(path, content) => {
                let effect = run.file(Class::Write, &word(&run, path), Reach::File);
                effect
                    .mark(Marks::when(
                        matches!(content, Content::Whole(_)),
                        Mark::Replaces,
                    ))
                    .content = Some(content.clone());
            }
            FileUse::Delete(path) => {
                let path = word(&run, path);
                run.file(
                    Class::Delete,
                    &path,
                    if run.is_folder(&path) {
                        Reach::NamedTree
                    } else {
                        Reach::Name
                    },
                );
            }
            FileUse::Move { from, to } => {
                run.exec(&["mv", "--", &word(&run, from), &word(&run, to)])
            }
        }
    }
}

fn word(run: &Run, path: &str) -> String {
    import(&run.machine().expand_tilde(path).to_string_lossy())
}

pub fn fetch(walker: &mut Walker, scope: Scope, urls: &[String]) {
    let urls: Vec<_> = urls.iter().map(|url| import(url)).collect();
    let mut run = Run::start(walker, "tool:fetch", &urls, scope);
    for url in &urls {
        network::fetch(&mut run, url);
    }
}

pub fn mcp(
    walker: &mut Walker,
    scope: Scope,
    server: &str,
    tool: &str,
    input: &Value,
    configured: Option<Class>,
) {
    let names = [import(server), import(tool)];
    let mut run = Run::start(walker, "tool:mcp", &names, scope);
    let class = configured.unwrap_or_else(|| verbs::class_of(server, tool));
    run.named(class, &names.join("/"));

    let about_files = verbs::is_about_files(server, tool);
    let visits = class == Class::Read || verbs::visits(tool);
    let is_terminal =
        verbs::is_terminal(tool) || (class == Class::Execute && verbs::is_terminal(server));
    let has_run_words = mcp_commands::run_words(&mut run, tool, input);
    for (key, value) in note_fields(&mut run, input) {
        if key == "code" && verbs::runs_python(server, tool) {
            run.exec(&["python3", "-c", &import(&value)]);
        } else if (COMMAND_FIELDS.contains(&key) && !has_run_words)
            || (TERMINAL_FIELDS.contains(&key) && is_terminal)
        {
            run_command(&mut run, &names.join(" "), input, &value);
        } else if (matches!(key, "url" | "urls") && visits) || is_file_address(key, &value) {
            network::fetch(&mut run, &import(&value));
        } else if about_files && PATH_FIELDS.contains(&key) {
            let path = word(&run, &value);
            match class {
                Class::Read if verbs::shows_content(tool) => {
                    let text = run.read(&path);
                    run.print(&text);
                }
                Class::Read | Class::Unknown => _ = run.read_tree(&path),
                Class::Write => {
                    let whole = input["content"]
                        .as_str()
                        .map(|text| Content::Whole(text.into()));
                    let effect = run
                        .file(class, &path, Reach::File)
                        .mark(Marks::when(whole.is_some(), Mark::Replaces));
                    effect.content = whole.or(Some(Content::Patched));
                }
                Class::Delete | Class::Move => {
                    run.file(
                        class,
                        &path,
                        if run.is_folder(&path) {
                            Reach::NamedTree
                        } else {
                            Reach::Name
                        },
                    );
                }
                _ => {}
            }
        }
    }
}

pub fn other(walker: &mut Walker, scope: Scope, tool: &str, input: &Value) {
    let name = [import(tool)];
    let mut run = Run::start(walker, "tool:other", &name, scope);
    run.named(Class::Unknown, &name[0]);
    for (key, value) in note_fields(&mut run, input) {
        if key == "code" && verbs::runs_python("", tool) {
            run.exec(&["python3", "-c", &import(&value)]);
        } else if (COMMAND_FIELDS.contains(&key) || TERMINAL_FIELDS.contains(&key))
            && verbs::is_terminal(tool)
        {
            run_command(&mut run, tool, input, &value);
        } else if is_file_address(key, &value) {
            network::fetch(&mut run, &import(&value));
        }
    }
}

/// Runs a tool's command in the shell that the tool's name or its `shell` field speaks of.
fn run_command(run: &mut Run, tool: &str, input: &Value, command: &str) {
    let shell = input["shell"].as_str().unwrap_or(tool).to_ascii_lowercase();
    let program = shell.rsplit('/').next().unwrap_or_default();
    if shell.contains("powershell") || shell.contains("pwsh") {
        run.foreign_text(&POWERSHELL, &import(command));
    } else if is_foreign_shell(program) {
        run.exec(&[program, "-c", &import(command)]);
    } else {
        run.typed_text(&import(command));
    }
}

fn is_file_address(key: &str, value: &str) -> bool {
    matches!(key, "url" | "uri") && value.starts_with("file:")
}

/// Notes each scalar of the input under the nearest key above it, and returns them.
fn note_fields<'a>(run: &mut Run, input: &'a Value) -> Vec<(&'a str, String)> {
    let mut fields = Vec::new();
    let mut pending = vec![("", input)];
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(members) => pending.extend(
                members
                    .iter()
                    .rev()
                    .map(|(key, value)| (key.as_str(), value)),
            ),
            Value::Array(items) => pending.extend(items.iter().rev().map(|item| (key, item))),
            Value::String(text) => fields.push((key, text.clone())),
            Value::Null => {}
            scalar => fields.push((key, scalar.to_string())),
        }
        if fields.len() > limits::STEPS {
            run.walker
                .give_up(format!("its input has over {} fields", limits::STEPS));
            break;
        }
    }
    run.command().facts.extend(
        fields
            .iter()
            .map(|(key, value)| ("field", (*key).to_owned(), value.clone())),
    );
    fields
}
