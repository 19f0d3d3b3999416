use grammar::actions;
use rules_sdk::Rule;

use crate::disposable::check_unless_disposable;

pub const RULE: Rule = Rule::ask("stack-apply", |command| check_unless_disposable(&ACTIONS, command))
    .doc(
        "Applying an infrastructure plan. With stale state or a renamed resource, an apply replaces databases \
         as readily as a destroy removes them, and what it creates is billed.",
    )
    .message("would change real infrastructure, and may replace or destroy some: {command}")
    .safer("Show the user the plan or preview, and let them apply it.")
    .programs(PROGRAMS)
    .meter("cloud-launches")
    .fires(&["terraform apply -auto-approve", "tofu apply plan.out", "pulumi up --yes"])
    .passes(&["terraform plan -out=plan.out", "terraform apply -refresh-only", "pulumi preview"]);

actions! {
    "terraform", "terraspace" => "apply|up !-destroy !-refresh-only";
    "terragrunt" => "not ... plan, ... apply|apply-all !-destroy !-refresh-only";
    "pulumi" => "up|update";
    "cdk", "cdktf" => "deploy|apply !--no-execute";
    "sam" => "deploy !--no-execute-changeset";
    "azd" => "up|provision !--preview";
    "aws cloudformation" => "cloudformation deploy|create-stack*|update-stack*|execute-change-set \
        !--no-execute-changeset";
    "az deployment", "az stack" => "deployment|stack * create";
}
