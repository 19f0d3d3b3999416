//! Each accident in `accidents.jsonl` happens, is undone, and is compared byte for byte.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::trial::{CONVERSATION, Call, Trial, fingerprint, shown};

/// guard's own folders, git's, and build output.
const NOT_COMPARED: &str =
    ".git .cache .local .config node_modules target dist build .venv __pycache__";

/// Prints what the repository holds, as a name and a value to a line.
const GIT_STATE: &str = r#"
git for-each-ref --format='%(refname)%09%(objectname)' refs/heads refs/tags refs/remotes
git stash list --format='stash %H%x09kept'
git ls-files --stage | awk '{print "staged " $4 " " $3 "\t" $1 " " $2}'
git rev-list --all --objects $(git stash list --format=%H) | awk '{print "object " $1 "\tkept"}'
test -d .git && printf 'HEAD\t%s\n' "$(cat .git/HEAD)"
"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Accident {
    id: String,
    kind: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Which of the files are committed.
    #[serde(default)]
    commit: Vec<String>,
    #[serde(default)]
    setup: Vec<Vec<String>>,
    /// The last call does the damage. What the person does after it must stay.
    steps: Vec<Step>,
    /// How many of the last calls are taken back, if more than one.
    undos: Option<usize>,
    /// A command that must succeed after the undo.
    check: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    Shell { command: String },
    Tool { tool: String, input: Value },
    PersonWrites { person: BTreeMap<String, String> },
    PersonRuns { person_runs: String },
}

impl Step {
    fn call(&self) -> Option<Call> {
        match self {
            Self::Shell { command } => Some(Call::shell(command)),
            Self::Tool { tool, input } => Some(Call {
                conversation: CONVERSATION.to_owned(),
                tool: tool.clone(),
                input: input.clone(),
            }),
            Self::PersonWrites { .. } | Self::PersonRuns { .. } => None,
        }
    }
}

type State = BTreeMap<String, String>;

fn accidents() -> Vec<Accident> {
    let rows = include_str!("accidents.jsonl").lines();
    rows.map(|row| serde_json::from_str(row).unwrap()).collect()
}

fn state(trial: &Trial) -> State {
    let home = &trial.world.home;
    let is_compared = |found: &walkdir::DirEntry| {
        !NOT_COMPARED
            .split(' ')
            .any(|name| found.file_name() == name)
    };
    let mut state = State::new();
    for found in WalkDir::new(home)
        .into_iter()
        .filter_entry(is_compared)
        .flatten()
    {
        let name = found.path().strip_prefix(home).unwrap();
        if found.path().symlink_metadata().is_ok() {
            state.insert(name.display().to_string(), fingerprint(found.path()));
        }
    }
    for row in String::from_utf8_lossy(&trial.shell(GIT_STATE).stdout).lines() {
        let (name, value) = row.split_once('\t').unwrap();
        state.insert(name.to_owned(), value.to_owned());
    }
    state
}

fn missing(wanted: &State, found: &State) -> Vec<String> {
    let is_missing = |name: &&String| found.get(*name) != wanted.get(*name);
    wanted.keys().filter(is_missing).cloned().collect()
}

fn prepare(accident: &Accident) -> Trial {
    let trial = Trial::new();
    for (name, text) in &accident.files {
        trial.write(name, text);
        if text.starts_with("#!") {
            let file = trial.world.project.join(name);
            fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    for name in &accident.commit {
        trial.person_runs(&format!("git add -f {name} && git commit -qm State {name}"));
    }
    for words in &accident.setup {
        let output = trial.program(&words[0]).args(&words[1..]).output().unwrap();
        assert!(output.status.success(), "{words:?}: {}", shown(&output));
    }
    trial
}

/// Takes the steps, and gives what must be there after the undo.
fn play(trial: &Trial, accident: &Accident, has_after_event: bool) -> State {
    let mut calls_left = accident.steps.iter().filter_map(Step::call).count();
    let mut wanted = State::new();
    for step in &accident.steps {
        if let Some(call) = step.call() {
            if calls_left == accident.undos.unwrap_or(1) {
                wanted = state(trial);
            }
            calls_left -= 1;
            trial.begin(&call);
            if has_after_event {
                trial.after(&call);
            }
            continue;
        }
        let before = state(trial);
        if let Step::PersonWrites { person } = step {
            for (name, text) in person {
                trial.write(name, text);
            }
        }
        if let Step::PersonRuns { person_runs } = step {
            trial.person_runs(person_runs);
        }
        let after = state(trial);
        for name in missing(&before, &after) {
            wanted.remove(&name);
        }
        for name in missing(&after, &before) {
            wanted.insert(name.clone(), after[&name].clone());
        }
    }
    wanted
}

fn outcome(accident: &Accident, has_after_event: bool) -> Result<(), String> {
    let trial = prepare(accident);
    let wanted = play(&trial, accident, has_after_event);
    let passes_check = || {
        accident
            .check
            .as_ref()
            .is_none_or(|check| trial.shell(check).status.success())
    };
    if missing(&wanted, &state(&trial)).is_empty() && passes_check() {
        return Err("it destroys nothing".to_owned());
    }
    let mut said = String::new();
    for _ in 0..accident.undos.unwrap_or(1) {
        let output = trial.guard(&["undo", "--yes"]).output().unwrap();
        said += &shown(&output);
        if !output.status.success() {
            return Err(format!("the undo failed\n{said}"));
        }
    }
    let lost = missing(&wanted, &state(&trial));
    if !lost.is_empty() {
        return Err(format!("{lost:?} did not come back\n{said}"));
    }
    if !passes_check() {
        return Err(format!("its check fails\n{said}"));
    }
    let fsck = trial.shell("test ! -d .git || git fsck --no-dangling");
    if !fsck.status.success() {
        return Err(format!("{}\n{said}", shown(&fsck)));
    }
    Ok(())
}

#[track_caller]
fn assert_undone(accidents: &[Accident], has_after_event: bool) {
    assert!(!accidents.is_empty());
    let mut failures = String::new();
    for accident in accidents {
        let result = std::panic::catch_unwind(|| outcome(accident, has_after_event));
        if let Err(cause) = result.unwrap_or_else(|_| Err("see the panic above".to_owned())) {
            failures += &format!("{}: {cause}\n", accident.id);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[track_caller]
fn assert_kinds_undone(kinds: &[&str]) {
    let mut chosen = accidents();
    chosen.retain(|accident| kinds.contains(&accident.kind.as_str()));
    assert_undone(&chosen, true);
}

#[test]
fn what_a_call_names_comes_back() {
    assert_kinds_undone(&["named", "sweeping", "outside"]);
}

#[test]
fn what_git_dropped_comes_back() {
    assert_kinds_undone(&["git"]);
}

#[test]
fn ignored_data_and_what_a_program_destroyed_come_back() {
    assert_kinds_undone(&["opaque", "ignored"]);
}

#[test]
fn later_work_stays() {
    assert_kinds_undone(&["later"]);
}

/// Every fourth accident, to keep the suite quick. Without the event, guard cannot tell a call's
/// changes from a person's later ones to the same repository.
#[test]
fn a_hook_line_with_no_after_event_gets_undo_too() {
    let mut chosen: Vec<_> = accidents().into_iter().step_by(4).collect();
    chosen.retain(|accident| accident.kind != "later" || accident.undos.is_some());
    assert_undone(&chosen, false);
}
