//! Runs each rule's examples through the real analysis and the real sandbox, in a sample home.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use guard_analysis::agent_binary::{self, FurtherFolders};
use guard_analysis::analysis;
use guard_analysis::facts::{self, ExtraPaths, Facts};
use guard_base::catalogue::{Additions, Catalogue};
use guard_base::model::{Call, Finding, Invocation};
use guard_base::system::SampleHome;
use guard_base::system::text::printable;

use super::manifest::Rule;
use super::{Loaded, Manifest, Options, Subject, selectors};

/// How one example went.
pub struct Outcome {
    /// The rule's full id.
    pub rule: String,
    /// What is wrong, if anything.
    pub failure: Option<String>,
    /// The time spent in the pack, if the example concerned it.
    pub cost: Option<Duration>,
}

/// What a rule printed with `debug!` on one of its examples. All of it is printable.
#[non_exhaustive]
pub struct DebugOutput {
    /// The rule's full id.
    pub rule: String,
    pub example: String,
    pub lines: Vec<String>,
}

pub fn run(manifest: &Manifest, loaded: &Loaded) -> anyhow::Result<Vec<Outcome>> {
    run_with_entries(manifest, &Additions::default(), loaded)
}

/// The same for a pack that adds to the catalogue. Each example is judged without its entries, and then with them.
pub fn run_with_entries(
    manifest: &Manifest,
    additions: &Additions,
    loaded: &Loaded,
) -> anyhow::Result<Vec<Outcome>> {
    let (outcomes, _) = run_for_author(manifest, additions, loaded)?;
    Ok(outcomes)
}

/// The same, with the debug output of each example that has any.
pub fn run_for_author(
    manifest: &Manifest,
    additions: &Additions,
    loaded: &Loaded,
) -> anyhow::Result<(Vec<Outcome>, Vec<DebugOutput>)> {
    let trial = Trial {
        manifest,
        additions,
        loaded,
        selectors: selectors::table(manifest),
        home: SampleHome::new()?,
        debug_lines: RefCell::default(),
    };
    let mut outcomes = Vec::new();
    let mut outputs = Vec::new();
    for rule in &manifest.rules {
        for (examples, must_fire) in [(&rule.fires, true), (&rule.passes, false)] {
            for example in examples {
                outcomes.push(trial.outcome(rule, example, must_fire));
                let lines = trial.debug_lines.take();
                if !lines.is_empty() {
                    outputs.push(DebugOutput {
                        rule: manifest.full_id(rule),
                        example: printable(example, 200),
                        lines,
                    });
                }
            }
        }
    }
    Ok((outcomes, outputs))
}

/// Fails with a line for each example that went wrong.
pub fn ensure_passed(outcomes: &[Outcome]) -> anyhow::Result<()> {
    const MAX_SHOWN: usize = 50;
    let mut lines = Vec::new();
    for outcome in outcomes {
        if let Some(failure) = &outcome.failure {
            lines.push(format!("\n  {}: {failure}", outcome.rule));
        }
    }
    let shown = lines[..lines.len().min(MAX_SHOWN)].concat();
    ensure!(
        lines.is_empty(),
        "{} of its {} examples failed:{shown}",
        lines.len(),
        outcomes.len()
    );
    Ok(())
}

/// An example as a call in the sample's project: shell text, or `@Tool {"its": "input"}`.
pub fn invocation(home: &SampleHome, example: &str) -> anyhow::Result<Invocation> {
    let example = home.localise(example);
    let (tool, call) = match example.strip_prefix('@') {
        None => ("Bash", Call::Shell(example.clone())),
        Some(rest) => {
            let (tool, input) = rest.split_once(' ').unwrap_or((rest, "{}"));
            (
                tool,
                Call::from_claude_tool(
                    tool,
                    serde_json::from_str(input).context("its input is not JSON")?,
                )?,
            )
        }
    };
    Ok(Invocation::new("claude", tool, call, home.project.clone()))
}

struct Trial<'a> {
    manifest: &'a Manifest,
    additions: &'a Additions,
    loaded: &'a Loaded,
    selectors: String,
    home: SampleHome,
    /// What the rule under trial printed in the latest run.
    debug_lines: RefCell<Vec<String>>,
}

/// What one rule made of one call.
struct Reaction {
    was_picked: bool,
    finding: Option<Finding>,
    cost: Option<Duration>,
}

impl Reaction {
    fn failure(&self, must_fire: bool) -> Option<String> {
        match &self.finding {
            Some(finding) if !must_fire => {
                Some(format!("must pass, but says \"{}\"", finding.reason))
            }
            None if must_fire && self.was_picked => Some("must fire, but found nothing".to_owned()),
            None if must_fire => {
                Some("must fire, but its programs and effects pick no command".to_owned())
            }
            _ => None,
        }
    }
}

impl Trial<'_> {
    fn outcome(&self, rule: &Rule, example: &str, must_fire: bool) -> Outcome {
        let (failure, cost) = match self.reaction(rule, example) {
            Ok(reaction) => (reaction.failure(must_fire), reaction.cost),
            Err(error) => (Some(format!("failed ({error:#})")), None),
        };
        let with_example = |failure: String| {
            format!(
                "{} on: {}",
                printable(&failure, 400),
                printable(example, 200)
            )
        };
        Outcome {
            rule: self.manifest.full_id(rule),
            failure: failure.map(with_example),
            cost,
        }
    }

    fn reaction(&self, rule: &Rule, example: &str) -> anyhow::Result<Reaction> {
        let reaction = self.reaction_with(None, rule, example)?;
        if reaction.finding.is_some() || self.additions.is_empty() {
            return Ok(reaction);
        }
        self.reaction_with(Some(self.additions), rule, example)
    }

    fn reaction_with(
        &self,
        additions: Option<&Additions>,
        rule: &Rule,
        example: &str,
    ) -> anyhow::Result<Reaction> {
        let name = &self.manifest.name;
        let settings = self
            .home
            .localise(rule.example_settings.as_deref().unwrap_or_default());
        let settings = settings
            .parse()
            .context("its example settings are not TOML")?;
        let options = Options {
            settings: [(name.clone(), settings)].into(),
            ..Options::default()
        };
        let invocation = Invocation {
            unattended: rule.only_unattended,
            ..invocation(&self.home, example)?
        };
        let subject = Rc::new(self.subject(invocation, additions));

        let checks = selectors::pick(name, &self.selectors, &subject, &options);
        if checks.is_empty() {
            return Ok(Reaction {
                was_picked: false,
                finding: None,
                cost: None,
            });
        }
        let start = Instant::now();
        let manifest = || Ok(self.manifest.clone());
        let settings = options.settings.get(name);
        let mut lines = Vec::new();
        let findings =
            self.loaded
                .findings(&subject, settings, &checks, Some(&mut lines), manifest);
        lines.retain(|line| checks[line.check].rule == rule.id);
        *self.debug_lines.borrow_mut() = lines.into_iter().map(|line| line.text).collect();
        let findings = findings?;
        Ok(Reaction {
            cost: Some(start.elapsed()),
            was_picked: checks.iter().any(|check| check.rule == rule.id),
            finding: findings
                .into_iter()
                .find(|finding| finding.rule == self.manifest.full_id(rule)),
        })
    }

    fn subject(&self, invocation: Invocation, additions: Option<&Additions>) -> Subject {
        let machine = self.home.machine();
        let mut analysis =
            analysis::analyse_with(Catalogue { additions }, &invocation, &machine, &|_, _| None);
        let project = facts::project_root(&invocation, &machine);
        agent_binary::note_agents(&mut analysis, &machine, &project, FurtherFolders::default());
        let mut facts = Facts::new(&machine, project, ExtraPaths::default()).at_example_time();
        if let Some(additions) = additions {
            facts = facts.with_secret_names(additions.secret_names.clone());
        }
        Subject {
            invocation,
            analysis,
            facts,
        }
    }
}
