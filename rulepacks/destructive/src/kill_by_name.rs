use rules_sdk::{Class, Command, Effect, Fact, Finding, Mark, Rule, matches_any};

use crate::remote_service::is_over_ssh;

pub const RULE: Rule = Rule::ask("kill-by-name", check)
    .doc(
        "Killing processes by a name that many share, such as a language's runtime, a browser or an editor, or \
         killing a coding agent. A process id, a port or a pattern that fits one job is fine.",
    )
    .message("would kill every process that fits {target}, the user's own and other agents' too")
    .safer("Kill the process by its id, or by the port that it holds: `kill $(lsof -ti :3000)`.")
    .effects(&["signal"])
    .fires(&[
        "pkill node",
        "killall -9 python3",
        "pkill -f claude",
        "kill -9 $PPID",
        "ps aux | grep python | grep -v grep | awk '{print $2}' | xargs kill -9",
    ])
    .passes(&[
        "pkill -f 'node server.js'",
        "pkill -P $$ node",
        "killall Simulator",
        "kill $(lsof -ti :3000)",
    ]);

/// In lower case, and without a version.
const SHARED_NAMES: &[&str] = &[
    "node",
    "nodejs",
    "npm",
    "npx",
    "bun",
    "deno",
    "python",
    "ruby",
    "java",
    "php",
    "perl",
    "dotnet",
    "electron",
    "chrome",
    "google chrome",
    "chromium",
    "firefox",
    "safari",
    "msedge",
    "code",
    "code helper*",
    "vim",
    "nvim",
    "emacs",
    "tmux",
    "screen",
    "ssh",
    "sh",
    "fish",
    "pwsh",
    "powershell",
    "terminal",
    "iterm",
    "docker",
    "dockerd",
    "postgres",
    "mysqld",
    "mongod",
];

fn check(command: &Command) -> Option<Finding> {
    // A container or a job's own children hold no one else's processes.
    let is_narrowed = command
        .args()
        .iter()
        .any(|arg| arg.starts_with("-P") || arg == "--parent");
    let in_container = command.has(Mark::Remote) && !is_over_ssh(command);
    if is_narrowed || in_container {
        return None;
    }
    command
        .effects_of(Class::Signal)
        .find(is_broad)
        .map(Finding::on)
}

fn is_broad(signal: &Effect) -> bool {
    let pattern = signal.target().to_lowercase().replace('_', " ");
    signal.has_fact(Fact::Agent)
        || pattern.split('|').any(|name| {
            let name = name.trim_matches(['^', '$', '(', ')', '*', '.', '\\', ' ']);
            let name = name.trim_end_matches(".exe").replace(['[', ']'], "");
            matches_any(
                SHARED_NAMES,
                name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
            )
        })
}
