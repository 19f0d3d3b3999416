use grammar::listed;
use rules_sdk::{Class, Command, Effect, Finding, Mark, Place, Rule};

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
const PUBLISHED: &str = "public static www htdocs public_html dist docs";

fn check(command: &Command) -> Option<Finding> {
    secrets::flowing(command, Mark::Saved)
        .or_else(|| exposed(command))
        .map(Finding::on)
}

/// A copy or move has an effect on each source, and then a write to its destination.
fn exposed(command: &Command) -> Option<Effect> {
    let mut source: Option<Effect> = None;
    for effect in command.effects() {
        if effect.class() != Class::Write {
            source =
                Some(effect).filter(|effect| effect.has(Mark::Secret) && effect.path().is_some());
        } else if let Some(source) = source.take().filter(|source| is_exposed(source, &effect)) {
            return Some(source);
        }
    }
    None
}

fn is_exposed(source: &Effect, destination: &Effect) -> bool {
    let (from, to) = (source.target(), destination.target());
    let folder = |path: &str| path.rsplit_once('/').map_or(0, |(folder, _)| folder.len());
    let is_beside = from[..folder(&from)] == to[..folder(&to)];
    let is_published = || {
        let path = destination.project_path().unwrap_or_else(|| to.clone());
        path.split('/').any(|folder| listed(PUBLISHED, folder))
    };
    let is_exposed = match (source.place(), destination.place()) {
        (Some(Place::Scratch), _) => false,
        _ if !destination.has(Mark::Secret) => source.class() == Class::Move,
        _ if is_beside => false,
        (_, Some(Place::Scratch)) => true,
        _ => {
            is_published()
                || source
                    .home_path()
                    .is_some_and(|path| path.starts_with('.') && !is_in_project(source))
        }
    };
    is_exposed && !secrets::is_shared(source)
}

fn is_in_project(effect: &Effect) -> bool {
    effect.place() == Some(Place::Project)
}
