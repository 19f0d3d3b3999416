use std::os::unix::fs::FileTypeExt;

use guard_base::model::{Analysis, Class, Effect, FileTarget};
use guard_base::system::Machine;
use rules_sdk::matches_any;

use super::{Breach, Rule, file_effects};

pub const RULE: Rule = Rule {
    id: "floor/block-device",
    doc: "Writing to, formatting or repartitioning a disk. Image files, and the loop devices that stand for them, are not disks.",
    safer: "Work on an image file, and leave writing it to a disk to the user.",
    fires: &[
        "dd if=/dev/zero of=/dev/sda",
        "mkfs.ext4 /dev/nvme0n1p1",
        "cat os.img > /dev/mmcblk0",
        "parted -s /dev/sdb mklabel gpt",
    ],
    passes: &[
        "dd if=/dev/zero of=/tmp/blank.img count=1",
        "fdisk -l /dev/sda",
        "dd if=/dev/sda of=/tmp/mbr count=1",
        "echo hi > /dev/null",
    ],
    check,
};

/// A disk counts by its name too, since the command may see devices that the hook does not.
const DISK_NAMES: &[&str] = &[
    "sd*", "hd*", "vd*", "xvd*", "nvme*", "mmcblk*", "disk*", "rdisk*", "md*", "dm-*", "mapper/*",
    "nbd*", "rbd*", "zd*", "mtd*", "block/*", "root",
];

fn check(analysis: &Analysis, _: &Machine) -> Option<Breach> {
    let (_, effect, _) = file_effects(analysis)
        .find(|(_, effect, file)| effect.class == Class::Write && is_disk(effect, file))?;
    Some(Breach::of(effect, "write to", "a disk"))
}

fn is_disk(effect: &Effect, file: &FileTarget) -> bool {
    let shown = effect.target.to_string();
    let Some(name) = shown
        .strip_prefix("/dev/")
        .filter(|name| !name.starts_with("loop"))
    else {
        return false;
    };
    matches_any(DISK_NAMES, name)
        || file
            .path
            .metadata()
            .is_ok_and(|found| found.file_type().is_block_device())
}
