use rules_sdk::{Class, Command, Effect, Fact, Finding, Loss, Mark, Rule};

pub const RULE: Rule = Rule::ask("empty-variable", check)
    .doc(
        "A sweeping operation that is harmless as meant, and ruinous if a variable or substitution turns out empty. \
         `&&`, `|| exit`, `set -e`, `${NAME:?}` or a test rules that out.",
    )
    .message("would hit {target} if {subject} is empty")
    .safer("Spell the path out. For a folder that mktemp has just made, write the variable as \"${NAME:?}\".")
    .effects(&["* if-empty sweeping"])
    .fires(&["T=$(mktemp -d); rm -rf \"$T\"/*", "cd $(mktemp -d); rm -rf *"])
    .passes(&[
        "T=$(mktemp -d); rm -rf \"$T\"",
        "T=$(mktemp -d) && rm -rf \"$T\"/*",
        "T=$(mktemp -d); rm -rf \"${T:?}\"/*",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let effect = command.effects().find(is_ruinous_if_empty)?;
    let value = effect.fact(Fact::IfEmpty, "").pop()?;
    Some(Finding::on(effect).naming(&value))
}

fn is_ruinous_if_empty(effect: &Effect) -> bool {
    let is_known_sweep = effect.has(Mark::IfEmpty)
        && effect.has(Mark::Sweeping)
        && effect.path().is_some()
        && !effect.has(Mark::Unresolved);
    if !is_known_sweep {
        return false;
    }
    if effect.class() == Class::Delete {
        return effect.loss() >= Loss::Unknown;
    }
    effect.project_path().is_none() && effect.loss() >= Loss::Outside
}
