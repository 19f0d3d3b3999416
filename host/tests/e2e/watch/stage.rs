//! A private tmux server, its panes, and watchers of it.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::{NamedTempFile, TempDir};

use crate::support::{GUARD, World};

const STAND_IN: &str = "#!/bin/sh\nstty raw -echo opost\ncat > \"$HOME/keys$TMUX_PANE\"\n";
/// A key that no watcher sends, behind which all of theirs have arrived.
const FLUSH: &str = "~";

#[track_caller]
pub fn wait_until(what: impl Fn() -> String, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(240);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain for {}", what());
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub struct Stage {
    pub world: World,
    /// Apart from the world, since a socket's path must be short.
    sockets: TempDir,
}

impl Stage {
    pub fn new() -> Self {
        Self {
            world: World::new(),
            sockets: TempDir::new_in("/tmp").unwrap(),
        }
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = self.world.program(program);
        let path = format!(
            "{}:{}",
            self.world.home.join("bin").display(),
            std::env::var("PATH").unwrap()
        );
        command
            .env("TMUX_TMPDIR", self.sockets.path())
            .env("PATH", path);
        command
    }

    #[track_caller]
    pub fn tmux(&self, args: &[&str]) -> String {
        let output = self
            .program("tmux")
            .args(["-u", "-f", "/dev/null"])
            .args(args)
            .output()
            .unwrap();
        assert!(output.status.success(), "{args:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout)
            .trim_end()
            .to_owned()
    }

    pub fn script(&self, path: &str, text: &str) -> String {
        self.world.write(path, text).unwrap();
        let path = self.world.home.join(path);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    /// A command that runs a stand-in of this name.
    pub fn stand_in(&self, name: &str) -> String {
        format!("sh {}", self.script(&format!("stand-ins/{name}"), STAND_IN))
    }

    /// A session of its own, in which a stand-in of this name shows this screen.
    pub fn pane(&self, name: &str, screen: &str) -> Pane<'_> {
        self.pane_from(
            &["new-session", "-x80", "-y40"],
            &self.stand_in(name),
            screen,
        )
    }

    pub fn pane_from(&self, how: &[&str], command: &str, screen: &str) -> Pane<'_> {
        let made = self.tmux(&[how, &["-dPF", "#{pane_id} #{pane_tty}", command]].concat());
        let (id, terminal) = made.split_once(' ').unwrap();
        let keys = self.world.home.join(format!("keys{id}"));
        wait_until(|| format!("the stand-in in {id}"), || keys.exists());
        let pane = Pane {
            stage: self,
            id: id.to_owned(),
            terminal: terminal.into(),
            keys,
        };
        pane.show(screen);
        pane
    }

    pub fn watch(&self, flags: &[&str]) -> Watcher {
        Watcher::start(
            self.program(GUARD)
                .args(["watch", "-v", "-i", "200ms"])
                .args(flags),
        )
    }

    pub fn end_server(&self) {
        let _ = self.program("tmux").arg("kill-server").output();
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.end_server();
    }
}

pub struct Pane<'a> {
    stage: &'a Stage,
    pub id: String,
    pub terminal: PathBuf,
    keys: PathBuf,
}

impl Pane<'_> {
    /// Clears the screen and draws this on it.
    pub fn show(&self, screen: &str) {
        self.print(&format!(
            "\x1b[H\x1b[2J{}",
            self.stage.world.localise(screen.trim_end())
        ));
    }

    /// Returns once tmux has drawn it, which the title shows.
    pub fn print(&self, text: &str) {
        let title = jiff::Timestamp::now().as_nanosecond().to_string();
        let mut terminal = OpenOptions::new()
            .write(true)
            .custom_flags(nix::libc::O_NOCTTY)
            .open(&self.terminal)
            .unwrap();
        terminal
            .write_all(format!("{text}\x1b]2;{title}\x07").as_bytes())
            .unwrap();
        wait_until(
            || text.to_owned(),
            || {
                self.stage
                    .tmux(&["display", "-pt", &self.id, "#{pane_title}"])
                    == title
            },
        );
    }

    /// Every key that it has been sent so far.
    pub fn keys(&self) -> String {
        let read = || fs::read_to_string(&self.keys).unwrap();
        let flushes = read().matches(FLUSH).count();
        self.stage.tmux(&["send-keys", "-t", &self.id, FLUSH]);
        wait_until(read, || read().matches(FLUSH).count() > flushes);
        read().replace(FLUSH, "")
    }
}

impl Drop for Pane<'_> {
    /// The next server uses the same ids.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.keys);
    }
}

pub struct Watcher {
    process: Child,
    output: NamedTempFile,
}

impl Watcher {
    pub fn start(command: &mut Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || File::options().append(true).open(&output).unwrap();
        Self {
            process: command.stdout(file()).stderr(file()).spawn().unwrap(),
            output,
        }
    }

    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str, times: usize) {
        wait_until(
            || format!("{times} of \"{text}\" in:\n{}", self.output()),
            || self.count(text) >= times,
        );
    }

    pub fn count(&self, text: &str) -> usize {
        self.output().matches(text).count()
    }

    /// Lets it deal with all that the panes show now.
    pub fn make_rounds(&self) {
        self.wait_for("scanning panes", self.count("scanning panes") + 3);
    }

    /// Waits until a pane's hold is over, and it could be sent another key.
    pub fn outlast_hold(&self) {
        std::thread::sleep(Duration::from_secs(5));
        self.make_rounds();
    }

    #[track_caller]
    pub fn assert_approves(&self, pane: &Pane, keys: &str) {
        let conclusion = self.conclusion(pane);
        assert!(conclusion.contains("INFO approved"), "{conclusion}");
        assert_eq!(pane.keys(), keys);
    }

    #[track_caller]
    pub fn assert_leaves(&self, pane: &Pane, rule: &str) {
        let conclusion = self.conclusion(pane);
        assert!(
            conclusion.contains("WARN") && conclusion.contains(&format!("rule={rule}")),
            "{conclusion}"
        );
        assert_eq!(pane.keys(), "");
    }

    #[track_caller]
    fn conclusion(&self, pane: &Pane) -> String {
        let is_conclusion = |line: &&str| {
            line.contains(&format!("pane={} ", pane.id)) && line.contains(" command=")
        };
        let last = || {
            self.output()
                .lines()
                .rfind(is_conclusion)
                .map(str::to_owned)
        };
        self.make_rounds();
        last().unwrap_or_else(|| panic!("nothing on {} in:\n{}", pane.id, self.output()))
    }

    /// Gives all that it said.
    pub fn stop(mut self, signal: Signal) -> String {
        kill(Pid::from_raw(self.process.id().cast_signed()), signal).unwrap();
        assert!(self.process.wait().unwrap().success());
        self.output()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
