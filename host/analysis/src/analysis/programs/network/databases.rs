//! Database clients: which file or host they open. `queries` notes what they send.

use guard_base::model::{Class, Fact};

use super::servers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

/// Notes the fact `database` on the read of each file that is opened as one.
pub fn embedded(run: &mut Run) {
    let args = run.arguments();
    let script = [
        args.values("-cmd -c -s").join("\n"),
        args.operands().join("\n"),
        run.input().to_string(),
    ]
    .join("\n");
    let opened = script.split(['\n', ';']).filter_map(opened_file);
    run.named(Class::Unknown, run.program);
    for name in args
        .operand(0)
        .into_iter()
        .chain(opened)
        .filter(|name| !name.contains(":memory:"))
    {
        let file = name
            .strip_prefix("file:")
            .map_or(name, |uri| uri.split('?').next().unwrap_or(uri));
        run.file(Class::Read, file, Reach::File)
            .note(Fact::Database, "file");
    }
}

/// The file that a statement such as `ATTACH DATABASE 'shop.db'` opens.
fn opened_file(statement: &str) -> Option<&str> {
    let mut words = statement
        .split_whitespace()
        .filter(|word| !word.eq_ignore_ascii_case("database"));
    let verb = words.next()?;
    if verb != ".open" && !verb.eq_ignore_ascii_case("attach") {
        return None;
    }
    Some(words.next()?.trim_matches(['\'', '"']))
}

pub fn client(run: &mut Run) {
    run.named(Class::Unknown, run.program);
    servers::connect(run);
}
