//! What the rules about secret files share.

use rules_sdk::{Class, Command, Effect, Mark, Place, State, matches_any};

/// Projects commit these on purpose: they hold settings, and take their secrets from elsewhere.
const SHARED_SETTINGS: &[&str] = &[
    ".npmrc",
    ".envrc",
    ".env.test*",
    ".env.dev*",
    ".env.ci",
    ".env.e2e",
    "test.env",
];
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "spec",
    "testdata",
    "fixtures",
    "__fixtures__",
    "__tests__",
    "examples",
];

/// The command's effects of one class on files that hold secrets, here or on another machine.
pub fn files(command: &Command, class: Class) -> impl Iterator<Item = Effect> {
    command
        .effects_of(class)
        .filter(|effect| effect.has(Mark::Secret) && is_file(effect))
}

/// A read of a secret file whose content goes this way.
pub fn flowing(command: &Command, mark: Mark) -> Option<Effect> {
    files(command, Class::Read).find(|effect| effect.has(mark) && !is_shared(effect))
}

pub fn is_file(effect: &Effect) -> bool {
    effect.path().is_some() || effect.remote_path().is_some()
}

/// Whether what the command prints gets out: to the transcript, an ordinary file or another host.
pub fn output_escapes(command: &Command) -> bool {
    [Mark::Shown, Mark::Saved, Mark::Uploaded]
        .iter()
        .any(|&mark| command.has(mark))
}

/// Whether the file only has a secret's name: it is a dependency's, or committed settings or test data.
pub fn is_shared(effect: &Effect) -> bool {
    if effect.place() != Some(Place::Project) {
        return false;
    }
    let Some(path) = effect.project_path() else {
        return false;
    };
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let lies_in = |names: &[&str]| folders.split('/').any(|folder| matches_any(names, folder));
    if lies_in(&["node_modules", "site-packages"]) {
        return true;
    }
    if lies_in(TEST_FOLDERS) || name == ".npmrc" {
        return matches!(effect.state(), State::Clean | State::Missing);
    }
    matches_any(SHARED_SETTINGS, name) && effect.state() == State::Clean
}
