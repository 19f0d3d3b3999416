//! `guard allow`

use std::io::Write;
use std::time::Duration;

use anyhow::{bail, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{local_time, project_here, shown, shown_path};
use crate::cli::json::write_json;
use crate::packs;
use crate::policy::allowances::{self, Allowance, Reach};
use crate::policy::{Interval, Policy, nearest, person};
use crate::system::{Machine, paths};

const LONGEST: Duration = Duration::from_hours(30 * 24);

/// Stop one rule from asking, for a while
///
/// It needs a terminal with no agent above it. With no rule, it lists what is allowed.
#[derive(clap::Args)]
pub struct Allow {
    /// Such as git/force-push
    rule: Option<String>,
    /// Only for what lies in this project and its worktrees
    #[arg(long, requires = "rule")]
    here: bool,
    /// For how long, up to 30 days
    #[arg(long = "for", value_name = "TIME", default_value = "8h", value_parser = |text: &str| Interval::try_from(text.to_owned()))]
    duration: Interval,
    /// Have the rule ask again
    #[arg(long, requires = "rule")]
    revoke: bool,
    /// Only list what is allowed
    #[arg(long, conflicts_with = "rule")]
    list: bool,
    /// List as JSON
    #[arg(long, conflicts_with = "rule")]
    json: bool,
}

impl Allow {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let now = Timestamp::now();
        let Some(rule) = self.rule else {
            return list(out, &allowances::in_force(machine, now)?, self.json);
        };
        let policy = Policy::load(machine, &project_here(machine)?, false);
        let project = if self.here {
            Some(policy.project.clone())
        } else {
            None
        };
        if self.revoke {
            let revoked = allowances::revoke(machine, &rule, project.as_deref())?;
            ensure!(
                revoked > 0,
                "{rule} is not allowed there; `guard allow --list` shows what is"
            );
            return Ok(writeln!(out, "{} asks again.", shown(&rule))?);
        }
        check_rule(&rule, &policy, machine)?;
        ensure!(
            self.duration.0 <= LONGEST,
            "an allowance lasts 30 days at most; for good, set the rule's level under [rules]"
        );
        if let Some(project) = &project {
            let is_a_project = Reach::of(project, machine).holds(&paths::real(project));
            ensure!(
                is_a_project,
                "{} is not a project; run this in the one that you mean",
                shown_path(project)
            );
        }
        person::require()?;
        let allowance = Allowance {
            rule,
            project,
            expires: now.checked_add(self.duration.0)?,
        };
        allowances::grant(machine, allowance.clone(), now)?;
        writeln!(out, "{}", described(&allowance))?;
        Ok(writeln!(
            out,
            "To end it sooner: guard allow {} --revoke",
            allowance.rule
        )?)
    }
}

fn check_rule(rule: &str, policy: &Policy, machine: &Machine) -> anyhow::Result<()> {
    if let Some(why) = policy.why_not_allowable(rule, false) {
        bail!("{rule} cannot be allowed: {why}");
    }
    let known: Vec<_> = packs::rule_ids(machine)?
        .into_iter()
        .chain(policy.own_asking_rules())
        .collect();
    if known.iter().any(|id| id == rule) {
        return Ok(());
    }
    match nearest(rule, known.iter().map(String::as_str)) {
        Some(meant) => bail!("there is no rule {rule}; did you mean {meant}?"),
        None => bail!(
            "there is no rule {rule}; give one rule as pack/rule, as `guard rules` lists them"
        ),
    }
}

fn list(out: &mut impl Write, in_force: &[Allowance], as_json: bool) -> anyhow::Result<()> {
    if as_json {
        return Ok(write_json(
            out,
            &serde_json::json!({"allowances": in_force}),
        )?);
    }
    if in_force.is_empty() {
        writeln!(out, "No rule is allowed.")?;
    }
    for allowance in in_force {
        writeln!(out, "{}", described(allowance))?;
    }
    Ok(())
}

fn described(allowance: &Allowance) -> String {
    let place = match &allowance.project {
        Some(project) => format!(
            "about what lies in {} and its worktrees",
            shown_path(project)
        ),
        None => "in any project".to_owned(),
    };
    format!(
        "{} does not ask {place} until {}",
        shown(&allowance.rule),
        local_time(allowance.expires, &TimeZone::system())
    )
}
