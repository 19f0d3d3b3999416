//! Plays Claude Code in a throwaway home: a hook, the call, and the hook after it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::policy::USER;
use crate::policy::undo::NO_RESERVE;
use crate::support::{GUARD, World};
use crate::unprivileged;

pub const CONVERSATION: &str = "first-conversation";
pub const NOTES: &str = "the only copy of project/notes.txt\n";
pub const PLAN: &str = "the only copy of project/drafts/plan.md\n";

/// The packs are compiled once. Each home gets a copy, since `nobody` cannot read the shared cache.
static COMPILED_PACKS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let world = World::new();
    world.guard(&["init", "claude"]).assert().success();
    let (bundled, _) = guard::packs::inventory(&world.machine());
    let mut files = files_below(&world.machine().folders.cache.join("packs"));
    files.retain(|file| {
        let name = file.file_name().unwrap().to_string_lossy();
        name.ends_with(".cwasm") && bundled.iter().any(|pack| name.starts_with(pack.sha256()))
    });
    files
});

pub struct Trial {
    pub world: World,
    guard: PathBuf,
}

/// One tool call of one conversation.
pub struct Call {
    pub conversation: String,
    pub tool: String,
    pub input: Value,
}

impl Call {
    pub fn shell(line: &str) -> Self {
        Self::of(CONVERSATION, line)
    }

    pub fn of(conversation: &str, line: &str) -> Self {
        Self {
            conversation: conversation.to_owned(),
            tool: "Bash".to_owned(),
            input: json!({"command": line}),
        }
    }
}

/// What the hook said before a call.
#[derive(Debug)]
pub struct Reply {
    /// `deny`, `ask`, or `pass` for a call that goes ahead with or without a warning.
    pub decision: &'static str,
    pub text: String,
}

impl Trial {
    pub fn new() -> Self {
        let world = World::new();
        for name in [
            "project/notes.txt",
            "project/drafts/plan.md",
            "project/.env",
            ".bashrc",
            "Documents/thesis.txt",
        ] {
            world
                .write(name, &format!("the only copy of {name}\n"))
                .unwrap();
        }
        let git_config =
            "[user]\nname = dev\nemail = dev@example.com\n[maintenance]\nauto = false\n";
        world.write(".gitconfig", git_config).unwrap();
        world.write(USER, NO_RESERVE).unwrap();

        let cache = world.home.join(".cache/guard/packs");
        fs::create_dir_all(&cache).unwrap();
        for pack in COMPILED_PACKS.iter() {
            // Another test may be replacing the entry, and then this home compiles its own.
            let _ = fs::copy(pack, cache.join(pack.file_name().unwrap()));
        }
        let guard = binary_for_everyone(&world);
        Self { world, guard }
    }

    /// Adds lines under `[undo]` in the user's config.
    pub fn configure(&self, lines: &str) {
        self.world
            .write(USER, &format!("{NO_RESERVE}{lines}\n"))
            .unwrap();
    }

    pub fn store(&self) -> PathBuf {
        guard::undo::folder(&self.world.machine())
    }

    pub fn write(&self, name: &str, text: &str) {
        self.world.write(&format!("project/{name}"), text).unwrap();
    }

    /// A file of the project, if it is there.
    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.world.project.join(name)).ok()
    }

    /// Runs in the project, or in the home once that is gone.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.world.program(program);
        command
            .env_remove("XDG_CACHE_HOME")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.world.home)
            .env("CLAUDE_PROJECT_DIR", &self.world.project)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !self.world.project.is_dir() {
            command.current_dir(&self.world.home);
        }
        unprivileged::confine(&mut command, &self.world);
        command
    }

    pub fn guard(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.guard);
        command.args(args);
        command
    }

    /// The same with no file allowed to grow past a few blocks, which fails writes as a full disk does.
    pub fn guard_on_a_full_disk(&self, args: &[&str]) -> Command {
        let mut command = self.program("sh");
        command
            .args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$@""#, "-"])
            .arg(&self.guard)
            .args(args);
        command
    }

    pub fn shell(&self, line: &str) -> Output {
        let mut bash = self.program("bash");
        bash.args(["--norc", "-c", line]).output().unwrap()
    }

    /// What a person types, which no hook sees.
    #[track_caller]
    pub fn person_runs(&self, line: &str) -> String {
        let output = self.shell(line);
        assert!(output.status.success(), "{line}: {}", shown(&output));
        shown(&output)
    }

    pub fn payload(&self, event: &str, call: &Call) -> String {
        let payload = json!({
            "hook_event_name": event,
            "session_id": call.conversation,
            "cwd": self.world.project,
            "permission_mode": "default",
            "tool_name": call.tool,
            "tool_input": call.input,
        });
        self.world.localise(&payload.to_string())
    }

    pub fn before(&self, call: &Call) -> Reply {
        self.before_through(self.guard(&["hook", "claude"]), call)
    }

    pub fn before_through(&self, mut hook: Command, call: &Call) -> Reply {
        let output = feed(&mut hook, &self.payload("PreToolUse", call));
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let decision = match reply["hookSpecificOutput"]["permissionDecision"].as_str() {
            _ if !output.status.success() => "deny",
            Some("deny") => "deny",
            Some("ask") => "ask",
            _ => "pass",
        };
        Reply {
            decision,
            text: shown(&output),
        }
    }

    /// The notice, or nothing.
    pub fn after(&self, call: &Call) -> String {
        let mut hook = self.guard(&["hook", "claude", "--after"]);
        let output = feed(&mut hook, &self.payload("PostToolUse", call));
        assert!(output.status.success(), "{output:?}");
        shown(&output)
    }

    /// Announces a call, says yes to any ask, and carries it out. No event follows.
    #[track_caller]
    pub fn begin(&self, call: &Call) {
        let reply = self.before(call);
        assert_ne!(reply.decision, "deny", "{}: {}", call.input, reply.text);
        let field = |name: &str| self.world.localise(call.input[name].as_str().unwrap());
        if call.tool == "Bash" {
            self.shell(&field("command"));
            return;
        }
        let file = PathBuf::from(field("file_path"));
        assert!(file.starts_with(&self.world.home));
        let text = match call.tool.as_str() {
            "Write" => field("content"),
            _ => fs::read_to_string(&file)
                .unwrap()
                .replace(&field("old_string"), &field("new_string")),
        };
        fs::write(file, text).unwrap();
    }

    /// A whole call. Gives the notice.
    #[track_caller]
    pub fn make(&self, call: &Call) -> String {
        self.begin(call);
        self.after(call)
    }

    #[track_caller]
    pub fn agent_runs(&self, line: &str) -> String {
        self.make(&Call::shell(line))
    }

    /// Runs `guard undo`, checks its exit code, and gives what it printed.
    #[track_caller]
    pub fn undo(&self, args: &[&str], code: i32) -> String {
        let output = self.guard(&["undo"]).args(args).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{args:?}: {}",
            shown(&output)
        );
        shown(&output)
    }

    /// The calls that `--list` shows, newest first.
    #[track_caller]
    pub fn listed(&self) -> Vec<Value> {
        let text = self.undo(&["--list", "--json"], 0);
        let list: Value = serde_json::from_str(&text).unwrap_or_else(|_| panic!("{text}"));
        list["calls"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn latest_id(&self) -> String {
        self.listed()[0]["id"].as_str().unwrap().to_owned()
    }
}

/// The binary where it was built, or a copy if that folder is closed to other users.
fn binary_for_everyone(world: &World) -> PathBuf {
    let is_open = |path: &Path| fs::metadata(path).unwrap().mode() & 0o001 != 0;
    if !nix::unistd::geteuid().is_root() || Path::new(GUARD).ancestors().all(is_open) {
        return GUARD.into();
    }
    // A file that this process had open for writing could be busy when another thread starts it.
    let copy = world.home.with_file_name("guard");
    assert!(
        Command::new("cp")
            .arg(GUARD)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    copy
}

pub fn start(command: &mut Command, input: &str) -> Child {
    let mut child = command.spawn().unwrap();
    // The program may end without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child
}

pub fn feed(command: &mut Command, input: &str) -> Output {
    start(command, input).wait_with_output().unwrap()
}

pub fn shown(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let found = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    found
        .filter(|found| found.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// The mode of what stands at a path, with a digest of its bytes or the target of its link.
pub fn fingerprint(path: &Path) -> String {
    use sha2::{Digest, Sha256};

    let found = fs::symlink_metadata(path).unwrap();
    let content = if found.is_file() {
        hex::encode(Sha256::digest(fs::read(path).unwrap_or_default()))
    } else {
        format!("{:?}", fs::read_link(path).ok())
    };
    format!("{:o} {content}", found.mode())
}
