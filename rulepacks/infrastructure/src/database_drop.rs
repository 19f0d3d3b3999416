use grammar::{Cli, actions};
use rules_sdk::{Command, Finding, Rule};

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("database-drop", check)
    .doc("Administration tools that drop a database, topic, queue or key range, or restore over what is there. A local test database is fine.")
    .message("would drop stored data: {command}")
    .safer("Take a dump first and let the user confirm the target, or work on a new database with another name.")
    .programs(PROGRAMS)
    .fires(&["dropdb -h db.example.com app", "kafka-topics.sh --bootstrap-server b:9092 --delete --topic orders"])
    .passes(&["dropdb --help", "dropdb test_shop", "pg_restore -d app_copy app.dump", "kafka-topics.sh --list"]);

actions! {
    "dropdb", "dropuser", "pg_dropcluster" => "";
    "pg_resetwal" => "!-n";
    "pg_restore" => "-c|--clean -d|--dbname";
    "mysqladmin" => "... drop";
    "mongorestore", "mongoimport" => "--drop !--dryRun";
    "sqlite-utils" => "drop-table";
    "etcdctl" => "del --prefix|--from-key, rm -r|--recursive, member remove";
    "consul" => "kv delete -recurse, snapshot restore";
    "vault" => "secrets|auth disable, kv destroy|delete, kv metadata delete, delete, lease revoke -prefix";
    "kafka-topics*" => "--delete";
    "kafka-delete-records*" => "";
    "kafka-consumer-groups*" => "--delete, --reset-offsets --execute";
    "rpk" => "topic|group delete|trim-prefix";
    "rabbitmqctl" => "reset|force_reset|delete_vhost|delete_queue|purge_queue";
    "rabbitmqadmin" => "delete|purge";
    "nats" => "stream|str|kv|object rm|del|delete|purge";
    "pulsar-admin" => "topics|namespaces|tenants delete*";
    "celery" => "purge";
    "influx" => "delete, bucket|org delete";
    "nodetool" => "decommission|removenode|assassinate|clearsnapshot";
    "neo4j-admin" => "... load|restore --overwrite-destination|--force";
    "memflush" => "";
}

fn check(command: &Command) -> Option<Finding> {
    // A role belongs to the whole server, and `--create` drops the database that the dump names.
    let reaches_further = match command.main_name() {
        "dropuser" => true,
        "pg_restore" => Cli::new(command).has(&["-C", "--create"]),
        _ => false,
    };
    if reaches_further {
        return ACTIONS.check(command);
    }
    check_unless_disposable(&ACTIONS, command)
}
