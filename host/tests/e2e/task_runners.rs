//! Compares what guard finds in a justfile or a Taskfile with what `just --dry-run` and `task --dry` print.
//!
//! Every command is `step`, a program that does not exist.

use guard::engine;
use guard::model::{Class, Verdict};

use crate::support::World;

const JUSTFILE: &str = r#"
import "shared.just"
mod docs

name := "app"
out := "build" / name + ".d"
mode := if name =~ "^a" { uppercase(name) } else if name == "b" { "b" } else { "other" }
home := env("NOT_SET", home_directory())
text := '''
    one
'''
alias b := build

first: (build "debug") && last
    step first {{ trim(text) }} {{{{x}}

# Builds it.
[group("main")]
build profile="release" *flags: prepare
    @step build {{profile}} {{flags}} \
        --out={{out}} {{mode}}

    -step {{ quote("a b") }} {{ join(home, "x") }}

prepare:
    step {{ justfile_directory() }} {{ file_stem("a/b.c") }} {{ replace(name, "p", "P") }}

last target=(name + "-last"):
    step {{target}} {{ parent_directory(out) }} {{ prepend("src/", "a b") }} {{ f"<{{name}}>" && "x" || "y" }}

[arg("level", long, short="l")]
[arg("force", long="force", value="yes")]
options file level="1" force="no":
    step {{file}} {{level}} {{force}}
"#;

const TASKFILE: &str = r#"
version: '3'
includes:
  docs:
    taskfile: ./docs
    dir: ./docs
    aliases: [d]
    vars: {THEME: dark}
  flat: {taskfile: ./Flat.yml, flatten: true}
vars:
  NAME: app
  OUT: '{{.OUT | default "build"}}/{{.NAME}}'
  LIST: [one, two]
  MAP: {map: {key: value}}
  SAID: {sh: echo said}
tasks:
  default:
    deps: [prepare]
    cmds:
      - step {{.OUT}} {{.MISSING}}/x {{.SAID}} {{.MAP.key}} {{.CLI_ARGS}}
      - defer: step deferred
      - task: build
        vars: {MODE: '{{.NAME | upper}}'}
  prepare: step {{.ROOT_DIR}} {{.TASK}} {{OS}} {{joinPath .ROOT_DIR "a" ".." "b"}}
  build:
    aliases: [b]
    vars:
      MODE: '{{.MODE | default "debug"}}'
    cmds:
      - step {{if eq .MODE "debug"}}-g{{else if .MODE}}{{.MODE}}{{else}}none{{end}}
      - step {{range $i, $it := .LIST}} {{$i}}={{$it}} {{- end}} {{/* nothing */}}
      - cmd: step windows
        platforms: [windows]
      - for: {var: LIST}
        cmd: step {{printf "%s-%s" .ITEM .NAME}}
      - for: {matrix: {A: [x, y], B: [z]}}
        cmd: step {{.ITEM.A}}{{.ITEM.B}}
  run:*:*: step {{index .MATCH 1}} {{index .MATCH 0 | shellQuote}}
"#;

/// The `step` commands that guard finds for the call are those that the real tool prints, in the same order.
#[track_caller]
fn assert_agrees(world: &World, tool: &str, dry_run: &str, arguments: &str) {
    let output = world
        .program(tool)
        .arg(dry_run)
        .args(arguments.split_whitespace())
        .output()
        .unwrap_or_else(|error| panic!("this test needs `{tool}` on the PATH: {error}"));
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    let expected: Vec<_> = printed
        .lines()
        .filter_map(|line| line.split_once("step "))
        .map(|(_, words)| shlex::split(words).unwrap())
        .collect();
    assert!(!expected.is_empty(), "{printed}");

    let call = world.invocation(&format!("{tool} {arguments}"));
    let subject = engine::judge(call, &world.machine()).subject;
    let mut found = Vec::new();
    for command in &subject.analysis.commands {
        if command.program == "step" {
            let words = command.args.iter().map(|word| word.text.clone());
            found.push(words.collect::<Vec<_>>());
        }
    }
    assert_eq!(found, expected, "{tool} {arguments}");
}

fn world_with(files: &[(&str, &str)]) -> World {
    let world = World::new();
    for (name, text) in files {
        world.write(&format!("project/{name}"), text).unwrap();
    }
    world
}

#[test]
#[ignore = "needs just"]
fn just_runs_what_guard_finds() {
    for line_end in ["\n", "\r\n"] {
        let justfile = format!("set unstable\n{JUSTFILE}").replace('\n', line_end);
        let world = world_with(&[
            ("justfile", &justfile),
            ("shared.just", "shared: prepare\n\tstep shared {{name}}\n"),
            (
                "docs/mod.just",
                "html to='web':\n  step {{to}} {{source_directory()}}\n",
            ),
        ]);
        for arguments in [
            "",
            "b",
            "name=b build fast -v --all",
            "--set out there last here shared prepare",
            "--no-deps first",
            "docs",
            "docs html print",
            "docs::html",
            "./last",
            "options --force a.txt -l 3",
            "options --level=2 a.txt",
        ] {
            assert_agrees(&world, "just", "--dry-run", arguments);
        }
    }
}

#[test]
#[ignore = "needs task"]
fn task_runs_what_guard_finds() {
    let docs = "version: '3'\nvars: {SITE: site}\ntasks:\n  default:\n    cmds:\n      \
        - step {{.THEME}} {{.SITE}} {{.NAME}} {{.TASKFILE_DIR}}\n      - task: ':prepare'\n";
    for line_end in ["\n", "\r\n"] {
        let world = world_with(&[
            ("Taskfile.yml", &TASKFILE.replace('\n', line_end)),
            ("docs/Taskfile.yml", docs),
            ("Flat.yml", "version: '3'\ntasks:\n  flat: step {{.SITE}}\n"),
        ]);
        for arguments in [
            "",
            "default NAME=other -- -v x",
            "b prepare",
            "build MODE=fast",
            "run:a:b",
            "docs",
            "d:default",
            "flat",
            "-d src prepare",
        ] {
            assert_agrees(&world, "task", "--dry", arguments);
        }
    }
}

#[test]
fn a_followed_recipe_still_counts_as_unseen_code() {
    let world = world_with(&[
        ("justfile", "a:\n  true\n"),
        ("Taskfile.yml", "version: '3'\ntasks: {a: 'true'}\n"),
        ("composer.json", r#"{"scripts": {"a": "true"}}"#),
        ("tox.ini", "[testenv]\ncommands = true\n"),
        ("noxfile.py", "import nox\n"),
    ]);
    for text in ["just a", "task a", "composer a", "tox", "nox"] {
        let subject = engine::judge(world.invocation(text), &world.machine()).subject;
        let effects = &subject.analysis.commands[0].effects;
        assert!(
            effects.iter().any(|it| it.class == Class::Unknown),
            "{text}"
        );
    }
}

#[test]
fn recipes_that_lead_to_themselves_come_to_an_end() {
    let world = world_with(&[
        ("justfile", "import 'justfile'\nx := x\na: a\n  just a\n"),
        (
            "Taskfile.yml",
            "version: '3'\nincludes: {me: .}\ntasks: {a: {deps: [a], cmd: task a}}\n",
        ),
        ("composer.json", r#"{"scripts": {"a": ["@a"]}}"#),
        ("tox.ini", "[testenv]\ncommands = {[testenv]commands}\n"),
    ]);
    for text in ["just a", "task a", "composer a", "tox"] {
        world.assert_verdict(Verdict::Allow, text);
    }
}

#[test]
fn a_file_that_does_not_parse_asks_only_if_it_may_delete() {
    for (command, expected) in [("rm -rf out", Verdict::Ask), ("echo", Verdict::Allow)] {
        let broken = format!("{{ [ {command}\n");
        let world = world_with(&[
            ("justfile", &broken),
            ("Taskfile.yml", &broken),
            ("composer.json", &broken),
            ("tox.toml", &broken),
        ]);
        for text in ["just a", "task a", "composer a", "tox"] {
            world.assert_verdict(expected, text);
        }
    }
}
