//! Where Claude Code finds a skill or slash command of a given name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;
use walkdir::WalkDir;

use super::hook::CLAUDE;
use crate::system::{Machine, store};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// Bound the search for a skill that does not lie where its name says.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 5000;

const MANAGED_FOLDERS: [&str; 2] = [
    "/etc/claude-code/.claude",
    "/Library/Application Support/ClaudeCode/.claude",
];

pub struct Skill {
    pub file: PathBuf,
    /// The `.claude` folder or the plugin that it belongs to.
    pub root: PathBuf,
    /// Its front matter, or null.
    pub header: Value,
    pub body: String,
}

/// Every skill that the name may stand for. Which of them wins differs between Claude Code's releases.
pub fn named(name: &str, folders: &[&PathBuf], machine: &Machine) -> anyhow::Result<Vec<Skill>> {
    let own_folder = CLAUDE.catalogued_folder(machine);
    let (prefix, short_name) = name.split_once(':').unwrap_or(("", name));
    let mut places = BTreeSet::new();
    for (plugin, root) in plugins(&own_folder)? {
        if prefix.is_empty() || plugin == prefix {
            places.insert((root, short_name));
        }
    }
    for folder in folders.iter().flat_map(|folder| folder.ancestors()) {
        places.insert((folder.join(".claude"), name));
        // A skill of one part of a repository is named after that part's folder.
        places.insert((folder.join(prefix).join(".claude"), short_name));
    }
    places.extend(MANAGED_FOLDERS.map(|folder| (PathBuf::from(folder), name)));
    places.insert((own_folder, name));
    places.retain(|(root, _)| root.is_dir());

    let mut skills = Vec::new();
    for (root, name) in &places {
        let path = name.replace(':', "/");
        for file in [
            format!("skills/{path}/SKILL.md"),
            format!("commands/{path}.md"),
            format!("commands/{path}/SKILL.md"),
        ] {
            if root.join(&file).is_file() {
                skills.push(Skill::read(&root.join(file), root)?);
            }
        }
    }
    if skills.is_empty() {
        for (root, name) in &places {
            skills.extend(search(root, name)?);
        }
    }
    Ok(skills)
}

/// The name and the folder of each installed plugin.
fn plugins(own_folder: &Path) -> anyhow::Result<Vec<(String, PathBuf)>> {
    let file = own_folder.join("plugins/installed_plugins.json");
    if !file.is_file() {
        return Ok(Vec::new());
    }
    // Claude Code loads no plugin from a list that does not parse.
    let list: Value = serde_json::from_str(&read_text(&file)?).unwrap_or_default();
    let mut plugins = Vec::new();
    for (id, installs) in list["plugins"].as_object().into_iter().flatten() {
        let name = id.split('@').next().unwrap_or_default();
        let installs = installs
            .as_array()
            .map_or(std::slice::from_ref(installs), Vec::as_slice);
        let roots = installs.iter().filter_map(|it| it["installPath"].as_str());
        plugins.extend(roots.map(|root| (name.to_owned(), PathBuf::from(root))));
    }
    Ok(plugins)
}

/// Finds skills that lie in a further folder, or take their name from their front matter.
fn search(root: &Path, name: &str) -> anyhow::Result<Vec<Skill>> {
    let walk = |folder: &str| {
        let tree = WalkDir::new(root.join(folder)).follow_links(true);
        tree.max_depth(MAX_DEPTH).into_iter().take(MAX_ENTRIES)
    };
    let entries = walk("skills").chain(walk("commands")).flatten();
    let files = entries.map(walkdir::DirEntry::into_path);
    let mut skills = Vec::new();
    for file in files.chain([root.join("SKILL.md")]) {
        let is_named = file.ends_with(format!("{name}/SKILL.md"))
            || (file.starts_with(root.join("commands")) && file.ends_with(format!("{name}.md")));
        if is_named && file.is_file() {
            skills.push(Skill::read(&file, root)?);
        } else if file.ends_with("SKILL.md")
            // One skill that cannot be read must not block all the others.
            && let Ok(skill) = Skill::read(&file, root)
            && skill.header["name"] == name
        {
            skills.push(skill);
        }
    }
    Ok(skills)
}

impl Skill {
    fn read(file: &Path, root: &Path) -> anyhow::Result<Self> {
        let text = read_text(file)?;
        let (header, body) = text
            .split_once('\n')
            .filter(|(first_line, _)| first_line.trim_end() == "---")
            .and_then(|(_, rest)| rest.split_once("\n---"))
            .unwrap_or(("", &text));
        Ok(Self {
            file: file.to_owned(),
            root: root.to_owned(),
            header: serde_saphyr::from_str(header).unwrap_or_else(|_| loose_header(header)),
            body: body.to_owned(),
        })
    }
}

/// Claude Code puts up with front matter that is not quite YAML, such as a description with a colon in it.
fn loose_header(header: &str) -> Value {
    let rows = header.lines().filter_map(|row| row.split_once(':'));
    rows.map(|(key, value)| {
        (
            key,
            value.replace(['[', ']', ',', '"'], " ").trim().to_owned(),
        )
    })
    .collect()
}

fn read_text(file: &Path) -> anyhow::Result<String> {
    let bytes = store::open_regular(file)
        .and_then(|opened| store::read_at_most(opened, MAX_FILE_BYTES))
        .with_context(|| format!("cannot read {}", file.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
