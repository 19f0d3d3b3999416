use rules_sdk::{Class, Command, Effect, Finding, Loss, Mark, Place, Rule, State};

use crate::sweeps;

pub const RULE: Rule = Rule::ask("outside-project", check)
    .doc("Deleting or moving a tree outside the project, or moving the project itself. Scratch space and caches are fine.")
    .message("would remove {loss}")
    .safer("Stay inside the project or a temporary folder, and leave the rest to the user.")
    .effects(&["delete sweeping", "write replaces sweeping", "move recursive"])
    .fires(&["rm -rf ~/Documents", "find ~/Documents -mtime +30 -delete", "mv ~/Documents /tmp/old"])
    .passes(&["rm -rf /tmp/build-1", "rm -rf ~/.cache/pip", "mv drafts docs"]);

fn check(command: &Command) -> Option<Finding> {
    sweeps::destroying_here(command)
        .find(|effect| effect.loss() == Loss::Outside && !replaces_committed_file(effect))
        .or_else(|| command.effects_of(Class::Move).find(moves_kept_tree))
        .map(Finding::on)
}

/// Whether it overwrites what another repository can bring back.
fn replaces_committed_file(effect: &Effect) -> bool {
    effect.class() == Class::Write && effect.state() == State::Clean
}

/// Whether it moves the project itself, or a tree outside it that has no copy.
fn moves_kept_tree(effect: &Effect) -> bool {
    if !effect.has(Mark::Recursive) || effect.has(Mark::IfEmpty) {
        return false;
    }
    match effect.place() {
        Some(Place::Project) => {
            effect.project_path().is_some_and(|path| path.is_empty())
                && effect.loss() == Loss::History
        }
        Some(Place::Scratch) | None => false,
        Some(_) => effect.loss() >= Loss::Outside,
    }
}
