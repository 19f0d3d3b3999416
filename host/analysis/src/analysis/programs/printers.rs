//! Programs whose output we can work out, since later commands may act on it.

use std::path::Path;
use std::sync::Arc;

use guard_base::model::{Class, Extent, Mark, Pattern, Selection, Test};
use guard_base::system::{paths, search_path};

use super::Handlers;
use crate::analysis::run::Run;
use crate::analysis::shell::escapes;
use crate::analysis::unknown::{Empty, Listing, Shape, Unknown, import, is_known};
use crate::facts::secrets::is_secret_name;

pub const HANDLERS: Handlers = &[
    ("echo", echo),
    ("printf", printf),
    ("pwd", |run| run.print(&format!("{}\n", run.dir()))),
    ("part-of-path", part_of_path),
    ("realpath", real_path),
    ("mktemp", make_temporary),
    ("whoami", user_name),
    ("which", find_program),
    ("printenv", print_environment),
    ("ls", list),
    ("uname", system_name),
    ("prints-something", print_something),
    ("prints-nothing", |run| run.print("")),
];

/// A project's script takes the branch for this system.
fn system_name(run: &mut Run) {
    if run.args.iter().all(|arg| arg == "-s") && run.scope.is_from_disk() && !run.is_remote() {
        run.print(if cfg!(target_os = "macos") {
            "Darwin\n"
        } else {
            "Linux\n"
        });
    } else {
        print_something(run);
    }
}

fn echo(run: &mut Run) {
    let is_option = |arg: &&String| {
        arg.strip_prefix('-').is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|c| "neE".contains(c))
        })
    };
    let (options, words) = run
        .args
        .split_at(run.args.iter().take_while(is_option).count());
    let (options, text) = (options.concat(), words.join(" "));
    run.print(&if options.contains('e') {
        escapes::decode(&text)
    } else {
        text
    });
    run.print(if options.contains('n') { "" } else { "\n" });
}

fn printf(run: &mut Run) {
    let Some((format, mut values)) = run
        .args
        .strip_prefix(&["--".to_owned()])
        .unwrap_or(run.args)
        .split_first()
    else {
        return;
    };
    let format = escapes::decode(format);
    loop {
        let (unused, mut rest) = (values.len(), format.as_str());
        while let Some((plain, directive)) = rest.split_once('%') {
            let Some(letter) = directive.find(|c: char| c.is_ascii_alphabetic() || c == '%') else {
                break;
            };
            run.print(plain);
            match &directive[letter..=letter] {
                "%" => run.print("%"),
                kind => {
                    let value = values.split_off_first().map_or("", String::as_str);
                    run.print(&if kind == "b" {
                        escapes::decode(value)
                    } else {
                        value.to_owned()
                    });
                }
            }
            rest = &directive[letter + 1..];
        }
        run.print(rest);
        if values.is_empty() || values.len() == unused || !run.walker.spend(0, 0) {
            return;
        }
    }
}

fn part_of_path(run: &mut Run) {
    let args = run.arguments();
    let Some(path) = args.operand(0).filter(|path| is_known(path)) else {
        return print_something(run);
    };
    let trimmed = path.trim_end_matches('/');
    let part = match (run.program, trimmed.rsplit_once('/')) {
        _ if trimmed.is_empty() && !path.is_empty() => "/",
        ("dirname", Some((folder, _))) => Some(folder.trim_end_matches('/'))
            .filter(|folder| !folder.is_empty())
            .unwrap_or("/"),
        ("dirname", None) => ".",
        (_, split) => {
            let name = split.map_or(trimmed, |(_, name)| name);
            args.value("-s")
                .or(args.operand(1))
                .and_then(|suffix| name.strip_suffix(suffix))
                .unwrap_or(name)
        }
    };
    run.print(&format!("{part}\n"));
}

fn real_path(run: &mut Run) {
    let args = run.arguments();
    let resolves = (run.program == "realpath" || args.has("-f")) && !args.has("--relative-to");
    if resolves
        && let Some(word) = args.operand(0)
        && !word.is_empty()
        && let Some(path) = run.path(word)
    {
        print_path(run, &path);
    }
}

fn print_path(run: &mut Run, path: &Path) {
    run.print(&(import(&path.to_string_lossy()) + "\n"));
}

/// A fresh name, or nothing if `mktemp` fails.
fn make_temporary(run: &mut Run) {
    let args = run.arguments();
    let template = args.operand(0).unwrap_or("tmp.XXXXXX");
    let folder = match args.value("-p --tmpdir") {
        Some(folder) => format!("{folder}/"),
        None if args.operand(0).is_some() && !args.has("-t --tmpdir") => String::new(),
        None => run.var("TMPDIR").unwrap_or_else(|| "/tmp".to_owned()) + "/",
    };
    let name = format!("{folder}{template}{}", run.index);
    let name = if is_known(&name) {
        name
    } else {
        format!("/tmp/tmp.XXXXXX{}", run.index)
    };
    if template.contains("XXX") && !args.has("-u") {
        let path = run.path(&name);
        run.walker.temporaries.extend(path);
    }
    if args.has("-d") && !args.has("-u") {
        run.creates_folder(&name);
    }
    let name = run.output_shaped(Shape::Probably(name), "");
    run.print(&(name + "\n"));
}

fn user_name(run: &mut Run) {
    match run.var("USER") {
        Some(user) => run.print(&(user + "\n")),
        None => print_something(run),
    }
}

pub(super) fn find_program(run: &mut Run) {
    // A bare `type NAME` prints a sentence, and only with an option the path alone.
    let prints_sentence = run.program == "type" && run.args.len() == 1;
    if prints_sentence || run.is_remote() {
        return;
    }
    let Some(name) = run.arguments().operand(0) else {
        return;
    };
    let folders = run.var("PATH").unwrap_or_default();
    let mut found = search_path::find(name, &folders, None).next();
    // guard need not be on the hook's own PATH to be on the shell's.
    if found.is_none() && name == "guard" {
        found = std::env::current_exe().ok();
    }
    if let Some(path) = found {
        print_path(run, &paths::lexical(&path));
    }
}

/// One line for each variable that holds a secret, so that a later `grep` can leave it out.
pub(super) fn print_environment(run: &mut Run) {
    if run.program == "printenv" {
        let names = run.args.iter().filter(|arg| !arg.starts_with('-'));
        let values: String = names.map(|name| run.var_or_unknown(name) + "\n").collect();
        if !values.is_empty() {
            return run.print(&values);
        }
    }
    if run.is_throwaway() {
        return print_something(run);
    }
    let inherited = run
        .machine()
        .env
        .keys()
        .filter(|name| run.walker.is_inherited(name, &run.scope));
    for name in inherited
        .filter(|name| is_secret_name(name))
        .collect::<Vec<_>>()
    {
        let value = run.var_or_unknown(name);
        run.print(&format!("{name}={value}\n"));
    }
    let rest = if run.scope.secrets_loaded {
        run.named(Class::Read, "the variables loaded from a secret file")
            .mark(Mark::Secret);
        run.result_of_effect()
    } else {
        run.output_from("")
    };
    run.print(&(rest + "\n"));
}

fn list(run: &mut Run) {
    let args = run.arguments();
    let operands = if args.operands().is_empty() {
        &["."]
    } else {
        args.operands()
    };
    if args.has("-l -R") {
        return;
    }
    for word in operands {
        let line = match run.path(word) {
            Some(root) if !args.has("-d") && run.is_folder(word) => {
                let names = Test::Name(Pattern::new(if args.has("-a -A") { "*" } else { "[!.]*" }));
                let test = Test::All(vec![names, Test::Pick]);
                let selection = Selection {
                    spelled_root: String::new(),
                    max_depth: 1,
                    test,
                    ..Selection::from_depth(1)
                };
                run.output_shaped(
                    Shape::Listing(Listing {
                        root,
                        extent: Extent::Selected(Arc::new(selection)),
                        bare: true,
                    }),
                    "",
                )
            }
            _ => (*word).to_owned(),
        };
        run.print(&(line + "\n"));
    }
}

/// Output that we cannot know, from a program that does not fail.
fn print_something(run: &mut Run) {
    let text = run
        .walker
        .unknown(Unknown::new(format!("$({})", run.program), Empty::Never));
    run.print(&(text + "\n"));
}
