//! guard as the shell itself, and the wrappers that agents put around a command.

use std::ffi::OsString;
use std::os::unix::process::parent_id;
use std::path::Path;

use crate::agents::wiring::line::{self, Form};
use crate::agents::{self, CLAUDE};
use crate::system::paths;
use crate::system::process::{self, Process};

pub const SHELLS: [&str; 4] = ["bash", "sh", "zsh", "dash"];

/// The link for `CLAUDE_CODE_SHELL_PREFIX`, which gets shell text as its only argument.
pub const PREFIX: &str = "guard-shell";

pub fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name)
}

/// The program and arguments that a call of this shim stands for.
pub fn translate(name: &str, mut argv: Vec<OsString>) -> (String, Vec<OsString>) {
    if name != PREFIX {
        return (name.to_owned(), argv);
    }
    // Claude Code has prepared the text for the user's own shell.
    let shell = std::env::var_os("CLAUDE_CODE_SHELL")
        .or_else(|| std::env::var_os("SHELL"))
        .unwrap_or_default();
    let shell = if Path::new(&shell).ends_with("zsh") {
        "zsh"
    } else {
        "bash"
    };
    let lead: &[&str] = if argv.len() == 2 {
        &[shell, "-c"]
    } else {
        &[shell]
    };
    argv.splice(..argv.len().min(1), lead.iter().map(OsString::from));
    (shell.to_owned(), argv)
}

/// The text of a plain `-c` call, as agents make them. The analysis reads every other way to call a shell.
pub fn text<'a>(name: &str, args: &'a [OsString]) -> Option<&'a str> {
    if !is_shell(name) {
        return None;
    }
    let (text, options) = args.split_last()?;
    let options: Vec<_> = options
        .iter()
        .map(|option| option.to_str())
        .collect::<Option<_>>()?;
    let is_plain = |option: &&str| {
        matches!(
            *option,
            "-c" | "-lc" | "-l" | "--login" | "--norc" | "--noprofile"
        )
    };
    let takes_text = options.iter().any(|option| matches!(*option, "-c" | "-lc"));
    if !takes_text || !options.iter().all(is_plain) {
        return None;
    }
    text.to_str()
}

/// Whether the text is guard's own hook line, or Claude Code's recording of the user's shell setup.
/// Neither is a model's command, and refusing either would stop the agent altogether.
pub fn is_housekeeping(text: &str) -> bool {
    let is_hook_line = |agent| line::recognise(agent, text) == Some(Form::Standard);
    let runs_this_guard = || {
        let program = shlex::Shlex::new(line::unmarked(text)).next()?;
        Some(paths::real(Path::new(&program)) == paths::own_binary().ok()?)
    };
    let comes_from_claude =
        || Process::with_id(parent_id()).and_then(|parent| parent.agent()) == Some(CLAUDE.name);
    if text.contains(" hook ")
        && agents::ALL.into_iter().any(is_hook_line)
        && runs_this_guard() == Some(true)
    {
        return true;
    }
    text.starts_with("SNAPSHOT_FILE=") && comes_from_claude()
}

/// The model's own command, out of Claude Code's wrapper, whose shell functions would hide what `find` does.
/// Elsewhere a model could imitate the wrapper, so there the text is judged whole, as other agents' wrappers are.
pub fn unwrap(text: &str) -> String {
    match claude_command(text) {
        Some(command) if process::agent_above() == Some(CLAUDE.name) => command,
        _ => text.to_owned(),
    }
}

/// The wrapper ends with `&& eval 'COMMAND' [< /dev/null] && pwd -P >| FILE`.
fn claude_command(text: &str) -> Option<String> {
    let (body, _) = text.rsplit_once(" && pwd -P >| ")?;
    let words = shlex::split(body)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words.strip_suffix(&["<", "/dev/null"]).unwrap_or(&words) {
        [.., "&&", "eval", command] => Some((*command).to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_comes_out_of_claudes_wrapper_whole() {
        let wrap = |eval: &str| {
            format!(
                "source /s.sh || true && {{ 'eval' 'x=1'; }} && eval {eval} && pwd -P >| /t/cwd"
            )
        };
        assert_eq!(
            claude_command(&wrap(r#"'echo '"'"'a b'"'"'' < /dev/null"#)).unwrap(),
            "echo 'a b'"
        );
        let imitation = r#"'make && eval '"'"'ls'"'"' && pwd -P >| /x'"#;
        assert_eq!(
            claude_command(&wrap(imitation)).unwrap(),
            "make && eval 'ls' && pwd -P >| /x"
        );
        assert_eq!(claude_command("eval 'ls'"), None);
    }
}
