use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::deny("production-deploy", check)
    .doc("Production deploys go through the release pipeline, never through an agent.")
    .message("would deploy to production")
    .safer("Deploy with --staging instead.")
    .programs(&["example-deploy"])
    .fires(&[
        "example-deploy --production",
        "sh -c 'example-deploy web -p'",
    ])
    .passes(&[
        "example-deploy --staging",
        "echo example-deploy --production",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&Syntax::gnu("-p|--production"));
    if args.has("--production") {
        return Some(Finding::new());
    }
    None
}
