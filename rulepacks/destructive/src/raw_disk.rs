use rules_sdk::{Class, Command, Effect, Fact, Finding, Mark, Rule, matches_any};

pub const RULE: Rule = Rule::ask("raw-disk", check)
    .doc("A disk tool aimed at a device that the floor cannot vouch for: an unknown one, a loop device, or one on another machine.")
    .message("would overwrite {target}, which may be a disk")
    .safer("Name an image file by its literal path.")
    .programs(&[
        "dd", "mkfs*", "mke2fs", "mkswap", "newfs*", "wipefs", "blkdiscard", "*fdisk", "*gdisk", "parted", "cryptsetup", "diskutil", "shred",
    ])
    .effects(&["write remote"])
    .fires(&["mkfs.ext4 \"$DEVICE\"", "ssh nas.example.com dd if=/dev/zero of=/dev/sda", "mkfs.ext4 /dev/loop0"])
    .passes(&["mkfs.ext4 /tmp/disk.img", "dd if=/dev/zero of=/dev/null count=1"]);

const NOT_DISKS: &[&str] = &[
    "/dev/shm/*",
    "/dev/tty*",
    "/dev/pts/*",
    "/dev/fd/*",
    "/dev/zero*",
];

fn check(command: &Command) -> Option<Finding> {
    let may_be_disk = |effect: &Effect| {
        let target = effect.target();
        let is_device = target.starts_with("/dev/") && !matches_any(NOT_DISKS, &target);
        let is_unknown = effect.has(Mark::Unresolved)
            && effect.has(Mark::Submitted)
            && target.starts_with('$')
            && !target.contains(['/', '.']);
        is_device || (is_unknown && effect.has_fact(Fact::RawDisk))
    };
    command
        .effects_of(Class::Write)
        .find(may_be_disk)
        .map(Finding::on)
}
