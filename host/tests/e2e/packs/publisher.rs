//! Someone who signs packs, and shorthands for running guard on them.

use std::fs;
use std::path::PathBuf;

use guard::model::{Finding, Verdict};
use guard::packs::{Candidate, Pack, Scope, Signed, Terms, signature, trust};
use ssh_key::PrivateKey;

use super::test_pack::TestPack;
use crate::support::World;

pub struct Publisher<'a> {
    world: &'a World,
    name: &'a str,
    pub key: PrivateKey,
}

impl<'a> Publisher<'a> {
    pub fn stranger(world: &'a World, name: &'a str) -> Self {
        Self {
            world,
            name,
            key: signature::new_key().unwrap(),
        }
    }

    pub fn trusted(world: &'a World, name: &'a str) -> Self {
        Self::stranger(world, name).trusted_by(Scope::User)
    }

    pub fn trusted_by(self, scope: Scope) -> Self {
        trust::add(
            &self.world.machine(),
            scope,
            self.name,
            self.key.public_key(),
        )
        .unwrap();
        self
    }

    /// Writes the pack and its signature, and gives the pack's path.
    pub fn publish(&self, pack: &TestPack) -> String {
        self.publish_bytes(pack.name(), &pack.wasm())
    }

    pub fn publish_bytes(&self, name: &str, wasm: &[u8]) -> String {
        let path = self.world.home.join(format!(
            "{}/{}/{name}.wasm",
            self.name,
            &signature::sha256(wasm)[..8]
        ));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, wasm).unwrap();
        fs::write(
            signature::beside(&path),
            signature::sign(wasm, &self.key).unwrap(),
        )
        .unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn install(&self, pack: &TestPack) {
        self.install_for(Scope::User, pack).unwrap();
    }

    pub fn install_for(&self, scope: Scope, pack: &TestPack) -> anyhow::Result<()> {
        let files = Signed::read(self.publish(pack).as_ref())?;
        Candidate::vet(files, &self.world.machine(), scope, Terms::default())?.install()
    }
}

/// Runs guard, which must succeed, and gives its output.
#[track_caller]
pub fn succeeds(world: &World, args: &[&str]) -> String {
    String::from_utf8(
        world
            .guard(args)
            .assert()
            .success()
            .get_output()
            .stdout
            .clone(),
    )
    .unwrap()
}

#[track_caller]
pub fn json_of(world: &World, args: &[&str]) -> serde_json::Value {
    serde_json::from_str(&succeeds(world, args)).unwrap()
}

/// Runs guard, which must fail and name this cause.
#[track_caller]
pub fn refuses(world: &World, args: &[&str], cause: &str) {
    let message = String::from_utf8(
        world
            .guard(args)
            .assert()
            .code(2)
            .get_output()
            .stderr
            .clone(),
    )
    .unwrap();
    assert!(
        message.contains(cause),
        "expected \"{cause}\" in: {message}"
    );
}

#[track_caller]
pub fn only_finding(world: &World, text: &str) -> Finding {
    let mut findings = world.judge(text).findings;
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

/// The call is denied in the pack's name, with the cause and the command that mends it.
#[track_caller]
pub fn assert_broken(world: &World, text: &str, pack: &str, cause: &str) {
    let finding = only_finding(world, text);
    assert_eq!(
        (finding.rule.as_str(), finding.verdict),
        ("guard/broken-pack", Verdict::Deny)
    );
    assert!(
        finding.reason.contains(&format!("the pack {pack}:")) && finding.reason.contains(cause),
        "{finding:#?}"
    );
    assert!(
        finding.safer.contains(&format!("guard pack remove {pack}")),
        "{finding:#?}"
    );
}

pub fn installed_path(world: &World, name: &str) -> PathBuf {
    let packs = Pack::installed(&world.machine(), Scope::User).unwrap();
    packs
        .iter()
        .find(|pack| pack.name() == name)
        .unwrap()
        .path()
        .unwrap()
        .to_owned()
}

pub fn flip_a_byte(path: impl AsRef<std::path::Path>) {
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
}
