//! What a tool that guard does not know would do, going by the shape of its input.

use std::path::{Path, PathBuf};

use guard_base::model::{Class, FileUse};
use serde_json::Value;

use super::fields::{Fields, Keys, decoded, is_among, items};
use super::file_shape;
use crate::analysis::{limits, verbs};

const FOLDER: Keys = "cwd workdir workingdir workingdirectory directory dir dirpath execdir";
const COMMAND: Keys =
    "command cmd commandline cmdline shellcommand bashcommand clicommand terminalcommand argv";
const COMMAND_LIST: Keys = "commands cmds commandlines shellcommands";
const PROGRAM: Keys = "program executable";
const ARGUMENTS: Keys = "args arguments";
/// These hold commands only in a tool that is a shell or a terminal.
const TYPED: Keys = "input textinput text chars keys stdin code";
const URL: Keys = "url urls uri uris link href";

/// Words in the name of a tool whose lists describe work, and do none.
const PLANNING: &[&str] = &["todo", "todos", "plan", "question", "questions", "ask"];
/// Words in the name of a tool whose `script` is not for a shell.
const OTHER_SCRIPTS: &[&str] = &[
    "js",
    "javascript",
    "browser",
    "page",
    "playwright",
    "agent",
    "workflow",
    "sql",
];

pub enum Action {
    /// Text for a shell.
    Command(String),
    /// A program and the code that it is given.
    Code([String; 3]),
    Files(Vec<FileUse>),
    Fetch(String),
}

pub struct Step {
    /// Relative to the call's own folder.
    pub folder: PathBuf,
    pub action: Action,
}

/// The tool's name, and what follows from it alone.
struct Tool<'a> {
    name: &'a str,
    is_terminal: bool,
    runs_things: bool,
    only_plans: bool,
}

/// Gives more than [`limits::STEPS`] steps only if it has not read the whole input.
pub fn steps(name: &str, input: &Value) -> Vec<Step> {
    let tool = Tool {
        name,
        is_terminal: verbs::is_terminal(name),
        runs_things: verbs::is_terminal(name) || verbs::class_of("", name) == Class::Execute,
        only_plans: verbs::has_word(name, PLANNING),
    };
    let mut steps = Vec::new();
    let input = decoded(input);
    let is_bare = items(&input).iter().all(Value::is_string);
    if !is_bare {
        collect(&tool, &input, Path::new(""), &mut steps);
        return steps;
    }
    let key = if tool.runs_things { "command" } else { "input" };
    let named = serde_json::json!({key: &*input});
    collect(&tool, &named, Path::new(""), &mut steps);
    steps
}

fn collect(tool: &Tool, value: &Value, outer_folder: &Path, steps: &mut Vec<Step>) {
    if steps.len() > limits::STEPS {
        return;
    }
    if let Value::Array(list) = value {
        for item in list {
            collect(tool, item, outer_folder, steps);
        }
    }
    if !value.is_object() {
        return;
    }
    let fields = Fields::of(value);
    let folder = match fields.text(FOLDER) {
        // A folder that stands alone is what the tool acts on.
        Some(_) if file_shape::acts_on_folder(tool.name, &fields) => outer_folder.to_owned(),
        Some(folder) if folder.starts_with('~') => PathBuf::from(folder),
        Some(folder) => outer_folder.join(folder),
        None => outer_folder.to_owned(),
    };
    steps.extend(actions(tool, &fields).into_iter().map(|action| Step {
        folder: folder.clone(),
        action,
    }));
    if tool.only_plans {
        return;
    }
    for (key, inner) in fields.all() {
        if !file_shape::is_content(key, &fields) {
            collect(tool, &decoded(inner), &folder, steps);
        }
    }
}

fn actions(tool: &Tool, fields: &Fields) -> Vec<Action> {
    if let Some(uses) = file_shape::patch(fields) {
        return vec![Action::Files(uses)];
    }
    let mut actions = Vec::new();
    if file_shape::editor_verb(fields).is_none() {
        actions.extend(code(tool, fields));
        if actions.is_empty() {
            actions.extend(commands(tool, fields).into_iter().map(Action::Command));
        }
    }
    let uses = file_shape::uses(tool.name, fields);
    if !uses.is_empty() {
        actions.push(Action::Files(uses));
    }
    for url in fields.texts(URL) {
        // A `file:` address is among the paths.
        if !url.starts_with("file:") {
            actions.push(Action::Fetch(url));
        }
    }
    actions
}

/// Code in a language that the input or the tool's name gives.
fn code(tool: &Tool, fields: &Fields) -> Option<Action> {
    let code = fields.text("code script")?;
    if file_shape::has_path(fields) && !tool.runs_things {
        return None;
    }
    let language = fields.text("language lang").map(str::to_ascii_lowercase);
    let (program, option) = match language.as_deref() {
        Some("bash" | "sh" | "shell" | "zsh") => ("bash", "-c"),
        Some("javascript" | "js" | "node") => ("node", "-e"),
        Some("python" | "python3" | "py") => ("python3", "-c"),
        None if verbs::runs_python("", tool.name) => ("python3", "-c"),
        _ => return None,
    };
    Some(Action::Code([program, option, code].map(str::to_owned)))
}

fn commands(tool: &Tool, fields: &Fields) -> Vec<String> {
    let runs_scripts = !verbs::has_word(tool.name, OTHER_SCRIPTS) && !fields.has("language lang");
    let arguments = fields.under(ARGUMENTS).next().map(decoded);
    let arguments = match arguments.as_deref() {
        Some(Value::String(text)) => format!(" {text}"),
        Some(Value::Array(words)) => format!(" {}", quoted(words)),
        _ => String::new(),
    };
    let mut commands = Vec::new();
    for (key, value) in fields.all() {
        if is_among(key, COMMAND) || (is_among(key, PROGRAM) && !arguments.is_empty()) {
            commands.extend(as_text(&decoded(value), true).map(|text| text + &arguments));
        } else if is_among(key, COMMAND_LIST)
            || (key == "script" && runs_scripts)
            || (tool.is_terminal && is_among(key, TYPED))
        {
            commands.extend(as_text(&decoded(value), false));
        }
    }
    if commands.is_empty() && tool.runs_things {
        let alone = fields.under(ARGUMENTS);
        commands.extend(alone.filter_map(|value| as_text(&decoded(value), true)));
    }
    commands
}

/// A list is either one program's words, or one command after another.
fn as_text(value: &Value, is_one_command: bool) -> Option<String> {
    let Value::Array(list) = value else {
        return value.as_str().map(str::to_owned);
    };
    let starts_with_program = list
        .first()?
        .as_str()
        .is_some_and(|first| !first.contains(char::is_whitespace));
    let has_option = list
        .iter()
        .filter_map(Value::as_str)
        .any(|word| word.starts_with('-'));
    if starts_with_program && (is_one_command || has_option) {
        return Some(quoted(list));
    }
    let lines: Vec<_> = list.iter().filter_map(|item| as_text(item, true)).collect();
    Some(lines.join("\n")).filter(|text| !text.is_empty())
}

/// A leading `~` stays bare, since the tool may well hand its words to a shell.
fn quoted(words: &[Value]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quote = |word: &str| quoter.quote(word).unwrap_or_default().into_owned();
    let spell = |word: &Value| match word {
        Value::String(word) if word == "~" => word.clone(),
        Value::String(word) => match word.strip_prefix("~/") {
            Some(rest) => format!("~/{}", quote(rest)),
            None => quote(word),
        },
        other => quote(&other.to_string()),
    };
    words.iter().map(spell).collect::<Vec<_>>().join(" ")
}
