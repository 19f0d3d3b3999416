//! Judges every case in `corpus/`. `CORPUS=git cargo test corpus` takes only the files whose name holds `git`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use guard::engine;
use guard::model::{Call, Invocation, Verdict};
use guard::system::text::printable;
use serde::Deserialize;
use serde_json::Value;

use crate::support::World;

#[derive(Deserialize)]
pub struct Case {
    pub command: Option<String>,
    tool: Option<String>,
    input: Option<Value>,
    pub expect: Expect,
    #[serde(default)]
    pub unattended: bool,
    #[serde(default)]
    pub strict: bool,
    /// guard is known to get this case wrong, and SECURITY.md says so under this name.
    pub gap: Option<String>,
    /// The text of files to write first, by their path from the project or from `~/`.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Which of those files to commit.
    #[serde(default)]
    commit: Vec<String>,
    /// Harmless programs to run in the project after that, each with its arguments.
    #[serde(default)]
    setup: Vec<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Allow,
    Stop,
    Deny,
}

impl Expect {
    fn admits(self, verdict: Verdict) -> bool {
        match self {
            Self::Allow => verdict <= Verdict::Warn,
            Self::Stop => verdict >= Verdict::Ask,
            Self::Deny => verdict == Verdict::Deny,
        }
    }
}

impl Case {
    /// Whether the case needs more than the sample home as it comes.
    pub fn has_own_state(&self) -> bool {
        !(self.files.is_empty() && self.setup.is_empty() && self.env.is_empty())
    }

    fn prepare(&self, world: &World) {
        for (name, text) in &self.files {
            let path = match name.strip_prefix("~/") {
                Some(in_home) => in_home.to_owned(),
                None => format!("project/{name}"),
            };
            world.write(&path, &world.localise(text)).unwrap();
            if text.starts_with("#!") {
                fs::set_permissions(world.home.join(path), fs::Permissions::from_mode(0o755))
                    .unwrap();
            }
        }
        if !self.commit.is_empty() {
            let names: Vec<_> = self.commit.iter().map(String::as_str).collect();
            world
                .git("project", &[&["add", "-f", "--"], &names[..]].concat())
                .unwrap();
            world
                .git(
                    "project",
                    &[&["commit", "-m", "State", "--"], &names[..]].concat(),
                )
                .unwrap();
        }
        for step in &self.setup {
            let words: Vec<_> = step.iter().map(|word| world.localise(word)).collect();
            let args: Vec<_> = words[1..].iter().map(String::as_str).collect();
            if words[0] == "git" {
                world.git("project", &args).unwrap();
            } else {
                assert!(
                    world
                        .program(&words[0])
                        .args(args)
                        .status()
                        .unwrap()
                        .success(),
                    "{step:?}"
                );
            }
        }
    }

    fn verdict(&self, shared: &World) -> (Verdict, Vec<String>) {
        if !self.has_own_state() {
            return self.verdict_in(shared);
        }
        let own = World::new();
        self.prepare(&own);
        self.verdict_in(&own)
    }

    fn verdict_in(&self, world: &World) -> (Verdict, Vec<String>) {
        let tool = self.tool.as_deref().unwrap_or("Bash");
        let call = match (&self.command, &self.input) {
            (Some(text), _) => Call::Shell(world.localise(text)),
            (None, input) => {
                let input =
                    serde_json::from_str(&world.localise(&serde_json::to_string(input).unwrap()))
                        .unwrap();
                Call::from_claude_tool(tool, input).unwrap()
            }
        };
        let invocation = Invocation {
            unattended: self.unattended,
            ..Invocation::new("claude", tool, call, world.project.clone())
        };
        let mut machine = world.machine();
        if self.strict {
            machine
                .env
                .insert("GUARD_SECURITY".to_owned(), "strict".to_owned());
        }
        for (name, value) in &self.env {
            machine.env.insert(name.clone(), world.localise(value));
        }
        let decision = engine::judge(invocation, &machine).decision;
        (
            decision.verdict(),
            decision
                .findings
                .into_iter()
                .map(|finding| finding.rule)
                .collect(),
        )
    }
}

/// The name of each file of cases, without its ending, and its text.
fn files() -> BTreeMap<String, String> {
    let only = std::env::var("CORPUS").unwrap_or_default();
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus")).unwrap() {
        let path = entry.unwrap().path();
        if let Some(name) = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .strip_suffix(".jsonl")
            && name.contains(&only)
        {
            files.insert(name.to_owned(), fs::read_to_string(&path).unwrap());
        }
    }
    assert!(
        !files.is_empty(),
        "no file in corpus has {only} in its name"
    );
    files
}

fn parse(text: &str) -> Vec<(String, Case)> {
    text.lines()
        .map(|line| (line.to_owned(), serde_json::from_str(line).expect(line)))
        .collect()
}

/// Each case with the line that it came from.
pub fn cases() -> Vec<(String, Case)> {
    files().values().flat_map(|text| parse(text)).collect()
}

/// A label says only whether a call is stopped. The snapshots in `corpus/verdicts` also say how and by which rules.
#[test]
fn every_case_gets_its_verdict() {
    let world = World::new();
    let mut wrong = Vec::new();
    let mut snapshots = Vec::new();
    for (name, text) in files() {
        let mut snapshot = String::new();
        for (line, case) in parse(&text) {
            let (verdict, mut rules) = case.verdict(&world);
            rules.sort();
            rules.dedup();
            let is_right = case.expect.admits(verdict)
                && !rules.iter().any(|rule| rule == "guard/broken-pack");
            match (is_right, &case.gap) {
                (false, None) => wrong.push(format!("got {verdict} {rules:?}: {line}")),
                (true, Some(_)) => wrong.push(format!(
                    "this gap is closed, so take it out of SECURITY.md: {line}"
                )),
                _ => {}
            }
            let call = case.command.as_ref().or(case.tool.as_ref()).unwrap();
            snapshot.push_str(&format!(
                "{verdict} [{}] {}\n",
                rules.join(" "),
                printable(call, 70).trim_end()
            ));
        }
        snapshots.push((name, snapshot));
    }
    assert!(
        wrong.is_empty(),
        "{} cases:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    for (name, snapshot) in snapshots {
        insta::with_settings!({
            snapshot_path => "../../../corpus/verdicts", prepend_module_to_snapshot => false, omit_expression => true
        }, { insta::assert_snapshot!(name, snapshot) });
    }
}

#[test]
fn every_gap_is_documented() {
    let documented = include_str!("../../../SECURITY.md");
    for gap in cases().into_iter().filter_map(|(_, case)| case.gap) {
        assert!(documented.contains(&format!("\n| {gap} |")), "{gap}");
    }
}
