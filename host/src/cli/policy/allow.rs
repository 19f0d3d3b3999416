//! `guard allow`

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::{agrees, local_time, project_here, shown, shown_path};
use crate::cli::json::write_json;
use crate::packs;
use crate::policy::allowances::{self, Bounds, Reach, Scope, Scoped, Uses};
use crate::policy::{HostPattern, Interval, Policy, nearest, person};
use crate::system::{Machine, paths};

const LONGEST: Duration = Duration::from_hours(30 * 24);
/// An allowance for every project that lasts longer is easily forgotten, so it is confirmed.
const LONGEST_UNCONFIRMED: Duration = Duration::from_hours(24);

/// Stop one rule from asking, for some hours or days
///
/// Run it in a terminal of your own: an agent may not allow anything. Without --path, --host or
/// --here, the rule stops asking in every project. With no rule, it lists what is allowed.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").args(["rule", "all"]))]
pub struct Allow {
    /// The rule that asked, such as git/force-push
    rule: Option<String>,
    /// Only for this file, or what lies in this folder; may be repeated
    #[arg(long = "path", value_name = "PATH", requires = "rule")]
    paths: Vec<PathBuf>,
    /// Only for this host, such as db.example.com or '*.example.com'; may be repeated
    #[arg(long = "host", value_name = "HOST", requires = "rule", value_parser = |text: &str| HostPattern::try_from(text.to_owned()))]
    hosts: Vec<HostPattern>,
    /// Only for what lies in this project and its worktrees
    #[arg(long, requires = "rule", conflicts_with_all = ["paths", "hosts"])]
    here: bool,
    /// For how long, up to 30 days
    #[arg(long = "for", value_name = "TIME", default_value = "8h", value_parser = |text: &str| Interval::try_from(text.to_owned()))]
    duration: Interval,
    /// Do not confirm an allowance for every project that lasts over a day
    #[arg(long, requires = "rule")]
    yes: bool,
    /// End the allowance, so that the rule asks again
    #[arg(long, requires = "which")]
    revoke: bool,
    /// With --revoke: end every allowance
    #[arg(long, requires = "revoke", conflicts_with_all = ["paths", "hosts", "here"])]
    all: bool,
    /// Only list what is allowed
    #[arg(long, conflicts_with_all = ["rule", "all"])]
    list: bool,
    /// List as JSON
    #[arg(long, conflicts_with_all = ["rule", "all"])]
    json: bool,
}

impl Allow {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        match &self.rule {
            Some(rule) if self.revoke => revoke(out, rule, &self.scope(machine)?, machine),
            Some(rule) => self.grant(out, rule, machine),
            None if self.revoke && self.all => revoke_all(out, machine),
            None if self.json => list_as_json(out, machine),
            None => list(out, machine),
        }
    }

    fn scope(&self, machine: &Machine) -> anyhow::Result<Scope> {
        if self.here {
            return Ok(Scope::Project(project_here(machine)?));
        }
        if self.paths.is_empty() && self.hosts.is_empty() {
            return Ok(Scope::Everywhere);
        }
        let mut bounds = Bounds {
            paths: Vec::new(),
            hosts: self.hosts.clone(),
        };
        for path in &self.paths {
            // A shell leaves the `~` in `--path=~/notes`.
            let path = match path.strip_prefix("~") {
                Ok(rest) => machine.home.join(rest),
                Err(_) => std::path::absolute(path).context("cannot use the current folder")?,
            };
            bounds.paths.push(paths::real(&path));
        }
        Ok(Scope::Only(bounds))
    }

    fn grant(&self, out: &mut impl Write, rule: &str, machine: &Machine) -> anyhow::Result<()> {
        let policy = Policy::load(machine, &project_here(machine)?, false);
        check_rule(rule, &policy, machine)?;
        ensure!(
            self.duration.0 <= LONGEST,
            "an allowance lasts 30 days at most; for good, set the rule's level under [rules]"
        );
        let scope = self.scope(machine)?;
        check_scope(&scope, machine)?;
        person::require()?;
        let is_wide = scope == Scope::Everywhere && self.duration.0 > LONGEST_UNCONFIRMED;
        if is_wide && !self.yes && person::typed_this_command() {
            writeln!(
                out,
                "{} would not ask in ANY project for {}.",
                shown(rule),
                self.duration
            )?;
            writeln!(out, "--path, --host and --here allow less.")?;
            ensure!(agrees(out, "Allow it everywhere?")?, "nothing was allowed");
        }

        let now = Timestamp::now();
        let allowance = Scoped {
            rule: rule.to_owned(),
            scope,
            expires: now.checked_add(self.duration.0)?,
        };
        allowances::grant_scoped(machine, allowance.clone(), now)?;
        writeln!(out, "{}", described(&allowance, machine))?;
        if let Scope::Only(bounds) = &allowance.scope {
            for path in bounds.paths.iter().filter(|path| !path.exists()) {
                writeln!(out, "Nothing is at {} yet.", shown_path(path))?;
            }
        }
        Ok(writeln!(
            out,
            "To end it sooner: guard allow {} --revoke",
            shown(rule)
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

fn check_scope(scope: &Scope, machine: &Machine) -> anyhow::Result<()> {
    match scope {
        Scope::Everywhere => {}
        Scope::Project(project) => ensure!(
            Reach::of(project, machine).holds(&paths::real(project)),
            "{} is not a project; run this in the one that you mean",
            shown_path(project)
        ),
        Scope::Only(bounds) => {
            for path in &bounds.paths {
                ensure!(
                    !allowances::holds_home(path, machine),
                    "{} holds your whole home; name something within it, or leave --path out",
                    shown_path(path)
                );
                ensure!(
                    path.to_str().is_some(),
                    "the name of {} is not UTF-8; name a folder above it",
                    shown_path(path)
                );
            }
            ensure!(
                bounds.hosts.iter().all(|host| host.as_str() != "*"),
                "`*` is every host; name one, or leave --host out"
            );
        }
    }
    Ok(())
}

fn revoke(
    out: &mut impl Write,
    rule: &str,
    scope: &Scope,
    machine: &Machine,
) -> anyhow::Result<()> {
    let ended = match scope {
        Scope::Everywhere => allowances::revoke(machine, rule, None)?,
        Scope::Project(project) => allowances::revoke(machine, rule, Some(project))?,
        Scope::Only(meant) => {
            let is_meant = |old: &Scoped| match &old.scope {
                Scope::Only(bounds) => old.rule == rule && bounds.name_any_within(meant),
                _ => false,
            };
            allowances::revoke_where(machine, is_meant)?.len()
        }
    };
    ensure!(
        ended > 0,
        "{} is not allowed there; `guard allow --list` shows what is",
        shown(rule)
    );
    writeln!(out, "{} asks again.", shown(rule))?;
    for left in allowances::all_in_force(machine, Timestamp::now())? {
        if left.rule == rule {
            writeln!(
                out,
                "It is still allowed {}.",
                left.scope.describe(&machine.home)
            )?;
        }
    }
    Ok(())
}

fn revoke_all(out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
    let now = Timestamp::now();
    let mut ended = allowances::revoke_where(machine, |_| true)?;
    ended.retain(|allowance| allowance.expires > now);
    for allowance in &ended {
        let place = allowance.scope.describe(&machine.home);
        writeln!(out, "{} asks again {place}.", shown(&allowance.rule))?;
    }
    Ok(writeln!(out, "No rule is allowed.")?)
}

fn list(out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
    let in_force = allowances::all_in_force(machine, Timestamp::now())?;
    if in_force.is_empty() {
        writeln!(out, "No rule is allowed.")?;
    }
    let uses = Uses::read(machine);
    for allowance in &in_force {
        let used = match uses.of(allowance) {
            0 => "unused".to_owned(),
            1 => "used once".to_owned(),
            calls => format!("used {calls} times"),
        };
        writeln!(out, "{}, {used}", described(allowance, machine))?;
    }
    Ok(())
}

/// The narrow ones stand apart, since a reader takes an allowance with no project for a wide one.
fn list_as_json(out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
    let uses = Uses::read(machine);
    let (mut wide, mut narrow) = (Vec::new(), Vec::new());
    for allowance in allowances::all_in_force(machine, Timestamp::now())? {
        let (rule, expires, used) = (&allowance.rule, allowance.expires, uses.of(&allowance));
        let project = match &allowance.scope {
            Scope::Everywhere => None,
            Scope::Project(project) => Some(project),
            Scope::Only(Bounds { paths, hosts }) => {
                narrow.push(json!({"rule": rule, "paths": paths, "hosts": hosts, "expires": expires, "used": used}));
                continue;
            }
        };
        wide.push(json!({"rule": rule, "project": project, "expires": expires, "used": used}));
    }
    Ok(write_json(
        out,
        &json!({"allowances": wide, "narrow_allowances": narrow}),
    )?)
}

fn described(allowance: &Scoped, machine: &Machine) -> String {
    let place = match &allowance.scope {
        Scope::Project(project) => format!(
            "about what lies in {} and its worktrees",
            shown_path(project)
        ),
        other => other.describe(&machine.home),
    };
    format!(
        "{} does not ask {place}\n  until {}",
        shown(&allowance.rule),
        local_time(allowance.expires, &TimeZone::system())
    )
}
