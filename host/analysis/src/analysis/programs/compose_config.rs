//! `docker compose config`, which prints a project's settings with the values of its `.env` files filled in.

use std::path::Path;

use guard_base::model::Class;
use rules_sdk::Args;

use super::readers::settings::{self, Search};
use crate::analysis::run::Run;
use crate::facts::secrets;

const USUAL_FILES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
];

/// With one of these, no value is printed.
const WITHOUT_VALUES: &str =
    "-q --quiet --services --volumes --profiles --images --networks --hash --variables --help";

/// `global` holds the options before the subcommand, which name the files, and `args` those after it.
pub fn describe(run: &mut Run, global: &Args, args: &Args) {
    if args.has(WITHOUT_VALUES) {
        return run.print("");
    }
    let project = project_text(run, global);
    let mut printed = String::new();
    if !args.has("--no-interpolate") {
        let mut files = global.values("--env-file");
        if files.is_empty() && run.exists(".env") {
            files.push(".env");
        }
        for file in files {
            let text = run.read(file);
            printed += &used_values(run, &text, project.as_deref());
            printed.push('\n');
        }
    }
    // All of an `env_file` is printed, whether the project names its settings or not.
    let project = project.unwrap_or_default();
    for word in project.split(|c: char| c.is_whitespace() || "\"',[]".contains(c)) {
        let is_mount = word.contains(':');
        if !is_mount && secrets::is_env_file(Path::new(word)) && !args.has("--no-env-resolution") {
            printed += &(run.read(word) + "\n");
        }
    }
    if args.has("-o --output") {
        run.named(Class::Unknown, run.program);
    } else {
        run.print(&printed);
    }
}

/// The text of the project's Compose files, if all can be read.
fn project_text(run: &Run, args: &Args) -> Option<String> {
    let mut files = args.values("--file");
    if files.is_empty() {
        files.push(USUAL_FILES.into_iter().find(|name| run.exists(name))?);
    }
    let mut text = String::new();
    for file in files {
        text += &secrets::settings::read(&run.path(file)?)?;
    }
    Some(text)
}

/// The settings whose names the project mentions, or all of them if it could not be read.
fn used_values(run: &mut Run, settings: &str, project: Option<&str>) -> String {
    let Some(project) = project else {
        return settings.to_owned();
    };
    let words = project.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names: Vec<_> = words
        .filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))
        .collect();
    if names.is_empty() {
        return String::new();
    }
    let pattern = format!(r"^(export )?({}) *=", names.join("|"));
    settings::search(run, settings, &Search::of(&pattern))
}
