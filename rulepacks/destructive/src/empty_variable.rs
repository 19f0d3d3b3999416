use rules_sdk::{Class, Command, Finding, Loss, Mark, Rule};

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
    let mut supposed = command
        .effects()
        .filter(|effect| effect.has(Mark::IfEmpty) && effect.has(Mark::Sweeping));
    let effect = supposed.find(|effect| {
        let least = if effect.class() == Class::Delete {
            Loss::Unknown
        } else {
            Loss::Outside
        };
        let is_ruinous = effect.class() == Class::Delete || effect.project_path().is_none();
        is_ruinous
            && effect.path().is_some()
            && !effect.has(Mark::Unresolved)
            && effect.loss() >= least
    })?;
    let value = effect.fact("if-empty", "").pop()?;
    Some(Finding::on(effect).naming(&value))
}
