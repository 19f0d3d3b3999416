//! Runs each rule's examples through the real analysis and the real sandbox, in a sample home.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use guard_analysis::analysis;
use guard_analysis::facts::{self, ExtraPaths, Facts};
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

pub fn run(manifest: &Manifest, loaded: &Loaded) -> anyhow::Result<Vec<Outcome>> {
    let trial = Trial {
        manifest,
        loaded,
        selectors: selectors::table(manifest),
        home: SampleHome::new()?,
    };
    let mut outcomes = Vec::new();
    for rule in &manifest.rules {
        for (examples, must_fire) in [(&rule.fires, true), (&rule.passes, false)] {
            outcomes.extend(
                examples
                    .iter()
                    .map(|example| trial.outcome(rule, example, must_fire)),
            );
        }
    }
    Ok(outcomes)
}

/// Fails with a line for each example that went wrong.
pub fn ensure_passed(outcomes: &[Outcome]) -> anyhow::Result<()> {
    const MAX_SHOWN: usize = 50;
    let line = |outcome: &Outcome| {
        Some(format!(
            "\n  {}: {}",
            outcome.rule,
            outcome.failure.as_ref()?
        ))
    };
    let lines: Vec<_> = outcomes.iter().filter_map(line).collect();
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
    loaded: &'a Loaded,
    selectors: String,
    home: SampleHome,
}

/// What one rule made of one call.
struct Reaction {
    was_picked: bool,
    finding: Option<Finding>,
    cost: Option<Duration>,
}

impl Trial<'_> {
    fn outcome(&self, rule: &Rule, example: &str, must_fire: bool) -> Outcome {
        let reaction = self.reaction(rule, example);
        let failure = match &reaction {
            Err(error) => Some(format!("failed ({error:#})")),
            Ok(Reaction {
                finding: Some(finding),
                ..
            }) => (!must_fire).then(|| format!("must pass, but says \"{}\"", finding.reason)),
            Ok(Reaction {
                was_picked: true, ..
            }) => must_fire.then(|| "must fire, but found nothing".to_owned()),
            Ok(_) => must_fire
                .then(|| "must fire, but its programs and effects pick no command".to_owned()),
        };
        Outcome {
            rule: self.manifest.full_id(rule),
            failure: failure.map(|failure| {
                format!(
                    "{} on: {}",
                    printable(&failure, 400),
                    printable(example, 200)
                )
            }),
            cost: reaction.ok().and_then(|reaction| reaction.cost),
        }
    }

    fn reaction(&self, rule: &Rule, example: &str) -> anyhow::Result<Reaction> {
        let (name, machine) = (&self.manifest.name, self.home.machine());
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
        let analysis = analysis::analyse(&invocation, &machine, &|_, _| None);
        let facts = Facts::new(
            &machine,
            facts::project_root(&invocation, &machine),
            ExtraPaths::default(),
        );
        let subject = Rc::new(Subject {
            invocation,
            analysis,
            facts,
        });

        let checks = selectors::pick(name, &self.selectors, &subject, &options);
        let start = Instant::now();
        let findings =
            self.loaded
                .findings(&subject, options.settings.get(name), &checks, || {
                    Ok(self.manifest.clone())
                })?;
        Ok(Reaction {
            cost: (!checks.is_empty()).then(|| start.elapsed()),
            was_picked: checks.iter().any(|check| check.rule == rule.id),
            finding: findings
                .into_iter()
                .find(|finding| finding.rule == self.manifest.full_id(rule)),
        })
    }
}
