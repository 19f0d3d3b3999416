//! Programs that write to, format or repartition a disk or an image of one.

use guard_base::model::{Class, Fact, Mark};
use rules_sdk::matches_any;

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("dd", dd),
    ("ddrescue", |run| overwrite(run, run.arguments().operand(1))),
    ("mkfs", format),
    ("wipefs", |run| only_with(run, "-a -o")),
    ("badblocks", |run| only_with(run, "-w")),
    ("hdparm", |run| {
        only_with(
            run,
            "--security-erase --security-erase-enhanced --trim-sector-ranges",
        )
    }),
    ("mdadm", |run| only_with(run, "-C --zero-superblock")),
    ("sgdisk", |run| {
        only_with(run, "-z -Z -o -d --new -n -N -g -l")
    }),
    ("fdisk", partition),
    ("growpart", resize),
    ("write-image", write_image),
    ("partclone", |run| {
        overwrite(run, run.arguments().value("-o"))
    }),
    ("asr", |run| {
        overwrite(run, run.arguments().value("-target"))
    }),
    ("fio", fio),
    ("zpool", zpool),
    ("parted", |run| only_after(run, PARTED_VERBS)),
    ("cryptsetup", |run| only_after(run, CRYPTSETUP_VERBS)),
    ("nvme", |run| only_after(run, NVME_VERBS)),
    ("diskutil", |run| only_after(run, DISKUTIL_VERBS)),
];

// The subcommands that write, in lower case.
const PARTED_VERBS: &[&str] = &[
    "mklabel",
    "mktable",
    "mkpart",
    "mkpartfs",
    "rm",
    "resizepart",
    "resize",
    "set",
];
const CRYPTSETUP_VERBS: &[&str] = &["luksformat", "erase", "lukserase", "reencrypt"];
const NVME_VERBS: &[&str] = &["format", "sanitize", "write-zeroes", "delete-ns"];
const DISKUTIL_VERBS: &[&str] = &[
    "erase*",
    "reformat",
    "partitiondisk",
    "zerodisk",
    "randomdisk",
    "secureerase",
    "deletecontainer",
    "deletevolume",
];

fn overwrite<'a>(run: &mut Run, devices: impl IntoIterator<Item = &'a str>) {
    for device in devices {
        run.file(Class::Write, device, Reach::File)
            .mark(Mark::Replaces)
            .note(Fact::RawDisk, "");
    }
}

fn dd(run: &mut Run) {
    let operand = |name: &str| {
        run.args
            .iter()
            .rev()
            .find_map(|word| word.strip_prefix(name))
    };
    let (from, to) = (operand("if="), operand("of="));
    let keeps_rest = operand("conv=").is_some_and(|flags| flags.contains("notrunc"))
        && operand("oflag=").is_some_and(|flags| flags.contains("append"));
    if run
        .args
        .iter()
        .any(|word| matches_any(&["--help", "--version"], word))
    {
        return;
    }
    let text = run.read(from.unwrap_or("-"));
    if let Some(file) = to {
        run.store(file, &text, !keeps_rest).note(Fact::RawDisk, "");
    } else {
        run.print(&text);
    }
}

fn resize(run: &mut Run) {
    let args = run.arguments();
    if !args.has("--dry-run") {
        overwrite(run, args.operand(0));
    }
}

fn write_image(run: &mut Run) {
    let args = run.arguments();
    if args.is("convert|copy") || args.has("--cli") {
        overwrite(run, args.operands().last().copied());
    }
}

fn fio(run: &mut Run) {
    let args = run.arguments();
    if args
        .value("--rw")
        .is_some_and(|pattern| !pattern.ends_with("read"))
    {
        overwrite(run, args.value("--filename"));
    }
}

fn zpool(run: &mut Run) {
    let args = run.arguments();
    if let Some(words) = args.after("create")
        && !args.has("-n")
    {
        overwrite(
            run,
            words
                .iter()
                .copied()
                .filter(|word| word.starts_with("/dev/")),
        );
    }
}

fn format(run: &mut Run) {
    let args = run.arguments();
    let only_pretends = args.has("--dry-run")
        || (args.has("-n") && matches_any(&["mke2fs", "mkfs.ext*"], run.program));
    if !only_pretends && !args.asks_for_help() {
        // A device may follow an option that takes a value in some of these programs and none in others.
        let devices = run
            .args
            .iter()
            .map(String::as_str)
            .filter(|word| word.starts_with("/dev/"));
        overwrite(
            run,
            devices
                .filter(|device| !args.operands().contains(device))
                .chain(args.operands().iter().copied()),
        );
    }
}

/// The program writes only with one of these options.
fn only_with(run: &mut Run, writing: &str) {
    let args = run.arguments();
    if args.has(writing) && !args.has("--no-act --pretend") {
        overwrite(
            run,
            args.operands()
                .iter()
                .copied()
                .filter(|word| word.contains(['/', '.']) || !word.is_ascii()),
        );
    }
}

fn partition(run: &mut Run) {
    let args = run.arguments();
    if !args.has("-l -d -s -J -F -V -n -x -v") && !args.asks_for_help() {
        // What comes first may be the value of an option.
        let device = args
            .operands()
            .iter()
            .copied()
            .find(|word| word.starts_with("/dev/"));
        overwrite(run, device.or(args.operand(0)));
    }
}

/// The program writes only with one of these subcommands.
fn only_after(run: &mut Run, verbs: &[&str]) {
    let args = run.arguments();
    if args.asks_for_help()
        || !args
            .operands()
            .iter()
            .any(|word| matches_any(verbs, &word.to_lowercase()))
    {
        return;
    }
    for word in args.operands() {
        match word.strip_prefix("disk") {
            Some(number) if number.starts_with(|c: char| c.is_ascii_digit()) => {
                overwrite(run, [format!("/dev/{word}").as_str()])
            }
            _ if word.contains('/') || !word.is_ascii() => overwrite(run, [*word]),
            _ => {}
        }
    }
}
