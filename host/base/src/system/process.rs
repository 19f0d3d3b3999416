//! Which processes are running, and which of them are coding agents.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod macos;

use std::path::Path;

pub use crate::catalogue::agents::named as agent_named;

const INTERPRETERS: [&str; 11] = [
    "node", "nodejs", "bun", "deno", "python", "perl", "ruby", "sh", "bash", "dash", "zsh",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// When it started, in the system's own words, which tells it from a later process with its id.
    pub started: String,
    pub argv: Vec<String>,
}

/// The processes above this one, nearest first.
pub fn ancestors() -> impl Iterator<Item = Process> {
    std::iter::successors(
        Process::with_id(std::os::unix::process::parent_id()),
        |child| Process::with_id(child.parent),
    )
}

/// The nearest agent above this process.
pub fn agent_above() -> Option<&'static str> {
    ancestors().find_map(|process| process.agent())
}

impl Process {
    /// The agent that this process is, whether it is a binary or a script under an interpreter.
    pub fn agent(&self) -> Option<&'static str> {
        let program = self.program()?;
        let is_script = self.argv.first().is_some_and(|first| first != program);
        let package = || {
            program
                .rsplit_once("node_modules/")?
                .1
                .split('/')
                .find(|name| !name.starts_with('@'))
        };
        match agent_named(stem(program)) {
            None if is_script => agent_named(package()?),
            agent => agent,
        }
    }

    /// Its binary as it was spelled, or the script that its interpreter runs.
    pub fn program(&self) -> Option<&str> {
        let (program, args) = self.argv.split_first()?;
        if !INTERPRETERS
            .contains(&stem(program).trim_end_matches(|last: char| last.is_ascii_digit()))
        {
            return Some(program);
        }
        args.iter()
            .take_while(|arg| *arg != "-c")
            .find(|arg| !arg.starts_with('-'))
            .map(String::as_str)
    }
}

fn stem(path: &str) -> &str {
    Path::new(path)
        .file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(argv: &str) -> Option<&'static str> {
        Process {
            id: 2,
            parent: 1,
            started: String::new(),
            argv: argv.split(' ').map(str::to_owned).collect(),
        }
        .agent()
    }

    #[test]
    fn an_agent_is_known_as_a_binary_a_script_or_a_package() {
        assert_eq!(agent("/opt/bin/claude.exe --resume"), Some("claude"));
        assert_eq!(
            agent("node --max-old-space-size=8192 /usr/bin/gemini"),
            Some("gemini")
        );
        assert_eq!(
            agent("node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"),
            Some("claude")
        );
        assert_eq!(
            agent("/usr/bin/python3.12 /home/a/.local/bin/aider"),
            Some("aider")
        );
    }

    #[test]
    fn mentioning_an_agent_does_not_make_one() {
        for argv in [
            "vim claude",
            "node /home/a/claude/server.js",
            "bash -c codex",
            "/usr/share/cursor/cursor",
            "",
        ] {
            assert_eq!(agent(argv), None, "{argv}");
        }
    }

    #[test]
    fn an_argument_with_a_space_stays_whole() {
        let mut child = std::process::Command::new("/bin/sh")
            .args(["-c", "echo; read line", "/My Tools/claude"])
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        // Its first output shows that it has started.
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        let process = Process::with_id(child.id());
        child.wait().unwrap();
        assert_eq!(process.unwrap().argv[3], "/My Tools/claude");
    }

    #[test]
    fn the_first_ancestor_is_the_parent() {
        assert_eq!(
            ancestors().next().unwrap().id,
            std::os::unix::process::parent_id()
        );
    }
}
