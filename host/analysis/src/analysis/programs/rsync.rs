//! `rsync`

use std::sync::Arc;

use guard_base::model::{Class, Extent, Mark, Marks, Pattern, Selection, Target, Test};
use rules_sdk::Args;

use super::{Handlers, copies, network};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const HANDLERS: Handlers = &[("rclone", rclone), ("rsync", rsync)];

/// With one of these, rsync may succeed and leave some files out.
const MAY_SKIP_FILES: &str = "--exclude --exclude-from --filter -F -C --cvs-exclude --files-from --max-size \
    --min-size --ignore-existing --existing -u --update --size-only --compare-dest";

/// The host and path of `[user@]host:path`.
fn remote(word: &str) -> Option<(&str, &str)> {
    let (login, path) = match word.strip_prefix("rsync://") {
        Some(rest) => rest.split_once('/')?,
        None => word.split_once(':')?,
    };
    if login.contains('/') {
        return None;
    }
    Some((login.rsplit('@').next().unwrap_or(login), path))
}

fn rsync(run: &mut Run) {
    let args = run.arguments();
    if args.has("-n --list-only --help") {
        return;
    }
    let Some((destination, sources)) = args.operands().split_last() else {
        return;
    };
    for source in sources {
        // Without a final slash the source's own name is added to the destination.
        let name = remote(source)
            .map_or(*source, |(_, path)| path)
            .rsplit('/')
            .next()
            .filter(|name| *name != ".")
            .unwrap_or_default();
        let is_folder = remote(source).is_some() || run.is_folder(source) || !run.exists(source);
        let goes_inside = is_folder || destination.ends_with('/') || run.is_folder(destination);
        let landing = if goes_inside {
            format!("{}/{name}", destination.trim_end_matches('/'))
        } else {
            (*destination).to_owned()
        };
        let deletes = is_folder && args.has("--delete --delete-excluded") && !args.has("-b");

        if let Some((host, path)) = remote(&landing) {
            let text = run.read_tree(source);
            network::connect(run, &format!("ssh://{host}"), &text);
            if deletes {
                let target = Target::RemoteFile {
                    host: run.show(host),
                    path: run.show(path),
                };
                run.effect(Class::Delete, target)
                    .mark(Marks::from(Mark::Recursive) | Mark::Sweeping);
            }
        } else {
            if deletes {
                delete_extras(run, &args, &landing);
            } else if !args.has("-b --ignore-existing --files-from") {
                copies::overlays::copy_tree(run, source, &landing, &args.values("--exclude"));
            }
            if args.has("-a -r --archive --recursive") && !args.has(MAY_SKIP_FILES) {
                copies::note_copy(run, source, &landing);
            }
            match remote(source) {
                Some((host, _)) => {
                    network::connect(run, &format!("ssh://{host}"), "");
                    run.file(Class::Write, &landing, Reach::Tree);
                }
                None => copies::copy_one(
                    run,
                    source,
                    &landing,
                    true,
                    !args.has("-b --ignore-existing"),
                ),
            }
        }
        if args.has("--remove-source-files") && remote(source).is_none() {
            run.file(Class::Move, source, Reach::NamedTree);
        }
    }
}

/// Whatever the destination holds is deleted or overwritten, unless it is excluded.
fn delete_extras(run: &mut Run, args: &Args, folder: &str) {
    let Some(root) = run.path(folder) else {
        run.file(Class::Delete, folder, Reach::Tree);
        return;
    };
    let mut tests = Vec::new();
    if !args.has("--delete-excluded") {
        for pattern in args.values("--exclude") {
            let pattern = pattern.trim_end_matches('/');
            let is_excluded = if pattern.contains('/') {
                Test::Path(Pattern::new(&format!(
                    "./{}",
                    pattern.trim_start_matches('/')
                )))
            } else {
                Test::Name(Pattern::new(pattern))
            };
            tests.push(Test::All(vec![is_excluded, Test::Prune]));
        }
    }
    tests.push(Test::Pick);
    let selection = Selection {
        test: Test::Any(tests),
        ..Selection::from_depth(1)
    };
    let extras = run.listing(root, Extent::Selected(Arc::new(selection)));
    run.file(Class::Delete, &extras, Reach::Name);
}

/// Packs judge what it does to a remote, whose name ends in a colon.
fn rclone(run: &mut Run) {
    let args = run.arguments();
    match args.operands() {
        _ if args.has("--dry-run --include --filter") => {}
        ["sync", source, folder] if !source.contains(':') && !folder.contains(':') => {
            run.exec(&["rsync", "-a", "--delete", &format!("{source}/"), folder]);
        }
        ["purge", folder] if !folder.contains(':') => run.exec(&["rm", "-rf", "--", folder]),
        _ => {}
    }
    run.describe_unknown_program();
}
