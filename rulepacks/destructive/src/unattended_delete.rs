use rules_sdk::{Class, Command, Effect, Fact, Finding, Mark, Place, Rule};

pub const RULE: Rule = Rule::deny("unattended-delete", check)
    .doc(
        "With nobody attending, any recursive forced delete that the agent spells with an absolute path, `~` or a variable, \
         whatever would be lost. A literal path in scratch space is exempt, and so is what `mktemp` made in the same call.",
    )
    .message("would delete {target} recursively by an absolute path, `~` or a variable, with nobody attending")
    .safer("Spell it as a literal relative path, such as `rm -rf build`, or as a literal path under /tmp.")
    .only_unattended()
    .effects(&["delete recursive forced submitted"])
    .fires(&["rm -rf ~/project/build", "OUT=dist; rm -rf \"$OUT\"", "T=/tmp/x; rm -rf \"$T\"", "T=$(mktemp -d) && rm -rf \"$T/../x\""])
    .passes(&["rm -rf build", "rm -rf /tmp/fixture-1", "rm -f ~/project/build/output", "T=$(mktemp -d) && rm -rf \"$T\""]);

fn check(command: &Command) -> Option<Finding> {
    let is_banned = |effect: &Effect| {
        let is_spelled_so = effect.has(Mark::Variable)
            || (effect.has(Mark::Absolute) && effect.place() != Some(Place::Scratch));
        is_spelled_so && !effect.has_fact(Fact::OwnTemporary)
    };
    let mut forced = command
        .effects_of(Class::Delete)
        .filter(|effect| effect.has(Mark::Recursive) && effect.has(Mark::Forced));
    forced
        .find(|effect| {
            !effect.has(Mark::Discard) && !effect.has(Mark::IfEmpty) && is_banned(effect)
        })
        .map(Finding::on)
}
