//! The packages of a JavaScript workspace that a package manager's options pick.

use std::fs;
use std::path::{Path, PathBuf};

use rules_sdk::wildcard_matches;
use serde_json::Value;

use super::package_file::{Package, read};
use crate::analysis::limits;
use crate::analysis::run::Run;

/// Each package that a selector names, by its name or its path.
pub fn select(run: &mut Run, selectors: &[&str]) -> Vec<Package> {
    let Some(here) = run.path(".") else {
        return Vec::new();
    };
    let Some((root, patterns)) = here
        .ancestors()
        .find_map(|root| Some((root, patterns(run, root)?)))
    else {
        return Vec::new();
    };
    let mut search = Search::default();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        let parts: Vec<_> = pattern
            .split('/')
            .filter(|part| !["", "."].contains(part))
            .collect();
        search.descend(root, &parts);
    }
    if search.folders_seen > limits::WORKSPACE_FOLDERS {
        run.cannot_check(&format!(
            "a workspace of over {} folders",
            limits::WORKSPACE_FOLDERS
        ));
    }
    search.found.sort();
    search.found.dedup();
    let mut picked = Vec::new();
    for folder in &search.found {
        if let Some(package) = Package::in_folder(run, folder)
            && selectors
                .iter()
                .any(|selector| picks(run, selector, &package))
        {
            picked.push(package);
        }
    }
    picked
}

fn picks(run: &Run, selector: &str, package: &Package) -> bool {
    let folder = &package.folder;
    // pnpm's ways to pick by dependencies, by changes or by exclusion are not worked out, so they may pick any.
    let is_computed = selector.contains("...") || selector.contains(['[', '{', '!']);
    let name = package.fields["name"].as_str().unwrap_or_default();
    let unscoped = name.rsplit('/').next().unwrap_or(name);
    let matches_path = |path: PathBuf| {
        folder.starts_with(&path)
            || wildcard_matches(&path.to_string_lossy(), &folder.to_string_lossy())
    };
    is_computed
        || package.unread.is_some()
        || [name, unscoped]
            .iter()
            .any(|name| wildcard_matches(selector, name))
        || run.path(selector).is_some_and(matches_path)
}

/// Where the packages lie, if this folder is a workspace's root. They may lie anywhere if the list cannot be read.
fn patterns(run: &mut Run, root: &Path) -> Option<Vec<String>> {
    let anywhere = || Some(vec!["**".to_owned()]);
    let listed: Value = match read(run, &root.join("pnpm-workspace.yaml")) {
        Some(text) => match serde_saphyr::from_str(&text) {
            Ok(listed) => listed,
            Err(_) => return anywhere(),
        },
        None => {
            let mut package = Package::in_folder(run, root)?;
            if package
                .unread
                .is_some_and(|text| text.contains("workspaces"))
            {
                return anywhere();
            }
            package.fields.get_mut("workspaces")?.take()
        }
    };
    let patterns = listed
        .as_array()
        .or_else(|| listed["packages"].as_array())?;
    Some(
        patterns
            .iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
    )
}

#[derive(Default)]
struct Search {
    found: Vec<PathBuf>,
    folders_seen: usize,
}

impl Search {
    /// Finds the folders that the rest of a pattern leads to.
    fn descend(&mut self, folder: &Path, parts: &[&str]) {
        self.folders_seen += 1;
        if self.folders_seen > limits::WORKSPACE_FOLDERS {
            return;
        }
        let Some((&part, rest)) = parts.split_first() else {
            return self.found.push(folder.to_owned());
        };
        if !part.contains(['*', '?', '{', '[']) {
            return self.descend(&folder.join(part), rest);
        }
        if part == "**" {
            self.descend(folder, rest);
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || name == "node_modules" {
                continue;
            }
            if part == "**" {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    self.descend(&entry.path(), parts);
                }
            } else if part.contains(['?', '{', '[']) || wildcard_matches(part, &name) {
                self.descend(&entry.path(), rest);
            }
        }
    }
}
