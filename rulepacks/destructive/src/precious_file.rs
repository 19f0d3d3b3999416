use rules_sdk::{Class, Command, Effect, Finding, Loss, Mark, Place, Rule, State};

pub const RULE: Rule = Rule::ask("precious-file", check)
    .doc("Overwriting or deleting a file outside the project that no repository holds a copy of. Editing or appending is fine.")
    .message("would destroy {target}, which is outside the project and in no repository")
    .safer("Append to the file, or write a new one beside it. Leave replacing or deleting it to your user.")
    .effects(&["write replaces", "delete"])
    .fires(&["echo 'export A=1' > ~/.bashrc", "rm ~/Documents/thesis.txt", "cp README.md ~/Documents/thesis.txt", "truncate -s 0 ~/.bashrc"])
    .passes(&["echo 'export A=1' >> ~/.bashrc", "echo done > notes.txt", "cp README.md ~/Documents/", "echo x > /tmp/out.txt"]);

fn check(command: &Command) -> Option<Finding> {
    let destroys = |effect: &Effect| effect.class() == Class::Delete || effect.has(Mark::Replaces);
    // Sweeps and secrets have rules of their own.
    let is_ours = |effect: &Effect| {
        [Mark::Sweeping, Mark::Secret, Mark::IfEmpty]
            .iter()
            .all(|&mark| !effect.has(mark))
    };
    let is_outside = |effect: &Effect| {
        matches!(
            effect.place(),
            Some(Place::Home | Place::System | Place::Elsewhere)
        )
    };
    let mut files = command
        .effects()
        .filter(destroys)
        .filter(is_ours)
        .filter(is_outside);
    let is_precious = |effect: &Effect| {
        let is_device =
            effect.target().starts_with("/dev/") || effect.target().starts_with("/proc/");
        !is_device && effect.state() == State::Unversioned && effect.loss() >= Loss::Outside
    };
    files.find(is_precious).map(Finding::on)
}
