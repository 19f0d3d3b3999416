//! The trusted keys, in OpenSSH's `allowed_signers` format with lines of one form.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use guard_base::system::text::printable;
use guard_base::system::{Machine, dangling, store};
use ssh_key::PublicKey;

use super::Scope;
use super::signature::{self, NAMESPACE, Rejection};

const MAX_BYTES: u64 = 1 << 20;
const MAX_PUBLISHER_BYTES: usize = 100;

/// A publisher's key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signer {
    pub publisher: String,
    /// As `ssh-ed25519 AAAA…`. It stays text, since a call only compares it.
    pub key: String,
}

impl Signer {
    pub fn fingerprint(&self) -> anyhow::Result<String> {
        let key = PublicKey::from_openssh(&self.key)
            .with_context(|| format!("the key of {} is damaged", self.publisher))?;
        Ok(signature::fingerprint(&key))
    }

    fn from_line(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let [publisher, option, algorithm, key] =
            std::array::from_fn(|_| words.next().unwrap_or_default());
        let (option_name, namespaces) = option.split_once('=')?;
        let is_sound = is_publisher(publisher)
            && option_name.eq_ignore_ascii_case("namespaces")
            && namespaces.trim_matches('"') == NAMESPACE
            && algorithm == "ssh-ed25519"
            && !key.is_empty();
        if !is_sound {
            return None;
        }
        Some(Self {
            publisher: publisher.to_owned(),
            key: format!("{algorithm} {key}"),
        })
    }
}

/// The keys in one scope's own store.
pub fn list(machine: &Machine, scope: Scope) -> anyhow::Result<Vec<Signer>> {
    let path = scope.trust_store(machine);
    let mut signers = Vec::new();
    for (line, number) in read(&path)?.lines().map(str::trim).zip(1_usize..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let Some(signer) = Signer::from_line(line) else {
            bail!(
                "line {number} of {} must read NAME namespaces=\"{NAMESPACE}\" ssh-ed25519 KEY",
                path.display()
            );
        };
        signers.push(signer);
    }
    Ok(signers)
}

/// The keys that can vouch for a pack of this scope.
pub fn signers(machine: &Machine, scope: Scope) -> anyhow::Result<Vec<Signer>> {
    let mut signers = Vec::new();
    for trusted in scope.trusts() {
        signers.extend(list(machine, *trusted)?);
    }
    Ok(signers)
}

/// Which of the signers signed this pack.
pub fn vouch(signers: &[Signer], wasm: &[u8], signature: &[u8]) -> anyhow::Result<Signer> {
    let key = signature::signer(wasm, signature)?;
    let text = signature::key_text(&key)?;
    match signers.iter().find(|signer| signer.key == text) {
        Some(signer) => Ok(signer.clone()),
        None => Err(Rejection::UnknownKey(signature::fingerprint(&key)).into()),
    }
}

/// Trusts a key. A publisher may have several, but a key has one publisher.
pub fn add(
    machine: &Machine,
    scope: Scope,
    publisher: &str,
    key: &PublicKey,
) -> anyhow::Result<Signer> {
    ensure!(
        is_publisher(publisher),
        "\"{}\" is not a usable publisher name: use letters, digits and . _ @ + -, as in acme or dev@example.com",
        printable(publisher, MAX_PUBLISHER_BYTES)
    );
    signature::check_algorithm(key)?;
    let new = Signer {
        publisher: publisher.to_owned(),
        key: signature::key_text(key)?,
    };
    edit(machine, scope, |lines| {
        match lines
            .iter()
            .filter_map(|line| Signer::from_line(line))
            .find(|old| old.key == new.key)
        {
            None => lines.push(format!(
                "{publisher} namespaces=\"{NAMESPACE}\" {}",
                new.key
            )),
            Some(old) if old == new => {}
            Some(Signer { publisher, .. }) => {
                bail!("that key is already trusted, under the name {publisher}")
            }
        }
        Ok(new)
    })
}

/// Stops trusting every key of a publisher, or the one key with this fingerprint.
pub fn remove(machine: &Machine, scope: Scope, wanted: &str) -> anyhow::Result<Vec<Signer>> {
    let is_wanted = |signer: &Signer| {
        signer.publisher == wanted || signer.fingerprint().is_ok_and(|print| print == wanted)
    };
    edit(machine, scope, |lines| {
        let removed = lines.extract_if(.., |line| {
            Signer::from_line(line).as_ref().is_some_and(is_wanted)
        });
        let removed: Vec<_> = removed
            .filter_map(|line| Signer::from_line(&line))
            .collect();
        ensure!(
            !removed.is_empty(),
            "no {scope} key has the publisher or fingerprint {wanted}; see `guard key list`"
        );
        Ok(removed)
    })
}

/// Changes a store under its lock. Comments, and lines that guard cannot read, stay as they are.
fn edit<T>(
    machine: &Machine,
    scope: Scope,
    change: impl FnOnce(&mut Vec<String>) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let path = scope.trust_store(machine);
    let cannot_write = || scope.cannot_write(&path);
    if let Some(folder) = path.parent() {
        scope.create_folder(folder).with_context(cannot_write)?;
    }
    let _lock = store::lock(&path.with_extension("lock")).with_context(cannot_write)?;
    let mut lines: Vec<_> = read(&path)?.lines().map(str::to_owned).collect();
    let outcome = change(&mut lines)?;
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    store::write_atomically(&path, text.as_bytes(), scope.file_mode())
        .with_context(cannot_write)?;
    Ok(outcome)
}

fn read(path: &Path) -> anyhow::Result<String> {
    let bytes = dangling::if_present(
        path,
        store::open_trusted(path).and_then(|file| store::read_at_most(file, MAX_BYTES)),
    );
    let bytes = bytes
        .with_context(|| format!("cannot read {}", path.display()))?
        .unwrap_or_default();
    let text = String::from_utf8(bytes)
        .with_context(|| format!("{} must be saved as UTF-8", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// `ssh-keygen` reads the name as a list of patterns, so it holds none of their characters.
fn is_publisher(name: &str) -> bool {
    name.len() <= MAX_PUBLISHER_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._@+-".contains(&byte))
}
