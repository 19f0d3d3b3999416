//! A throwaway home, and ways to put calls to guard in it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use guard::engine;
use guard::model::{Call, Decision, Invocation, Verdict};
use guard::system::{Machine, SampleHome};

pub const GUARD: &str = env!("CARGO_BIN_EXE_guard");

pub struct World(SampleHome);

impl Deref for World {
    type Target = SampleHome;

    fn deref(&self) -> &SampleHome {
        &self.0
    }
}

impl World {
    /// All worlds share one cache, so that the packs are compiled once.
    pub fn new() -> Self {
        Self(SampleHome::new().unwrap())
    }

    pub fn machine(&self) -> Machine {
        let mut machine = self.0.machine();
        machine.folders.cache = shared_cache().join("guard");
        machine
    }

    /// The text with the usual spellings of the home and of guard's folders replaced by this world's.
    pub fn localise(&self, text: &str) -> String {
        let folders = self.machine().folders;
        let text = self
            .0
            .localise(text)
            .replace("~/.cache/guard", &folders.cache.to_string_lossy());
        text.replace("/etc/guard", &folders.system.to_string_lossy())
    }

    /// A program to run in the project, with nothing of this machine's environment but `PATH`.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(&self.project)
            .env_clear()
            .envs(self.env())
            .env("XDG_CACHE_HOME", shared_cache());
        command
    }

    /// The real binary.
    pub fn guard(&self, args: &[&str]) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::from_std(self.program(GUARD));
        command.args(args);
        command
    }

    pub fn invocation(&self, text: &str) -> Invocation {
        Invocation::new(
            "claude",
            "Bash",
            Call::Shell(self.localise(text)),
            self.project.clone(),
        )
    }

    /// Judges shell text in this process.
    pub fn judge(&self, text: &str) -> Decision {
        engine::judge(self.invocation(text), &self.machine()).decision
    }

    #[track_caller]
    pub fn assert_verdict(&self, expected: Verdict, text: &str) {
        let decision = self.judge(text);
        assert_eq!(
            decision.verdict(),
            expected,
            "{text}\n{:#?}",
            decision.findings
        );
    }
}

fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}
