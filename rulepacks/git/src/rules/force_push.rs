use std::sync::OnceLock;

use rules_sdk::{Command, Fact, Finding, Rule, Syntax};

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
    .grant_also_lifts("unattended", &["push"])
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

/// Subcommands that build on what was fetched.
const BUILDING_STEPS: &[&str] = &["rebase", "merge", "pull", "reset", "cherry-pick"];

fn check(command: &Command) -> Option<Finding> {
    let git = Git::new(command);
    let push = Push::new(&git)?;
    Finding::when(push.is_forced() || (push.is_leased() && lease_is_renewed(command)))
}

/// Whether the call fetches the branch and then pushes over it, with no step between that builds on what came.
fn lease_is_renewed(command: &Command) -> bool {
    // Each call gets a fresh instance of the pack, so this is worked out once for each call.
    static RENEWED: OnceLock<Vec<Vec<String>>> = OnceLock::new();
    let renewed = RENEWED.get_or_init(|| pushes_after_fetches(command));
    renewed.iter().any(|args| args == command.args())
}

/// The arguments of each push in the call whose lease a fetch has renewed.
fn pushes_after_fetches(command: &Command) -> Vec<Vec<String>> {
    let mut pushes = Vec::new();
    let mut fetches = Vec::new();
    command.visit_call(|other| {
        if other.main_name() != "git" {
            return;
        }
        let step = Git::new(other);
        if let Some(fetch) = Fetch::of(&step) {
            fetches.push(fetch);
        } else if BUILDING_STEPS.contains(&step.subcommand()) {
            fetches.clear();
        } else if trusts_one_of(&step, &fetches) {
            pushes.push(other.args().to_vec());
        }
    });
    pushes
}

/// Whether the step is a push whose lease expects no more than what one of these fetches saw.
fn trusts_one_of(step: &Git, fetches: &[Fetch]) -> bool {
    let Some(args) = step.runs("push", &LEASE) else {
        return false;
    };
    let names_commit = args
        .values("--force-with-lease")
        .iter()
        .any(|lease| lease.contains(':'));
    let is_checked = args.has("--force-if-includes")
        || step
            .fact(Fact::GitSetting, "push.useforceifincludes")
            .is_some_and(|value| value == "true");
    if !args.has("--force-with-lease") || names_commit || is_checked {
        return false;
    }
    let remote = args.operand(0).unwrap_or("origin");
    let refspec = args.operand(1).unwrap_or("HEAD");
    let branch = step.branch_name(refspec.rsplit(':').next().unwrap_or(refspec));
    fetches.iter().any(|fetch| fetch.updates(remote, &branch))
}

/// A step that brings this clone's record of remote branches up to date.
enum Fetch {
    Everything,
    /// With no branches, it fetches all that the remote has.
    From {
        remote: String,
        branches: Vec<String>,
    },
}

impl Fetch {
    fn of(step: &Git) -> Option<Self> {
        if step
            .runs("remote", &FETCH)
            .is_some_and(|args| args.is("update"))
        {
            return Some(Self::Everything);
        }
        let args = step.runs("fetch", &FETCH)?;
        let (remote, refspecs) = match args.operands().split_first() {
            Some(operands) if !args.has("--multiple") => operands,
            _ => return Some(Self::Everything),
        };
        let source_branch = |refspec: &&str| {
            let source = refspec.trim_start_matches('+').split(':').next();
            step.branch_name(source.unwrap_or_default())
        };
        Some(Self::From {
            remote: (*remote).to_owned(),
            branches: refspecs.iter().map(source_branch).collect(),
        })
    }

    fn updates(&self, pushed_remote: &str, pushed_branch: &str) -> bool {
        let Self::From { remote, branches } = self else {
            return true;
        };
        let covers = |branch: &String| branch.contains('*') || branch == pushed_branch;
        remote == pushed_remote && (branches.is_empty() || branches.iter().any(covers))
    }
}
