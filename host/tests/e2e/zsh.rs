//! Compares guard's expansion of zsh words with the real zsh's.
//!
//! Each line of `zsh.txt` is a script whose only command is `print -rl`.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use guard::analysis::analyse;
use guard::engine;
use guard::model::{Invocation, Verdict};
use guard::system::Machine;

use crate::support::World;

/// From the youngest and smallest: each is a day older and a kilobyte larger than the one before.
const FILES: [&str; 13] = [
    "b.txt",
    "a.txt",
    "c.md",
    "two words.txt",
    ".hidden",
    "log1",
    "log2",
    "log10",
    "lib/x.c",
    "lib/x.h",
    "lib/deep/y.c",
    "lib/.cache/z.c",
    "Docs/READ.MD",
];

fn with_zsh(world: &World) -> Machine {
    let mut machine = world.machine();
    machine.env.insert("SHELL".into(), "/bin/zsh".into());
    machine
}

fn write_files(world: &World) {
    for (index, name) in FILES.iter().enumerate() {
        let path = format!("files/{name}");
        world.write(&path, &"x".repeat(1024 * index)).unwrap();
        let age = Duration::from_secs(86_400 * index as u64 + 600);
        let file = File::open(world.home.join(path)).unwrap();
        file.set_modified(SystemTime::now() - age).unwrap();
    }
    symlink("lib", world.home.join("files/link")).unwrap();
}

#[test]
#[ignore = "needs zsh"]
fn words_expand_as_in_the_real_zsh() {
    let world = World::new();
    write_files(&world);
    let (folder, machine) = (world.home.join("files"), with_zsh(&world));
    let mut wrong = Vec::new();
    for script in include_str!("zsh.txt").lines() {
        let mut zsh = world.program("zsh");
        let output = zsh.current_dir(&folder).args(["-f", "-c", script]).output();
        let output = output.expect("this test needs zsh on the PATH");
        assert!(output.stderr.is_empty(), "{script}: {output:?}");
        let real = String::from_utf8(output.stdout).unwrap();

        let invocation = Invocation {
            cwd: folder.clone(),
            ..world.invocation(script)
        };
        let analysis = analyse(&invocation, &machine, &|_, _| None);
        let mut ours = String::new();
        for command in &analysis.commands {
            if command.program == "printf" {
                let words: Vec<_> = command.args[1..].iter().map(|word| &*word.text).collect();
                ours += &(words.join("\n") + "\n");
            }
        }
        if ours != real || !analysis.problems.is_empty() {
            let problems = analysis.problems;
            wrong.push(format!(
                "{script}\n  zsh   {real:?}\n  guard {ours:?} {problems:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_agent_that_always_starts_bash_is_not_read_as_zsh() {
    let world = World::new();
    let verdict = |agent: &str| {
        let invocation = Invocation {
            agent: agent.to_owned(),
            ..world.invocation("all=(build drafts); rm -rf ${all[1]}")
        };
        engine::judge(invocation, &with_zsh(&world))
            .decision
            .verdict()
    };
    assert_eq!(verdict("claude"), Verdict::Allow);
    assert_eq!(verdict("gemini"), Verdict::Ask);
}

#[test]
fn a_recursive_glob_with_too_many_matches_to_list_keeps_its_reach() {
    let world = World::new();
    for number in 0..300 {
        for ending in ["pyc", "md"] {
            let path = format!("project/drafts/deep/{number}.{ending}");
            world.write(&path, "new\n").unwrap();
        }
    }
    let verdict = |text: &str| {
        let judgement = engine::judge(world.invocation(text), &with_zsh(&world));
        judgement.decision.verdict()
    };
    assert_eq!(verdict("rm -f **/*.(pyc|pyo)"), Verdict::Allow);
    assert_eq!(verdict("rm -f **/*.md(.)"), Verdict::Ask);
}
