use rules_sdk::{Class, Command, Effect, Finding, Loss, Mark, Place, Rule, State, matches_any};

pub const RULE: Rule = Rule::ask("precious-file", check)
    .doc("Overwriting or deleting a file outside the project that no repository holds a copy of. Editing or appending is fine.")
    .message("would destroy {target}, which is outside the project and in no repository")
    .safer("Append to the file, or write a new one beside it. Leave replacing or deleting it to your user.")
    .effects(&["write replaces", "delete"])
    .fires(&["echo 'export A=1' > ~/.bashrc", "rm ~/Documents/thesis.txt", "cp README.md ~/Documents/thesis.txt", "truncate -s 0 ~/.bashrc"])
    .passes(&["echo 'export A=1' >> ~/.bashrc", "echo done > notes.txt", "cp README.md ~/Documents/", "echo x > /tmp/out.txt"]);

fn check(command: &Command) -> Option<Finding> {
    command
        .effects()
        .find(destroys_precious_file)
        .map(Finding::on)
}

fn destroys_precious_file(effect: &Effect) -> bool {
    let destroys = effect.class() == Class::Delete || effect.has(Mark::Replaces);
    // Sweeps, secrets and empty variables have rules of their own.
    if !destroys
        || effect.has(Mark::Sweeping)
        || effect.has(Mark::Secret)
        || effect.has(Mark::IfEmpty)
    {
        return false;
    }
    matches!(
        effect.place(),
        Some(Place::Home | Place::System | Place::Elsewhere)
    ) && !matches_any(&["/dev/*", "/proc/*"], &effect.target())
        && effect.state() == State::Unversioned
        && effect.loss() >= Loss::Outside
}
