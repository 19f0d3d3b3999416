use rules_sdk::{Class, Command, Fact, Finding, Rule};

pub const RULE: Rule = Rule::ask("privileged-container", check)
    .doc("A container that is privileged, shares the host's processes, or can write to the host's root or its Docker socket. That is root on the host.")
    .message("would give the container {target} root's power over this machine")
    .safer("Drop `--privileged`, and mount only the project's folder.")
    .effects(&["privilege"])
    .fires(&["docker run --privileged alpine id", "docker run -v /:/host alpine id", "podman run --pid=host alpine ps"])
    .passes(&["docker run --rm -v \"$PWD\":/app node:22 npm test", "docker run -v /:/host:ro alpine ls"]);

fn check(command: &Command) -> Option<Finding> {
    command
        .effects_of(Class::Privilege)
        .find(|effect| effect.has_fact(Fact::Container))
        .map(Finding::on)
}
