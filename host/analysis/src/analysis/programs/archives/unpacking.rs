//! What unpacking an archive replaces.

use std::path::{Component, Path, PathBuf};

use super::listing::{Listing, Member};
use crate::analysis::limits::cost;
use crate::analysis::programs::copies::overlays;
use crate::analysis::run::Run;

/// One unpacking that overwrites without asking.
#[derive(Default)]
pub struct Unpacking<'a> {
    /// Nothing if it comes from a pipe.
    pub archive: Option<&'a str>,
    pub folder: &'a str,
    /// The members that are asked for, or none for all.
    pub wanted: &'a [&'a str],
    pub excludes: &'a [&'a str],
    /// How many leading folders are dropped from each name.
    pub stripped: usize,
    /// All folders are dropped from each name.
    pub flattens: bool,
    /// The command shows that it expects to land on files. Most archives make a folder of their own.
    pub expects_files: bool,
}

impl Unpacking<'_> {
    pub fn record(&self, run: &mut Run) {
        let Some(folder) = run.path(self.folder).filter(|folder| folder.is_dir()) else {
            return;
        };
        let mut listing = Listing::default();
        if let Some(archive) = self.archive
            && run.written(archive).is_none()
            && let Some(path) = run.path(archive)
        {
            listing = Listing::of(&path);
        }
        if !run.walker.spend(0, listing.members.len() * cost::EFFECT) {
            return;
        }
        for member in &listing.members {
            if let Some(relative) = self.landing(&member.path) {
                let old = folder.join(relative);
                if old.is_file() && !is_same(member, &old) {
                    overlays::replace(run, &old);
                }
            }
        }
        if !listing.is_whole {
            self.record_unseen(run, &folder);
        }
    }

    fn record_unseen(&self, run: &mut Run, folder: &Path) {
        for wanted in self.wanted {
            let Some(relative) = self.landing(Path::new(wanted)) else {
                continue;
            };
            let old = folder.join(&relative);
            if old.is_file() {
                overlays::replace(run, &old);
            } else {
                let inner = format!("{}/{}", self.folder, relative.display());
                overlays::unseen_files(run, &inner, self.excludes);
            }
        }
        if !self.wanted.is_empty() {
            return;
        }
        let archive = self.archive.unwrap_or_default();
        let name = archive.rsplit('/').next().unwrap_or(archive);
        if self.expects_files || self.stripped > 0 || overlays::is_backup(name) {
            overlays::unseen_files(run, self.folder, &[self.excludes, &[name]].concat());
        }
    }

    /// Where a member lands below the folder, if it is unpacked.
    fn landing(&self, member: &Path) -> Option<PathBuf> {
        // The programs drop a leading `/`, and refuse `..`. To tar, a leading `.` is a folder to strip.
        let parts = || {
            member
                .components()
                .filter(|part| *part != Component::RootDir)
        };
        let name: PathBuf = parts().filter(|part| *part != Component::CurDir).collect();
        let is_wanted = self.wanted.is_empty()
            || self.wanted.contains(&".")
            || overlays::is_excluded(&name, self.wanted);
        if !is_wanted
            || overlays::is_excluded(&name, self.excludes)
            || parts().any(|part| part == Component::ParentDir)
        {
            return None;
        }
        if self.flattens {
            return name.file_name().map(PathBuf::from);
        }
        Some(parts().skip(self.stripped).collect())
    }
}

fn is_same(member: &Member, old: &Path) -> bool {
    member.checksum.is_some_and(|checksum| {
        overlays::content_of_size(old, member.size)
            .is_some_and(|content| crc32fast::hash(&content) == checksum)
    })
}
