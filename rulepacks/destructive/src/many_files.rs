use rules_sdk::{Class, Command, Effect, Finding, Loss, Mark, Rule};

/// Fewer than this are everyday tidying, and are saved first.
const MANY: usize = 8;

pub const RULE: Rule = Rule::ask("many-files", check)
    .doc("Deleting by name, in one call, eight or more project files that git has no copy of.")
    .message("would delete many files that git has no copy of, among them {target}")
    .safer("{advice} If they must go for good, ask your user.")
    .effects(&["delete"])
    .fires(&["for n in 1 2 3 4 5 6 7 8; do mv notes.txt $n.md; rm $n.md; done"])
    .passes(&[
        "rm notes.txt drafts/plan.md",
        "rm -f 1.md 2.md 3.md 4.md 5.md 6.md 7.md 8.md",
    ]);

fn check(command: &Command) -> Option<Finding> {
    let effect = unsaved_files(command).next()?;
    if command.call_includes(call_deletes_many) {
        return Some(Finding::on(effect));
    }
    None
}

/// Only a command that deletes such a file counts the whole call, so that few have to.
fn call_deletes_many(command: &Command) -> bool {
    if unsaved_files(command).next().is_none() {
        return false;
    }
    let mut files = Vec::new();
    command.any_in_call(|other| {
        for effect in unsaved_files(other) {
            let file = effect.target();
            if !files.contains(&file) {
                files.push(file);
            }
            if files.len() == MANY {
                return true;
            }
        }
        false
    })
}

fn unsaved_files(command: &Command) -> impl Iterator<Item = Effect> + use<> {
    command.effects_of(Class::Delete).filter(|effect| {
        !effect.has(Mark::Sweeping) && !effect.has(Mark::IfEmpty) && effect.loss() == Loss::Work
    })
}
