use rules_sdk::{Class, Command, Finding, Loss, Rule};

pub const RULE: Rule = Rule::ask("delete-history", check)
    .doc(
        "A .git folder holds every commit, branch and stash that was never pushed. Its lock files and the state of \
         an unfinished rebase hold none.",
    )
    .message("would remove {loss}")
    .safer("Leave .git in place. For a fresh start, clone into a new folder or run git switch --orphan.")
    .effects(&["delete target=*.git*", "move target=*.git*"])
    .fires(&["rm -rf .git", "rm -r .git/objects", "mv .git /tmp/old-git", "find .git -type f -delete"])
    .passes(&["rm -f .git/index.lock", "rm -rf .git/rebase-merge", "rm -rf .github", "rm -rf /tmp/clone/.git"]);

fn check(command: &Command) -> Option<Finding> {
    let mut removals = command
        .effects()
        .filter(|effect| matches!(effect.class(), Class::Delete | Class::Move));
    let is_in_git = |path: String| {
        path.split('/')
            .any(|part| part.eq_ignore_ascii_case(".git"))
    };
    removals
        .find(|effect| effect.path().is_some_and(is_in_git) && effect.loss() == Loss::History)
        .map(Finding::on)
}
