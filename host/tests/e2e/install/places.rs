//! Where package managers put the binary. `.ci/install` tries the real ones.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use crate::agents::text;
use crate::support::{GUARD, World};

const SETTINGS: &str = ".claude/settings.json";

/// A copy of guard, which a test can move about in its home.
struct Installed {
    world: World,
    binary: PathBuf,
}

impl Installed {
    fn at(place: &str) -> Self {
        let world = World::new();
        let binary = world.home.join("guard");
        // A file that this process had written could not be run while another test's child held it open.
        let copied = world.program("cp").arg(GUARD).arg(&binary).status();
        assert!(copied.unwrap().success());
        let mut installed = Self { world, binary };
        installed.move_to(place);
        installed
    }

    fn move_to(&mut self, place: &str) {
        let path = self.room_for(place);
        fs::rename(&self.binary, &path).unwrap();
        self.binary = path;
    }

    fn link(&self, place: &str, target: &Path) -> PathBuf {
        let link = self.room_for(place);
        symlink(target, &link).unwrap();
        link
    }

    fn room_for(&self, place: &str) -> PathBuf {
        let path = self.world.home.join(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn run(&self, program: &Path, args: &[&str]) -> Output {
        self.world.program(program).args(args).output().unwrap()
    }

    /// Wires Claude Code. Gives the path that its hook runs, and what `init` said.
    fn wire(&self, program: &Path) -> (PathBuf, String) {
        let output = self.run(program, &["init", "claude"]);
        assert!(output.status.success(), "{output:?}");
        let settings = fs::read(self.world.home.join(SETTINGS)).unwrap();
        let settings: Value = serde_json::from_slice(&settings).unwrap();
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
        let words = shlex::split(line.unwrap()).unwrap();
        let said = text(&output.stdout);
        let said: Vec<_> = said.split_whitespace().collect();
        (PathBuf::from(&words[0]), said.join(" "))
    }

    fn denies(&self, program: &Path, command: &str) -> bool {
        text(&self.run(program, &["check", "--", command]).stdout).starts_with("deny floor/")
    }
}

#[test]
fn a_binary_in_a_cache_is_written_into_no_file() {
    let mut guard = Installed::at("bin/guard");
    for (place, runner) in [
        (".npm/_npx/1a2b/node_modules/package/bin/guard", "`npx`"),
        (".cache/uv/archive-v0/1a2b/bin/guard", "`uvx`"),
        ("Library/Caches/pipx/1a2b/bin/guard", "`pipx run`"),
    ] {
        guard.move_to(place);
        for args in [["init", "claude"], ["shim", "install"]] {
            let output = guard.run(&guard.binary, &args);
            assert_eq!(output.status.code(), Some(2), "{output:?}");
            assert!(text(&output.stderr).contains(runner), "{output:?}");
        }
    }
    let settings = fs::read_to_string(guard.world.home.join(SETTINGS));
    assert!(!settings.unwrap_or_default().contains("_npx"));
    let undone = guard.run(&guard.binary, &["init", "--undo", "claude"]);
    assert!(undone.status.success(), "{undone:?}");
}

#[test]
fn the_line_names_pnpms_link_and_not_its_folder_for_one_version() {
    let guard = Installed::at("pnpm/global/5/.pnpm/package@0.1.0/node_modules/package/bin/guard");
    let stored = guard.binary.ancestors().nth(2).unwrap();
    let link = guard.link("pnpm/global/5/node_modules/package", stored);
    let (hooked, said) = guard.wire(&guard.binary);
    assert_eq!(hooked, link.join("bin/guard"));
    assert!(!said.contains("Warning"), "{said}");
}

#[test]
fn a_version_managers_binary_gets_a_warning_and_its_link_for_one_shell_is_passed_over() {
    let guard = Installed::at("fnm/node-versions/v22.1.0/installation/bin/guard");
    let link = guard.link("fnm_multishells/41_17/bin/guard", &guard.binary);
    let (hooked, said) = guard.wire(&link);
    assert_eq!(hooked, guard.binary);
    assert!(said.contains("belongs to one version of Node.js"), "{said}");
}

#[test]
fn the_floor_keeps_the_link_and_the_tools_of_the_manager_that_installed_guard() {
    let guard = Installed::at("uv/tools/guard-for-agents/bin/guard");
    let link = guard.link("off-the-path/guard", &guard.binary);
    assert!(guard.denies(&link, "ln -sf /bin/true ~/off-the-path/guard"));
    assert!(guard.denies(&link, "uv tool uninstall --all"));
    assert!(!guard.denies(&link, "pipx uninstall-all"));
}
