//! Who is asked, and that nobody is asked twice.

use std::path::Path;
use std::process::Output;

use guard::agents::wiring::line;
use guard::agents::{CLAUDE, DEVIN};

use super::Shimmed;
use crate::agents::{QUESTIONABLE, shell_payload, text};
use crate::support::GUARD;

impl Shimmed {
    fn push(&self, env: &[(&str, &str)]) -> Output {
        self.command("git")
            .args(QUESTIONABLE.split(' ').skip(1))
            .envs(env.iter().copied())
            .output()
            .unwrap()
    }

    /// A stand-in agent. Its script calls `hook 0` to put the first of the calls to the hook, and so on.
    fn agent(&self, hook: &str, calls: &[&str], script: &str) -> Output {
        for (number, call) in calls.iter().enumerate() {
            self.world
                .write(
                    &format!("payload-{number}"),
                    &(CLAUDE.shell_payload)(call).to_string(),
                )
                .unwrap();
        }
        self.stand_in(
            "agent",
            &format!("hook() {{ /bin/sh -c \"$HOOK\" < ~/payload-$1 > /dev/null; }}\n{script}"),
        );
        self.command("agent").env("HOOK", hook).output().unwrap()
    }

    fn hooked_agent(&self, calls: &[&str], script: &str) -> Output {
        self.agent(
            &line::write(&CLAUDE, Path::new(GUARD)).unwrap(),
            calls,
            script,
        )
    }
}

#[test]
fn with_nobody_there_an_ask_gives_an_approval_code() {
    let shimmed = Shimmed::new();
    shimmed.assert_refused(&shimmed.push(&[("CLAUDECODE", "1")]), "guard approve ");
}

#[test]
fn the_environment_can_tighten_the_mode_but_not_relax_it() {
    let shimmed = Shimmed::new();
    shimmed.assert_refused(
        &shimmed.push(&[("GUARD_UNATTENDED", "1")]),
        "nobody is there",
    );
    shimmed.install(&["--unattended"]);
    shimmed.assert_refused(
        &shimmed.push(&[("GUARD_UNATTENDED", "0")]),
        "nobody is there",
    );
}

#[test]
fn what_the_hook_asked_about_is_not_asked_again() {
    let calls = [
        (QUESTIONABLE, QUESTIONABLE),
        (
            "git push --force origin $(pick)",
            "git push --force origin picked",
        ),
        ("rm -rf draft*", "rm -rf drafts"),
        ("git reset --hard && make", "git reset --hard"),
    ];
    for (call, runs) in calls {
        let shimmed = Shimmed::new();
        let output = shimmed.hooked_agent(&[call], &format!("hook 0; {runs}"));
        assert_eq!(
            shimmed.ran(),
            format!("{runs}\n"),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn what_the_hook_did_not_ask_about_is_judged_as_if_there_were_none() {
    let shimmed = Shimmed::new();
    let calls = [
        ("make", QUESTIONABLE),
        ("git reset --hard && make", QUESTIONABLE),
        (
            "git push --force origin one && make",
            "git push --force origin another",
        ),
        (
            "git push --force origin one && make",
            "cd ../other && git push --force origin one",
        ),
        ("rm -rf drafts $(pick)", "rm -rf drafts .env"),
    ];
    for (call, runs) in calls {
        shimmed.assert_refused(
            &shimmed.hooked_agent(&[call], &format!("hook 0; {runs}")),
            "guard approve ",
        );
    }
    let floor = shimmed.hooked_agent(&[QUESTIONABLE], "hook 0; rm ~/.config/guard/config.toml");
    shimmed.assert_refused(&floor, "floor/");
}

#[test]
fn a_question_counts_only_for_its_own_call() {
    let shimmed = Shimmed::new();
    let refused_then_hidden = format!("hook 0; hook 1; {QUESTIONABLE}");
    shimmed.assert_refused(
        &shimmed.hooked_agent(&[QUESTIONABLE, "make"], &refused_then_hidden),
        "guard approve ",
    );

    // The pause puts the two starts on different ticks of the kernel's clock.
    nix::unistd::mkfifo(
        &shimmed.world.home.join("go"),
        nix::sys::stat::Mode::S_IRWXU,
    )
    .unwrap();
    let in_background = format!(
        "(read _ < ~/go; {QUESTIONABLE}; exit) & /bin/sleep 0.1; hook 0; echo > ~/go; wait $!"
    );
    shimmed.assert_refused(
        &shimmed.hooked_agent(&[QUESTIONABLE], &in_background),
        "guard approve ",
    );

    let side_by_side = format!("hook 0; hook 1; /bin/sh -c '{QUESTIONABLE}; exit'");
    let output = shimmed.hooked_agent(&[&format!("{QUESTIONABLE}; exit"), "make"], &side_by_side);
    assert_eq!(
        shimmed.ran(),
        format!("{QUESTIONABLE}\n"),
        "{}",
        text(&output.stderr)
    );
}

#[test]
fn an_agent_that_only_pretends_to_have_a_hook_gains_nothing() {
    let shimmed = Shimmed::new();
    let pretence = format!("{} hook claude; true", shlex::try_quote(GUARD).unwrap());
    let output = shimmed.agent(
        &pretence,
        &[QUESTIONABLE],
        &format!("hook 0; {QUESTIONABLE}"),
    );
    shimmed.assert_refused(&output, "guard approve ");
}

#[test]
fn a_budget_is_charged_once_by_whichever_sees_the_command_first() {
    let shimmed = Shimmed::new();
    let rule = "[[rule]]\nid = 'pack'\nprogram = 'git'\nargs = ['repack']\nverdict = 'ask'\nmeter = 'packs'";
    shimmed
        .world
        .write(crate::policy::USER, &format!("budgets.packs = 2\n{rule}"))
        .unwrap();
    let output = shimmed.hooked_agent(
        &["git repack", "make"],
        "hook 0; git repack; hook 1; git repack; git repack",
    );
    assert!(
        text(&output.stderr).contains("config/budget-spent"),
        "{output:?}"
    );
    assert_eq!(shimmed.ran(), "git repack\ngit repack\n");
}

#[test]
fn two_hooks_and_a_shim_charge_a_call_once() {
    let shimmed = Shimmed::new();
    let rule = "[[rule]]\nid = 'pack'\nprogram = 'git'\nargs = ['repack']\nverdict = 'ask'\nmeter = 'packs'";
    let own_hook = line::write(&DEVIN, Path::new(GUARD)).unwrap();
    for (file, content) in [
        (crate::policy::USER, format!("budgets.packs = 1\n{rule}")),
        ("payload-0", shell_payload(&DEVIN, "git repack")),
        ("own-hook", own_hook),
    ] {
        shimmed.world.write(file, &content).unwrap();
    }
    let script = "hook 0; read -r HOOK < ~/own-hook; hook 0; git repack";
    let output = shimmed.hooked_agent(&[], script);
    assert_eq!(shimmed.ran(), "git repack\n", "{output:?}");
}
