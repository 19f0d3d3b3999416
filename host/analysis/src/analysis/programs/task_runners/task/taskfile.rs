//! Reads a Taskfile and those that it includes.

use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use super::super::{files, steps};
use super::functions::text_of;
use super::template::{self, Variables};
use crate::analysis::run::Run;

pub const FILE_NAMES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "taskfile.dist.yml",
    "Taskfile.dist.yaml",
    "taskfile.dist.yaml",
];

pub struct Taskfile {
    pub path: PathBuf,
    pub fields: Value,
    /// What may stand before its tasks' names, such as `docs:`. The first is its own and the rest are aliases.
    pub prefixes: Vec<String>,
    /// The folder that its tasks run in.
    pub folder: String,
    /// The entries under `includes` that have led to it, outermost first.
    pub includes: Vec<Value>,
}

/// A task, with what the `*`s in its name have matched.
pub struct Found<'f> {
    pub file: &'f Taskfile,
    pub name: String,
    pub fields: &'f Value,
    pub matches: Vec<String>,
}

/// The root file comes first.
pub fn read_all(run: &mut Run, path: &Path, folder: &str, given: &Variables) -> Vec<Taskfile> {
    let mut all = Vec::new();
    if let Some(fields) = read(run, path) {
        let root = Taskfile {
            path: path.to_owned(),
            fields,
            prefixes: vec![String::new()],
            folder: folder.to_owned(),
            includes: Vec::new(),
        };
        add_with_includes(run, root, given, &mut Vec::new(), &mut all);
    }
    all
}

/// The file that a path names, which may be the folder that holds it.
pub fn file_at(run: &Run, word: &str) -> Option<PathBuf> {
    let path = run.path(word)?;
    if run.is_folder(word) {
        return files::first_in(run, &path, FILE_NAMES);
    }
    Some(path)
}

fn read(run: &mut Run, path: &Path) -> Option<Value> {
    let text = files::read(run, path)?;
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    let fields = serde_saphyr::from_str_with_options(&text, options);
    files::parsed(run, path, &text, fields)
}

fn add_with_includes(
    run: &mut Run,
    file: Taskfile,
    given: &Variables,
    above: &mut Vec<PathBuf>,
    all: &mut Vec<Taskfile>,
) {
    if above.contains(&file.path) || !steps::may_start(run, above.len()) {
        return;
    }
    // The path of an include may use the variables that need no command.
    let mut variables = given.clone();
    let folder = files::word(files::folder_of(&file.path));
    variables.insert("TASKFILE_DIR".to_owned(), folder.into());
    for (name, value) in files::entries(&file.fields["vars"]) {
        if !value.is_object() && !variables.contains_key(name) {
            let text = template::value(run, &variables, &text_of(value));
            variables.insert(name.clone(), text.into());
        }
    }
    let included: Vec<_> = files::entries(&file.fields["includes"])
        .filter_map(|(name, entry)| file.include(run, name, entry, &variables))
        .collect();
    above.push(file.path.clone());
    all.push(file);
    for file in included {
        add_with_includes(run, file, given, above, all);
    }
    above.pop();
}

impl Taskfile {
    fn include(
        &self,
        run: &mut Run,
        namespace: &str,
        entry: &Value,
        variables: &Variables,
    ) -> Option<Self> {
        let here = files::word(files::folder_of(&self.path));
        let place = entry.as_str().or(entry["taskfile"].as_str())?;
        let place = template::value(run, variables, place);
        let path = file_at(run, &files::within(run, &here, &place))?;
        let folder = if entry.is_object() {
            let folder = template::value(run, variables, &text_of(&entry["dir"]));
            files::within(run, &here, &folder)
        } else {
            self.folder.clone()
        };
        let mut prefixes = self.prefixes.clone();
        if entry["flatten"] != true {
            prefixes.clear();
            for outer in &self.prefixes {
                for name in [namespace]
                    .into_iter()
                    .chain(files::strings(&entry["aliases"]))
                {
                    if !run.walker.spend(1, outer.len() + name.len()) {
                        return None;
                    }
                    prefixes.push(format!("{outer}{name}:"));
                }
            }
        }
        Some(Self {
            fields: read(run, &path)?,
            path,
            prefixes,
            folder,
            includes: [self.includes.as_slice(), std::slice::from_ref(entry)].concat(),
        })
    }

    pub fn prefix(&self) -> &str {
        self.prefixes.first().map_or("", String::as_str)
    }

    fn excludes(&self, task: &str) -> bool {
        let entry = self.includes.last();
        entry.is_some_and(|entry| files::strings(&entry["excludes"]).any(|name| name == task))
    }
}

/// A task goes by its name, then by an alias, then by a name with wildcards. A namespace alone means its `default`.
pub fn find<'f>(all: &'f [Taskfile], wanted: &str) -> Option<Found<'f>> {
    let mut best: Option<(usize, Found)> = None;
    let as_namespace = format!("{wanted}:");
    for file in all {
        for prefix in &file.prefixes {
            let short = if *prefix == as_namespace {
                "default"
            } else if let Some(short) = wanted.strip_prefix(prefix.as_str()) {
                short
            } else {
                continue;
            };
            for (name, fields) in files::entries(&file.fields["tasks"]) {
                let (rank, matches) = if name == short {
                    (0, Vec::new())
                } else if files::strings(&fields["aliases"]).any(|alias| alias == short) {
                    (1, Vec::new())
                } else if let Some(matches) = wildcard_parts(name, short) {
                    (2, matches)
                } else {
                    continue;
                };
                if !file.excludes(name) && best.as_ref().is_none_or(|(best, _)| rank < *best) {
                    let found = Found {
                        file,
                        name: format!("{}{name}", file.prefix()),
                        fields,
                        matches,
                    };
                    best = Some((rank, found));
                }
            }
        }
    }
    best.map(|(_, found)| found)
}

/// What each `*` stands for. As in a regular expression, the earlier ones take the most.
fn wildcard_parts(pattern: &str, name: &str) -> Option<Vec<String>> {
    let (start, rest) = pattern.split_once('*')?;
    let mut pieces = rest.rsplit('*');
    let mut left = name.strip_prefix(start)?.strip_suffix(pieces.next()?)?;
    let mut parts = Vec::new();
    for piece in pieces {
        let (before, part) = left.rsplit_once(piece)?;
        parts.push(part.to_owned());
        left = before;
    }
    parts.push(left.to_owned());
    parts.reverse();
    Some(parts)
}
