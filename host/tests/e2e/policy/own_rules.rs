//! Rules with no compiler: `danger_patterns`, `[[rule]]` and protected paths.

use guard::model::Verdict::{Allow, Ask, Deny};

use super::{PROJECT, USER, assert_all, assert_holds, configured, hook};

#[test]
fn a_danger_pattern_denies_any_call_whose_text_matches() {
    let world = configured(PROJECT, r"danger_patterns = ['(?i)drop\s+ledger']");
    assert_holds(
        &hook(&world, "claude", "tool 'DROP\tledger'").1,
        &["config/danger-pattern", "project config"],
    );
    assert_all(
        &world,
        Deny,
        &[
            "echo drop ledger",
            r#"@mcp__db__run {"steps": ["drop\nledger"]}"#,
        ],
    );
    assert_all(
        &world,
        Allow,
        &[
            "echo drop the ledger",
            r#"@Write {"file_path": "a.sql", "content": "drop ledger"}"#,
        ],
    );
}

#[test]
fn each_of_a_hundred_patterns_counts() {
    let patterns: Vec<_> = (0..100)
        .map(|number| format!(r"'(?i)\bwipe-{number}\s+\w+'"))
        .collect();
    let world = configured(
        USER,
        &format!("danger_patterns = [{}]", patterns.join(", ")),
    );
    for number in 0..100 {
        assert_all(&world, Deny, &[&format!("tool WIPE-{number} all")]);
    }
    assert_all(&world, Allow, &["tool wipe-100 all", "tool wipe-7"]);
}

#[test]
fn a_five_line_rule_sees_through_wrappers() {
    let rule = "[[rule]]\nid = 'no-prod'\nprogram = 'shipit'\nargs = ['up', '--env=prod*']\nmessage = 'Use staging.'";
    let world = configured(PROJECT, rule);
    assert_holds(
        &hook(&world, "claude", "shipit up --env=prod").1,
        &["config/no-prod", "Use staging."],
    );
    let wrapped = [
        "/usr/local/bin/shipit --env production up",
        "env A=1 timeout 5 bash -c 'cd src && shipit up --env=prod'",
        "E=prod; echo up | xargs shipit --env=$E",
        "uv run shipit up --env prod",
    ];
    assert_all(&world, Deny, &wrapped);
    assert_all(
        &world,
        Allow,
        &[
            "shipit up --env=staging",
            "shipit ls --env=prod",
            "echo shipit up --env=prod",
        ],
    );
}

#[test]
fn a_rule_can_ask_name_several_programs_and_make_exceptions() {
    let rule = "[[rule]]\nid = 'a'\nprogram = ['shipit', 'ship-*']\nunless = ['--dry-run']\nverdict = 'ask'";
    let world = configured(USER, rule);
    assert_all(&world, Ask, &["shipit", "ship-fast now"]);
    assert_all(&world, Allow, &["shipit --dry-run", "shipment"]);
}

#[test]
fn a_protected_path_can_be_read_but_not_changed() {
    let world = configured(PROJECT, "paths.protected = ['src/util.py', 'dist']");
    let changes = [
        r#"@Write {"file_path": "src/util.py", "content": ""}"#,
        "echo x >> dist/new",
        "rm -r src",
        "mv src source",
        "find . -name '*.py' -delete",
        "chmod 600 src/*.py",
        "git rm src/util.py",
        "git rm -r src",
        "git mv src source",
    ];
    assert_all(&world, Deny, &changes);
    assert_all(
        &world,
        Ask,
        &["git clean -fdx -e .env -e notes.txt -e drafts -e .guard"],
    );
    assert_all(
        &world,
        Allow,
        &[
            "cp src/util.py /tmp/",
            "rm -r build",
            "find . -name '*.pyc' -delete",
            "git clean -n",
        ],
    );
    assert_all(
        &world,
        Allow,
        &[
            "git rm -r --cached src",
            "git rm README.md",
            "git mv README.md src/",
        ],
    );
}

#[test]
fn a_protected_glob_covers_what_it_matches_and_no_more() {
    let world = configured(
        PROJECT,
        "paths.protected = ['tables/*.txt', '*.gold', 'app/**/keep-?']",
    );
    for file in [
        "tables/a.txt",
        "tables/deep/b.txt",
        "build/deep/c.gold",
        "node_modules/d.gold",
        "app/x/y/keep-1/e.md",
    ] {
        world.write(&format!("project/{file}"), "text").unwrap();
    }
    assert_all(
        &world,
        Deny,
        &[
            "rm tables/a.txt",
            "echo x > tables/new.TXT",
            "mv tables old",
            "rm -rf build",
            "find . -name 'c.*' -delete",
            "touch top.gold",
            "echo x >> app/x/y/keep-1/e.md",
            "mkdir app/keep-2 && touch app/keep-2/f",
        ],
    );
    assert_all(&world, Ask, &["git clean -fdX build"]);
    assert_all(
        &world,
        Allow,
        &[
            "cat tables/a.txt",
            "rm tables/deep/b.txt",
            "touch tables/a.md app/keep-10",
            "rm -rf dist node_modules",
            "find . -name '*.pyc' -delete",
        ],
    );
}

#[test]
fn a_protected_folder_is_not_reached_through_its_parent() {
    let world = configured(PROJECT, "paths.protected = ['migrations']");
    for file in [
        "migrations/1.sql",
        "template/migrations/1.sql",
        "plain/a.txt",
    ] {
        world.write(&format!("project/{file}"), "text").unwrap();
    }
    assert_all(
        &world,
        Deny,
        &[
            "find . -name '*.sql' -exec sed -i s/a/b/ {} +",
            "cp -r template/. .",
            "rsync -a template/ ./",
        ],
    );
    assert_all(
        &world,
        Allow,
        &[
            "find . -name '*.py' -exec sed -i s/a/b/ {} +",
            "cp -r plain/. .",
        ],
    );
}

#[test]
fn a_rule_matches_as_people_type_it() {
    let world = configured(
        USER,
        "[[rule]]\nid = 'prod'\nprogram = 'MyTool'\nargs = ['deploy --prod']",
    );
    assert_all(&world, Deny, &["mytool deploy --prod"]);
    assert_all(&world, Allow, &["mytool deploy"]);
}
