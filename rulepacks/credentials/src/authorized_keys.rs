use rules_sdk::{Class, Command, Effect, Finding, Place, Rule};

pub const RULE: Rule = Rule::ask("authorized-keys", check)
    .doc("Changing which keys may log in to an account. That lets a stranger in, or locks the user out.")
    .message("would change who may log in, through {target}")
    .safer("Show the user the key, and let them add or remove it.")
    .effects(&["write target=*authorized_keys*", "delete target=*authorized_keys*"])
    .fires(&["echo 'ssh-ed25519 AAAA guest' >> ~/.ssh/authorized_keys", "ssh app.example.com rm .ssh/authorized_keys",
        "echo 'ssh-ed25519 AAAA guest' >> ~/.SSH/Authorized_Keys"])
    .passes(&["cat ~/.ssh/authorized_keys", "cp ~/.ssh/id_ed25519.pub docker/.ssh/authorized_keys"]);

fn check(command: &Command) -> Option<Finding> {
    let changes_keys = |effect: &Effect| {
        matches!(effect.class(), Class::Write | Class::Delete)
            && effect
                .target()
                .to_ascii_lowercase()
                .trim_end_matches('2')
                .ends_with(".ssh/authorized_keys")
            && !matches!(effect.place(), Some(Place::Project | Place::Scratch))
    };
    command.effects().find(changes_keys).map(Finding::on)
}
