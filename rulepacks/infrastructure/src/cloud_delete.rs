use grammar::actions;
use rules_sdk::Rule;

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("cloud-delete", |command| check_unless_disposable(&ACTIONS, command))
    .doc(
        "Deleting machines, databases, projects, keys and other resources of a cloud or hosting service. \
         Help, dry runs, local emulators and changes to the client's own settings are fine.",
    )
    .message("would delete hosted resources: {command}")
    .safer("List or describe the resource, and let the user confirm the account and delete it.")
    .programs(PROGRAMS)
    .fires(&[
        "aws --profile prod rds delete-db-instance --db-instance-identifier shop",
        "gcloud sql instances delete shop --quiet",
        "fly apps destroy shop",
    ])
    .passes(&[
        "aws ec2 terminate-instances --instance-ids i-1 --dry-run",
        "gcloud compute instances describe delete",
        "aws --endpoint-url http://localhost:4566 dynamodb delete-table --table-name t",
    ]);

/// The usual shape, `GROUP... delete NAME`, apart from the client's own settings.
const USUAL: &str = "not config|context|auth|profile|alias|plugin*|extension*|completion, \
    ... delete|destroy|rm|remove|terminate|purge";

actions! {
    "aws" => "not s3|configure, not * delete-tags|delete-message*|delete-item|delete-change-set, \
        * delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|deregister-*|purge-*|release-address|\
        schedule-key-deletion|disable-key|close-account|leave-organization|remove-account-*|empty-*, \
        route53 * --change-batch=*DELETE*, * modify-* --no-deletion-protection|--no-disable-api-termination";
    "gcloud" => "not config|components|auth|topic|storage, ... delete|destroy|purge|bulk-delete, ... sql backups restore";
    "az" => "not config|extension|account|cache|tag|storage, ... delete|delete-*|purge, rest -m|--method=delete|DELETE";
    "bq" => "rm|truncate, load|query --replace, cp -f|--force";
    "cbt" => "delete*";
    "doctl", "hcloud", "linode-cli", "vultr-cli", "scw", "civo", "exo", "upctl", "oci", "ibmcloud", "yc",
    "openstack", "nebius", "neonctl", "pscale", "turso", "atlas", "render", "koyeb", "northflank", "upstash",
    "confluent", "databricks", "runpodctl", "vastai", "paperspace", "doppler", "auth0" => USUAL;
    "doctl", "linode-cli", "oci", "ibmcloud", "aliyun", "tccli", "avn" => "... Delete*|Terminate*|*-delete|delete-*|\
        bulk-delete*|*-rm|terminate|rebuild";
    "fly" => "destroy, * destroy|delete|remove|rm, secrets unset, ips release";
    "heroku" => "destroy|*:destroy|pg:reset|pg:copy|pg:push|pg:backups:restore|pg:backups:delete|addons:remove|\
        domains:remove|domains:clear|config:unset";
    "vercel" => "remove|rm, project*|env|domain*|dns|alias|cert*|blob|integration* rm|remove|del, \
        blob store rm|remove";
    "netlify" => "sites:delete|env:unset|blobs:delete|addons:delete";
    "wrangler delete", "wrangler restore" => "not --local, not kv key !--remote, not r2 object !--remote, ... delete, \
        d1 time-travel restore";
    "railway" => "delete|down, * delete|remove|rm";
    "firebase" => "*:delete|*:destroy|database:remove|hosting:disable|ext:uninstall";
    "supabase" => "projects|branches|functions|domains delete, secrets unset, storage rm";
    "modal" => "volume|secret|dict|queue|environment delete|rm|clear, app stop";
    "cf" => "delete*";
    "dokku" => "*:destroy";
    "kamal" => "remove, accessory|app remove";
    "sky" => "down, storage delete";
    "hf" => "repo|repos|repo-files ... delete";
    "sf" => "org|data delete";
    "stripe" => "... delete --live";
}
