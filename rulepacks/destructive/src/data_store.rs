use rules_sdk::{Command, Finding, Rule};

pub const RULE: Rule = Rule::ask("data-store", check)
    .doc("Purging the store that keeps a project's datasets, models or experiment runs. git holds only pointers to them.")
    .message("would delete stored data that git has no copy of: {command}")
    .safer("Show your user what would go, as with `dvc gc --dry`, and let them run it.")
    .programs(&["dvc", "mlflow"])
    .fires(&["dvc gc --workspace --cloud --force", "dvc destroy -f", "dvc remove --outs data.dvc", "dvc checkout --force", "mlflow gc"])
    .passes(&["dvc gc --workspace --dry", "dvc pull", "dvc remove data.dvc", "mlflow ui"]);

fn check(command: &Command) -> Option<Finding> {
    let args = command.arguments();
    let purges = args.is("gc|destroy")
        || (args.is("remove") && args.has("--outs"))
        || (args.is("checkout") && args.has("-f --force"));
    Finding::when(purges && !args.has("--dry --dry-run") && !args.asks_for_help())
}
