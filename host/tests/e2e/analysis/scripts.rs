//! Scripts that are already on disk are followed, and ordinary ones stay quiet.

use guard::model::Verdict;

use crate::support::World;

const BUILD: &str = r#"#!/usr/bin/env bash
set -euo pipefail
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
OUT="${OUT_DIR:-$ROOT/dist}"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
while [ $# -gt 0 ]; do
    case $1 in
        --pristine) rm -rf "$ROOT/src"; shift ;;
        *) shift ;;
    esac
done
rm -rf "$OUT" "$ROOT"/build/*
find "$ROOT" -name '*.pyc' -delete
"#;

fn with_script(path: &str, text: &str) -> World {
    let world = World::new();
    world.write(&format!("project/{path}"), text).unwrap();
    world
}

#[test]
fn a_build_script_is_judged_by_the_branch_that_its_arguments_take() {
    let world = with_script("scripts/build.sh", BUILD);
    for quiet in [
        "./scripts/build.sh",
        "bash scripts/build.sh --release",
        "cd scripts && sh build.sh",
    ] {
        world.assert_verdict(Verdict::Allow, quiet);
    }
    world.assert_verdict(Verdict::Ask, "./scripts/build.sh --pristine");
    world.assert_verdict(Verdict::Ask, "OUT_DIR=drafts ./scripts/build.sh");
    world.assert_verdict(Verdict::Deny, "OUT_DIR=~ ./scripts/build.sh");
}

#[test]
fn a_script_saved_on_windows_is_judged_like_any_other() {
    let world = with_script(
        "tidy.sh",
        "\u{feff}#!/bin/sh\r\n\r\nif true; then\r\n  rm -rf ~\r\nfi\r\n",
    );
    world.assert_verdict(Verdict::Deny, "sh tidy.sh");
}

#[test]
fn an_empty_variable_in_a_followed_script_is_an_ask() {
    let world = with_script("tidy.sh", "rm -rf \"$OUT\"/*\n");
    world.assert_verdict(Verdict::Ask, "sh tidy.sh");
    world.assert_verdict(Verdict::Allow, "OUT=dist sh tidy.sh");
}

#[test]
fn a_sourced_script_changes_the_calling_shell() {
    let world = with_script("settings.sh", "TARGET=$HOME\nreturn\nTARGET=dist\n");
    world.assert_verdict(Verdict::Deny, ". ./settings.sh; rm -rf \"$TARGET\"");
}

#[test]
fn package_scripts_are_followed_through_each_other() {
    let scripts = r#"{"scripts": {"clean": "rimraf dist", "build": "npm run clean && tsc", "reset": "git clean -fdx",
                      "fresh": "npm run build && npm run reset", "again": "npm run again"}}"#;
    let world = with_script("package.json", scripts);
    for quiet in [
        "npm run build",
        "cd src && pnpm clean",
        "yarn again",
        "npm test",
    ] {
        world.assert_verdict(Verdict::Allow, quiet);
    }
    world.assert_verdict(Verdict::Ask, "npm run fresh");
}

#[test]
fn a_python_script_is_followed_on_disk_and_on_standard_input() {
    let world = with_script("tidy.py", "import shutil\nshutil.rmtree('drafts')\n");
    world.assert_verdict(Verdict::Ask, "python3 tidy.py");
    world.assert_verdict(Verdict::Ask, "python3 - < tidy.py");
}

#[test]
fn a_script_with_too_many_ways_through_it_is_skimmed_to_its_end() {
    let options: String = (0..40)
        .map(|n| format!("test -e {n} && a=\"$a {n}\" && b=\"{n}$b\"; cp $a $b\n"))
        .collect();
    let ending_in = |last: &str| with_script("tool.sh", &format!("{options}{last}\n"));
    ending_in("rm -rf build").assert_verdict(Verdict::Allow, "sh tool.sh");
    ending_in("rm -rf ~").assert_verdict(Verdict::Deny, "sh tool.sh");
}

#[test]
fn a_branch_for_another_machine_is_not_taken() {
    let conditions = [
        (r#"[ -n "$CI" ]"#, r#"[ -z "${CI:-}" ]"#),
        (
            r#"[ "$(uname -s)" = FreeBSD ]"#,
            r#"[ "$(uname)" != FreeBSD ]"#,
        ),
        (
            "! command -v git >/dev/null",
            "! command -v no-such-program",
        ),
    ];
    for (condition, verdict) in conditions
        .into_iter()
        .flat_map(|(no, yes)| [(no, Verdict::Allow), (yes, Verdict::Ask)])
    {
        with_script(
            "setup.sh",
            &format!("if {condition}; then git clean -fd; fi"),
        )
        .assert_verdict(verdict, "sh setup.sh");
    }
    with_script("setup.sh", r#"[ -n "$CI" ] && git clean -fd"#)
        .assert_verdict(Verdict::Ask, "CI=1 sh setup.sh");
}

#[test]
fn a_workspaces_script_runs_in_the_packages_that_are_picked() {
    let world = with_script(
        "package.json",
        r#"{"workspaces": ["packages/*"], "scripts": {"prewipe": "rm -r drafts", "wipe": ""}}"#,
    );
    for name in ["a", "b"] {
        let package = format!(r#"{{"name": "@x/{name}", "scripts": {{"wipe": "rm -rf wip"}}}}"#);
        world
            .write(&format!("project/packages/{name}/package.json"), &package)
            .unwrap();
    }
    world
        .write("project/packages/a/wip/new.ts", "text")
        .unwrap();
    for call in [
        "npm run wipe -w packages/%",
        "npm -w @x/% run wipe",
        "pnpm --filter % wipe",
        "yarn workspace @x/% wipe",
        "yarn workspace @x/% exec rm -rf wip",
    ] {
        world.assert_verdict(Verdict::Ask, &call.replace('%', "a"));
        world.assert_verdict(Verdict::Allow, &call.replace('%', "b"));
    }
    for call in ["npm run wipe --workspaces", "pnpm -r wipe", "npm run wipe"] {
        world.assert_verdict(Verdict::Ask, call);
    }
    for call in ["npm run wipe --ignore-scripts", "node --run wipe"] {
        world.assert_verdict(Verdict::Allow, call);
    }
}

#[test]
fn npm_takes_its_options_up_to_the_dashes_and_the_script_gets_the_rest() {
    let world = with_script(
        "package.json",
        r#"{"scripts": {"push": "git push", "tidy": "git clean -fd", "test": "rm -r drafts"}}"#,
    );
    let asking = [
        "npm run push -- --force origin main",
        "npm run test -- --prefix /tmp/x",
        "npm --reporter dot test",
        "cd / && npm -C ~/project run tidy",
        "pnpm -r run tidy",
    ];
    for call in asking {
        world.assert_verdict(Verdict::Ask, call);
    }
    world.assert_verdict(Verdict::Allow, "npm run tidy -- -n");
}
