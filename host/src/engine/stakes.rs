//! What an ask puts at stake, worked out from its ground.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::facts::notes;
use crate::model::{Class, Command, Effect, Fact, Ground, Loss, Mark, Place, Target};
use crate::packs::Subject;
use crate::system::paths;

/// The ways in which a secret that is read gets out.
const LEAKS: [Mark; 4] = [Mark::Shown, Mark::Saved, Mark::Uploaded, Mark::Committed];

/// The facts in which the analysis notes the repository that git works on.
const GIT_FOLDERS: [&str; 3] = [Fact::GitFolder.name(), notes::GIT_DIR, notes::WORK_TREE];

/// The effects on files that an ask concerns: the one that its rule named, and each other one
/// of the same command that changes something of value or lets a secret out.
pub(super) fn effects<'a>(ground: &Ground, subject: &'a Subject) -> Vec<(&'a Command, &'a Effect)> {
    let named = ground.named_effect(&subject.analysis);
    let mut effects = ground.effects(&subject.analysis);
    effects.retain(|(command, effect)| {
        let is_on_a_file = matches!(effect.target, Target::File(_) | Target::RemoteFile { .. });
        let is_named = named.is_some_and(|named| std::ptr::eq(named, *effect));
        is_on_a_file && (is_named || does_harm(command, effect, subject))
    });
    effects
}

fn does_harm(command: &Command, effect: &Effect, subject: &Subject) -> bool {
    if effect.class == Class::Read {
        return effect.marks.has(Mark::Secret)
            && LEAKS.into_iter().any(|leak| effect.marks.has(leak));
    }
    if let Some(file) = effect.file() {
        if file.path == Path::new("/dev/null") {
            return false;
        }
        if effect.class == Class::Delete {
            return subject.facts.stake(&subject.analysis, command, effect).loss != Loss::Nothing;
        }
        if subject.facts.place(&file.path) == Place::Scratch {
            return false;
        }
    }
    matches!(
        effect.class,
        Class::Write | Class::Delete | Class::Move | Class::Permissions
    )
}

/// The real paths of all that an ask concerns. Nothing, if some of it is on another machine or cannot be located.
pub(super) fn paths(ground: &Ground, subject: &Subject) -> Option<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for (_, effect) in effects(ground, subject) {
        paths.push(effect.file()?.path.clone());
    }
    if ground
        .named_effect(&subject.analysis)
        .and_then(Effect::file)
        .is_none()
    {
        paths.extend(workplaces(ground.command(&subject.analysis), subject)?);
    }
    Some(paths)
}

/// A branch, a cluster or a database has no path. It is taken to belong where the command works.
fn workplaces(command: &Command, subject: &Subject) -> Option<Vec<PathBuf>> {
    if command.program == "git" {
        if !command.has_fact(Fact::GitFolder) || command.marks.has(Mark::Remote) {
            return None;
        }
        let noted = GIT_FOLDERS
            .into_iter()
            .flat_map(|fact| command.noted(fact, ""));
        return Some(noted.map(|folder| paths::real(Path::new(folder))).collect());
    }
    if command.marks.has(Mark::Remote) {
        return Some(vec![paths::real(&subject.invocation.cwd)]);
    }
    let cwd = paths::real(command.cwd.as_ref()?);
    let mut folders = Vec::new();
    // A program can be pointed at another project, as by `terraform -chdir=../other`.
    for arg in &command.args {
        let value = arg
            .text
            .split_once('=')
            .map_or(arg.text.as_str(), |(_, value)| value);
        let path = cwd.join(value);
        if path.exists() {
            let path = paths::real(&path);
            if !matches!(subject.facts.place(&path), Place::Scratch | Place::System) {
                folders.push(path);
            }
        }
    }
    folders.push(cwd);
    Some(folders)
}

/// What each target of an ask about destroying files would lose. Nothing, if guard cannot look at all of one.
pub(super) fn losses(ground: &Ground, subject: &Subject, deadline: Instant) -> Option<Vec<Loss>> {
    let mut losses = Vec::new();
    if ground.named_effect(&subject.analysis).is_some_and(destroys) {
        for (command, effect) in effects(ground, subject) {
            if destroys(effect) {
                losses.push(subject.facts.gravest_loss(
                    &subject.analysis,
                    command,
                    effect,
                    deadline,
                )?);
            }
        }
    }
    Some(losses)
}

/// Every effect of the call that deletes or overwrites something, if its variables hold what they should.
pub(super) fn destructions(subject: &Subject) -> Vec<(&Command, &Effect)> {
    let mut destructions = Vec::new();
    for command in &subject.analysis.commands {
        for effect in &command.effects {
            if destroys(effect) && !effect.marks.has(Mark::IfEmpty) {
                destructions.push((command, effect));
            }
        }
    }
    destructions
}

pub(super) fn destroys(effect: &Effect) -> bool {
    effect.class == Class::Delete
        || (effect.class == Class::Write && effect.marks.has(Mark::Replaces))
}
