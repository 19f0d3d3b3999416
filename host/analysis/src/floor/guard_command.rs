use guard_base::model::{Analysis, Command, Mark};
use guard_base::system::Machine;
use rules_sdk::{Args, Syntax};

use super::{Breach, Rule, guard_package};

pub const RULE: Rule = Rule {
    id: "floor/guard-command",
    doc: "Running one of guard's own commands that would relax or remove it, or drop its saves, \
          or having a package manager remove or replace it. These are for a person at a terminal.",
    safer: "Show the user the command, and let them run it in a terminal of their own.",
    fires: &[
        "guard approve K7QM2X",
        "guard allow git/force-push",
        "guard init --undo",
        "guard key add me key.pub",
        "guard sync --leave",
        "guard undo --forget",
        "cargo uninstall guard",
        "uv tool uninstall guard-for-agents",
    ],
    passes: &[
        "guard check -- ls",
        "guard doctor",
        "guard pack list",
        "guard undo --list",
        "guard approve --help",
        "guard",
        "guard status --json",
        "guard replay",
        "guard sync",
    ],
    check,
};

const RELAXING: &[&str] = &[
    "approve|allow|watch|run",
    "config trust|import|init",
    "key add|remove",
    "pack install|remove",
    "shim install|remove",
    "bundle build",
];

/// The watcher's short options take values, so that `-sh` is no call for help.
const OPTIONS: &str = "-s= -i= -l= --timeout=";

/// With these a command only shows something, or takes a consent back.
const SHOWING: &str = "--dry-run --list --status --schedule --revoke";

fn check(analysis: &Analysis, _: &Machine) -> Option<Breach> {
    for command in &analysis.commands {
        if command.marks.has(Mark::Remote) {
            continue;
        }
        let harm = if is_guard(command) && is_relaxing(command) {
            "relaxes guard"
        } else if forgets_saves(command) {
            "drops what guard has saved"
        } else if guard_package::is_changed_by(command) {
            "removes or replaces guard"
        } else {
            continue;
        };
        return Some(Breach {
            reason: format!("would run `{command}`, which {harm}"),
            target: command.to_string(),
        });
    }
    None
}

/// No option that only shows excuses this, since it could stand beside `--forget`.
fn forgets_saves(command: &Command) -> bool {
    if !is_guard(command) {
        return false;
    }
    let args = Syntax::exact("").parse(&command.args);
    args.is("undo") && args.has("--forget") && !args.asks_for_help()
}

/// `npx` runs guard under the name of its package.
fn is_guard(command: &Command) -> bool {
    command.program == "guard" || guard_package::is_named_by(&command.program)
}

/// `guard sync` alone takes only what the chosen source and keys offer, so anyone may run it.
fn changes_bundle(args: &Args) -> bool {
    args.is("sync") && (args.operands().len() > 1 || args.has("--key --replace-key --leave"))
}

/// Whether a run of guard itself would relax it.
fn is_relaxing(command: &Command) -> bool {
    let args = Syntax::exact(OPTIONS).parse(&command.args);
    let relaxes = RELAXING.iter().any(|subcommand| args.is(subcommand))
        || changes_bundle(&args)
        || (args.is("init") && args.has("--undo"))
        // This would have every user's hook run another program.
        || (args.is("init") && args.has("--binary") && !args.has("--root"));
    // `allow` alone lists, and a project's new file can only tighten.
    let is_harmless =
        args.operands() == ["allow"] || (args.is("config init") && args.has("--project"));
    let only_shows = args.has(SHOWING)
        && args
            .values("--dry-run")
            .iter()
            .all(|value| *value == "true");
    relaxes && !is_harmless && !args.asks_for_help() && !only_shows
}
