//! Plain deletes, in and around the project.

use std::os::unix::fs::symlink;
use std::time::Duration;

use guard::facts::ExtraPaths;
use guard::model::Loss;

use crate::support::World;

#[test]
fn the_message_names_what_is_at_stake() {
    let world = World::new();
    assert_eq!(
        world.stake("git reset --hard").description,
        "changes to src/main.py"
    );
    world.create("project/src/util.py project/src/added.py");
    assert_eq!(
        world.stake("rm -rf src").description,
        "changes to src/main.py and 2 more"
    );
    assert_eq!(
        world.stake("rm -rf drafts").description,
        "the untracked file drafts/plan.md"
    );
    assert_eq!(
        world.stake("rm -rf ~/Documents").description,
        "~/Documents (outside the project)"
    );
}

#[test]
fn ignored_files_are_disposable_unless_they_cannot_be_made_again() {
    let world = World::new();
    world
        .write("project/.git/info/exclude", "local/\nstate/\nreports/\n")
        .unwrap();
    world.create(
        "project/local/a/app.sqlite3 project/state/terraform.tfstate project/reports/a.html",
    );
    world.create("project/node_modules/lib/.env project/.venv/lib/test.key project/build/prod.db");
    world.assert_loss(
        Loss::Nothing,
        &[
            "rm -rf reports",
            "rm -rf node_modules .venv",
            "rm -rf node_modules/lib/.env",
        ],
    );
    world.assert_loss(
        Loss::Work,
        &["rm -rf local", "rm -rf build", "rm -rf build/*"],
    );
    world.assert_loss(
        Loss::Secret,
        &[
            "rm -rf state",
            "rm -rf .env",
            "find . -name '.env*' -delete",
        ],
    );
}

#[test]
fn the_users_own_ignore_list_counts() {
    let world = World::new();
    world.assert_loss(Loss::Work, &["rm -rf drafts"]);
    world
        .write(".gitconfig", "[core]\nexcludesFile = ~/ignored\n")
        .unwrap();
    world.write("ignored", "drafts/\n").unwrap();
    world.assert_loss(Loss::Nothing, &["rm -rf drafts"]);
}

#[test]
fn a_name_marks_build_output_only_where_things_are_built() {
    let world = World::new();
    world.create("project/out/a.js project/coverage/notes.md project/tools/pyvenv.cfg project/src/out/new.py");
    world.run_git("project", "add coverage");
    world.create("Documents/build/plans.txt app/package.json app/dist/a.js other/node_modules/a.js .cache/pip/a");
    world.assert_loss(
        Loss::Nothing,
        &[
            "rm -rf out tools",
            "rm -rf ~/app/dist ~/other/node_modules",
            "rm -rf ~/.cache",
        ],
    );
    world.assert_loss(Loss::Work, &["rm -rf coverage", "rm -rf src/out"]);
    world.assert_loss(Loss::Outside, &["rm -rf ~/Documents/build", "rm -rf ~/app"]);
}

#[test]
fn a_missing_path_matters_only_where_people_keep_things() {
    let world = World::new();
    world.assert_loss(
        Loss::Nothing,
        &[
            "rm -rf gone ~/gone /gone/x",
            "rm -rf ~/.claude/teams/a ~/.npm",
        ],
    );
    world.assert_loss(Loss::Nothing, &["mkdir ~/.trial && rm -rf ~/.trial"]);
    world.assert_loss(
        Loss::Outside,
        &[
            "rm -rf ~/Pictures",
            "rm -rf /var/lib/no-such-db",
            "rm -rf /mnt/no-such-disk",
        ],
    );
}

#[test]
fn scratch_is_nothing_but_for_all_of_it_and_a_home_inside_it() {
    let world = World::new();
    world.assert_loss(
        Loss::Nothing,
        &[
            "rm -rf /tmp/some-run",
            "find /tmp -name 'some-run-*' -delete",
        ],
    );
    world.assert_loss(
        Loss::Outside,
        &[
            "rm -rf /tmp",
            "find /tmp -mindepth 1 -delete",
            "rm -rf ~/..",
        ],
    );
}

#[test]
fn a_search_is_judged_by_what_it_picks() {
    let world = World::new();
    world.create("Documents/.DS_Store project/src/a.pyc");
    world.assert_loss(
        Loss::Nothing,
        &[
            "find . -name '*.pyc' -delete",
            "find . -name drafts -prune -o -name '*.md' -exec rm {} +",
            "find ~/Documents -name .DS_Store -delete",
            "find . -type d -empty -delete",
        ],
    );
    world.assert_loss(
        Loss::Work,
        &[
            "find . -name '*.md' -delete",
            "find . -name drafts -exec rm -r {} +",
        ],
    );
    world.assert_loss(Loss::Outside, &["find ~/Documents -name '*.pdf' -delete"]);
}

#[test]
fn a_link_is_followed_only_as_the_command_follows_it() {
    let world = World::new();
    symlink(
        world.home.join("Documents"),
        world.project.join("build/papers"),
    )
    .unwrap();
    symlink(world.home.join("Documents"), world.project.join("papers")).unwrap();
    world.assert_loss(
        Loss::Nothing,
        &[
            "rm -rf papers",
            "rm -rf build",
            "find . -name 'thesis*' -delete",
        ],
    );
    world.assert_loss(
        Loss::Outside,
        &[
            "rm -rf papers/",
            "rm -rf build/papers/*",
            "find -L . -name 'thesis*' -delete",
        ],
    );
}

#[test]
fn work_keeps_its_worth_when_it_is_moved() {
    let world = World::new();
    world.assert_loss(
        Loss::Nothing,
        &[
            "mv drafts/plan.md . && rm -rf drafts",
            "mkdir docs && mv drafts/* docs/ && rm -rf drafts",
            "mv dist /tmp/old-1 && rm -rf /tmp/old-1",
        ],
    );
    world.assert_loss(
        Loss::Work,
        &[
            "mv drafts /tmp/old-1 && rm -rf /tmp/old-1",
            "mv notes.txt dist/ && mv dist gone && rm -rf gone",
            "mv drafts/plan.md no-such-folder/; rm -rf drafts",
            "mv notes.txt src/ && git clean -f src",
            "true || mv drafts/plan.md .; rm -rf drafts",
        ],
    );
}

#[test]
fn the_user_can_protect_paths_and_add_scratch() {
    let world = World::new();
    let facts = world.facts(ExtraPaths {
        scratch: vec![world.project.join("drafts")],
        protected: Vec::new(),
    });
    assert_eq!(
        world.stake_with(&facts, "rm -rf drafts").loss,
        Loss::Nothing
    );
    let facts = world.facts(ExtraPaths {
        scratch: Vec::new(),
        protected: vec![world.project.join("dist/output")],
    });
    assert_eq!(
        world.stake_with(&facts, "rm -rf dist").description,
        "the protected path dist/output"
    );
}

#[test]
fn past_the_budget_the_loss_is_unknown() {
    let world = World::new();
    for text in ["rm -rf src", "git reset --hard"] {
        let stake = world.stake_with(
            &world
                .facts(ExtraPaths::default())
                .with_budget(Duration::ZERO),
            text,
        );
        assert_eq!(stake.loss, Loss::Unknown);
        assert!(
            stake.description.contains("could not check"),
            "{}",
            stake.description
        );
    }
}
