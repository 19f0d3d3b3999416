//! Programs that read files and print them, or something made from them.

pub(super) mod names_only;

use std::sync::Arc;

use base64::Engine;
use guard_base::model::{Extent, Mark, Test};
use rules_sdk::{Args, Syntax};

use super::Table;
use crate::analysis::run::Run;
use crate::analysis::unknown::{self, Listing, Shape, is_known};

pub const PROGRAMS: Table = &[
    ("cat pv", concatenate),
    ("head tail sort uniq tac shuf", pick_lines),
    (
        "less more most bat batcat view nl od xxd hexdump hd strings rev fold fmt pr column paste join comm expand",
        show,
    ),
    (
        "diff sdiff colordiff delta zcat zless bzcat xzcat iconv envsubst base32 uuencode vi vim nvim",
        show,
    ),
    (
        "pygmentize highlight glow gron dasel crudini plutil get-content",
        show,
    ),
    (
        "wc cksum sum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum cmp",
        summarise,
    ),
    ("tr", translate),
    ("cut", cut),
    ("awk gawk mawk nawk", awk),
    ("jq yq gojq jaq", query),
    ("base64", base64),
    ("pbcopy xclip xsel wl-copy", copy_to_clipboard),
];

const LINES: Syntax =
    Syntax::gnu("-n|--lines= -c|--bytes= -k|--key= -t|--field-separator= -o|--output=");
const CUT: Syntax =
    Syntax::gnu("-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes= --complement");
const AWK: Syntax = Syntax::gnu("-F|--field-separator= -v|--assign= -f|--file= -i|--include=");
const JQ: Syntax = Syntax::exact(
    "-f|--from-file= -i|--inplace -n|--null-input --indent= -o|--output-format= --arg= --argjson=",
);
const BASE64: Syntax = Syntax::gnu("-d|-D|--decode -w|--wrap= -o|--output=");

/// What the files hold, or standard input if there are none.
pub(super) fn contents(run: &mut Run, files: &[&str]) -> String {
    let files = if files.is_empty() { &["-"] } else { files };
    let texts = files.iter().map(|file| run.read(file)).map(|text| {
        if text.ends_with(unknown::is_unknown) && files.len() > 1 {
            text + "\n"
        } else {
            text
        }
    });
    texts.collect()
}

/// Prints something unknown that is made from the files, and that may or may not give their content away.
pub(super) fn filter(run: &mut Run, files: &[&str], reveals: bool) {
    let text = contents(run, files);
    let output = run.output_from(if reveals { &text } else { "" });
    run.print(&output);
}

/// A line of input after a filter: a list of files stays one, narrowed by the test.
pub(super) fn narrow(run: &mut Run, line: &str, test: &Test) -> Option<String> {
    let Listing { root, extent, bare } = run.walker.listing(line)?.clone();
    let extent = match extent {
        Extent::Selected(selection) => Extent::Selected(Arc::new(selection.filtered(test.clone()))),
        other => other,
    };
    Some(run.output_shaped(Shape::Listing(Listing { root, extent, bare }), ""))
}

fn concatenate(run: &mut Run) {
    let text = contents(run, run.parse(&Syntax::gnu("")).operands());
    run.print(&text);
}

fn pick_lines(run: &mut Run) {
    let args = run.parse(if run.program == "uniq" {
        &const { Syntax::gnu("") }
    } else {
        &LINES
    });
    let text = contents(run, args.operands());
    let keeps_all = ["sort", "uniq", "tac"].contains(&run.program);
    let test = if keeps_all {
        Test::Always(true)
    } else {
        Test::Maybe
    };
    // Which lines survive is not worked out, so all of them may.
    let output = match text
        .lines()
        .all(|line| is_known(line) || run.walker.listing(line).is_some())
        && !text.is_empty()
    {
        true => text
            .lines()
            .map(|line| narrow(run, line, &test).unwrap_or_else(|| line.to_owned()) + "\n")
            .collect(),
        false => run.output_from(&text),
    };
    deliver(run, &args, &output);
}

fn deliver(run: &mut Run, args: &Args, output: &str) {
    match args.value("--output") {
        Some(file) => _ = run.write(file, output),
        None => run.print(output),
    }
}

/// An option's value may be taken for a file here, which does no harm: it names no secret.
fn show(run: &mut Run) {
    let args = run.parse(&Syntax::exact("-q|--brief"));
    let only_compares = run.program == "diff" && args.has("-q");
    filter(run, &[args.operands(), &["-"]].concat(), !only_compares);
}

fn summarise(run: &mut Run) {
    filter(run, run.parse(&Syntax::exact("-a=")).operands(), false);
}

fn copy_to_clipboard(run: &mut Run) {
    let text = contents(
        run,
        run.parse(&Syntax::single_dash("-selection= -sel= -t="))
            .operands(),
    );
    run.flow(&text, Mark::Saved);
}

fn translate(run: &mut Run) {
    let is_separator = |set: &String| ["\\n", "\\0", "\\000", " "].contains(&set.as_str());
    if run.args.len() == 2 && run.args.iter().all(is_separator) {
        let input = run.input();
        run.print(&input);
    }
}

fn cut(run: &mut Run) {
    let args = run.parse(&CUT);
    if args.value("-d") == Some("=") && args.value("-f") == Some("1") && !args.has("--complement") {
        print_names(run, args.operands());
    } else {
        filter(run, args.operands(), true);
    }
}

/// Prints what comes before the `=` of each line.
fn print_names(run: &mut Run, files: &[&str]) {
    let text = contents(run, files);
    let shown = names_only::still_shown(run, &text);
    let output = run.output_from(&shown);
    run.print(&output);
}

fn awk(run: &mut Run) {
    let args = run.parse(&AWK);
    let (program, files) = program_and_files(&args);
    let measures = ["length($2)", "$2==\"\"", "$2!=\"\""];
    let rest = measures
        .iter()
        .fold(program.replace(' ', ""), |program, measure| {
            program.replace(measure, "")
        });
    let prints_names = args.value("-F") == Some("=")
        && rest.contains("$1")
        && !rest.contains("$2")
        && !rest.contains("$0");
    for (start, rest) in program
        .split("system(\"")
        .skip(1)
        .filter_map(|call| call.split_once('"'))
    {
        let computed = if rest.starts_with(')') {
            String::new()
        } else {
            run.unknown("…", "")
        };
        run.typed_text(&format!("{start}{computed}"));
    }
    match args.value("-i") {
        Some("inplace") => run.exec(&[&["sed", "-i", "-e", "p", "--"], files].concat()),
        _ if prints_names => print_names(run, files),
        _ => filter(run, files, true),
    }
}

fn program_and_files<'a, 'b>(args: &'b Args<'a>) -> (&'a str, &'b [&'a str]) {
    match args.operands().split_first() {
        Some((program, files)) if !args.has("-f") => (program, files),
        _ => ("", args.operands()),
    }
}

fn query(run: &mut Run) {
    let args = run.parse(&JQ);
    // `--arg` takes two words, of which the syntax has consumed one.
    let operands = args
        .operands()
        .get(args.count("--arg --argjson")..)
        .unwrap_or_default();
    let (program, files) = match operands.split_first() {
        Some((program, files)) if !args.has("-f") => (*program, files),
        _ => ("", operands),
    };
    let last_step = program.rsplit('|').next().unwrap_or(program).trim();
    let shows_only_shape = ["keys", "keys[]", "keys_unsorted", "length", "type", "empty"]
        .contains(&last_step)
        || last_step.starts_with("has(");
    match args.has("-i") {
        true => run.exec(&[&["sed", "-i", "-e", "p", "--"], files].concat()),
        false => filter(run, files, !shows_only_shape),
    }
}

fn base64(run: &mut Run) {
    let args = run.parse(&BASE64);
    let text = contents(run, args.operands());
    let packed = || text.split_whitespace().collect::<String>();
    let decoded = args
        .has("-d")
        .then(|| {
            base64::engine::general_purpose::STANDARD
                .decode(packed())
                .ok()
        })
        .flatten();
    let output = match decoded {
        Some(bytes) => unknown::import(&String::from_utf8_lossy(&bytes)),
        None => run.output_from(&text),
    };
    deliver(run, &args, &output);
}
