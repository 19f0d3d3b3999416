//! Programs that write to, format or repartition a disk or an image of one.

use guard_base::model::{Class, Mark};
use rules_sdk::Syntax;

use super::{Table, lists};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[
    ("dd gdd dcfldd dc3dd", dd),
    ("ddrescue", |run| {
        overwrite(
            run,
            run.parse(&Syntax::gnu("-b= -c= -r= -i= -o= -s="))
                .operand(1),
        )
    }),
    (
        "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs newfs_* blkdiscard pvcreate nwipe",
        format,
    ),
    ("wipefs", |run| {
        only_with(
            run,
            "-a|--all -o|--offset= -n|--no-act -t|--types=",
            "-a -o",
        )
    }),
    ("badblocks", |run| only_with(run, "-b= -c= -o= -t=", "-w")),
    ("hdparm", |run| {
        only_with(
            run,
            "--security-erase= --security-erase-enhanced= --user-master=",
            "--security-erase --security-erase-enhanced --trim-sector-ranges",
        )
    }),
    ("mdadm", |run| {
        only_with(
            run,
            "-C|--create -l|--level= --raid-devices= --zero-superblock",
            "-C --zero-superblock",
        )
    }),
    ("fdisk sfdisk cfdisk gdisk cgdisk", partition),
    ("growpart resize2fs", |run| {
        let args = run.parse(&Syntax::gnu("-N|-P|--dry-run"));
        overwrite(run, args.operand(0).filter(|_| !args.has("--dry-run")));
    }),
    ("qemu-img bmaptool rpi-imager", |run| {
        let args = run.parse(&Syntax::exact("--cli"));
        overwrite(
            run,
            args.operands()
                .last()
                .copied()
                .filter(|_| args.is("convert|copy") || args.has("--cli")),
        );
    }),
    ("partclone.*", |run| {
        overwrite(
            run,
            run.parse(&Syntax::gnu("-o|-O|--output|--overwrite= -s="))
                .value("-o"),
        )
    }),
    ("asr", |run| {
        overwrite(
            run,
            run.parse(&Syntax::single_dash("-target=")).value("-target"),
        )
    }),
    ("fio", |run| {
        let args = run.parse(&Syntax::exact("--filename= --rw|--readwrite="));
        let writes = args
            .value("--rw")
            .is_some_and(|pattern| !pattern.ends_with("read"));
        overwrite(run, args.value("--filename").filter(|_| writes));
    }),
    ("zpool", |run| {
        let args = run.parse(&Syntax::exact("-n"));
        let devices = args
            .after("create")
            .filter(|_| !args.has("-n"))
            .unwrap_or_default();
        overwrite(
            run,
            devices
                .iter()
                .copied()
                .filter(|word| word.starts_with("/dev/")),
        );
    }),
    ("sgdisk", |run| {
        only_with(run, SGDISK, "-z -Z -o -d --new -g -l")
    }),
    ("parted", |run| {
        only_after(
            run,
            "mklabel mktable mkpart mkpartfs rm resizepart resize set",
        )
    }),
    ("cryptsetup", |run| {
        only_after(run, "luksformat erase lukserase reencrypt")
    }),
    ("nvme", |run| {
        only_after(run, "format sanitize write-zeroes delete-ns")
    }),
    ("diskutil", |run| {
        only_after(
            run,
            "erase* reformat partitiondisk zerodisk randomdisk secureerase deletecontainer deletevolume",
        )
    }),
];

const FORMAT: Syntax = Syntax::exact(
    "-t|--type= -L|--label= -U= -b= -O= -E= -m= -i= -N= -T= -d= -V|--version --dry-run",
);
const SGDISK: &str = "-z|--zap -Z|--zap-all -o|--clear -d|--delete= --new= -N|--largest-new= -g|--mbrtogpt -l|--load-backup= -b|--backup= -P|--pretend";

fn overwrite<'a>(run: &mut Run, devices: impl IntoIterator<Item = &'a str>) {
    for device in devices {
        run.file(Class::Write, device, Reach::File)
            .mark(Mark::Replaces)
            .note("raw-disk", "");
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
    if run.args.iter().any(|word| lists("--help --version", word)) {
        return;
    }
    let text = run.read(from.unwrap_or("-"));
    match to {
        Some(file) => _ = run.store(file, &text, !keeps_rest).note("raw-disk", ""),
        None => run.print(&text),
    }
}

fn format(run: &mut Run) {
    let args = run.parse(&FORMAT);
    let only_pretends =
        args.has("--dry-run") || (args.has("-n") && lists("mke2fs mkfs.ext*", run.program));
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

fn only_with(run: &mut Run, options: &'static str, writing: &str) {
    let args = run.parse(&Syntax::gnu(options));
    let creates_partition = run.program == "sgdisk" && args.has("-n -N");
    if (args.has(writing) || creates_partition) && !args.has("--no-act --pretend") {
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
    let args = run.parse(&Syntax::gnu(
        "-l|--list -d|--dump -s|--show-size -J|--json -F|--list-free -V|--verify -n|--no-act -x -v --delete -X|--label= -N|--partno= -w|--wipe= -t|--type=",
    ));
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

fn only_after(run: &mut Run, verbs: &str) {
    let args = run.parse(&Syntax::exact("-d|--key-file= -a|--align="));
    if args.asks_for_help()
        || !args
            .operands()
            .iter()
            .any(|word| lists(verbs, &word.to_lowercase()))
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
