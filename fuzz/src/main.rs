//! guard's fuzz targets, in one libFuzzer program. `FUZZ_TARGET` names the one to run; `.ci/fuzz` runs each in turn.
//!
//! Every target only reads and judges. Nothing in an input is ever run, sent or restored.

#![no_main]

mod agents;
mod calls;
mod files;
mod home;
mod packs;
mod panics;
mod undo;

use std::sync::LazyLock;

use calls::script;

type Target = fn(&[u8]);

const TARGETS: &[(&str, Target)] = &[
    ("shell", calls::shell),
    ("zsh", calls::zsh),
    ("floor", calls::around_a_wipe),
    ("project", calls::in_project),
    ("powershell", |input| script("pwsh x.ps1", "x.ps1", input)),
    ("cmd", |input| script("cmd /c x.bat", "x.bat", input)),
    ("python", |input| script("python3 x.py", "x.py", input)),
    ("javascript", |input| script("node x.js", "x.js", input)),
    ("typescript", |input| script("tsx x.ts", "x.ts", input)),
    ("ruby", |input| script("ruby x.rb", "x.rb", input)),
    ("perl", |input| calls::inline("perl -e", input)),
    ("make", |input| script("make", "Makefile", input)),
    ("just", |input| script("just", "justfile", input)),
    ("task", |input| script("task", "Taskfile.yml", input)),
    ("npm", |input| script("npm", "package.json", input)),
    ("composer", |input| {
        script("composer", "composer.json", input)
    }),
    ("tox", |input| script("tox", "tox.ini", input)),
    ("sql", calls::sql),
    ("aim", calls::in_project),
    ("git", calls::in_project),
    ("archive", calls::archive),
    ("secrets", calls::secrets),
    ("payload", agents::payload),
    ("transcript", agents::transcript),
    ("screen", agents::screen),
    ("settings", agents::settings),
    ("config", files::config),
    ("job", files::job),
    ("state", files::state),
    ("log", files::log),
    ("manifest", packs::manifest),
    ("bundle", packs::bundle),
    ("undo", undo::store),
];

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, _)| *name == wanted);
    found.expect("FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(
    init: {
        LazyLock::force(&TARGET);
        LazyLock::force(&home::HOME);
        panics::keep_going_if_asked();
    },
    |input: &[u8]| panics::watch(*TARGET, input)
);

/// Text that guard shows must not be able to drive a terminal.
#[track_caller]
fn assert_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?} is shown raw");
}
