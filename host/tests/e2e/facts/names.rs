//! Secret and disposable names, built in and added.

use guard::facts::{Disposable, ExtraPaths};
use guard::model::Loss;

use crate::support::World;

#[test]
fn an_added_secret_name_makes_an_ignored_file_count() {
    let world = World::new();
    world
        .write("project/.git/info/exclude", "local/\n")
        .unwrap();
    world.create("project/local/prod.acme project/build/prod.acme");
    let facts = world
        .facts(ExtraPaths::default())
        .with_secret_names(vec!["*.acme".to_owned()]);
    for text in ["rm -rf local", "rm -rf build"] {
        assert_eq!(world.stake(text).loss, Loss::Nothing, "{text}");
        assert_eq!(world.stake_with(&facts, text).loss, Loss::Secret, "{text}");
    }
}

#[test]
fn an_added_disposable_name_does_not_cover_tracked_files() {
    let world = World::new();
    let names = vec!["draft*".to_owned(), "src".to_owned()];
    // Facts remember their answers for one call, so each call gets its own.
    let facts = || {
        world
            .facts(ExtraPaths::default())
            .with_disposable_names(names.clone())
    };
    assert_eq!(world.stake("rm -rf drafts").loss, Loss::Work);
    assert_eq!(
        world.stake_with(&facts(), "rm -rf drafts").loss,
        Loss::Nothing
    );
    assert_eq!(world.stake_with(&facts(), "rm -rf src").loss, Loss::Work);
}

#[test]
fn a_folder_is_disposable_by_its_place_its_name_or_a_marker() {
    let world = World::new();
    world.create(
        "project/node_modules/lib/a.js project/build/lib/a.js project/kept/node_modules/a.js",
    );
    world.create("project/tools/pyvenv.cfg project/tools/lib/a.py project/src/CMakeCache.txt");
    let facts = world.facts(ExtraPaths {
        scratch: Vec::new(),
        protected: vec![world.project.join("kept")],
    });
    for (folder, expected) in [
        ("/tmp/some-run", Some(Disposable::Wholly)),
        (".cache/pip", Some(Disposable::Wholly)),
        ("project/node_modules", Some(Disposable::Wholly)),
        ("project/node_modules/lib", Some(Disposable::Wholly)),
        ("project/build", Some(Disposable::ExceptDataAtTop)),
        ("project/build/lib", Some(Disposable::Wholly)),
        ("project/tools", Some(Disposable::Wholly)),
        ("project/tools/lib", Some(Disposable::Wholly)),
        ("project/kept/node_modules", None),
        ("project/src", None),
        ("project/drafts", None),
        ("project", None),
        ("Documents/build", None),
    ] {
        assert_eq!(
            facts.disposable(&world.home.join(folder)),
            expected,
            "{folder}"
        );
    }
}
