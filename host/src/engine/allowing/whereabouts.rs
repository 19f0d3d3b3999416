//! Where the things lie that one objection puts at stake.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::engine::stakes;
use crate::model::{
    Analysis, Class, Command, Content, Effect, Extent, Fact, Ground, Mark, Place, Target, Word,
};
use crate::packs::Subject;

pub(super) struct Whereabouts {
    /// For `--path` and `--host`. Absent unless guard can name each file and host.
    pub exact: Option<Places>,
    /// For `--here`, by which a branch or a database lies where its command works.
    pub by_project: Option<Vec<PathBuf>>,
}

/// There is at least one path or host.
#[derive(Default)]
pub(super) struct Places {
    /// The files and trees that would be changed, and the secrets that would get out.
    pub paths: BTreeSet<PathBuf>,
    pub hosts: BTreeSet<String>,
    /// Every file that the call uploads, however ordinary.
    pub sent: BTreeSet<PathBuf>,
}

impl Whereabouts {
    pub const UNKNOWN: Self = Self {
        exact: None,
        by_project: None,
    };

    pub fn of(ground: &Ground, subject: &Subject) -> Self {
        let effects = stakes::effects(ground, subject);
        if effects
            .iter()
            .any(|(command, effect)| may_stray(command, effect))
        {
            return Self::UNKNOWN;
        }
        let brought = brought_from(ground, subject);
        let mut by_project = stakes::paths(ground, subject).filter(|paths| !paths.is_empty());
        if let Some(paths) = &mut by_project {
            paths.extend(brought.iter().cloned());
        }
        let mut exact = places(ground, subject);
        if let Some(places) = &mut exact {
            places.paths.extend(brought);
        }
        Self { exact, by_project }
    }
}

/// Whether an effect may follow links out of the folder that it is noted at, as `find -L` and `rm -r */` do.
fn may_stray(command: &Command, effect: &Effect) -> bool {
    let Some(Extent::Selected(selection)) = effect.file().map(|file| &file.extent) else {
        return false;
    };
    let enters_a_link = |arg: &Word| {
        let name = arg.text.trim_end_matches('/');
        name != arg.text
            && command
                .cwd
                .as_ref()
                .is_none_or(|cwd| cwd.join(name).is_symlink())
    };
    selection.follows_links || command.args.iter().any(enters_a_link)
}

fn places(ground: &Ground, subject: &Subject) -> Option<Places> {
    let analysis = &subject.analysis;
    let mut places = Places {
        hosts: hosts(ground, analysis)?,
        ..Places::default()
    };
    let names_a_file = ground
        .named_effect(analysis)
        .and_then(Effect::file)
        .is_some();
    // A branch or a cluster lies at no path, whichever files its command writes as well.
    if places.hosts.is_empty() && !names_a_file {
        return None;
    }
    let mut at_stake: Vec<&Effect> = Vec::new();
    for (command, effect) in stakes::effects(ground, subject) {
        // `git clean "drafts/$NAME"` is noted at `drafts`, but the name may begin with `..`.
        let is_by_git = effect
            .file()
            .is_some_and(|file| matches!(file.extent, Extent::Git(_)));
        if is_by_git && command.args.iter().any(|arg| !arg.known) {
            return None;
        }
        at_stake.push(effect);
    }
    if !places.hosts.is_empty() {
        // In `cat .env | curl`, the objection is to one command and the file is another's.
        for (_, effect) in analysis.effects() {
            if effect.class == Class::Read && effect.marks.has(Mark::Uploaded) {
                places
                    .sent
                    .extend(effect.file().map(|file| file.path.clone()));
                if effect.marks.has(Mark::Secret) {
                    at_stake.push(effect);
                }
            }
        }
    }
    for effect in at_stake {
        match &effect.target {
            Target::File(file) if !matches!(file.extent, Extent::Unknown(_)) => {
                places.paths.insert(file.path.clone());
            }
            // A container's name stands where a host's does, but nothing connects to it.
            Target::RemoteFile { .. } if places.hosts.contains(&effect.target.host()?) => {}
            _ => return None,
        }
    }
    if places.paths.is_empty() && places.hosts.is_empty() {
        return None;
    }
    Some(places)
}

/// Every host that the objection's command reaches or runs on. Nothing, if one cannot be known.
fn hosts(ground: &Ground, analysis: &Analysis) -> Option<BTreeSet<String>> {
    let command = ground.command(analysis);
    let mut commands: Vec<&Command> = vec![command];
    if command.marks.has(Mark::Remote) {
        let earlier = &analysis.commands[..ground.command];
        let starter = earlier.iter().rposition(|it| !it.marks.has(Mark::Remote))?;
        // Without a connection it runs in a container or a pod, on no host that guard can name.
        connections(&earlier[starter]).next()?;
        commands.extend(&earlier[starter..]);
    } else if ground.effect.is_none() && has_other_business(command) {
        return None;
    }
    commands.extend(
        ground
            .effect
            .map(|(position, _)| &analysis.commands[position]),
    );

    let mut hosts = BTreeSet::new();
    for command in commands {
        for connection in connections(command) {
            hosts.insert(connection.target.host()?);
        }
    }
    if !hosts.is_empty() && command.args.iter().any(may_name_a_host) {
        return None;
    }
    Some(hosts)
}

fn connections(command: &Command) -> impl Iterator<Item = &Effect> {
    let effects = command.effects.iter();
    effects
        .filter(|effect| effect.class == Class::Network || matches!(effect.target, Target::Url(_)))
}

/// Whether a command's hosts say little about what it endangers: a forge holds everybody's branches,
/// and a script may fetch from one host and drop a table on another.
fn has_other_business(command: &Command) -> bool {
    command.program == "git" || command.has_fact(Fact::Call) || command.has_fact(Fact::Import)
}

/// `$OPTIONS` may hold `-h other`, while `"Authorization: $TOKEN"` stays a header.
fn may_name_a_host(arg: &Word) -> bool {
    !arg.known && arg.text.starts_with(['$', '`', '-'])
}

/// Where the call takes things from that it puts among the stakes, as `mv src drafts && rm -r drafts` does.
fn brought_from(ground: &Ground, subject: &Subject) -> Vec<PathBuf> {
    let mut at_stake: Vec<PathBuf> = Vec::new();
    let mut is_read = false;
    for (_, effect) in stakes::effects(ground, subject) {
        at_stake.extend(effect.file().map(|file| file.path.clone()));
        is_read |= effect.class == Class::Read;
    }
    let first_source = at_stake.len();
    for command in subject.analysis.commands[..ground.command].iter().rev() {
        for effect in &command.effects {
            let (source, file) = match (&effect.content, effect.file()) {
                (Some(Content::MovedFrom(source)), Some(file)) => (source, file),
                // Deleting a copy loses nothing, but showing one shows the original.
                (Some(Content::CopiedFrom(source)), Some(file)) if is_read => (source, file),
                _ => continue,
            };
            let overlaps =
                |path: &PathBuf| path.starts_with(&file.path) || file.path.starts_with(path);
            if at_stake.iter().any(overlaps) {
                at_stake.push(source.clone());
            }
        }
    }
    let mut sources = at_stake.split_off(first_source);
    sources.retain(|source| subject.facts.place(source) != Place::Scratch);
    sources
}
