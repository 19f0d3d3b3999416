//! How one file's value meets the value so far.

use std::path::PathBuf;

use crate::policy::values::ConfigPath;
use crate::policy::{Ignored, Origin, Setting};
use crate::system::Machine;

pub(super) const UNTRUSTED: &str =
    "a project's file only tightens until you run `guard config trust`";
pub(super) const STRICT: &str = "in strict mode files only tighten";
const LOCKED: &str = "the system's config locks it";
const UNATTENDED: &str = "nobody is attending";

/// One file's say.
pub(super) struct Merger<'a> {
    pub origin: Origin,
    pub locks: bool,
    /// Why this file may not relax anything.
    pub restraint: Option<&'static str>,
    pub unattended: bool,
    pub machine: &'a Machine,
    pub project: PathBuf,
    pub ignored: Vec<Ignored>,
}

impl Merger<'_> {
    pub fn setting<T>(&self, value: T) -> Setting<T> {
        Setting {
            value,
            origin: self.origin,
            locked: self.locks,
        }
    }

    pub fn ignore(&mut self, key: &str, why: &'static str) {
        self.ignored.push(Ignored {
            key: key.to_owned(),
            origin: self.origin,
            why,
        });
    }

    pub fn restraint_on(&self, locked: bool) -> Option<&'static str> {
        locked.then_some(LOCKED).or(self.restraint)
    }

    /// The restraint on whatever changes what the bundled packs find.
    pub fn restraint_on_packs(&self, locked: bool) -> Option<&'static str> {
        self.restraint_on(locked)
            .or(self.unattended.then_some(UNATTENDED))
    }

    /// Takes the file's value, if it has one, unless that relaxes and may not.
    pub fn set<T>(
        &mut self,
        key: &str,
        slot: &mut Setting<T>,
        value: Option<T>,
        tightens: impl Fn(&T, &T) -> bool,
    ) {
        let Some(value) = value else { return };
        match self
            .restraint_on(slot.locked)
            .filter(|_| !tightens(&value, &slot.value))
        {
            Some(why) => self.ignore(key, why),
            None => {
                *slot = Setting {
                    locked: slot.locked || self.locks,
                    ..self.setting(value)
                }
            }
        }
    }

    /// Takes an allow-list whole, or only what it shares with the list so far. An unset list constrains nothing.
    pub fn set_list<T: PartialEq>(
        &mut self,
        key: &str,
        slot: &mut Setting<Option<Vec<T>>>,
        list: Vec<T>,
        shared: impl Fn(&[T], &[T]) -> Vec<T>,
    ) {
        let narrowed = self
            .restraint_on(slot.locked)
            .zip(slot.value.as_deref())
            .map(|(why, old)| (why, shared(&list, old)));
        if let Some((why, _)) = narrowed.as_ref().filter(|(_, kept)| *kept != list) {
            self.ignore(&format!("{key} (in part)"), why);
        }
        let list = narrowed.map_or(list, |(_, kept)| kept);
        *slot = Setting {
            locked: slot.locked || self.locks,
            ..self.setting(Some(list))
        };
    }

    pub fn real(&self, paths: &[ConfigPath]) -> Vec<PathBuf> {
        paths
            .iter()
            .map(|path| path.real(self.machine, &self.project))
            .collect()
    }
}
