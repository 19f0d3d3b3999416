//! What the earlier commands of a call change about the disk that a later one meets.

pub mod notes;
mod steps;

use std::path::{Path, PathBuf};

use guard_base::model::{Analysis, Class, Command, Content, Extent, Fact, Mark};

use self::steps::{Action, Progress, Steps};

/// Each copy is compared with every effect of the call, so only the first few count.
const MOST_COPIES: usize = 16;

/// Which of git's kinds of file is meant.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Files {
    Staged,
    Tracked,
    Untracked,
    Ignored,
}

#[derive(Default)]
pub(super) struct Earlier<'a> {
    /// All that may have run.
    pub commands: &'a [Command],
    /// The later command is told to read another file in place of the user's ignore list.
    pub overrides_excludes_file: bool,
    steps: Steps<'a>,
    moved_away: Vec<&'a Path>,
    /// Folders that have lost every entry that `*` matches.
    emptied: Vec<&'a Path>,
    created: Vec<&'a Path>,
    /// The source and the destination of each copy that is sure to be made, and that the call leaves alone.
    copies: Vec<(&'a Path, &'a Path)>,
    copies_seen: usize,
    repositories: Vec<&'a Path>,
    /// Each move that may have happened.
    moves: Vec<Move<'a>>,
}

struct Move<'a> {
    command: &'a Command,
    source: &'a Path,
    destination: &'a Path,
}

/// Every command that may have run before this one, in order.
pub(super) fn possibly_before<'a>(analysis: &'a Analysis, command: &Command) -> &'a [Command] {
    &analysis.commands[..analysis.commands.element_offset(command).unwrap_or(0)]
}

impl<'a> Earlier<'a> {
    /// An earlier command makes a loss smaller only if it is certain to run. It makes one greater if it may run.
    pub fn before(analysis: &'a Analysis, command: &'a Command) -> Self {
        let mut earlier = Self {
            commands: possibly_before(analysis, command),
            ..Self::default()
        };
        earlier.overrides_excludes_file = command
            .noted(Fact::GitSetting, "core.excludesfile")
            .next()
            .is_some();
        let mut sure: Vec<_> = analysis.surely_before(command).collect();
        for other in earlier.commands {
            let is_sure = sure.pop_if(|next| std::ptr::eq(*next, other)).is_some();
            earlier.steps.add(other, is_sure);
            if is_sure {
                earlier.take_as_done(other);
                earlier.take_copies(analysis, other);
            }
            for effect in &other.effects {
                if let (Some(Content::MovedFrom(source)), Some(file)) =
                    (&effect.content, effect.file())
                {
                    earlier.moves.push(Move {
                        command: other,
                        source,
                        destination: &file.path,
                    });
                }
            }
        }
        earlier.note_moves_back(command);
        earlier
    }

    /// After `mv .env .env.off`, sure or not, `mv .env.off .env` replaces nothing: it needs the first to have worked.
    fn note_moves_back(&mut self, command: &'a Command) {
        for effect in &command.effects {
            let (Some(Content::MovedFrom(aside)), Some(file)) = (&effect.content, effect.file())
            else {
                continue;
            };
            let effects = self.commands.iter().flat_map(|other| &other.effects);
            let mut writes = effects.filter(|write| {
                write.class == Class::Write && write.file().is_some_and(|to| to.path == *aside)
            });
            let (Some(only_write), None) = (writes.next(), writes.next()) else {
                continue;
            };
            let is_way_back = matches!(&only_write.content, Some(Content::MovedFrom(source)) if *source == file.path);
            if is_way_back && aside.symlink_metadata().is_err() {
                self.moved_away.push(&file.path);
            }
        }
    }

    fn take_copies(&mut self, analysis: &Analysis, copier: &'a Command) {
        for (name, source, copy) in &copier.facts {
            if *name != notes::COPIES || self.copies_seen == MOST_COPIES {
                continue;
            }
            self.copies_seen += 1;
            let copy = Path::new(copy);
            let is_spoiled = analysis.effects().any(|(command, effect)| {
                let destroys = matches!(effect.class, Class::Delete | Class::Move)
                    || effect.marks.has(Mark::Replaces);
                let is_near = |path: &Path| copy.starts_with(path) || path.starts_with(copy);
                destroys
                    && !std::ptr::eq(command, copier)
                    && effect.file().is_some_and(|file| is_near(&file.path))
            });
            if !is_spoiled {
                self.copies.push((Path::new(source), copy));
            }
        }
    }

    /// The folders, files and archives into which the call has surely copied this path.
    pub fn copies_of(&self, path: &Path) -> impl Iterator<Item = &'a Path> {
        self.copies
            .iter()
            .filter(move |(source, _)| path.starts_with(source))
            .map(|(_, copy)| *copy)
    }

    fn take_as_done(&mut self, command: &'a Command) {
        self.repositories
            .extend(command.noted(notes::CREATES, "").map(Path::new));
        let mut moves = Vec::new();
        let mut written = Vec::new();
        for effect in &command.effects {
            match (effect.class, effect.file()) {
                (Class::Move, Some(file)) => moves.push((effect, file)),
                (Class::Write, Some(file)) => written.push(file.path.as_path()),
                _ => {}
            }
        }
        // A move into a folder that is not there cannot succeed.
        let is_there = |folder: &Path| {
            folder.is_dir() || self.created.iter().any(|made| made.starts_with(folder))
        };
        if !moves.is_empty()
            && !notes::has(command, notes::MAY_STAY)
            && written
                .iter()
                .filter_map(|path| path.parent())
                .all(is_there)
        {
            for (effect, file) in moves {
                match file.extent {
                    Extent::Entry | Extent::Tree => self.moved_away.push(&file.path),
                    _ if effect.marks.has(Mark::EveryEntry) => self.emptied.push(&file.path),
                    _ => {}
                }
            }
        }
        self.created.extend(written);
    }

    /// Whether a stash or commit has taken in this kind of file at this path.
    pub fn saved(&self, files: Files, path: &Path) -> bool {
        self.steps.follow(files, false, path).is_saved()
    }

    /// Whether a stash or commit has taken in a file that is in the index and not in `HEAD`.
    pub fn saved_as_new(&self, files: Files, path: &Path) -> bool {
        self.steps.follow(files, true, path).is_saved()
    }

    /// Whether a stash has taken in the changes at this path. It also takes a file that only `HEAD` tracks.
    pub fn stashed(&self, path: &Path) -> bool {
        self.steps.follow(Files::Tracked, false, path).is_stashed
    }

    /// Whether it has surely been added to the index, and not committed since.
    pub fn staged(&self, files: Files, path: &Path) -> bool {
        self.steps.follow(files, false, path).is_staged
    }

    /// Whether it may have been added to the index, and not committed since.
    pub fn may_be_staged(&self, files: Files, path: &Path) -> bool {
        self.steps.follow(files, false, path).may_be_staged
    }

    /// Whether `git add --force` may have taken in ignored files at, above or below this path.
    pub fn may_add_ignored(&self, path: &Path) -> bool {
        self.steps
            .paths(&[Action::MayStage(Files::Ignored)])
            .any(|at| path.starts_with(at) || at.starts_with(path))
    }

    /// Whether what the index now holds at this path may no longer be in it.
    pub fn unstages(&self, path: &Path) -> bool {
        self.steps
            .paths(&[Action::Unstage, Action::Untrack, Action::UnstageChanges])
            .any(|start| path.starts_with(start))
    }

    pub fn unstages_anything(&self) -> bool {
        self.steps
            .paths(&[Action::Unstage, Action::Untrack, Action::UnstageChanges])
            .next()
            .is_some()
    }

    /// Whether the index surely has only what `HEAD` has at this path.
    pub fn surely_unstaged(&self, path: &Path) -> bool {
        self.steps
            .paths(&[Action::ResetIndex])
            .any(|root| path.starts_with(root))
            && !self.stages_untracked_files()
    }

    /// Whether the index may no longer have a file that it has now. `is_new` says that `HEAD` lacks the file.
    pub fn may_untrack(&self, path: &Path, is_new: bool) -> bool {
        self.steps
            .follow(Files::Staged, is_new, path)
            .is_untracked()
    }

    /// What has become of a file since the latest stash brought it back.
    pub fn since_unstashing(&self, files: Files, path: &Path) -> Progress {
        self.steps
            .after_last(Action::Unstash)
            .follow(files, false, path)
    }

    pub fn renames_in_the_index(&self) -> bool {
        self.commands
            .iter()
            .any(|command| notes::has(command, notes::RENAMES))
    }

    pub fn stages_untracked_files(&self) -> bool {
        self.steps
            .paths(&[Action::MayStage(Files::Untracked)])
            .next()
            .is_some()
    }

    pub fn moved_away(&self, path: &Path) -> bool {
        let is_matched = |rest: &Path| {
            rest.iter()
                .next()
                .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
        };
        self.moved_away
            .iter()
            .any(|source| path.starts_with(source))
            || self
                .emptied
                .iter()
                .any(|folder| path.strip_prefix(folder).is_ok_and(is_matched))
    }

    /// Whether the call itself makes this path, which does not exist yet.
    pub fn created(&self, path: &Path) -> bool {
        self.created
            .iter()
            .any(|created| path.starts_with(created) && !created.exists())
    }

    /// A file that the call may have written below this folder, and does not commit or stash.
    pub fn unsaved_below(&self, folder: &Path) -> Option<&'a Path> {
        let is_unsaved =
            |file: &&Path| !self.saved(Files::Untracked, file) && !self.saved(Files::Tracked, file);
        let writes = self
            .commands
            .iter()
            .flat_map(|command| &command.effects)
            .filter(|effect| effect.class == Class::Write);
        let files = writes.filter_map(|effect| Some(effect.file()?.path.as_path()));
        files
            .filter(|file| *file != folder && file.starts_with(folder))
            .find(is_unsaved)
    }

    /// The innermost repository that the call makes around this folder.
    pub fn new_repository_around(&self, folder: &Path) -> Option<&'a Path> {
        self.repositories
            .iter()
            .copied()
            .filter(|root| folder.starts_with(root))
            .max()
    }

    /// Where the things that were moved to this path, or below it, came from, and the command that moved each.
    pub fn moved_into(&self, path: &Path) -> Vec<(&'a Command, PathBuf)> {
        let mut sources = Vec::new();
        for moved in &self.moves {
            if let Ok(rest) = path.strip_prefix(moved.destination) {
                sources.push((moved.command, moved.source.iter().chain(rest).collect()));
            } else if moved.destination.starts_with(path) {
                sources.push((moved.command, moved.source.to_owned()));
            }
        }
        sources
    }
}
