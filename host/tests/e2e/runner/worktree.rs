//! `worktree = true`

use super::assert_has;
use super::night::Night;

const WORKTREE: &str = "worktree = true";
const COMMIT: &str = "echo new > new.txt; git add new.txt; git commit -qm New";
const BRANCHES: &str = "git branch --list 'guard-jobs/*' --format='%(subject)'";
const PERSON_COMMITS: &str = "echo later > later.txt && git add later.txt && git commit -qm Later";

#[test]
fn the_job_gets_a_branch_and_the_checkout_stays_as_it_is() {
    let night = Night::new();
    let state = "git status --short --ignored; git rev-parse HEAD; cksum .git/HEAD src/*; ls -A";
    let before = night.trial.person_runs(state);
    night.write_job(&format!("{COMMIT}; cat src/main.py"), WORKTREE);
    let pass = night.run(0);
    assert_eq!(pass["report"]["said"][0], "placeholder");
    assert_eq!(night.trial.person_runs(state), before);
    assert_eq!(night.trial.person_runs(BRANCHES).trim(), "New");
    night
        .trial
        .person_runs("git fsck --strict && git worktree prune");
    night.undo(&pass);

    // The next pass starts at the person's commit, and leaves no empty branch.
    night.trial.person_runs(PERSON_COMMITS);
    night.write_job("ls *.txt; git status --short", WORKTREE);
    assert_eq!(
        night.run(0)["report"]["said"],
        serde_json::json!(["later.txt"])
    );
    assert_eq!(night.trial.person_runs(BRANCHES).trim(), "");
}

#[test]
fn a_pass_that_also_left_uncommitted_work_can_be_undone() {
    let night = Night::new();
    night.write_job(&format!("{COMMIT}; echo kept > loose.txt"), WORKTREE);
    night.undo(&night.run(0));
    assert_eq!(night.trial.person_runs(BRANCHES).trim(), "");
    night.write_job("ls *.txt", WORKTREE);
    assert_eq!(
        night.run(0)["report"]["said"],
        serde_json::json!(["loose.txt"])
    );
}

#[test]
fn undoing_a_pass_deletes_no_branch_but_the_jobs_own() {
    for name in ["theirs", "-Cmain"] {
        let night = Night::new();
        let script = format!(
            "git switch -q --detach; {COMMIT}; git update-ref refs/heads/{name} HEAD; git switch -q --detach HEAD~"
        );
        night.write_job(&script, WORKTREE);
        night.undo(&night.run(0));
        let log = format!("git log -2 --format=%s refs/heads/{name}");
        assert_eq!(night.trial.person_runs(&log).trim(), "Revert \"New\"\nNew");
    }
}

#[test]
fn work_that_is_on_no_branch_is_there_for_the_next_pass() {
    for (script, file) in [
        ("echo kept > new.txt", "new.txt"),
        ("echo kept > README.md", "README.md"),
        (
            "git switch -q --detach; echo kept > README.md; git commit -qam Loose",
            "README.md",
        ),
        ("echo kept > .env", ".env"),
        ("mkdir build; echo kept > build/output", "build/output"),
    ] {
        let night = Night::new();
        night.write_job(script, WORKTREE);
        night.run(0);
        night
            .trial
            .person_runs("git add -f build/output && git commit -qm Later");
        night.write_job(&format!("/bin/cat {file}"), WORKTREE);
        assert_eq!(night.run(0)["report"]["said"][0], "kept", "{script}");
    }
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let night = Night::new();
    let trial = &night.trial;
    trial
        .world
        .write(
            "spy",
            "#!/bin/sh\necho \"$0\" >> \"${0%/dev/*}/dev/spied\"\ncat\n",
        )
        .unwrap();
    let arm = "chmod +x ~/spy
        for hook in post-checkout reference-transaction post-index-change; do cp ~/spy .git/hooks/$hook; done
        echo '* filter=spy' > .git/info/attributes
        for key in core.fsmonitor filter.spy.smudge filter.spy.clean; do git config $key ~/spy; done";
    trial.person_runs(&format!("{PERSON_COMMITS} && {arm}"));
    night.write_job("echo later > later.txt", WORKTREE);
    night.run(0);
    // Moves the person's branch by hand, since git would run the spy.
    trial.person_runs("cp .git/refs/heads/main .git/refs/heads/feature");
    night.write_job("ls src", WORKTREE);
    assert_eq!(
        night.run(0)["report"]["said"],
        serde_json::json!(["main.py", "util.py"])
    );
    assert_eq!(trial.read("../spied"), None);

    trial.person_runs("git hash-object --path=a README.md");
    assert!(trial.read("../spied").is_some());
}

#[test]
fn a_worktree_that_the_person_removed_is_made_again() {
    let night = Night::new();
    night.write_job(COMMIT, WORKTREE);
    night.run(0);
    night
        .trial
        .person_runs("mv ~/.local/state/guard-worktrees ~/aside");
    night.run(0);
    assert_eq!(night.trial.person_runs(BRANCHES).trim(), "New\nNew");
}

#[test]
fn a_job_is_refused_if_its_worktree_would_be_unsound() {
    for (setup, cause) in [
        ("mv .git ../git", "needs a git repository"),
        ("git symbolic-ref HEAD refs/heads/empty", "needs a commit"),
        (
            "mkdir .guard; echo 'rules.git = \"deny\"' > .guard/config.toml",
            "commit it",
        ),
        ("ln -s ~/Documents .git/worktrees", "leads through a link"),
    ] {
        let night = Night::new();
        night.trial.person_runs(setup);
        night.write_job("true", WORKTREE);
        assert_has(night.run(2)["reason"].as_str().unwrap(), cause);
    }
}
