use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("merge-past-checks", |command| ACTIONS.check(command))
    .doc("Merging a pull request with an administrator's right to skip its checks and reviews.")
    .message("would merge without the required checks and reviews: {command}")
    .safer("Use `--auto` to merge once the checks pass, or tell the user what blocks the merge.")
    .programs(PROGRAMS)
    .fires(&["gh pr merge 412 --admin --squash"])
    .passes(&["gh pr merge 412 --auto --squash", "gh pr merge 412"]);

actions! {
    "gh --admin*" => "pr merge --admin";
    "az --bypass-policy*" => "repos pr create|update --bypass-policy";
}
