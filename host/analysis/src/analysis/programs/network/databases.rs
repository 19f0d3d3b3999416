//! Database clients: which file or host they open. Packs judge the queries.

use guard_base::model::Class;
use rules_sdk::Syntax;

use super::servers;
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

const EMBEDDED: Syntax =
    Syntax::single_dash("-cmd= -c= -s= -f= -init= -separator= -newline= -nullvalue= -vfs=");
const CLIENT: Syntax =
    Syntax::exact("-h|--host= -f|--file= -c|--command= -e|--execute|--eval= -p=? -P=? -U= -a=");

/// Notes the fact `database` on the read of each file that is opened as one.
pub fn embedded(run: &mut Run) {
    let args = run.parse(&EMBEDDED);
    let script = [
        args.values("-cmd -c -s").join("\n"),
        args.operands().join("\n"),
        run.input().to_string(),
    ]
    .join("\n");
    let opened = script.split(['\n', ';']).filter_map(|line| {
        let mut words = line
            .split_whitespace()
            .filter(|word| !word.eq_ignore_ascii_case("database"));
        let opens = words
            .next()
            .is_some_and(|verb| verb == ".open" || verb.eq_ignore_ascii_case("attach"));
        words
            .next()
            .filter(|_| opens)
            .map(|file| file.trim_matches(['\'', '"']))
    });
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
            .note("database", "file");
    }
    note_scripts(run, &args.values("-init -f"));
}

pub fn client(run: &mut Run) {
    let args = run.parse(&CLIENT);
    run.named(Class::Unknown, run.program);
    servers::connect(run);
    note_scripts(run, &args.values("--file"));
}

/// Notes the fact `script` with the text of each file of queries that this same call has written.
fn note_scripts(run: &mut Run, files: &[&str]) {
    for script in files
        .iter()
        .filter_map(|file| run.written(file))
        .collect::<Vec<_>>()
    {
        run.note("script", "", &script);
    }
}
