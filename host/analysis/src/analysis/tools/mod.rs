//! File, fetch and MCP tools, as the same effects that shell commands have.

mod fields;
mod file_shape;
mod inert;
mod shape;

use guard_base::model::{Call, Class, Content, Fact, FileUse, Invocation, Mark, Marks};
use serde_json::Value;

use self::shape::{Action, Step};
use super::programs::{is_foreign_shell, network, windows};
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

/// First words of tools' names, beside the verbs, that are no MCP server's name.
const NO_SERVERS: &[&str] = &["file", "str", "apply", "multi", "web", "notebook"];

/// Whether guard knows the call's tool by no name, and so judges it by the shape of its input.
pub fn is_unknown_tool(invocation: &Invocation) -> bool {
    let name = &invocation.tool;
    match &invocation.call {
        Call::Other(input) => !inert::is_inert(name) && !is_powershell(name, input),
        Call::Mcp { server, tool, .. } => is_no_mcp_tool(name, server, tool),
        _ => false,
    }
}

/// Some agents name an MCP tool `server_tool`, which any tool's name of two words looks like.
fn is_server_guessed(name: &str, server: &str, tool: &str) -> bool {
    let rest = name.strip_prefix(server);
    rest.and_then(|rest| rest.strip_prefix(['_', '-'])) == Some(tool)
}

/// Whether the guess was wrong, as for `write_file`.
fn is_no_mcp_tool(name: &str, server: &str, tool: &str) -> bool {
    is_server_guessed(name, server, tool)
        && server != tool
        && !server.contains(['_', '-'])
        && (NO_SERVERS.contains(&server) || verbs::class_of("", server) != Class::Unknown)
        && !inert::is_inert(name)
}

fn is_powershell(tool: &str, input: &Value) -> bool {
    tool.eq_ignore_ascii_case("powershell") && input["command"].is_string()
}

pub fn files(walker: &mut Walker, scope: Scope, uses: &[FileUse]) {
    let mut run = Run::start(walker, "tool:file", &[], scope);
    for used in uses {
        match used {
            FileUse::Read(path) => {
                let text = run.read(&run.path_word(path));
                run.print(&text);
            }
            FileUse::Search {
                path,
                glob,
                shows_content,
            } => {
                let path = run.path_word(path);
                let mut words = vec![path.clone()];
                if let Some(glob) = glob {
                    let name = import(glob).replace("**/", "").replace('*', "");
                    words.push(format!("{path}/{name}"));
                }
                for word in words {
                    let text = run.read_tree(&word);
                    run.print(if *shows_content { &text } else { "" });
                }
            }
            FileUse::Write(path, content) => {
                let effect = run.file(Class::Write, &run.path_word(path), Reach::File);
                let is_whole = matches!(content, Content::Whole(_));
                effect.mark(Marks::when(is_whole, Mark::Replaces));
                effect.content = Some(content.clone());
            }
            FileUse::Delete(path) => {
                let path = run.path_word(path);
                remove(&mut run, Class::Delete, &path);
            }
            FileUse::Move { from, to } => {
                run.exec(&["mv", "--", &run.path_word(from), &run.path_word(to)])
            }
        }
    }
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
    name: &str,
    server: &str,
    tool: &str,
    input: &Value,
    configured: Option<Class>,
) {
    let names = [import(server), import(tool)];
    let mut run = Run::start(walker, "tool:mcp", &names, scope);
    let class = configured.unwrap_or_else(|| verbs::class_of(server, tool));
    run.named(class, &names.join("/"));

    if is_no_mcp_tool(name, server, tool) {
        note_fields(&mut run, input);
        return take_steps(&mut run, name, input, shape::steps(name, input));
    }
    let about_files = verbs::is_about_files(server, tool);
    let is_guessed = is_server_guessed(name, server, tool);
    if is_guessed && !about_files && input["content"].is_string() {
        let mut steps = shape::steps(name, input);
        steps.retain(|step| matches!(step.action, Action::Files(_)));
        take_steps(&mut run, name, input, steps);
    }
    let visits = class == Class::Read || verbs::visits(tool);
    let is_terminal =
        verbs::is_terminal(tool) || (class == Class::Execute && verbs::is_terminal(server));
    let has_run_words = mcp_commands::run_words(&mut run, tool, input);
    for (key, value) in note_fields(&mut run, input) {
        if key == "code" && verbs::runs_python(server, tool) {
            run.exec(&["python3", "-c", &import(&value)]);
        } else if (COMMAND_FIELDS.contains(&key) && !has_run_words)
            || (TERMINAL_FIELDS.contains(&key) && is_terminal)
            || (key == "commands" && is_guessed)
        {
            run_command(&mut run, &names.join(" "), input, &value);
        } else if (matches!(key, "url" | "urls") && visits) || is_file_address(key, &value) {
            network::fetch(&mut run, &import(&value));
        } else if about_files && PATH_FIELDS.contains(&key) {
            let path = run.path_word(&value);
            use_path(&mut run, class, tool, input, &path);
        }
    }
}

/// Records what an MCP tool of this class does to a path in its input.
fn use_path(run: &mut Run, class: Class, tool: &str, input: &Value, path: &str) {
    match class {
        Class::Read if verbs::shows_content(tool) => {
            let text = run.read(path);
            run.print(&text);
        }
        Class::Read | Class::Unknown => {
            run.read_tree(path);
        }
        Class::Write => {
            let effect = run.file(class, path, Reach::File);
            if let Some(text) = input["content"].as_str() {
                effect.mark(Mark::Replaces);
                effect.content = Some(Content::Whole(text.into()));
            } else {
                effect.content = Some(Content::Patched);
            }
        }
        Class::Delete | Class::Move => remove(run, class, path),
        _ => {}
    }
}

/// Deletes or moves a file, or a folder with all that is in it.
fn remove(run: &mut Run, class: Class, path: &str) {
    let reach = if run.is_folder(path) {
        Reach::NamedTree
    } else {
        Reach::Name
    };
    run.file(class, path, reach);
}

pub fn other(walker: &mut Walker, scope: Scope, tool: &str, input: &Value) {
    let name = [import(tool)];
    let mut run = Run::start(walker, "tool:other", &name, scope);
    // All that the PowerShell tool does is in its command.
    if !is_powershell(tool, input) {
        run.named(Class::Unknown, &name[0]);
    }
    note_fields(&mut run, input);
    if !inert::is_inert(tool) {
        take_steps(&mut run, tool, input, shape::steps(tool, input));
    }
}

fn take_steps(run: &mut Run, tool: &str, input: &Value, steps: Vec<Step>) {
    if steps.len() > limits::STEPS {
        let cause = format!("its input has over {} steps", limits::STEPS);
        run.walker.give_up(cause);
        return;
    }
    let start = run.dir().to_owned();
    for Step { folder, action } in steps {
        run.change_dir(&start);
        if let Some(folder) = folder.to_str().filter(|folder| !folder.is_empty()) {
            run.change_dir(&run.path_word(folder));
        }
        match action {
            Action::Command(text) => run_command(run, tool, input, &text),
            Action::Code(argv) => run.exec(&argv.map(|word| import(&word))),
            Action::Files(uses) => files(run.walker, run.scope.clone(), &uses),
            Action::Fetch(url) => fetch(run.walker, run.scope.clone(), &[url]),
        }
    }
    run.change_dir(&start);
}

/// Runs a tool's command in the shell that the tool's name or its `shell` field speaks of.
fn run_command(run: &mut Run, tool: &str, input: &Value, command: &str) {
    let shell = input["shell"].as_str().unwrap_or(tool).to_ascii_lowercase();
    let program = shell.rsplit('/').next().unwrap_or_default();
    if shell.contains("powershell") || shell.contains("pwsh") {
        windows::run_powershell(run, &import(command));
    } else if program == "cmd" || program.ends_with("cmd.exe") {
        run.exec(&["cmd", "/c", &import(command)]);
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
            // An empty filter picks everything, so a rule must be able to see it.
            Value::Object(members) if members.is_empty() && key == "filter" => {
                fields.push((key, "{}".to_owned()));
            }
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
            .map(|(key, value)| (Fact::Field.name(), (*key).to_owned(), value.clone())),
    );
    fields
}
