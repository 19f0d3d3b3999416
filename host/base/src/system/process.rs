//! Which processes are running, and which of them are coding agents.

use std::path::Path;
use std::time::SystemTime;

/// Each agent's name, then the other names that its program or its npm package goes by.
const AGENTS: &[(&str, &[&str])] = &[
    ("claude", &["claude-code"]),
    ("codex", &[]),
    ("gemini", &["gemini-cli"]),
    ("copilot", &[]),
    ("opencode", &["opencode-ai"]),
    ("cursor", &["cursor-agent"]),
    ("cline", &[]),
    ("grok", &["grok-cli"]),
    ("aider", &[]),
    ("amp", &[]),
    ("droid", &[]),
    ("qwen", &["qwen-code"]),
    ("kiro", &["kiro-cli"]),
    ("antigravity", &["agy"]),
];

/// Editors that share a name with their agent. A terminal inside one is a person's.
const EDITORS: [&str; 3] = ["cursor", "kiro", "antigravity"];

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

/// The agent that a program or npm package of this name is, such as `gemini` for `gemini-cli`.
pub fn agent_named(program: &str) -> Option<&'static str> {
    let known = AGENTS
        .iter()
        .find(|(name, others)| *name == program || others.contains(&program));
    known
        .filter(|_| !EDITORS.contains(&program))
        .map(|(name, _)| *name)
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
        agent_named(stem(program)).or_else(|| agent_named(package().filter(|_| is_script)?))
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

#[cfg(target_os = "linux")]
impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        let read = |name| {
            Some(
                String::from_utf8_lossy(&std::fs::read(format!("/proc/{id}/{name}")).ok()?)
                    .into_owned(),
            )
        };
        // The name in brackets may hold anything, so fields are counted from its end.
        let status = read("stat")?;
        let mut fields = status.rsplit_once(')')?.1.split_whitespace();
        let (parent, started) = (fields.nth(1)?.parse().ok()?, fields.nth(17)?.to_owned());
        Some(Self {
            id,
            parent,
            started,
            argv: read("cmdline")?
                .split_terminator('\0')
                .map(str::to_owned)
                .collect(),
        })
    }

    /// Whether it runs in the process group that gets its terminal's keys.
    pub fn is_in_foreground(&self) -> bool {
        let status = std::fs::read(format!("/proc/{}/stat", self.id)).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        let fields: Vec<_> = status
            .rsplit_once(')')
            .unwrap_or_default()
            .1
            .split_whitespace()
            .collect();
        matches!(fields[..], [state, _, group, _, _, foreground, ..] if state != "T" && group == foreground)
    }

    /// Whether it is over, and only waits for its parent to collect it. In a container, none may ever do so.
    pub fn has_exited(&self) -> bool {
        let status = std::fs::read(format!("/proc/{}/status", self.id)).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n")
    }

    /// Whether it was started with this `NAME=VALUE` in its environment.
    pub fn was_started_with(&self, variable: &str) -> bool {
        let environment = std::fs::read(format!("/proc/{}/environ", self.id)).unwrap_or_default();
        environment
            .split(|&byte| byte == 0)
            .any(|entry| entry == variable.as_bytes())
    }

    /// To within the kernel's tick, and rather too early than too late.
    pub fn start_time(&self) -> Option<SystemTime> {
        const TICK: std::time::Duration = std::time::Duration::from_millis(10);
        let now = SystemTime::now();
        let uptime = std::fs::read_to_string("/proc/uptime").ok()?;
        let ticks_now: u64 = uptime.split(' ').next()?.replace('.', "").parse().ok()?;
        now.checked_sub(
            TICK * u32::try_from((ticks_now + 2).checked_sub(self.started.parse().ok()?)?).ok()?,
        )
    }

    pub fn all() -> Vec<Self> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries
            .filter_map(|entry| Self::with_id(entry.file_name().to_str()?.parse().ok()?))
            .collect()
    }
}

#[cfg(not(target_os = "linux"))]
impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        Self::listed(&["-p", &id.to_string()])
            .pop()
            .filter(|_| id != 0)
    }

    /// Here init collects every orphan at once.
    pub fn has_exited(&self) -> bool {
        false
    }

    /// Here another process's environment cannot be read reliably.
    pub fn was_started_with(&self, _variable: &str) -> bool {
        false
    }

    /// `ps` tells it only to the second, in the machine's own time zone.
    pub fn start_time(&self) -> Option<SystemTime> {
        let time = jiff::civil::DateTime::strptime("%a %b %e %T %Y", &self.started).ok()?;
        Some(
            time.to_zoned_datetime(jiff::tz::TimeZone::system())
                .ok()?
                .timestamp()
                .into(),
        )
    }

    pub fn all() -> Vec<Self> {
        Self::listed(&["-A"])
    }

    /// Whether it runs in the process group that gets its terminal's keys.
    pub fn is_in_foreground(&self) -> bool {
        let state = std::process::Command::new("/bin/ps")
            .args(["-o", "stat=", "-p", &self.id.to_string()])
            .output();
        state.is_ok_and(|state| state.stdout.contains(&b'+') && !state.stdout.contains(&b'T'))
    }

    fn listed(selection: &[&str]) -> Vec<Self> {
        let output = std::process::Command::new("/bin/ps")
            .args(["-ww", "-o", "pid=,ppid=,lstart=,args="])
            .args(selection)
            .output();
        let parse = |row: &str| {
            let mut words = row.split_whitespace();
            let (id, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            let started = words.by_ref().take(5).collect::<Vec<_>>().join(" ");
            Some(Self {
                id,
                parent,
                started,
                argv: words.map(str::to_owned).collect(),
            })
        };
        String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default())
            .lines()
            .filter_map(parse)
            .collect()
    }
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
    fn the_first_ancestor_is_the_parent() {
        assert_eq!(
            ancestors().next().unwrap().id,
            std::os::unix::process::parent_id()
        );
    }
}
