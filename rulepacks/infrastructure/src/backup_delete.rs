use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("backup-delete", |command| ACTIONS.check(command))
    .doc("Deleting or expiring backups, which are what every other mistake is repaired from.")
    .message("would delete backups: {command}")
    .safer("Run it with --dry-run and let the user decide what to keep.")
    .programs(PROGRAMS)
    .fires(&[
        "restic -r /srv/backup forget --keep-last 1 --prune",
        "velero backup delete nightly",
    ])
    .passes(&[
        "restic snapshots",
        "borg prune -n --keep-daily 7 /srv/backup",
    ]);

actions! {
    "restic" => "forget !-n, key remove";
    "borg" => "delete|prune|repo-delete|rdelete !-n";
    "kopia" => "snapshot delete|expire";
    "duplicity" => "remove-* --force";
    "velero" => "backup|schedule delete, delete backup*, uninstall";
    "pgbackrest" => "expire|stanza-delete";
    "wal-g" => "delete --confirm";
    "barman" => "delete";
    "tarsnap" => "-d|--nuke";
    "tmutil" => "delete|deletelocalsnapshots";
}
