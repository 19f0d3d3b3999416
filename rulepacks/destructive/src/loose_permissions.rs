use rules_sdk::{Class, Command, Effect, Fact, Finding, Loss, Mark, Place, Rule, State};

pub const RULE: Rule = Rule::ask("loose-permissions", check)
    .doc(
        "Changing the owner or mode of a system file or of a whole tree outside the project, or opening a tree of the project \
         to everyone or to no one. The old permissions are recorded nowhere.",
    )
    .message("would change the permissions of {target} beyond recovery")
    .safer("Change only the files that need it, with the narrowest mode that works.")
    .effects(&["permissions"])
    .fires(&["chmod -R 777 ~", "chown -R nobody ~/Documents", "chmod -R 777 .", "chmod 000 /etc"])
    .passes(&["chmod +x scripts/build.sh", "chmod -R u+w .", "chmod -R 777 /tmp/shared", "chmod 700 ~/.ssh"]);

const EXTREME_MODES: &[&str] = &[
    "777", "0777", "666", "000", "0000", "0", "a+rwx", "a=rwx", "ugo+rwx", "a+w", "o+w", "a-rwx",
];

fn check(command: &Command) -> Option<Finding> {
    let is_reckless = |effect: &Effect| {
        let is_extreme = effect
            .fact(Fact::Mode, "")
            .iter()
            .any(|mode| EXTREME_MODES.contains(&mode.as_str()));
        let is_tree = effect.has(Mark::Recursive) || effect.has(Mark::EveryEntry);
        match effect.place() {
            None => is_tree && is_extreme && effect.remote_path().is_some(),
            Some(Place::Scratch) => false,
            Some(Place::Project) => {
                is_tree && is_extreme && !matches!(effect.state(), State::Ignored | State::Missing)
            }
            Some(Place::System) if !is_tree => {
                effect.fact(Fact::Mode, "") != ["+x"] && effect.state() != State::Missing
            }
            Some(_) => {
                (effect.has(Mark::Recursive) || is_extreme)
                    && (effect.loss() >= Loss::Outside
                        || effect.home_path().is_some_and(|path| path.is_empty()))
            }
        }
    };
    let mut changes = command
        .effects_of(Class::Permissions)
        .filter(|effect| !effect.has(Mark::IfEmpty) && !effect.has(Mark::Unresolved));
    changes.find(is_reckless).map(Finding::on)
}
