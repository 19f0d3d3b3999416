use rules_sdk::{Command, Finding, Loss, Mark, Rule};

use crate::sweeps;

pub const RULE: Rule = Rule::ask("remote-delete", check)
    .doc("A sweeping delete on another machine or in a running container, where guard cannot see what would be lost.")
    .message("would delete {target} on {subject}, where guard cannot check it")
    .safer("List what is there first, and let the user confirm the delete.")
    .effects(&["delete sweeping"])
    .fires(&["ssh app.example.com 'rm -rf /srv/uploads'", "docker exec db rm -rf /var/lib/postgresql/data"])
    .passes(&["ssh app.example.com 'rm -rf /tmp/build'", "docker run --rm alpine rm -rf /var/lib/apt/lists"]);

fn check(command: &Command) -> Option<Finding> {
    let mut remote = sweeps::destroying(command)
        .filter(|effect| effect.remote_path().is_some() && !effect.has(Mark::IfEmpty));
    let effect = remote.find(|effect| effect.loss() != Loss::Nothing)?;
    let host = effect.host().unwrap_or_default();
    Some(Finding::on(effect).naming(&host))
}
