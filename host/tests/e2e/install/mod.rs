//! What comes with the binary: its version, completions, manual and manners.

mod places;
mod upgrade;

use std::fs;

use nix::pty::openpty;

use crate::agents::{QUESTIONABLE, run, succeed};
use crate::support::{GUARD, World};

#[test]
fn the_version_is_the_packages() {
    assert_eq!(
        succeed(&World::new(), &["--version"]),
        format!("guard {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn every_shell_gets_completions_and_bash_can_use_its_own() {
    let world = World::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(
            succeed(&world, &["completions", shell]).contains("unattended"),
            "{shell}"
        );
    }
    assert_eq!(run(&world, &["completions", "csh"]).0, 2);

    world
        .write("completions", &succeed(&world, &["completions", "bash"]))
        .unwrap();
    let press_tab = ". ~/completions; COMP_WORDS=(guard init cod) COMP_CWORD=2; _guard guard cod init; echo $COMPREPLY";
    assert_eq!(
        world
            .program("bash")
            .args(["-c", press_tab])
            .output()
            .unwrap()
            .stdout,
        b"codex\n"
    );
}

#[test]
fn every_page_that_the_manual_points_to_is_written() {
    let world = World::new();
    succeed(&world, &["man", "--dir", "man/man1"]);
    let overview = succeed(&world, &["man"]).replace("\\-", "-");
    let pages: Vec<_> = overview
        .lines()
        .filter_map(|line| line.strip_suffix("(1)"))
        .collect();
    assert!(pages.contains(&"guard-check"), "{overview}");
    for page in pages.into_iter().chain(["guard", "guard-pack-install"]) {
        let text =
            fs::read_to_string(world.project.join(format!("man/man1/{page}.1"))).expect(page);
        assert!(text.contains(".SH SYNOPSIS"), "{page}");
    }
}

#[test]
fn a_reader_that_has_left_causes_no_panic() {
    let world = World::new();
    for args in [
        &["completions", "zsh"][..],
        &["man"],
        &["rules"],
        &["check", "ls"],
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = world
            .program(GUARD)
            .args(args)
            .stdout(writer)
            .output()
            .unwrap();
        assert!(output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let world = World::new();
    let is_coloured_on_terminal = |no_colour: &str| {
        let terminal = openpty(None, None).unwrap();
        let mut guard = world.program(GUARD);
        guard
            .args(["check", QUESTIONABLE])
            .env("TERM", "xterm")
            .env("NO_COLOR", no_colour);
        guard.stdout(terminal.slave).status().unwrap();
        let mut first = [0];
        nix::unistd::read(&terminal.master, &mut first).unwrap();
        first == [0x1b]
    };
    assert!(is_coloured_on_terminal(""));
    assert!(!is_coloured_on_terminal("1"));

    for args in [
        &["check", QUESTIONABLE][..],
        &["rules"],
        &["pack", "list"],
        &["--help"],
    ] {
        let piped = world
            .guard(args)
            .env("TERM", "xterm")
            .output()
            .unwrap()
            .stdout;
        assert!(!piped.is_empty() && !piped.contains(&0x1b), "{args:?}");
    }
}
