//! What a shim passes on, and what it refuses.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;

use super::Shimmed;
use crate::agents::{FORBIDDEN, text};
use crate::support::GUARD;

#[test]
fn arguments_streams_and_status_pass_unchanged() {
    let shimmed = Shimmed::new();
    shimmed.stand_in(
        "rm",
        "read -r line; printf '[%s]' \"$line\" \"$@\"; printf complaint >&2; exit 7",
    );
    let mut rm = assert_cmd::Command::from_std(shimmed.command("rm"));
    let output = rm
        .args([OsStr::from_bytes(b"\xff $x"), OsStr::new("")])
        .write_stdin("typed\n")
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"[typed][\xff $x][]");
    assert_eq!(
        (text(&output.stderr).as_str(), output.status.code()),
        ("complaint", Some(7))
    );

    shimmed.stand_in("rm", "kill -TERM $$");
    assert_eq!(shimmed.command("rm").status().unwrap().signal(), Some(15));
}

#[test]
#[cfg(target_os = "linux")]
fn argv_zero_and_signal_settings_pass_unchanged() {
    use std::os::unix::process::CommandExt;

    let shimmed = Shimmed::new();
    fs::remove_file(shimmed.stand_ins.join("rm")).unwrap();
    symlink("/bin/sh", shimmed.stand_ins.join("rm")).unwrap();
    shimmed
        .world
        .write("project/show", "/bin/cat /proc/$$/cmdline")
        .unwrap();
    assert_eq!(
        shimmed
            .command("rm")
            .arg0("guard")
            .arg("show")
            .output()
            .unwrap()
            .stdout,
        b"guard\0show\0"
    );

    shimmed
        .world
        .write(
            "project/show",
            "exec /bin/grep -E '^Sig(Ign|Blk)' /proc/self/status",
        )
        .unwrap();
    for traps in ["", "trap '' PIPE HUP ALRM;"] {
        let settings = |rm| {
            shimmed
                .command("/bin/sh")
                .args(["-c", &format!("{traps} {rm} show")])
                .output()
                .unwrap()
        };
        assert_eq!(
            text(&settings("rm").stdout),
            text(&settings("../bin/rm").stdout)
        );
        assert!(text(&settings("rm").stdout).contains("SigIgn"));
    }
}

#[test]
fn the_environment_cannot_move_guards_folders() {
    let shimmed = Shimmed::new();
    shimmed.assert_refused(&shimmed.forbidden().output().unwrap(), "floor/");
    let elsewhere =
        ["HOME", "XDG_CONFIG_HOME", "TMPDIR"].map(|name| (name, shimmed.world.home.join("other")));
    shimmed.assert_refused(
        &shimmed.forbidden().envs(elsewhere).output().unwrap(),
        "floor/",
    );
    shimmed.assert_refused(
        &shimmed
            .command("rm")
            .arg(shimmed.shims.join("git"))
            .output()
            .unwrap(),
        "floor/",
    );
}

#[test]
fn a_shim_never_runs_itself_or_an_earlier_wrapper() {
    let shimmed = Shimmed::new();
    let (shims, stand_ins, links) = (
        &shimmed.shims,
        &shimmed.stand_ins,
        shimmed.world.home.join("links"),
    );
    fs::create_dir(&links).unwrap();
    symlink(shims.join("git"), links.join("git")).unwrap();
    let git = |path: &[&std::path::PathBuf]| {
        let mut git = shimmed.command(links.join("git").to_str().unwrap());
        git.arg("status")
            .env("PATH", std::env::join_paths(path).unwrap())
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(git(&[stand_ins, shims, shims, &links]), Some(127));
    assert_eq!(git(&[shims, shims, &links, stand_ins]), Some(0));
    assert_eq!(shimmed.ran(), "git status\n");
}

#[test]
fn a_shim_without_its_file_refuses() {
    let shimmed = Shimmed::new();
    shimmed.world.write("shims/.guard-shims.json", "{").unwrap();
    shimmed.assert_refused(
        &shimmed.command("git").output().unwrap(),
        "guard shim install",
    );
    fs::remove_file(shimmed.shims.join(".guard-shims.json")).unwrap();
    shimmed.assert_refused(
        &shimmed.command("git").output().unwrap(),
        "guard shim install",
    );
}

#[test]
fn as_a_shell_guard_judges_the_text_inside_each_agents_wrapper() {
    let shimmed = Shimmed::new();
    let claude = |text: &str| {
        format!(
            "source ~/none.sh 2>/dev/null || true && eval '{text}' < /dev/null && pwd -P >| /tmp/cwd"
        )
    };
    let gemini = |text: &str| {
        format!(
            "shopt -u promptvars;\n(\ntrap 'jobs -p > /tmp/pids' EXIT\n{text}\n)\n__code=$?\nexit $__code"
        )
    };
    let calls = |text: &str| {
        [
            ("bash", vec!["-lc".to_owned(), text.to_owned()]),
            (
                "bash",
                vec!["-ec".to_owned(), text.to_owned(), "name".to_owned()],
            ),
            ("bash", vec!["-c".to_owned(), gemini(text)]),
            ("guard-shell", vec![claude(text)]),
        ]
    };
    for (shell, args) in calls(FORBIDDEN) {
        shimmed.assert_refused(
            &shimmed.command(shell).args(args).output().unwrap(),
            "floor/",
        );
    }
    for (shell, args) in calls("ls") {
        let output = shimmed.command(shell).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!(
        shimmed.ran().starts_with("bash -lc ls\n")
            && shimmed
                .ran()
                .ends_with(&format!("bash -c {}\n", claude("ls")))
    );
}

#[test]
fn exec_changes_only_the_path() {
    let shimmed = Shimmed::new();
    let guard = |args: &[&str]| {
        shimmed
            .world
            .guard(args)
            .env("PATH", &shimmed.stand_ins)
            .output()
            .unwrap()
    };
    let inside = text(&guard(&["exec", "--", "/usr/bin/env"]).stdout);
    let (path, rest): (Vec<_>, Vec<_>) = inside.lines().partition(|line| line.starts_with("PATH="));
    let outside = text(
        &shimmed
            .world
            .program("/usr/bin/env")
            .env_remove("PATH")
            .output()
            .unwrap()
            .stdout,
    );
    assert_eq!(rest, outside.lines().collect::<Vec<_>>());
    assert!(
        path[0].contains("/guard/shims/")
            && path[0].ends_with(&format!(":{}", shimmed.stand_ins.display()))
    );

    shimmed.assert_refused(
        &guard(&["exec", "--", "rm", "../.config/guard/config.toml"]),
        "floor/",
    );
    assert_eq!(guard(&["exec", "--", "absent"]).status.code(), Some(127));
    let nested = guard(&[
        "exec",
        "--unattended",
        "--",
        GUARD,
        "exec",
        "--",
        "git",
        "push",
        "--force",
        "origin",
        "main",
    ]);
    shimmed.assert_refused(&nested, "nobody is there");
}
