//! What a file says of `guard watch`.

use super::merger::Merger;
use crate::policy::file::ConfigFile;
use crate::policy::{Origin, Watch};

impl Merger<'_> {
    pub(super) fn set_watcher(&mut self, watch: &mut Watch, file: &ConfigFile) {
        if self.origin == Origin::Project {
            if file.configures_watcher() {
                self.ignore(
                    "watch, patterns, notifications and stats",
                    "the watcher takes no settings from a project",
                );
            }
            return;
        }
        match self.restraint_on(watch.patterns.iter().any(|pattern| pattern.locked)) {
            Some(why) if !file.patterns.is_empty() => self.ignore("patterns", why),
            _ => watch.patterns.extend(
                file.patterns
                    .iter()
                    .map(|pattern| self.setting(pattern.clone())),
            ),
        }
        self.set(
            "watch.block_danger",
            &mut watch.block_danger,
            file.watch.block_danger,
            |new, old| new >= old,
        );
        let pace = file.watch.max_per_minute.map(u32::from);
        self.set(
            "watch.max_per_minute",
            &mut watch.max_per_minute,
            pace,
            |new, old| new <= old,
        );

        // The rest neither tightens nor relaxes, so only a lock holds it.
        self.restraint = None;
        let session = file
            .watch
            .session
            .clone()
            .map(|name| Some(name).filter(|name| !name.is_empty()));
        let log_file = file
            .stats
            .log_file
            .as_ref()
            .map(|path| Some(path.real(self.machine, &self.machine.home)));
        self.set_neutral("watch.interval", &mut watch.interval, file.watch.interval);
        self.set_neutral("watch.session", &mut watch.session, session);
        self.set_neutral(
            "watch.lines",
            &mut watch.lines,
            file.watch.lines.map(u32::from),
        );
        self.set_neutral(
            "notifications.enabled",
            &mut watch.notify,
            file.notifications.enabled,
        );
        self.set_neutral(
            "notifications.sound",
            &mut watch.sound,
            file.notifications.sound,
        );
        self.set_neutral(
            "notifications.title",
            &mut watch.title,
            file.notifications.title.clone(),
        );
        self.set_neutral("stats.enabled", &mut watch.stats, file.stats.enabled);
        self.set_neutral("stats.log_file", &mut watch.log_file, log_file);
    }
}
