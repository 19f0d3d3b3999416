//! Wiring guard into an agent's managed settings, which hold for every user.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::change::{self, Change, Text};
use super::root::Root;
use super::settings::Settings;
use super::{line, toml_settings, with_guard, without_guard};
use crate::agents::switches::load;
use crate::agents::{Agent, Wiring};
use crate::system::Machine;

/// The key of the list of plugins.
const PLUGINS: &str = "plugin";

/// One of the files that it takes to wire an agent.
struct File {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Json,
    Toml,
    Plugin,
    /// Settings that list the plugin by this relative path.
    PluginList(String),
}

/// The changes that make the agent run guard at `program` for every user; none if it does already.
pub fn connect(agent: &Agent, program: &Path, root: &Root) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in files(agent) {
        root.ensure_sound(&file.path)?;
        changes.push(Change::wiring(
            &root.locate(&file.path),
            &root.machine(),
            |text| file.wired(agent, program, text),
            |text| file.unwired(agent, text),
        )?);
    }
    changes.retain(|change| change.before != change.after);
    Ok(changes)
}

pub fn disconnect(agent: &Agent, root: &Root) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in files(agent).iter().rev() {
        changes.push(Change::unwiring(
            &root.locate(&file.path),
            &root.machine(),
            |text| file.unwired(agent, text),
        )?);
    }
    changes.retain(|change| change.before != change.after);
    Ok(changes)
}

/// The hook line of a managed plugin that is listed, and as guard wrote it.
pub fn plugin_line(agent: &Agent, machine: &Machine) -> Option<String> {
    let [plugin, list] = <[File; 2]>::try_from(files(agent)).ok()?;
    let (Kind::PluginList(item), Wiring::Scripts { text: script, .. }) =
        (&list.kind, &agent.wiring)
    else {
        return None;
    };
    let locate = |file: &File| machine.folders.system_wide(&file.path.to_string_lossy());
    let is_listed = load(&locate(&list))[PLUGINS]
        .as_array()?
        .contains(&item.as_str().into());
    let text = change::read(&locate(&plugin)).ok()??;
    line::in_script(agent, &text).filter(|line| is_listed && script(line) == text)
}

fn files(agent: &Agent) -> Vec<File> {
    let Some(path) = agent.managed_hook_file().map(PathBuf::from) else {
        return Vec::new();
    };
    let Some(list_name) = &agent.entry().managed_plugin_list else {
        let is_toml = path.extension().is_some_and(|ending| ending == "toml");
        let kind = if is_toml { Kind::Toml } else { Kind::Json };
        return vec![File { path, kind }];
    };
    let folder = path.parent().unwrap_or(&path);
    let item = format!("./{}", folder.file_name().unwrap_or_default().display());
    let list = File {
        path: folder.with_file_name(list_name),
        kind: Kind::PluginList(item),
    };
    vec![
        File {
            path,
            kind: Kind::Plugin,
        },
        list,
    ]
}

impl File {
    fn wired(&self, agent: &Agent, program: &Path, text: &str) -> anyhow::Result<String> {
        let line = line::write_managed(agent, program)?;
        match &self.kind {
            Kind::Json => {
                let settings = Settings::parse(&with_guard(agent, program, &line, text)?)?;
                for (name, value) in &agent.entry().managed_switches {
                    settings.set_if_unset(name, *value)?;
                }
                Ok(settings.text())
            }
            Kind::Toml => toml_settings::with_guard(agent, program, text),
            Kind::Plugin => with_guard(agent, program, &line, text),
            Kind::PluginList(item) => {
                let settings = Settings::parse(text)?;
                settings.list(PLUGINS, item)?;
                Ok(settings.text())
            }
        }
    }

    /// For a file with no receipt. The switches stay, since they may be the administrator's,
    /// unless the whole file is as guard would have started it.
    fn unwired(&self, agent: &Agent, text: &str) -> anyhow::Result<Text> {
        let rest = self.without_hook(agent, text)?;
        let fresh = self.wired(agent, Path::new("guard"), "")?;
        if rest.as_deref() != Some(text) && rest == self.without_hook(agent, &fresh)? {
            return Ok(None);
        }
        Ok(rest)
    }

    fn without_hook(&self, agent: &Agent, text: &str) -> anyhow::Result<Text> {
        match &self.kind {
            Kind::Json => {
                ensure!(!Settings::parse(text)?.shares_a_line(agent), line::SHARED);
                without_guard(agent, text)
            }
            Kind::Toml => toml_settings::without_guard(agent, text).map(Some),
            Kind::Plugin => without_guard(agent, text),
            Kind::PluginList(item) => {
                let settings = Settings::parse(text)?;
                if settings.unlist(PLUGINS, item) {
                    return Ok(Some(settings.text()));
                }
                Ok(Some(text.to_owned()))
            }
        }
    }
}
