use rules_sdk::{Class, Command, Effect, Finding, Mark, Place, Rule, matches_any};

pub const RULE: Rule = Rule::deny("restrict-tool-paths", check)
    .doc(
        "With restrict_tool_paths on, file tools and the shell's file effects stay inside the project, on real paths. \
         System files and installed packages may be read, and scratch space used.",
    )
    .message("would reach {target}, which is not known to lie inside the project (restrict_tool_paths is on)")
    .safer("Work inside the project or a temporary folder, and spell the path out.")
    .effects(&["read", "write", "delete", "move", "permissions"])
    .only_if_set("restrict_tool_paths")
    .example_settings("restrict_tool_paths = true")
    .fires(&[
        r#"@Read {"file_path": "/home/dev/Documents/thesis.txt"}"#,
        r#"@Grep {"pattern": "x", "path": ".."}"#,
        "echo hi > ../other/notes.txt",
        "cp README.md /etc/motd",
        "grep -r password /",
    ])
    .passes(&[r#"@Read {"file_path": "src/main.py"}"#, "cat /etc/hosts", "echo hi > /tmp/out 2> /dev/null"]);

const STREAMS: &[&str] = &[
    "/dev/null",
    "/dev/std*",
    "/dev/tty",
    "/dev/fd/*",
    "/dev/pts/*",
];

/// The root holds every home, and these links lead anywhere.
const WAYS_OUT: &[&str] = &[
    "/",
    "/proc/*/root",
    "/proc/*/root/*",
    "/proc/*/cwd",
    "/proc/*/cwd/*",
];

/// Below a home, the counterparts of `/usr/lib`: other people's published code, and agents' skills.
const INSTALLED: &[&str] = &[
    "go/pkg/mod",
    ".cargo/registry",
    ".rustup/toolchains",
    ".nvm/versions",
    ".pyenv/versions",
    ".local/lib",
    ".m2/repository",
    ".gradle/caches",
    ".agents/skills",
    ".claude/skills",
    ".claude/plugins",
    ".codex/skills",
    ".codex/plugins",
    ".gemini/skills",
    ".gemini/extensions",
];

fn check(command: &Command) -> Option<Finding> {
    command
        .effects()
        .find(|effect| leaves_the_project(command, effect))
        .map(Finding::on)
}

fn leaves_the_project(command: &Command, effect: &Effect) -> bool {
    if effect.class() == Class::Execute {
        return false;
    }
    let Some(path) = effect.path() else {
        return false;
    };
    let only_reads = effect.class() == Class::Read;
    match effect.place() {
        Some(Place::Project | Place::Scratch) => false,
        _ if effect.has(Mark::Unresolved) => true,
        Some(Place::System) => {
            matches_any(WAYS_OUT, &path) || !(only_reads || matches_any(STREAMS, &path))
        }
        _ => {
            let is_installed = |path: String| INSTALLED.iter().any(|folder| lies_in(folder, &path));
            let is_scratch = command
                .settings("agent_scratch")
                .iter()
                .any(|folder| lies_in(folder, &path));
            !(is_scratch || (only_reads && effect.home_path().is_some_and(is_installed)))
        }
    }
}

fn lies_in(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
