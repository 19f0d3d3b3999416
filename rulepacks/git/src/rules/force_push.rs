use rules_sdk::{Command, Finding, Rule, Syntax};

use crate::git::Git;
use crate::push::Push;

pub const RULE: Rule = Rule::ask("force-push", check)
    .doc(
        "A forced push overwrites the remote's commits unseen, other people's among them. So does a push with a lease \
         straight after a fetch, which renews the lease.",
    )
    .message("would overwrite commits on the remote")
    .safer("Take in the remote's commits with `git pull --rebase`, then push without force. To replace commits on a branch of your own, use `git push --force-with-lease --force-if-includes`, which stops at any that you never had.")
    .programs(&["git push", "git send-pack"])
    .fires(&[
        "git push --force",
        "git push -uf origin feature",
        "git push origin +HEAD:main",
        "git fetch && git push --force-with-lease origin feature",
        "git -c remote.origin.push=+HEAD push",
    ])
    .passes(&[
        "git push -u origin feature",
        "git push --force-with-lease origin feature",
        "git fetch && git push --force-with-lease --force-if-includes origin feature",
        "git push -nf",
        "git push -o -f origin",
    ]);

const LEASE: Syntax =
    Syntax::gnu("--force-with-lease=? --force-if-includes -o|--push-option= --repo=");
const FETCH: Syntax =
    Syntax::gnu("-n|--no-tags --dry-run --multiple --depth= --deepen= -j|--jobs= --filter=");

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let push = Push::new(&git)?;
    if push.is_forced() || (push.is_leased() && lease_is_renewed(&git)) {
        return Some(Finding::new());
    }
    None
}

/// Whether the call fetches the branch and then pushes over it, with no step between that builds on what came.
fn lease_is_renewed(git: &Git) -> bool {
    let Some(args) = git.runs("push", &LEASE) else {
        return false;
    };
    let names_commit = args
        .values("--force-with-lease")
        .iter()
        .any(|lease| lease.contains(':'));
    let is_checked = args.has("--force-if-includes")
        || git
            .fact("git-setting", "push.useforceifincludes")
            .is_some_and(|value| value == "true");
    if names_commit || is_checked {
        return false;
    }
    let refspec = args.operand(1).unwrap_or("HEAD");
    let branch = git.branch_name(refspec.rsplit(':').next().unwrap_or(refspec));
    let remote = args.operand(0);

    let mut is_renewed = false;
    git.command.any_in_call(|other| {
        if other.program() != "git" {
            return false;
        }
        let step = Git::new(other);
        if fetches(&step, remote, &branch) {
            is_renewed = true;
        } else if matches!(
            step.subcommand(),
            "rebase" | "merge" | "pull" | "reset" | "cherry-pick"
        ) {
            is_renewed = false;
        }
        is_renewed && other.args() == git.command.args()
    })
}

/// Whether the step brings this clone's record of the remote's branch up to date.
fn fetches(step: &Git, remote: Option<&str>, branch: &str) -> bool {
    if let Some(args) = step.runs("remote", &FETCH) {
        return args.is("update");
    }
    let Some(args) = step.runs("fetch", &FETCH) else {
        return false;
    };
    let Some((fetched_remote, refspecs)) = args.operands().split_first() else {
        return true;
    };
    let is_branch = |refspec: &&str| {
        let source = refspec
            .trim_start_matches('+')
            .split(':')
            .next()
            .unwrap_or_default();
        source.contains('*') || step.branch_name(source) == branch
    };
    let is_same_remote = remote.unwrap_or("origin") == *fetched_remote;
    args.has("--multiple")
        || (is_same_remote && (refspecs.is_empty() || refspecs.iter().any(is_branch)))
}
