//! Which commands remove or replace guard by way of a package manager.

use guard_base::model::Command;
use guard_base::system::paths;
use rules_sdk::{Args, Syntax};

/// guard's wheel has this name, and each npm package has it before its platform.
const PACKAGE: &str = "guard-for-agents";

/// These know guard as `PACKAGE`. In their registries, `guard` is somebody else's.
const MANAGERS: [&str; 8] = ["npm", "pnpm", "yarn", "bun", "volta", "uv", "pipx", "pip"];

/// Their subcommands that remove or replace a package, in every spelling that one of them takes.
const CHANGING: &str = "uninstall unlink remove rm r un uni install add i in ins inst insta instal isnt isnta isntal \
    isntall reinstall inject update udpate upgrade up u link ln";

pub(super) fn is_changed_by(command: &Command) -> bool {
    let program = command.program.as_str();
    let unversioned = program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    let args = || Syntax::exact("").parse(&command.args);
    if matches!(program, "cargo" | "brew") {
        return follows(&args(), "uninstall remove rm unlink", |word| {
            word == "guard"
        });
    }
    if !MANAGERS.contains(&unversioned) {
        return false;
    }
    let args = args();
    !args.asks_for_help()
        && (follows(&args, CHANGING, is_named_by) || removes_all_tools(program, &args))
}

/// Whether a word is the package's name, perhaps with a version or a platform, or one of its files.
pub(super) fn is_named_by(word: &str) -> bool {
    let name = word
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or(word);
    if name.len() < PACKAGE.len() {
        return false;
    }
    // Python's tools take these spellings for the same name.
    let name = name.to_ascii_lowercase().replace(['_', '.'], "-");
    let Some(rest) = name.strip_prefix(PACKAGE) else {
        return false;
    };
    let rest = rest.trim_start_matches('-');
    rest.starts_with("linux-")
        || rest.starts_with("darwin-")
        || !rest.starts_with(char::is_alphabetic)
}

/// The subcommand is looked for among all operands, since the value of an option may stand before it.
fn follows(args: &Args, subcommands: &str, is_package: fn(&str) -> bool) -> bool {
    let is_subcommand = |word: &str| subcommands.split(' ').any(|known| known == word);
    let operands = args.operands();
    let Some(position) = operands.iter().position(|word| is_subcommand(word)) else {
        return false;
    };
    let (before, after) = operands.split_at(position);
    let is_for_another_program = before
        .iter()
        .any(|word| matches!(*word, "run" | "exec" | "test"));
    !is_for_another_program && after.iter().any(|word| is_package(word))
}

/// Whether it removes every tool of the manager that installed this binary.
fn removes_all_tools(program: &str, args: &Args) -> bool {
    let folder = match program {
        "uv" if args.is("tool uninstall") && args.has("--all") => "tools",
        "pipx"
            if args.is("uninstall-all")
                && !args.operands().iter().any(|word| is_named_by(word)) =>
        {
            "venvs"
        }
        _ => return false,
    };
    paths::own_binary().is_ok_and(|own| own.ends_with(format!("{folder}/{PACKAGE}/bin/guard")))
}
