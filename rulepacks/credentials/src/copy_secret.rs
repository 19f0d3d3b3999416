use rules_sdk::{Class, Command, Effect, Finding, Mark, Place, Rule, matches_any};

use crate::secrets;

pub const RULE: Rule = Rule::ask("copy-secret", check)
    .doc(
        "Copying, moving or archiving a secret to where it is no longer known as one, or where others can get at it: \
         under an ordinary name, into scratch space or published output, or out of its folder in the home. \
         A backup beside it, and a project's `.env` copied to another checkout, are fine.",
    )
    .message("would put the secrets in {target} where they are no longer protected")
    .safer("Point the program at the file where it is, or exclude the file.")
    .effects(&["read secret", "move secret"])
    .fires(&["cp ~/.aws/credentials dist/aws.txt", "tar czf /tmp/keys.tgz ~/.ssh", "cp .env /tmp/", "mv .env env.txt"])
    .passes(&["cp .env .env.backup", "cp .env ../other/.env", "cp .env.example /tmp/", "mv .env .env.local"]);

/// Folders whose files get served or shipped.
const PUBLISHED: &[&str] = &[
    "public",
    "static",
    "www",
    "htdocs",
    "public_html",
    "dist",
    "docs",
];

fn check(command: &Command) -> Option<Finding> {
    secrets::flowing(command, Mark::Saved)
        .or_else(|| exposed(command))
        .map(Finding::on)
}

/// A copy or move has an effect on each source, and then a write to its destination.
fn exposed(command: &Command) -> Option<Effect> {
    let mut source: Option<Effect> = None;
    for effect in command.effects() {
        if effect.class() == Class::Write {
            if let Some(source) = source.take()
                && is_exposed(&source, &effect)
            {
                return Some(source);
            }
        } else if effect.has(Mark::Secret) && effect.path().is_some() {
            source = Some(effect);
        } else {
            source = None;
        }
    }
    None
}

fn is_exposed(source: &Effect, destination: &Effect) -> bool {
    loses_protection(source, destination) && !secrets::is_shared(source)
}

fn loses_protection(source: &Effect, destination: &Effect) -> bool {
    if source.place() == Some(Place::Scratch) {
        return false;
    }
    if !destination.has(Mark::Secret) {
        // A copy under an ordinary name carries the mark `Saved`, and is found by that.
        return source.class() == Class::Move;
    }
    if folder_of(&source.target()) == folder_of(&destination.target()) {
        return false;
    }
    destination.place() == Some(Place::Scratch)
        || is_published(destination)
        || is_hidden_in_home(source)
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn is_published(effect: &Effect) -> bool {
    let path = effect.project_path().unwrap_or_else(|| effect.target());
    path.split('/').any(|folder| matches_any(PUBLISHED, folder))
}

fn is_hidden_in_home(effect: &Effect) -> bool {
    effect.home_path().is_some_and(|path| path.starts_with('.'))
        && effect.place() != Some(Place::Project)
}
