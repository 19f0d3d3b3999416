use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("bucket-delete", |command| ACTIONS.check(command))
    .doc("Deleting buckets or stored objects, also by a sync that removes whatever the source lacks.")
    .message("would delete stored objects: {command}")
    .safer("Run it as a dry run and show the user what would go, or copy without deleting.")
    .programs(PROGRAMS)
    .fires(&["aws s3 rm s3://example-uploads --recursive", "gsutil -m rsync -r -d . gs://example", "rclone purge r:a"])
    .passes(&["aws s3 rm s3://example-uploads --recursive --dryrun", "gsutil ls gs://example", "rclone -n sync a r:a"]);

actions! {
    "aws s3" => "s3 rm|rb, s3 mv s3://* --recursive, s3 sync --delete";
    "gsutil" => "rm|rb, rsync -d !-n";
    "gcloud storage" => "... storage rm, ... storage * delete, ... storage rsync --delete-unmatched-destination-objects";
    "az storage" => "storage ... delete|delete-batch|remove, storage blob sync";
    "azcopy" => "remove|rm, sync --delete-destination";
    "s3cmd" => "del|rm|rb !-n, sync --delete-removed !-n";
    "s5cmd" => "rm|rb, sync --delete";
    "rclone" => "not -n, purge|delete|deletefile|cleanup|sync|bisync";
    "mc" => "rm|rb, mirror --remove";
    "b2" => "rm|delete-*, bucket|file delete, sync --delete";
    "ossutil" => "rm";
    "hdfs", "hadoop" => "dfs|fs -rm|-rmr|-expunge, namenode -format";
    "ceph" => "osd pool delete|rm, fs rm, osd purge|destroy";
    "rbd" => "rm|remove, snap purge";
}
