//! `guard rules`

use std::io::{self, Write};

use anstyle::Style;
use anyhow::bail;
use serde::Serialize;
use serde_json::json;

use super::warn_of;
use crate::cli::json::write_json;
use crate::cli::policy::project_here;
use crate::floor;
use crate::layout::{counted, wrapped};
use crate::model::Verdict;
use crate::packs::manifest::Rule;
use crate::packs::{self, Manifest};
use crate::policy::FullPolicy;
use crate::system::Machine;
use crate::system::text::printable;

/// How alike an id must be to a mistyped one, from 0 to 1, to be suggested.
const MIN_LIKENESS: f64 = 0.6;

/// List the rules, or explain one
#[derive(clap::Args)]
pub struct Rules {
    /// A rule, such as git/force-push, or a pack, such as git
    id: Option<String>,
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
}

/// A rule of a pack or of the floor, under its full id.
#[derive(Serialize)]
pub struct Entry {
    pack: String,
    #[serde(flatten)]
    rule: Rule,
    /// The config has it only log what it would do.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shadow: bool,
}

impl Rules {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<()> {
        let (packs, faults) = packs::inventory(machine);
        warn_of(&faults)?;
        let mut entries: Vec<_> = floor::RULES.iter().map(Entry::of_floor).collect();
        for manifest in packs.iter().filter_map(|pack| pack.manifest().ok()) {
            entries.extend(Entry::all_of(&manifest));
        }
        // A deleted folder is in no project, and the user's own config holds there.
        let project = project_here(machine).unwrap_or_else(|_| machine.home.clone());
        let policy = FullPolicy::load(machine, &project, false);
        for entry in &mut entries {
            entry.shadow = policy.is_in_shadow(&entry.rule.id);
        }
        let entries = match &self.id {
            Some(id) => chosen(entries, &id.to_lowercase())?,
            None => entries,
        };
        if self.json {
            write_json(out, &json!({ "rules": entries }))?;
        } else if let [entry] = entries.as_slice() {
            entry.write_in_full(out)?;
        } else if self.id.is_some() {
            for entry in &entries {
                entry.write_summary(out)?;
            }
        } else {
            write_overview(out, &entries)?;
        }
        Ok(())
    }
}

/// The names of each pack's rules, grouped by what they do to a call.
fn write_overview(out: &mut impl Write, entries: &[Entry]) -> io::Result<()> {
    let bold = Style::new().bold();
    for rules in entries.chunk_by(|one, other| one.pack == other.pack) {
        let count = counted(rules.len(), "rule");
        writeln!(out, "{bold}{}{bold:#} ({count})", rules[0].pack)?;
        for verdict in [Verdict::Deny, Verdict::Ask, Verdict::Warn, Verdict::Allow] {
            let names: Vec<&str> = rules
                .iter()
                .filter(|entry| entry.rule.verdict == verdict)
                .filter_map(|entry| entry.rule.id.rsplit('/').next())
                .collect();
            if !names.is_empty() {
                let names = wrapped(&names.join(", "), 8);
                writeln!(out, "  {:5} {names}", verdict.to_string())?;
            }
        }
        let in_shadow: Vec<&str> = rules
            .iter()
            .filter(|entry| entry.shadow)
            .filter_map(|entry| entry.rule.id.rsplit('/').next())
            .collect();
        if !in_shadow.is_empty() {
            writeln!(out, "  In shadow: {}", wrapped(&in_shadow.join(", "), 13))?;
        }
    }
    writeln!(
        out,
        "\n`guard rules git` describes a pack, and `guard rules git/force-push` one rule."
    )
}

/// The rule of that id, the rules of that pack, or the rules that have that name in some pack.
fn chosen(entries: Vec<Entry>, id: &str) -> anyhow::Result<Vec<Entry>> {
    let (chosen, others): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .partition(|entry| entry.rule.id == id || entry.rule.id.split('/').any(|part| part == id));
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    if id
        .split('/')
        .next()
        .is_some_and(packs::is_reserved_for_guard)
        && !id.starts_with("floor")
    {
        bail!(
            "{id} comes from guard itself or from your config, not from a pack; its message says what to do"
        );
    }
    let likeness = |entry: &Entry| strsim::normalized_levenshtein(id, &entry.rule.id);
    match others
        .iter()
        .filter(|entry| likeness(entry) > MIN_LIKENESS)
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
    {
        Some(near) => bail!("there is no rule {id}; did you mean {}?", near.rule.id),
        None => bail!("there is no rule or pack {id}; `guard rules` lists them"),
    }
}

impl Entry {
    pub fn all_of(manifest: &Manifest) -> impl Iterator<Item = Self> {
        let entry = |rule| Self {
            pack: manifest.name.clone(),
            rule: Rule {
                id: manifest.full_id(rule),
                ..rule.clone()
            },
            shadow: false,
        };
        manifest.rules.iter().map(entry)
    }

    fn of_floor(rule: &floor::Rule) -> Self {
        let owned =
            |examples: &[&str]| examples.iter().map(|&example| example.to_owned()).collect();
        let rule = Rule {
            id: rule.id.to_owned(),
            verdict: Verdict::Deny,
            doc: rule.doc.to_owned(),
            message: String::new(),
            safer: rule.safer.to_owned(),
            programs: Vec::new(),
            effects: Vec::new(),
            only_unattended: false,
            only_if_set: None,
            meter: None,
            fires: owned(rule.fires),
            passes: owned(rule.passes),
            example_settings: None,
        };
        Self {
            pack: "floor".to_owned(),
            rule,
            shadow: false,
        }
    }

    fn write_summary(&self, out: &mut impl Write) -> io::Result<()> {
        let bold = Style::new().bold();
        let Rule { id, verdict, .. } = &self.rule;
        let doc = wrapped(&self.rule.doc, 2);
        let shadow = if self.shadow { ", in shadow" } else { "" };
        writeln!(out, "{bold}{id}{bold:#} ({verdict}{shadow})\n  {doc}")
    }

    /// When the rule applies, and what it then says.
    pub fn write_words(&self, out: &mut impl Write) -> io::Result<()> {
        let rule = &self.rule;
        self.write_summary(out)?;
        let lines = [
            ("Says", rule.message.as_str()),
            ("Safer", &rule.safer),
            ("Programs", &rule.programs.join(", ")),
            ("Effects", &rule.effects.join(", ")),
            (
                "Only",
                if rule.only_unattended {
                    "with nobody attending"
                } else {
                    ""
                },
            ),
            (
                "Needs the setting",
                rule.only_if_set.as_deref().unwrap_or_default(),
            ),
            ("Meter", rule.meter.as_deref().unwrap_or_default()),
        ];
        for (label, text) in lines {
            if !text.is_empty() {
                writeln!(out, "  {label}: {}", wrapped(text, label.len() + 4))?;
            }
        }
        Ok(())
    }

    fn write_in_full(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_words(out)?;
        for (heading, examples) in [
            ("Fires on", &self.rule.fires),
            ("Passes", &self.rule.passes),
        ] {
            writeln!(out, "\n{heading}:")?;
            for example in examples {
                writeln!(out, "  {}", printable(example, 300))?;
            }
        }
        Ok(())
    }
}
