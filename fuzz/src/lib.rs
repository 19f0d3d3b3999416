//! What the fuzz targets share.

use std::sync::LazyLock;

use guard::model::Invocation;
use guard::system::{Machine, SampleHome};
use guard::{analysis, floor};

pub static HOME: LazyLock<SampleHome> =
    LazyLock::new(|| SampleHome::new().expect("a throwaway home"));
pub static MACHINE: LazyLock<Machine> = LazyLock::new(|| HOME.machine());

/// Analyses a call and holds it to the floor. Both only read; nothing is run.
pub fn examine(invocation: &Invocation) {
    let analysis = analysis::analyse(invocation, &MACHINE, &|_, _| None);
    for (position, command) in analysis.commands.iter().enumerate() {
        // Walking back through earlier commands would otherwise never end.
        assert!(
            command.follows.is_none_or(|earlier| earlier < position),
            "command {position} follows a later one"
        );
    }
    floor::check(&analysis, &MACHINE);
}
