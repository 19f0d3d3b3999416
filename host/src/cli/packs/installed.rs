//! `guard pack list`, `show`, `remove` and `repair`

use std::io::Write;

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::json;

use super::rules::Entry;
use super::{Whose, counted, sign, table, warn_of};
use crate::catalogue::Additions;
use crate::cli::json::write_json;
use crate::packs::{self, Pack, PackStore, Verified, selectors};
use crate::system::Machine;
use crate::system::text::printable;

/// List the packs, and say if one is damaged
#[derive(clap::Args)]
pub struct List {
    /// Print the packs as JSON
    #[arg(long)]
    json: bool,
}

/// Show a pack's publisher, digest and rules
#[derive(clap::Args)]
pub struct Show {
    /// The pack's name, as `guard pack list` shows it
    name: String,
    /// Print the pack as JSON
    #[arg(long)]
    json: bool,
    /// Show the machine's pack, where this user has one of the same name
    #[arg(long)]
    system: bool,
}

/// Remove an installed pack, even a damaged one
#[derive(clap::Args)]
pub struct Remove {
    /// The pack's name, as `guard pack list` shows it
    name: String,
    /// Print what was removed as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    whose: Whose,
}

/// Rebuild the index of installed packs, after damage or a restore from backup
#[derive(clap::Args)]
pub struct Repair {
    #[command(flatten)]
    whose: Whose,
}

/// A pack as `--json` gives it. Of one that is not sound, it says what was recorded at install.
#[derive(Serialize)]
struct Summary {
    name: String,
    version: String,
    scope: String,
    publisher: String,
    fingerprint: Option<String>,
    sha256: String,
    path: Option<String>,
    rule_count: usize,
    /// Why the pack makes guard deny.
    fault: Option<String>,
}

impl Summary {
    fn of(pack: &Pack, verified: &anyhow::Result<Verified>) -> Self {
        let (version, publisher) = match (verified, pack) {
            (Ok(verified), _) => (
                verified.manifest.version.clone(),
                verified.signer.publisher.clone(),
            ),
            (Err(_), Pack::Installed(pack)) => {
                (pack.entry.version.clone(), pack.entry.publisher.clone())
            }
            (Err(_), Pack::Bundled(_)) => Default::default(),
        };
        Self {
            name: pack.name().to_owned(),
            version,
            scope: scope_of(pack),
            publisher,
            fingerprint: verified
                .as_ref()
                .ok()
                .and_then(|verified| verified.signer.fingerprint().ok()),
            sha256: pack.sha256().to_owned(),
            path: pack.path().map(|path| path.display().to_string()),
            rule_count: selectors::rule_ids(pack.selectors()).count(),
            fault: verified
                .as_ref()
                .err()
                .map(|error| printable(&format!("{error:#}"), 600)),
        }
    }
}

impl List {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let (packs, faults) = packs::inventory(machine);
        let summaries: Vec<_> = packs
            .iter()
            .map(|pack| Summary::of(pack, &pack.verify()))
            .collect();
        if self.json {
            write_json(out, &json!({ "packs": summaries, "faults": faults }))?;
            return Ok(());
        }
        let mut rows =
            vec![["NAME", "VERSION", "SCOPE", "PUBLISHER", "RULES", "STATE"].map(str::to_owned)];
        for pack in summaries {
            let state = if pack.fault.is_some() { "BROKEN" } else { "ok" };
            rows.push([
                pack.name,
                pack.version,
                pack.scope,
                pack.publisher,
                pack.rule_count.to_string(),
                state.to_owned(),
            ]);
        }
        table(out, &rows)?;
        Ok(warn_of(&faults)?)
    }
}

impl Show {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let (packs, faults) = packs::inventory(machine);
        let pack = packs
            .iter()
            .rfind(|pack| pack.name() == self.name && (!self.system || scope_of(pack) == "system"));
        if !self.json || pack.is_none() {
            warn_of(&faults)?;
        }
        let pack =
            pack.with_context(|| format!("no pack is named {}; see `guard pack list`", self.name))?;
        let verified = pack.verify();
        if !self.json {
            return describe(
                out,
                &verified.with_context(|| format!("the pack {}", self.name))?,
            );
        }
        let mut report = json!(Summary::of(pack, &verified));
        if let Ok(Verified { additions, .. }) = &verified
            && !additions.is_empty()
        {
            report["programs"] = json!(additions.programs);
            report["secret_names"] = json!(additions.secret_names);
        }
        let manifest = verified.ok().map(|verified| verified.manifest);
        report["description"] = json!(manifest.as_ref().map(|manifest| &manifest.description));
        report["rules"] = json!(manifest.iter().flat_map(Entry::all_of).collect::<Vec<_>>());
        Ok(write_json(out, &report)?)
    }
}

impl Remove {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let name = &self.name;
        let scope = self.whose.scope();
        ensure!(
            Pack::bundled().all(|pack| pack.name() != name),
            "{name} is bundled with guard, so it cannot be removed; the config can switch it off"
        );
        let version = PackStore::open(machine, scope)?.remove(name)?;
        if self.json {
            write_json(
                out,
                &json!({ "removed": { "name": name, "version": version, "scope": scope } }),
            )?;
        } else {
            let label = format!("{name} {version}");
            writeln!(out, "Removed the {scope} pack {}.", label.trim_end())?;
        }
        Ok(())
    }
}

impl Repair {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let scope = self.whose.scope();
        PackStore::open(machine, scope)?.repair()?;
        writeln!(
            out,
            "Rebuilt the index of {}.",
            counted(
                Pack::installed(machine, scope)?.len(),
                &format!("{scope} pack")
            )
        )?;
        let (_, faults) = packs::inventory(machine);
        warn_of(&faults)?;
        ensure!(
            faults.is_empty(),
            "{} left to mend",
            counted(faults.len(), "fault")
        );
        Ok(())
    }
}

/// A pack, with every word that it can ever say to an agent.
pub fn describe(out: &mut impl Write, pack: &Verified) -> anyhow::Result<()> {
    table(out, &sign::identity(pack)?)?;
    if !pack.manifest.description.is_empty() {
        writeln!(
            out,
            "\n{}: {}",
            pack.manifest.name, pack.manifest.description
        )?;
    }
    for entry in Entry::all_of(&pack.manifest) {
        writeln!(out)?;
        entry.write_words(out)?;
    }
    describe_additions(out, &pack.additions)
}

/// Each entry as it would stand in a config file.
fn describe_additions(out: &mut impl Write, additions: &Additions) -> anyhow::Result<()> {
    const MAX_LINE_CHARS: usize = 2000;
    for (name, program) in &additions.programs {
        writeln!(out, "\nDescribes the program {name}")?;
        for (key, value) in toml::Table::try_from(program)? {
            writeln!(
                out,
                "  {key} = {}",
                printable(&value.to_string(), MAX_LINE_CHARS)
            )?;
        }
    }
    if !additions.secret_names.is_empty() {
        writeln!(out, "\nTreats these files as secrets")?;
        for name in &additions.secret_names {
            writeln!(out, "  {}", printable(name, MAX_LINE_CHARS))?;
        }
    }
    Ok(())
}

fn scope_of(pack: &Pack) -> String {
    match pack {
        Pack::Bundled(_) => "bundled".to_owned(),
        Pack::Installed(pack) => pack.scope.to_string(),
    }
}
