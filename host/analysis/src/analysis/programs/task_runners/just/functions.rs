//! just's operators and built-in functions.

use std::env::consts;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::super::{files, steps};
use super::module::Module;
use crate::analysis::run::Run;
use crate::analysis::unknown::is_known;

/// The user's folders, by the function that gives each.
const USER_FOLDERS: [(&str, &str); 7] = [
    ("home_dir", "~"),
    ("cache_dir", "~/.cache"),
    ("config_dir", "~/.config"),
    ("config_local_dir", "~/.config"),
    ("data_dir", "~/.local/share"),
    ("data_local_dir", "~/.local/share"),
    ("executable_dir", "~/.local/bin"),
];

/// Nothing where the result cannot be known. A comparison that fails is empty.
pub fn call(run: &mut Run, module: &Module, name: &str, arguments: &[&str]) -> Option<String> {
    let name = name
        .trim_end_matches("_native")
        .replace("_directory", "_dir");
    let from_here = |run: &Run, path: &str| files::within(run, &module.work_folder, path);
    Some(match (name.as_str(), arguments) {
        ("+" | "++", _) => arguments.concat(),
        ("/", [right]) => format!("/{right}"),
        ("/", _) => arguments.join("/"),
        ("join", _) => arguments.iter().collect::<PathBuf>().to_str()?.to_owned(),
        ("quote", [text]) => steps::quoted(text),
        ("trim", [text]) => text.trim().to_owned(),
        ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
            environment(run, name, default.first().copied())
        }
        ("shell", [command, ..]) => module.output_of(run, command, arguments),
        ("require" | "which", [program]) => (*program).to_owned(),
        ("just_executable", []) => "just".to_owned(),
        ("os", []) => consts::OS.to_owned(),
        ("os_family", []) => consts::FAMILY.to_owned(),
        ("arch", []) => consts::ARCH.to_owned(),
        ("justfile", []) => files::word(&module.call.root),
        ("justfile_dir", []) => files::word(files::folder_of(&module.call.root)),
        ("module_file", []) => files::word(&module.file),
        ("module_dir", []) => files::word(files::folder_of(&module.file)),
        ("invocation_dir", []) => module.call.started_in.clone(),
        ("absolute_path" | "canonicalize", [path]) => files::clean(&from_here(run, path)),
        ("path_exists", [path]) if is_known(path) => run.exists(&from_here(run, path)).to_string(),
        (name, []) => {
            let (_, folder) = USER_FOLDERS.iter().find(|(known, _)| *known == name)?;
            files::within(run, ".", folder)
        }
        (name, _) if arguments.iter().all(|it| is_known(it)) => on_known_text(name, arguments)?,
        _ => return None,
    })
}

/// just stops at a variable that is unset and has no default, so that one is never empty.
pub fn environment(run: &mut Run, name: &str, default: Option<&str>) -> String {
    match (run.var(name), default) {
        (Some(value), _) => value,
        (None, Some(default)) => default.to_owned(),
        (None, None) => run.unknown(&format!("${name}"), ""),
    }
}

fn on_known_text(name: &str, arguments: &[&str]) -> Option<String> {
    let truth = |holds: bool| if holds { "true" } else { "" }.to_owned();
    Some(match (name, arguments) {
        ("==", [left, right]) => truth(left == right),
        ("!=", [left, right]) => truth(left != right),
        ("=~", [text, pattern]) => truth(Regex::new(pattern).ok()?.is_match(text)),
        ("!~", [text, pattern]) => truth(!Regex::new(pattern).ok()?.is_match(text)),
        ("!", [text]) => truth(text.is_empty()),
        ("uppercase", [text]) => text.to_uppercase(),
        ("lowercase", [text]) => text.to_lowercase(),
        ("trim_start", [text]) => text.trim_start().to_owned(),
        ("trim_end", [text]) => text.trim_end().to_owned(),
        ("trim_start_match", [text, part]) => text.strip_prefix(*part).unwrap_or(text).to_owned(),
        ("trim_end_match", [text, part]) => text.strip_suffix(*part).unwrap_or(text).to_owned(),
        ("trim_start_matches", [text, part]) => text.trim_start_matches(*part).to_owned(),
        ("trim_end_matches", [text, part]) => text.trim_end_matches(*part).to_owned(),
        ("replace", [text, from, to]) if is_modest(text, to) => text.replace(*from, to),
        ("replace_regex", [text, pattern, to]) if is_modest(text, to) => {
            let pattern = Regex::new(pattern).ok()?;
            pattern.replace_all(text, *to).into_owned()
        }
        ("append", [end, words]) if is_modest(words, end) => around_each(words, "", end),
        ("prepend", [start, words]) if is_modest(words, start) => around_each(words, start, ""),
        ("clean", [path]) => files::clean(path),
        ("parent_dir", [path]) => Path::new(path).parent()?.to_str()?.to_owned(),
        ("file_name", [path]) => Path::new(path).file_name()?.to_str()?.to_owned(),
        ("file_stem", [path]) => Path::new(path).file_stem()?.to_str()?.to_owned(),
        ("extension", [path]) => Path::new(path).extension()?.to_str()?.to_owned(),
        ("without_extension", [path]) => Path::new(path).with_extension("").to_str()?.to_owned(),
        _ => return None,
    })
}

fn is_modest(text: &str, insertion: &str) -> bool {
    steps::may_repeat(insertion, text.len())
}

fn around_each(words: &str, start: &str, end: &str) -> String {
    let words = words.split_whitespace();
    let words: Vec<_> = words.map(|word| [start, word, end].concat()).collect();
    words.join(" ")
}
