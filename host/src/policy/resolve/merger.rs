//! How one file's value meets the value so far.

use std::path::PathBuf;

use crate::policy::values::ConfigPath;
use crate::policy::{Ignored, Origin, Setting};
use crate::system::Machine;

pub(super) const UNTRUSTED: &str =
    "a project's file only tightens until you run `guard config trust`";
pub(super) const STRICT: &str = "in strict mode files only tighten";
const LOCKED: &str = "the system's config or a bundle locks it";
const UNATTENDED: &str = "nobody is attending";

/// Merges one file into the policy.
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
        if locked { Some(LOCKED) } else { self.restraint }
    }

    /// The restraint on whatever changes what the bundled packs find.
    pub fn restraint_on_packs(&self, locked: bool) -> Option<&'static str> {
        match self.restraint_on(locked) {
            None if self.unattended => Some(UNATTENDED),
            restraint => restraint,
        }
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
        match self.restraint_on(slot.locked) {
            Some(why) if !tightens(&value, &slot.value) => self.ignore(key, why),
            _ => self.replace(slot, value),
        }
    }

    /// As [`Self::set`], for a value that neither tightens nor relaxes.
    pub fn set_neutral<T: PartialEq>(
        &mut self,
        key: &str,
        slot: &mut Setting<T>,
        value: Option<T>,
    ) {
        self.set(key, slot, value, PartialEq::eq);
    }

    /// A lock outlasts the value that it was set on.
    fn replace<T>(&self, slot: &mut Setting<T>, value: T) {
        *slot = Setting {
            locked: slot.locked || self.locks,
            ..self.setting(value)
        };
    }

    /// Takes an allow-list whole, or only what it shares with the list so far. An unset list constrains nothing.
    pub fn set_list<T: PartialEq>(
        &mut self,
        key: &str,
        slot: &mut Setting<Option<Vec<T>>>,
        mut list: Vec<T>,
        shared: impl Fn(&[T], &[T]) -> Vec<T>,
    ) {
        if let Some(why) = self.restraint_on(slot.locked)
            && let Some(old) = &slot.value
        {
            let kept = shared(&list, old);
            if kept != list {
                self.ignore(&format!("{key} (in part)"), why);
            }
            list = kept;
        }
        self.replace(slot, Some(list));
    }

    pub fn real(&self, paths: &[ConfigPath]) -> Vec<PathBuf> {
        paths
            .iter()
            .map(|path| path.real(self.machine, &self.project))
            .collect()
    }
}
