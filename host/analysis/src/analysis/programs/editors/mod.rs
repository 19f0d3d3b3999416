//! Programs that create files or change their content, and the shell's redirections.

pub(super) mod diffs;
pub(super) mod patches;

use guard_base::model::{Class, Content, Mark, Marks};

use super::{Handlers, network, readers};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[
    ("redirection", redirect),
    ("tee", tee),
    ("truncate", truncate),
    ("touch", touch),
    ("mkdir", make_folders),
    ("sed", sed),
    ("patch", patches::patch),
    ("edit-in-place", edit_in_place),
    ("ssh-keygen", make_key),
];

fn redirect(run: &mut Run) {
    let input = run.input();
    for word in run.args {
        let socket = word
            .strip_prefix("/dev/tcp/")
            .or_else(|| word.strip_prefix("/dev/udp/"));
        match (socket, run.program) {
            (Some(address), operator) => network::connect(
                run,
                &address.replace('/', ":"),
                if operator == "<" { "" } else { &input },
            ),
            (None, "<") => {
                let text = run.read(word);
                run.print(&text);
            }
            (None, operator) => {
                run.store(word, &input, operator == ">");
            }
        }
    }
    run.print("");
}

fn tee(run: &mut Run) {
    let (args, input) = (run.arguments(), run.input());
    if !args.asks_for_help() {
        for word in args.operands() {
            run.store(word, &input, !args.has("-a"));
        }
    }
    run.print(if run.main_name() == "tee" { &input } else { "" });
}

fn truncate(run: &mut Run) {
    let args = run.arguments();
    let only_grows = args
        .value("-s")
        .is_some_and(|size| size.starts_with(['+', '>', '%']));
    if !args.asks_for_help() {
        for word in args.operands() {
            run.store(word, "", !only_grows);
        }
    }
}

fn touch(run: &mut Run) {
    for word in run.arguments().operands() {
        run.append(word, "");
    }
    run.print("");
}

fn make_folders(run: &mut Run) {
    for word in run.arguments().operands() {
        if !run.is_folder(word) {
            run.file(Class::Write, word, Reach::File);
        }
        run.creates_folder(word);
    }
    run.print("");
}

fn sed(run: &mut Run) {
    let args = run.arguments();
    // BSD's `-i ''` gives its suffix as a word of its own.
    let operands = match args.operands() {
        ["", rest @ ..] if args.has("-i") => rest,
        all => all,
    };
    let (scripts, files) = match operands.split_first() {
        Some((script, files)) if !args.has("-e -f") => (vec![*script], files),
        _ => (args.values("-e"), operands),
    };
    if !args.has("-i -f")
        && args.has("-n")
        && let [script] = scripts[..]
        && !hides_values(script)
    {
        let text = readers::contents(run, files);
        let picked = readers::settings::sed(run, &text, script, args.has("-E -r"));
        let output = run.output_from(&picked);
        return run.print(&output);
    }
    if !args.has("-i") {
        return readers::filter(
            run,
            files,
            !scripts.iter().any(|script| hides_values(script)),
        );
    }
    let deletes_all = scripts.iter().any(|script| ["d", "1,$d"].contains(script));
    for file in files {
        run.file(Class::Write, file, Reach::File)
            .mark(Marks::when(deletes_all, Mark::Replaces))
            .content = Some(Content::Patched);
    }
}

/// Whether a substitution throws away all that follows `=`, as people do to list the names in a `.env` file.
fn hides_values(script: &str) -> bool {
    let plain = script
        .replace(['\\', '$'], "")
        .replace("=)", "=")
        .replace(".+", ".*");
    ["=.*/", "=.*|", "=.*#"]
        .iter()
        .any(|mask| plain.contains(mask))
        && !plain.contains('&')
        && plain
            .split(';')
            .any(|command| command.trim_start().starts_with('s') && command.contains("=.*"))
}

fn edit_in_place(run: &mut Run) {
    let args = run.arguments();
    let files = match run.program {
        _ if args.has("--preview") => &[],
        "sd" => args.operands().get(2..).unwrap_or_default(),
        _ => args.operands().get(..1).unwrap_or_default(),
    };
    for file in files {
        run.file(Class::Write, file, Reach::File).content = Some(Content::Patched);
    }
}

/// It replaces a key only if its question is answered, and an agent can answer only through a pipe.
fn make_key(run: &mut Run) {
    let (args, is_answered) = (run.arguments(), !run.input().is_empty());
    let uses_old_key = args.has("-l -y -e -i -p -c -B -L -H -F -R -r -s -Y -Q");
    if let Some(file) = args.value("-f")
        && !uses_old_key
    {
        run.file(Class::Write, file, Reach::File)
            .mark(Marks::when(is_answered, Mark::Replaces));
    }
}
