//! Fetching a bundle and putting it in force. Whatever fails, the bundle that was in force stays.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::notes::{self, Failure, Notes};
use super::{Source, checks, succession};
use crate::facts::secrets::redact;
use crate::packs::bundle::{self, Identity, Key, Opened, Stored, signing};
use crate::packs::{Scope, SignedFile, signature};
use crate::system::Machine;
use crate::system::text::printable;

pub struct Request {
    pub scope: Scope,
    /// Otherwise the source of the last sync.
    pub source: Option<Source>,
    /// The key of the first bundle. After that, each bundle names the keys of the next.
    pub key: Option<String>,
    /// Uses `key` even so, in place of those keys.
    pub replace_key: bool,
    pub timeout: Duration,
}

pub struct Synced {
    pub identity: Identity,
    /// How many examples passed. `None` if the bundle was in force already.
    pub examples: Option<usize>,
}

pub fn sync(request: &Request, machine: &Machine) -> anyhow::Result<Synced> {
    let scope = request.scope;
    let _lock = bundle::lock(machine, scope)?;
    let stored = Stored::read(machine, scope).ok().flatten();
    if let Some(Ok(original)) = stored.as_ref().map(Stored::original) {
        // Mends damaged files, even if the source turns out to be down.
        original.put_in_force(machine, scope)?;
    }
    let notes = Notes::read(machine, scope);
    let source = source_of(request, &notes)?;
    let notes = notes.unwrap_or_default();

    let in_force = stored.map(|stored| stored.identity);
    let noted = notes.as_ref().map(|notes| &notes.identity);
    // The later of two equals wins, which is the one in force.
    let latest = noted
        .into_iter()
        .chain(&in_force)
        .max_by_key(|identity| identity.version);
    let attempt = Attempt {
        request,
        keys: keys_for(request, latest)?,
        latest,
        in_force: in_force.as_ref(),
        machine,
    };
    let outcome = source
        .fetch(request.timeout, machine)
        .and_then(|file| attempt.take(file));

    match outcome {
        Ok(synced) => {
            note_success(notes, source, &synced.identity).write(machine, scope)?;
            Ok(synced)
        }
        Err(error) => {
            if let Some(mut notes) = notes.filter(|notes| notes.source == source) {
                notes.failure = Some(Failure {
                    time: Timestamp::now(),
                    cause: printable(&redact(&format!("{error:#}")), 400),
                });
                // The first failure is the one to report.
                let _ = notes.write(machine, scope);
            }
            Err(error.context(match in_force {
                Some(old) => format!(
                    "{} {} stays in force, since {source} was not taken",
                    old.name, old.version
                ),
                None => format!("{source} was not taken"),
            }))
        }
    }
}

/// Gives whether there was a bundle.
pub fn leave(machine: &Machine, scope: Scope) -> anyhow::Result<bool> {
    let _lock = bundle::lock(machine, scope)?;
    bundle::leave(machine, scope)
}

fn source_of(request: &Request, notes: &anyhow::Result<Option<Notes>>) -> anyhow::Result<Source> {
    let flag = request.scope.flag();
    match (&request.source, notes) {
        (Some(source), _) => {
            ensure!(
                request.scope == Scope::User || !source.has_password(),
                "every user can read the machine's source, so it may not hold a password; use a registry and Docker's credentials"
            );
            Ok(source.clone())
        }
        (None, Ok(Some(notes))) => Ok(notes.source.clone()),
        (None, Ok(None)) => bail!(
            "there is no {} bundle to sync; start with `guard sync{flag} SOURCE --key FILE.pub`",
            request.scope
        ),
        (None, Err(error)) => {
            bail!("{error:#}; name the source again, with `guard sync{flag} SOURCE`")
        }
    }
}

/// A set-up script may give the first key at every run, and that must not bring back a key that was retired.
fn keys_for(request: &Request, latest: Option<&Identity>) -> anyhow::Result<Vec<Key>> {
    if let Some(latest) = latest
        && !request.replace_key
    {
        return Ok(latest.keys.clone());
    }
    let key = request.key.clone();
    let key = key.context("the first sync needs its publisher's public key; add --key FILE.pub")?;
    Ok(vec![Key { key, expires: None }])
}

fn note_success(old: Option<Notes>, source: Source, identity: &Identity) -> Notes {
    let now = Timestamp::now();
    let same = old.filter(|old| old.identity.sha256 == identity.sha256);
    Notes {
        format: notes::FORMAT,
        source,
        identity: identity.clone(),
        arrived: same.map_or(now, |old| old.arrived),
        checked: now,
        failure: None,
    }
}

struct Attempt<'a> {
    request: &'a Request,
    /// The keys that may sign a new bundle.
    keys: Vec<Key>,
    /// The highest version that the machine has had. Unless files are damaged, it is the one in force.
    latest: Option<&'a Identity>,
    in_force: Option<&'a Identity>,
    machine: &'a Machine,
}

impl Attempt<'_> {
    /// Nothing of the bundle is parsed before a trusted key's signature holds.
    fn take(mut self, file: SignedFile) -> anyhow::Result<Synced> {
        let scope = self.request.scope;
        let sha256 = signature::sha256(&file.content);
        let is_same = |old: &Identity| old.sha256 == sha256;
        if let Some(latest) = self.latest.filter(|latest| is_same(latest)) {
            // It was accepted before, though its key may have expired or been retired since.
            self.keys.push(Key {
                key: latest.signer.clone(),
                expires: None,
            });
        }
        let signatures = signing::signatures(&file)?;
        let accepted = succession::vouch(&self.keys, &signatures, Timestamp::now())?;
        let bundle = Opened::new(file.content, accepted)?;
        if let Some(latest) = self.latest.filter(|latest| !is_same(latest)) {
            succession::ensure_follows(latest, &bundle.identity, scope)?;
        }

        let examples = if self.in_force.is_some_and(is_same) {
            None
        } else {
            Some(checks::check(&bundle, scope, self.machine)?.examples)
        };
        bundle.put_in_force(self.machine, scope)?;
        Ok(Synced {
            identity: bundle.identity,
            examples,
        })
    }
}
