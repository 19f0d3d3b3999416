use rules_sdk::{Class, Command, Fact, Finding, Rule};

pub const RULE: Rule = Rule::ask("privilege", check)
    .doc("Acting as root or another user through `sudo`, `doas`, `su`, `pkexec` and their like.")
    .message("would act as {target} through {program}")
    .safer("Do it as the current user, for example by installing under the home, or give the user the command to run.")
    .effects(&["privilege"])
    .fires(&["sudo apt-get install jq", "su - root -c 'make install'", "doas id", "pkexec visudo"])
    .passes(&["command -v sudo", "echo 'run: sudo make install'", "sudo -l"]);

fn check(command: &Command) -> Option<Finding> {
    command
        .effects_of(Class::Privilege)
        .find(|effect| !effect.has_fact(Fact::Container))
        .map(Finding::on)
}
