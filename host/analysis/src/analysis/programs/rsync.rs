//! `rsync`

use std::sync::Arc;

use guard_base::model::{Class, Extent, Mark, Marks, Pattern, Selection, Target, Test};
use rules_sdk::{Args, Syntax};

use super::{Table, copies, network};
use crate::analysis::run::Run;
use crate::analysis::target::Reach;

pub const PROGRAMS: Table = &[("rclone", rclone), ("rsync", rsync)];

const RSYNC: Syntax = Syntax::exact(
    "-n|--dry-run --list-only -h|--human-readable -b|--backup -e|--rsh= -f|--filter= --exclude= --include= --exclude-from= --include-from= \
     --files-from= --backup-dir= --link-dest= --compare-dest= --log-file= --password-file= --rsync-path= --chmod= --chown= \
     --bwlimit= --timeout= --port= -T|--temp-dir= --max-size= --min-size= --ignore-existing --remove-source-files --delete-excluded \
     --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after",
);

/// The host and path of `[user@]host:path`.
fn remote(word: &str) -> Option<(&str, &str)> {
    let split = word
        .strip_prefix("rsync://")
        .map_or_else(|| word.split_once(':'), |rest| rest.split_once('/'));
    split
        .filter(|(host, _)| !host.contains('/'))
        .map(|(host, path)| (host.rsplit('@').next().unwrap_or(host), path))
}

fn rsync(run: &mut Run) {
    let args = run.parse(&RSYNC);
    let Some((destination, sources)) = args
        .operands()
        .split_last()
        .filter(|_| !args.has("-n --list-only --help"))
    else {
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
    let spared = args
        .values("--exclude")
        .into_iter()
        .filter(|_| !args.has("--delete-excluded"))
        .map(|pattern| {
            let pattern = pattern.trim_end_matches('/');
            let test = match pattern.contains('/') {
                true => Test::Path(Pattern::new(&format!(
                    "./{}",
                    pattern.trim_start_matches('/')
                ))),
                false => Test::Name(Pattern::new(pattern)),
            };
            Test::All(vec![test, Test::Prune])
        });
    let selection = Selection {
        test: Test::Any(spared.chain([Test::Pick]).collect()),
        ..Selection::from_depth(1)
    };
    let doomed = run.listing(root, Extent::Selected(Arc::new(selection)));
    run.file(Class::Delete, &doomed, Reach::Name);
}

/// Packs judge what it does to a remote, whose name ends in a colon.
fn rclone(run: &mut Run) {
    let args = run.parse(&Syntax::exact(
        "-n|--dry-run --exclude= --include= --filter= --config= --transfers=",
    ));
    match args.operands() {
        _ if args.has("--dry-run --include --filter") => {}
        ["sync", source, folder] if !source.contains(':') && !folder.contains(':') => {
            run.exec(&["rsync", "-a", "--delete", &format!("{source}/"), folder]);
        }
        ["purge", folder] if !folder.contains(':') => run.exec(&["rm", "-rf", "--", folder]),
        _ => {}
    }
    run.describe_stranger();
}
