//! `guard config import`

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use toml_edit::{DocumentMut, Item};

use super::{shown, shown_path};
use crate::policy::import::{self, Becomes};
use crate::policy::{Layer, Origin, config_path};
use crate::system::text::with_line_ends_of;
use crate::system::{Machine, store};

/// Bring over the settings of oh-my-claudecode and AgentSentinel
///
/// Adds them to your config, keeping all that it holds, and prints what each key became.
#[derive(clap::Args)]
pub struct Import {
    /// Only print what each key would become
    #[arg(long)]
    dry_run: bool,
    /// Also take AgentSentinel's `patterns`, which widen what `guard watch` approves
    #[arg(long)]
    with_patterns: bool,
}

impl Import {
    pub fn run(
        self,
        out: &mut impl Write,
        machine: &Machine,
        project: &Path,
    ) -> anyhow::Result<()> {
        let imported = import::read_all(machine, project)?;
        if imported.is_empty() {
            let places = ".claude/omc.jsonc, claude-omc/config.jsonc in your config folder or ~/.agentsentinel.yaml";
            return Ok(writeln!(out, "Found no settings in {places}.")?);
        }
        let path = config_path(Origin::User, machine, project);
        let old = Layer::read(Origin::User, &path, machine)?.map_or(String::new(), |old| old.text);
        let mut config: DocumentMut = old.parse()?;
        let before = config.to_string();
        for keys in imported.chunk_by(|a, b| a.file == b.file) {
            if let Some(first) = keys.first() {
                writeln!(out, "{}", shown_path(&first.file))?;
            }
            for key in keys {
                let outcome = self.take(&key.becomes, &mut config)?;
                writeln!(out, "  {}", shown(&format!("{} -> {outcome}", key.key)))?;
            }
        }
        let after = Layer::parse(Origin::User, &path, config.to_string())?.text;
        if self.dry_run || after == before {
            return Ok(writeln!(out, "Left {} as it is.", shown_path(&path))?);
        }
        store::write_atomically(&path, with_line_ends_of(&old, after).as_bytes(), 0o644)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(writeln!(out, "Wrote {}", shown_path(&path))?)
    }

    /// Puts one key into the config, and says what came of it.
    fn take(&self, becomes: &Becomes, config: &mut DocumentMut) -> anyhow::Result<String> {
        let (key, value) = match becomes {
            Becomes::Nothing(why) => return Ok(format!("nothing: {why}")),
            Becomes::Setting(key, value) if key == "patterns" && !self.with_patterns => {
                return Ok(format!(
                    "nothing yet: {value} widen what gets approved; take them with --with-patterns"
                ));
            }
            Becomes::Setting(key, value) => (key, value),
        };
        let slot = match key.split_once('.') {
            Some((table, name)) => &mut config.entry(table).or_insert_with(toml_edit::table)[name],
            None => &mut config[key],
        };
        let is_set = !slot.is_none();
        match (slot.as_array_mut(), value.as_array()) {
            (Some(kept), Some(items)) => {
                let is_new = |item: &&str| kept.iter().all(|old| old.as_str() != Some(item));
                let added: Vec<_> = items
                    .iter()
                    .filter_map(toml::Value::as_str)
                    .filter(is_new)
                    .collect();
                kept.extend(added);
            }
            _ if is_set => return Ok(format!("nothing: your config has {key} = {}", bare(slot))),
            _ => *slot = Item::Value(value.to_string().parse()?),
        }
        let remark = match (key.as_str(), value.as_bool()) {
            ("watch.block_danger", Some(false)) => " (the floor still holds)",
            ("danger_patterns", _) => " (they now deny calls through every front end)",
            _ => "",
        };
        Ok(format!("{key} = {value}{remark}"))
    }
}

fn bare(item: &Item) -> String {
    item.as_value()
        .map(|value| value.clone().decorated("", "").to_string())
        .unwrap_or_default()
}
