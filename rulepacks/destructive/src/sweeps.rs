//! What the rules about sweeping operations share.

use rules_sdk::{Class, Command, Effect, Mark};

pub const SELECTORS: &[&str] = &["delete sweeping", "write replaces sweeping"];

/// The effects that destroy files which were not named one by one. git's discards have their own pack.
pub fn destroying(command: &Command) -> impl Iterator<Item = Effect> {
    command.effects().filter(|effect| {
        let destroys = effect.class() == Class::Delete
            || (effect.class() == Class::Write && effect.has(Mark::Replaces));
        destroys && effect.has(Mark::Sweeping) && !effect.has(Mark::Discard)
    })
}

/// Those of them that happen on this machine as the command stands.
pub fn destroying_here(command: &Command) -> impl Iterator<Item = Effect> {
    destroying(command).filter(|effect| !effect.has(Mark::IfEmpty) && effect.path().is_some())
}
