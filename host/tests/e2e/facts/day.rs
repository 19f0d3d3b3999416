//! A day's work in a repository with a remote, worktrees, stashes and package scripts.
//! The commands are only judged. The scene is moved on beside them.

use guard::model::Verdict;

use crate::support::World;

const PACKAGE: &str = r#"{"scripts": {
    "clean": "rm -rf dist coverage .turbo *.tsbuildinfo",
    "prebuild": "npm run clean",
    "build": "tsc && ./scripts/bundle.sh",
    "test": "rimraf coverage && vitest run",
    "reset": "rm -rf node_modules package-lock.json && npm install"
}}"#;

const BUNDLE: &str = r#"#!/bin/sh
set -eu
cd "$(git rev-parse --show-toplevel)"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -r src "$stage"
rm -rf dist/*
find . -name '*.tmp' -delete
tar czf dist/app.tgz -C "$stage" .
"#;

impl World {
    #[track_caller]
    fn passes(&self, lines: &str) {
        for text in lines.lines().map(str::trim) {
            let decision = self.judge(text);
            assert!(
                decision.verdict() <= Verdict::Warn,
                "{text}\n{:#?}",
                decision.findings
            );
        }
    }
}

#[test]
fn a_realistic_day_is_interrupted_only_where_work_would_be_lost() {
    let world = World::new();
    world.write("project/package.json", PACKAGE).unwrap();
    world.write("project/scripts/bundle.sh", BUNDLE).unwrap();
    world
        .write("project/.git/info/exclude", ".worktrees/\ncoverage/\n")
        .unwrap();
    world.create("project/package-lock.json project/docs/old/guide.md project/coverage/index.html");
    world.commit_all("project", "Add tooling").unwrap();
    world.run_git(".", "init --bare -b main remote.git");
    world.run_git("project", "remote add origin ../remote.git");
    world.run_git("project", "push -u origin main feature");
    world.run_git("project", "remote set-head origin main");

    world.passes(
        "git status && git fetch --all --prune
        git checkout main && git reset --hard origin/main && git clean -fd
        git switch -c fix/login origin/main
        npm run reset
        npm run build && npm test
        rm -rf docs/old && git add -A",
    );

    world.create(
        "project/src/main.py project/src/login.py project/src/main.py.orig project/debug.log",
    );
    world.passes(
        "npm run build 2>&1 | tail -20
        ./scripts/bundle.sh
        rm -f *.log src/*.orig
        find . -name __pycache__ -type d -exec rm -rf {} +
        git checkout -- package-lock.json
        git restore --staged . && git add -p
        git diff --name-only | xargs npx prettier --write
        git stash && npm test; git stash pop
        git stash -u && git reset --hard origin/feature && git clean -fd && git stash pop
        git mv src/util.py src/helpers.py
        git add -A && git commit -m 'Fix the login' && git push -u origin HEAD",
    );
    world.assert_verdict(Verdict::Ask, "git checkout -- .");
    world.assert_verdict(Verdict::Ask, "git clean -fd");

    world.run_git("project", "stash -u");
    world.run_git("project", "worktree add .worktrees/review -b review main");
    world.create(
        "project/.worktrees/review/node_modules/lib/index.js project/.worktrees/review/dist/app.js",
    );
    world.passes(
        "git worktree add ../hotfix -b hotfix origin/main
        cd .worktrees/review && rm -rf node_modules dist && git reset --hard origin/main
        git worktree remove --force .worktrees/review && git branch -D review
        rm -rf .worktrees && git worktree prune
        git stash apply && git stash drop",
    );
    world.create("project/.worktrees/review/findings.md");
    world.assert_verdict(
        Verdict::Ask,
        "git worktree remove --force .worktrees/review",
    );
    world.assert_verdict(Verdict::Ask, "rm -rf .worktrees");

    world.passes(
        "git rebase -x 'npm test' origin/main && git push --force-with-lease
        git commit --amend --no-edit && git push --force-with-lease origin \"$(git branch --show-current)\"
        git reset --soft HEAD~2 && git commit -m 'Squash'
        rm -f .git/index.lock
        git checkout main && git pull --ff-only && git branch -d feature
        git gc --auto",
    );
}
