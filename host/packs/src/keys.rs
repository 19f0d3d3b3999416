//! Key files, in the formats of `ssh-keygen`.

use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use guard_base::system::store;
use ssh_key::getrandom::SysRng;
use ssh_key::{LineEnding, PrivateKey, PublicKey};

use super::signature::{self, typed_text};

const MAX_BYTES: u64 = 64 << 10;

/// Reads a secret key, and asks for its passphrase if it has one.
pub fn read_private(path: &Path) -> anyhow::Result<PrivateKey> {
    let key = PrivateKey::from_openssh(typed_text(&read(path)?)).map_err(|_| {
        anyhow!(
            "{} is not an OpenSSH Ed25519 secret key; give the file without .pub, or run `guard pack keygen`",
            path.display()
        )
    })?;
    signature::check_algorithm(key.public_key())?;
    if !key.is_encrypted() {
        return Ok(key);
    }
    let passphrase = passphrase(&format!("Passphrase for {}: ", path.display()))?;
    key.decrypt(passphrase)
        .map_err(|_| anyhow!("that is not the passphrase of {}", path.display()))
}

pub fn read_public(path: &Path) -> anyhow::Result<PublicKey> {
    let bytes = read(path)?;
    let text = typed_text(&bytes);
    ensure!(
        !text.contains("PRIVATE KEY"),
        "{} is a secret key; give its .pub file instead",
        path.display()
    );
    ensure!(
        text.lines().count() <= 1,
        "{} has more than one line; a .pub file holds one key",
        path.display()
    );
    let without_comment: Vec<_> = text.split_whitespace().take(2).collect();
    PublicKey::from_openssh(&without_comment.join(" ")).map_err(|_| {
        anyhow!(
            "{} is not an OpenSSH public key: UTF-8 text that starts with ssh-ed25519",
            path.display()
        )
    })
}

/// Writes a new key and its `.pub` file, whose path it gives. It never replaces a file.
pub fn generate(path: &Path, encrypt: bool) -> anyhow::Result<(PublicKey, PathBuf)> {
    let public_path = path.with_added_extension("pub");
    for taken in [path, &public_path] {
        ensure!(
            taken.symlink_metadata().is_err(),
            "{} already exists; name another file",
            taken.display()
        );
    }
    let mut key = signature::new_key()?;
    if encrypt {
        let chosen = passphrase("Passphrase for the new key: ")?;
        ensure!(!chosen.is_empty(), "the passphrase is empty");
        ensure!(
            !io::stdin().is_terminal() || passphrase("Once more: ")? == chosen,
            "the passphrases differ"
        );
        key = key.encrypt(&mut SysRng, chosen)?;
    }
    if let Some(folder) = path.parent() {
        store::create_private_folder(folder)?;
    }
    create(path, &key.to_openssh(LineEnding::LF)?, 0o600)?;
    create(
        &public_path,
        &format!("{}\n", signature::key_text(key.public_key())?),
        0o644,
    )?;
    Ok((key.public_key().clone(), public_path))
}

/// From the terminal, or in a script from the first line of standard input.
fn passphrase(prompt: &str) -> anyhow::Result<String> {
    if io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(prompt)?);
    }
    let Some(line) = io::stdin().lines().next() else {
        bail!("a passphrase is needed: type it at a terminal, or pipe it in");
    };
    Ok(line?)
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = std::fs::File::open(path).and_then(|file| store::read_at_most(file, MAX_BYTES));
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

fn create(path: &Path, text: &str, mode: u32) -> anyhow::Result<()> {
    let file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}
