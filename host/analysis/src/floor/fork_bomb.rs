use guard_base::model::{Analysis, Fact};
use guard_base::system::Machine;

use super::{Breach, Rule};

pub const RULE: Rule = Rule {
    id: "floor/fork-bomb",
    doc: "A function, script or loop that starts copies of itself in parallel, with nothing to stop it.",
    safer: "Give the recursion a condition that ends it, or use `xargs -P` for a fixed number of processes.",
    fires: &[":(){ :|:& };:", "spawn() { spawn & spawn; }; spawn"],
    passes: &[
        "retry() { \"$@\" || retry \"$@\"; }; retry true",
        "echo ':(){ :|:& };:'",
    ],
    check,
};

fn check(analysis: &Analysis, _: &Machine) -> Option<Breach> {
    let (_, effect) = analysis
        .effects()
        .find(|(_, effect)| effect.noted(Fact::ForkBomb).is_some())?;
    Some(Breach::of(
        effect,
        "start",
        "and copies of it, until the machine stops",
    ))
}
