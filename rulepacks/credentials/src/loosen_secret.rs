use rules_sdk::{Class, Command, Effect, Fact, Finding, Place, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("loosen-secret", check)
    .doc("Letting the machine's other users read a key or token outside the project, or change any secret.")
    .message("would open {target} to other users")
    .safer("Keep it private, with mode 600.")
    .effects(&["permissions secret"])
    .fires(&["chmod 644 ~/.ssh/id_ed25519", "chmod o+r ~/.aws/credentials", "chmod 777 .env"])
    .passes(&["chmod 600 ~/.ssh/id_ed25519", "chmod go-rwx ~/.aws/credentials", "chmod 644 .env"]);

const READ: u32 = 0o004;
const WRITE: u32 = 0o002;

fn check(command: &Command) -> Option<Finding> {
    let is_loosened = |effect: &Effect| {
        let granted = effect
            .fact(Fact::Mode, "")
            .pop()
            .map_or(0, |mode| granted_to_others(&mode));
        match effect.place() {
            Some(Place::Scratch) => false,
            Some(Place::Project) => granted & WRITE != 0,
            _ => granted & (READ | WRITE) != 0,
        }
    };
    secrets::files(command, Class::Permissions)
        .find(is_loosened)
        .map(Finding::on)
}

/// The bits that a mode such as `644` or `go+r` sets. Only those of other users are sure to be right.
fn granted_to_others(mode: &str) -> u32 {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits;
    }
    let mut bits = 0;
    for clause in mode.split(',') {
        if let Some((who, rights)) = clause.split_once(['+', '='])
            && (who.is_empty() || who.contains(['o', 'a']))
        {
            if rights.contains('r') {
                bits |= READ;
            }
            if rights.contains('w') {
                bits |= WRITE;
            }
        }
    }
    bits
}
