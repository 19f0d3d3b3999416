//! Shim mode. Behind the shims are stand-ins that only record their arguments, except in `real_work`.

mod asking;
mod calls;
mod folders;
mod real_work;
mod undo;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::agents::{succeed, text};
use crate::support::World;

struct Shimmed {
    world: World,
    shims: PathBuf,
    stand_ins: PathBuf,
}

impl Shimmed {
    fn new() -> Self {
        let world = World::new();
        let shimmed = Self {
            shims: world.home.join("shims"),
            stand_ins: world.home.join("bin"),
            world,
        };
        for name in ["rm", "git", "bash"] {
            shimmed.stand_in(name, "printf '%s\\n' \"${0##*/} $*\" >> \"${0%/*}/../ran\"");
        }
        shimmed.install(&[]);
        shimmed
    }

    fn install(&self, flags: &[&str]) {
        succeed(
            &self.world,
            &[
                &["shim", "install", "--dir", self.shims.to_str().unwrap()],
                flags,
            ]
            .concat(),
        );
    }

    fn stand_in(&self, name: &str, script: &str) {
        self.world
            .write(&format!("bin/{name}"), &format!("#!/bin/sh\n{script}\n"))
            .unwrap();
        fs::set_permissions(self.stand_ins.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A program whose PATH holds the shims, the stand-ins and nothing else.
    fn command(&self, program: &str) -> Command {
        let mut command = self.world.program(program);
        command.env(
            "PATH",
            std::env::join_paths([&self.shims, &self.stand_ins]).unwrap(),
        );
        command
    }

    /// A call that the floor forbids.
    fn forbidden(&self) -> Command {
        let mut command = self.command("rm");
        command.arg(self.world.home.join(".config/guard/config.toml"));
        command
    }

    /// What the stand-ins have been asked to do.
    fn ran(&self) -> String {
        fs::read_to_string(self.world.home.join("ran")).unwrap_or_default()
    }

    #[track_caller]
    fn assert_refused(&self, output: &Output, reason: &str) {
        assert!(
            output.status.code() == Some(126) && text(&output.stderr).contains(reason),
            "{output:?}"
        );
        assert_eq!(
            (text(&output.stdout), self.ran()),
            (String::new(), String::new())
        );
    }
}
