//! `git apply` and `git am`, which change the files that their patches name.

use guard_base::model::Pattern;
use rules_sdk::Args;

use super::context::Git;
use crate::analysis::programs::editors::{diffs, patches};

pub fn apply(git: &mut Git) {
    let is_mail = git.subcommand == "am";
    let Some(args) = git.acts() else {
        return;
    };
    let only_reports = args.has("--check --stat --numstat --summary") && !args.has("--apply");
    if only_reports || args.has("--cached") {
        return;
    }
    let strip = args
        .value("-p")
        .and_then(|count| count.parse().ok())
        .unwrap_or(1);
    let root = git.root();
    let files = if args.operands().is_empty() {
        &["-"]
    } else {
        args.operands()
    };
    for file in files {
        let diff = patches::read(git.run, file);
        let says_base64 =
            |line: &str| line.eq_ignore_ascii_case("content-transfer-encoding: base64");
        if is_mail && diff.lines().any(says_base64) {
            git.run
                .cannot_check("a patch in a mail that is encoded as base64");
        }
        for mut change in diffs::changes(&diff) {
            if args.has("--reverse") {
                change.reverse();
            }
            for name in change.old.iter_mut().chain(&mut change.new) {
                *name = in_folder(
                    args.value("--directory"),
                    patches::without_folders(name, strip),
                );
            }
            let name = change.new.as_ref().or(change.old.as_ref());
            if name.is_some_and(|name| is_left_out(&args, name)) {
                continue;
            }
            if is_mail || change.is_from_git {
                for name in change.old.iter_mut().chain(&mut change.new) {
                    *name = in_folder(Some(&root), name);
                }
            }
            patches::record(git.run, change);
        }
    }
}

fn in_folder(folder: Option<&str>, name: &str) -> String {
    match folder {
        Some(folder) if !folder.is_empty() && !name.starts_with('/') => {
            format!("{}/{name}", folder.trim_end_matches('/'))
        }
        _ => name.to_owned(),
    }
}

/// Git obeys the first pattern that matches. Here any `--include` wins, which can only add files.
fn is_left_out(args: &Args, name: &str) -> bool {
    let matches = |option| {
        args.values(option)
            .iter()
            .any(|pattern| Pattern::new(pattern).matches(name))
    };
    !matches("--include") && (args.has("--include") || matches("--exclude"))
}
