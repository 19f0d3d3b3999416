use grammar::actions;
use rules_sdk::Rule;

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("stack-destroy", |command| check_unless_disposable(&ACTIONS, command))
    .doc("Destroying what an infrastructure-as-code tool manages, or discarding the state that records it.")
    .message("would destroy managed infrastructure or its state: {command}")
    .safer("Show the user a plan, such as `terraform plan -destroy`, and let them apply it.")
    .programs(PROGRAMS)
    .fires(&["terraform -chdir=infra destroy", "terragrunt run-all destroy",
        "terragrunt run --all -- apply -destroy", "tofu destroy", "pulumi stack rm prod"])
    .passes(&["terraform plan -destroy", "pulumi destroy --preview-only", "terraform state list"]);

actions! {
    "terraform", "terraspace" => "destroy|down|force-unlock|taint, apply -destroy, \
        state rm|push !-dry-run, workspace delete";
    "terragrunt" => "not ... plan, ... destroy|destroy-all|force-unlock, ... apply -destroy, ... state rm|push";
    "pulumi" => "destroy|down|dn, stack rm|remove, state delete, env rm";
    "cdk", "cdktf", "alchemy" => "destroy";
    "serverless", "sst" => "remove";
    "sam", "chalice", "amplify", "sceptre" => "delete, env remove";
    "ampx" => "sandbox delete";
    "azd" => "down";
    "copilot delete" => "app|env|svc|job|pipeline delete";
    "eb" => "terminate";
    "zappa" => "undeploy";
    "juju" => "destroy-*|kill-controller|remove-application|remove-storage";
}
