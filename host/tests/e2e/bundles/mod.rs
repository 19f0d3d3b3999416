//! `guard bundle` and `guard sync`, from files and over HTTPS. `.ci/fleet` tries a real registry.

mod building;
mod damage;
mod ranking;
mod syncing;
mod trials;

use std::fs;
use std::path::PathBuf;

use guard::model::Verdict;
use guard::packs::{Scope, bundle, signature};

use crate::packs::publisher::{json_of, refuses, succeeds};
use crate::packs::test_pack::TestPack;
use crate::support::World;

/// A company with the keys `first` and `second`, and one of its machines. Paths are from the project.
struct Company {
    world: World,
}

impl Company {
    fn new() -> Self {
        let world = World::new();
        for key in ["first", "second"] {
            succeeds(&world, &["pack", "keygen", key]);
        }
        Self { world }
    }

    /// With version 1 in force.
    fn joined() -> Self {
        let company = Self::new();
        company.publish(1, "", "first");
        company.join();
        company
    }

    fn join(&self) {
        succeeds(&self.world, &["sync", "acme.bundle", "--key", "first.pub"]);
    }

    /// Version N denies the host `vN.example`, and requires the very pack that it brings.
    fn write(&self, version: u32, description: &str) {
        let wasm = TestPack::new("widgets")
            .version(&format!("{version}.0.0"))
            .wasm();
        let config = format!(
            "locked = true\n[egress]\ndeny = ['v{version}.example']\n[require]\nwidgets = '{}'\n",
            signature::sha256(&wasm)
        );
        let description =
            format!("name = 'acme'\nversion = {version}\npacks = ['widgets.wasm']\n{description}");
        self.put("widgets.wasm", wasm);
        self.put("config.toml", config);
        self.put("bundle.toml", description);
    }

    fn put(&self, file: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.world.project.join(file), bytes).unwrap();
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.world.project.join(file)).unwrap()
    }

    fn build(&self, key: &str) -> String {
        let args = ["bundle", "build", "--key", key, "--out", "acme.bundle"];
        succeeds(&self.world, &args)
    }

    fn publish(&self, version: u32, description: &str, key: &str) {
        self.write(version, description);
        self.build(key);
    }

    fn sync(&self) -> String {
        succeeds(&self.world, &["sync"])
    }

    fn stored(&self, file: &str) -> PathBuf {
        bundle::folder(&self.world.machine(), Scope::User).join(file)
    }

    fn status(&self) -> serde_json::Value {
        json_of(&self.world, &["status", "--json"])["bundles"][0].clone()
    }

    /// Its config and its pack both apply, and ordinary work goes on.
    #[track_caller]
    fn assert_in_force(&self, version: u32) {
        let world = &self.world;
        world.assert_verdict(Verdict::Allow, "ls");
        world.assert_verdict(Verdict::Deny, &format!("curl https://v{version}.example"));
        assert_eq!(world.judge("widget a").findings[0].rule, "widgets/only");
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str, version: u32) {
        refuses(&self.world, &["sync"], cause);
        self.assert_in_force(version);
    }
}
