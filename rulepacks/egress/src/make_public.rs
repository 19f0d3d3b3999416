use grammar::{Request, actions};
use rules_sdk::{Command, Finding, Rule};

pub const RULE: Rule = Rule::ask("make-public", check)
    .doc("Opening a repository, package, bucket, snapshot or port to everyone, or handing a repository to another owner.")
    .message("would open something private to others: {command}")
    .safer("Keep it private, and let the user decide who may see it.")
    .programs(PROGRAMS)
    .effects(&["network"])
    .fires(&["gh repo create example --public --push --source .", "gsutil iam ch allUsers:objectViewer gs://example"])
    .passes(&["gh repo create example --private", "gh repo list --visibility public"]);

actions! {
    "gh --public", "gh *public", "glab *public" => "repo create|new|edit|update --public, \
        repo edit|update --visibility=public, codespace ports visibility *:public";
    "npm access" => "access public, access set status=public";
    "aws" => "s3|s3api * --acl=public-*, s3api|s3control delete-public-access-block, \
        ec2 authorize-security-group-ingress --cidr=0.0.0.0/0, ec2 modify-snapshot-attribute --group-names=all, \
        rds modify-db-* --publicly-accessible, rds modify-db-* --values-to-add=all";
    "gsutil" => "iam|acl|defacl ch|set !-d allUsers*|AllUsers*|allAuthenticatedUsers*|public-*, \
        acl ch -u=AllUsers*|allUsers*";
    "gcloud" => "... add-iam-policy-binding --member=allUsers|allAuthenticatedUsers, \
        compute firewall-rules create|update --source-ranges=0.0.0.0/0";
    "az storage" => "storage container create|set-permission --public-access=blob|container";
    "mc" => "anonymous|policy set public|download";
    "rclone" => "link";
}

fn check(command: &Command) -> Option<Finding> {
    let opens_repository = |request: &Request| {
        request.writes()
            && request.goes_to(&["*/*repos/*|/*repos|/*/projects/*"])
            && (request.says(&["*private=false*", "*visibility=public*"])
                || request.goes_to(&["*/*repos/*/transfer"]))
            && !request.goes_to(&["*/*/issues*|/*/pulls*|/*/merge_requests*"])
    };
    ACTIONS
        .check(command)
        .or_else(|| Request::find(command, opens_repository))
}
