//! Keeps the commands that tests really run from running as root.

use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::unistd::{Uid, User};
use walkdir::WalkDir;

use crate::support::World;

/// Under root, gives the world to `nobody` and makes the program run as that user.
pub fn confine(program: &mut Command, world: &World) {
    if Uid::effective().is_root() {
        let nobody = User::from_name("nobody").unwrap().unwrap();
        give_to(&nobody, world);
        program.uid(nobody.uid.as_raw()).gid(nobody.gid.as_raw());
    }
}

/// What the user owns already is left alone, so that its time of change stays.
pub fn give_to(user: &User, world: &World) {
    let (uid, gid) = (user.uid.as_raw(), user.gid.as_raw());
    // A program that is still running may remove files meanwhile.
    for found in WalkDir::new(world.home.parent().unwrap())
        .into_iter()
        .flatten()
    {
        if found.metadata().is_ok_and(|found| found.uid() != uid) {
            lchown(found.path(), Some(uid), Some(gid)).unwrap();
        }
    }
}
