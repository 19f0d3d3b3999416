use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("volume-tool", check)
    .doc("Destroying, shrinking or rolling back a volume, pool, array, snapshot, backup or virtual machine.")
    .message("would destroy stored data with `{command}`")
    .safer("List what it holds or make a dry run, and let the user run the real command.")
    .programs(&[
        "zfs",
        "zpool",
        "lvremove",
        "vgremove",
        "pvremove",
        "lvreduce",
        "lvm",
        "btrfs",
        "mdadm",
        "dmsetup",
        "tmutil",
        "restic",
        "borg",
        "virsh",
        "vagrant",
        "multipass",
        "wsl",
        "diskutil",
        "diskpart",
        "vssadmin",
        "wbadmin",
    ])
    .fires(&[
        "zfs destroy -r tank/data",
        "lvremove -f vg0/home",
        "btrfs subvolume delete /mnt/@home",
        "restic forget --keep-last 1",
    ])
    .passes(&["zfs list", "zfs destroy -nv tank/data", "btrfs subvolume list /", "restic snapshots"]);

const SYNTAX: Syntax = Syntax::exact("--repo= --connect= --password-file=");

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&SYNTAX);
    let has_word = |words: &[&str]| {
        args.operands()
            .iter()
            .take(2)
            .any(|operand| words.contains(operand))
    };
    let destroys = match command.main_name() {
        "zfs" => args.is("destroy|rollback"),
        "zpool" => args.is("destroy|labelclear|remove|create"),
        "lvm" => args.is("*remove|lvreduce"),
        "btrfs" => args.is("su* del*") || args.is("dev* del*|rem*"),
        // It takes its commands from a script or from its input.
        "diskpart" => true,
        "mdadm" => args.has("-S --stop -r --remove --fail"),
        "dmsetup" => args.is("remove*|wipe_table"),
        "tmutil" | "vssadmin" | "wbadmin" => args.is("delete*|disable"),
        "restic" | "borg" => has_word(&["forget", "prune", "delete"]),
        "virsh" => has_word(&["undefine", "vol-delete", "vol-wipe", "pool-delete"]),
        "vagrant" | "multipass" => args.is("destroy|purge") || args.has("--purge"),
        "diskutil" => args.is("*rase*") || args.is("apfs delete*|erase*"),
        "lvremove" | "vgremove" | "pvremove" | "lvreduce" => !args.has("-t --test"),
        _ => args.has("--unregister"),
    };
    Finding::when(destroys && !args.has("-n --dry-run") && !args.asks_for_help())
}
