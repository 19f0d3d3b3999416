//! The facts that packs ask for by name.

use std::fs;
use std::path::Path;

use guard_base::model::{Analysis, Command, Content, Effect, Place, Target};

use super::Facts;
use super::git::Config;

/// These count as default branches whatever the remotes say.
const USUAL_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];

/// How many revisions one question may name.
const MOST_REVISIONS: usize = 100;

impl Facts {
    /// Answers a pack's `command.fact`.
    pub fn about_command(
        &self,
        analysis: &Analysis,
        command: &Command,
        name: &str,
        key: &str,
    ) -> Vec<String> {
        let folder = command.noted("git-folder", "").next().map(Path::new);
        let repository = || self.repository_of(command, folder?);
        let short = |id: gix::ObjectId| id.to_hex_with_len(12).to_string();
        let answer = match name {
            "git-branch" => command
                .noted(name, "")
                .next()
                .map(str::to_owned)
                .or_else(|| repository()?.location.branch()),
            "git-default-branches" => {
                let named = repository()
                    .map(|repository| repository.location.default_branches())
                    .unwrap_or_default();
                return named
                    .into_iter()
                    .chain(USUAL_DEFAULT_BRANCHES.map(str::to_owned))
                    .collect();
            }
            "git-commit" => repository().and_then(|repository| {
                let commits: Vec<_> = key
                    .split(' ')
                    .take(MOST_REVISIONS)
                    .filter_map(|revision| repository.commit(revision))
                    .map(short)
                    .collect();
                (!commits.is_empty()).then(|| commits.join(", "))
            }),
            "git-is-scratch" => {
                let history = repository().map(|repository| repository.location.common_dir.clone());
                let is_scratch = history
                    .as_deref()
                    .or(folder)
                    .is_some_and(|path| self.place(path) == Place::Scratch);
                is_scratch.then(|| "true".to_owned())
            }
            "git-left-behind" => repository().and_then(|repository| {
                let (head, target) = (repository.commit("HEAD")?, repository.commit(key)?);
                (!repository.leads_to(head, target)).then(|| short(head))
            }),
            "git-just-stashed" => self.fresh_stash(analysis, command),
            // Other settings may hold tokens.
            "git-config" if key.ends_with(".push") || key.ends_with(".mirror") => {
                let location = repository().map(|repository| repository.location.clone());
                let setting = key.to_lowercase();
                let given = command.noted("git-setting", &setting).map(str::to_owned);
                return Config::read(&self.machine, location.as_ref())
                    .values(key)
                    .into_iter()
                    .chain(given)
                    .collect();
            }
            _ => return command.noted(name, key).map(str::to_owned).collect(),
        };
        answer.into_iter().collect()
    }

    /// Answers a pack's `effect.fact`.
    pub fn about_effect(
        &self,
        analysis: &Analysis,
        command: &Command,
        effect: &Effect,
        name: &str,
        key: &str,
    ) -> Vec<String> {
        let path = effect.file().map(|file| file.path.as_path());
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let answer = match (name, &effect.target) {
            ("loss", _) => Some(self.stake(analysis, command, effect).loss.name().to_owned()),
            ("state", Target::File(file)) => Some(self.state(file).name().to_owned()),
            ("place", _) => path.map(|path| self.place(path).name().to_owned()),
            ("project-path", _) => path
                .and_then(|path| self.places().in_project(path))
                .map(text),
            ("home-path", _) => path
                .and_then(|path| path.strip_prefix(&self.places().home).ok())
                .map(text),
            ("exists-as", _) => path.and_then(exists_as).map(str::to_owned),
            ("writes", _) => effect
                .content
                .as_ref()
                .filter(|content| content.adds(key))
                .map(|_| key.to_owned()),
            ("edit", _) => matches!(effect.content, Some(Content::Edits(_) | Content::Patched))
                .then(|| "true".to_owned()),
            ("host", target) => target.host(),
            ("url-path", Target::Url(url)) => Some(url.path().to_owned()),
            ("url-query", Target::Url(url)) => url.query().map(str::to_owned),
            _ => {
                return effect
                    .facts
                    .iter()
                    .filter(|fact| fact.0 == name)
                    .map(|fact| fact.1.clone())
                    .collect();
            }
        };
        answer.into_iter().collect()
    }
}

fn exists_as(path: &Path) -> Option<&'static str> {
    Some(match fs::symlink_metadata(path).ok()? {
        found if found.is_dir() => "folder",
        found if found.is_symlink() => "link",
        _ => "file",
    })
}
