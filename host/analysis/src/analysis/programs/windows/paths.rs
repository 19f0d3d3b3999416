//! Windows paths and environment variables, as the paths of this machine that they stand for.

use crate::analysis::run::Run;
use crate::analysis::unknown::{import, is_unknown};

/// Folders at the top of a drive, and the name under which the floor knows each.
const SYSTEM_FOLDERS: [(&str, &str); 5] = [
    ("users", "/Users"),
    ("windows", "/Windows"),
    ("program files", "/Program Files"),
    ("program files (x86)", "/Program Files (x86)"),
    ("programdata", "/ProgramData"),
];

/// What Windows sets for every program. `~` is the home, and `<user>` its name.
const STANDARD_VARIABLES: [(&str, &str); 13] = [
    ("USERPROFILE", "~"),
    ("HOMEPATH", "~"),
    ("APPDATA", "C:/Users/<user>/AppData/Roaming"),
    ("LOCALAPPDATA", "C:/Users/<user>/AppData/Local"),
    ("TEMP", "/tmp"),
    ("TMP", "/tmp"),
    ("HOMEDRIVE", "C:"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", "C:/Windows"),
    ("WINDIR", "C:/Windows"),
    ("PROGRAMFILES", "C:/Program Files"),
    ("PROGRAMDATA", "C:/ProgramData"),
    ("COMSPEC", "cmd"),
];

pub fn home(run: &mut Run) -> String {
    run.var_or_unknown("HOME")
}

/// An environment variable. Windows ignores the letter case of its name.
pub fn variable(run: &mut Run, name: &str) -> String {
    let name = name.to_ascii_uppercase();
    if let Some(value) = run.var(&name) {
        return value;
    }
    if name == "USERNAME" {
        return file_name(&home(run)).to_owned();
    }
    match STANDARD_VARIABLES.iter().find(|(known, _)| *known == name) {
        Some((_, value)) => {
            let home = home(run);
            value
                .replace('~', &home)
                .replace("<user>", file_name(&home))
        }
        None => run.var_or_unknown(&name),
    }
}

/// The word that names the same file to a POSIX program.
pub fn local(run: &mut Run, path: &str) -> String {
    let is_shared = path.starts_with(r"\\") && path[2..].starts_with(char::is_alphanumeric);
    let mut path = path.replace('\\', "/");
    // `\\server\share` is a folder that we cannot look into.
    if is_shared && let Some((server, rest)) = path[2..].split_once('/') {
        return format!("{}/{rest}", run.unknown(&format!("//{server}"), ""));
    }
    // On Windows this takes names without a dot too.
    if file_name(&path) == "*.*" {
        path = path.replace("*.*", "*");
    }
    if path == "~" || path.starts_with("~/") {
        return home(run) + &path[1..];
    }
    if path.eq_ignore_ascii_case("nul") {
        return "/dev/null".to_owned();
    }
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    if has_drive(path) {
        on_drive(run, &path[..1], &path[2..])
    } else {
        path.to_owned()
    }
}

/// The same for an argument of any program, which is left alone unless it looks like a path.
pub fn local_if_path(run: &mut Run, word: &str) -> String {
    let is_in_path = |letter: char| {
        letter.is_alphanumeric() || is_unknown(letter) || "._-~*/\\".contains(letter)
    };
    let is_relative =
        word.contains('\\') && !word.starts_with('\\') && word.chars().all(is_in_path);
    let has_start = [".\\", "..\\", "~/", "~\\"]
        .iter()
        .any(|start| word.starts_with(start));
    let is_absolute = (has_drive(word) && word.len() > 2) || word == "\\" || word == "\\*";
    if is_relative || has_start || is_absolute || word == "~" {
        local(run, word)
    } else {
        word.to_owned()
    }
}

pub fn has_drive(path: &str) -> bool {
    match path.as_bytes() {
        [letter, b':'] | [letter, b':', b'/' | b'\\', ..] => letter.is_ascii_alphabetic(),
        _ => false,
    }
}

fn on_drive(run: &mut Run, drive: &str, rest: &str) -> String {
    let home = import(&run.machine().home.to_string_lossy());
    // `$env:HOMEDRIVE$env:HOMEPATH`
    if rest.starts_with(&home) {
        return rest.to_owned();
    }
    let steps: Vec<&str> = rest.split('/').filter(|step| !step.is_empty()).collect();
    let lower_case: Vec<String> = steps.iter().map(|step| step.to_lowercase()).collect();
    let lower_case: Vec<&str> = lower_case.iter().map(String::as_str).collect();
    let below = |folder: &str, skipped: usize| [&[folder], &steps[skipped..]].concat().join("/");
    match lower_case.as_slice() {
        [] => return "/".to_owned(),
        ["*"] => return "/*".to_owned(),
        ["temp" | "tmp", ..] => return below("/tmp", 1),
        ["windows", "temp", ..] => return below("/tmp", 2),
        ["users", _, "appdata", "local", "temp", ..] => return below("/tmp", 5),
        ["windows", "system32"] | ["windows", "system32", "*"] => {
            return "/Windows/System32".to_owned();
        }
        [top] | [top, "*"] => {
            if let Some((_, folder)) = SYSTEM_FOLDERS.iter().find(|(name, _)| name == top) {
                return (*folder).to_owned();
            }
        }
        _ => {}
    }
    if let ["users", _] | ["users", _, "*"] = lower_case.as_slice() {
        return below(&home, 2);
    }
    // WSL mounts each drive here.
    let mounted = format!("/mnt/{}", drive.to_ascii_lowercase());
    if run.is_folder(&mounted) {
        return below(&mounted, 0);
    }
    if let ["users", _, _, ..] = lower_case.as_slice()
        && run.exists(&format!("{home}/{}", steps[2]))
    {
        return below(&home, 2);
    }
    below(&run.unknown(&format!("{drive}:"), ""), 0)
}

/// The last step of a path.
pub fn file_name(path: &str) -> &str {
    let path = path.trim_end_matches(['/', '\\']);
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// All but the last step, which is empty for a bare name.
pub fn parent(path: &str) -> &str {
    match path.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']) {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => "",
    }
}

/// The file of this name in the same folder.
pub fn beside(path: &str, name: &str) -> String {
    match parent(path) {
        "" => name.to_owned(),
        folder => format!("{folder}/{}", file_name(name)),
    }
}

pub fn absolute(run: &Run, path: &str) -> String {
    match run.path(path) {
        Some(path) => import(&path.to_string_lossy()),
        None => path.to_owned(),
    }
}

pub fn has_wildcard(path: &str) -> bool {
    path.contains(['*', '?'])
}
