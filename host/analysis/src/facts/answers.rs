//! The facts that packs ask for by name.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use gix::ObjectId;
use guard_base::model::{Analysis, Command, Content, Effect, Fact, Place, Target};

use super::git::{Config, Repository};
use super::{Facts, sql, written};

/// These count as default branches whatever the remotes say.
const USUAL_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];

/// How many revisions one question may name.
const MOST_REVISIONS: usize = 100;

const SHORT_ID_LENGTH: usize = 12;

/// Where a fact's values come from.
enum Answer {
    /// An earlier stage notes it on the command or the effect.
    Noted,
    OfCommand(fn(&Question) -> Vec<String>),
    OfEffect(fn(&Question, &Effect) -> Option<String>),
}

/// Every fact has an arm here. `Fact` may grow, so Rust demands a last arm too; the lint and a test
/// keep any known fact from reaching it.
#[deny(clippy::wildcard_enum_match_arm)]
fn answer_to(fact: Fact) -> Option<Answer> {
    Some(match fact {
        Fact::Aim => Answer::OfCommand(aim),
        Fact::AimName => Answer::OfCommand(aim_name),
        Fact::ConnectsTo => Answer::OfCommand(connects_to),
        Fact::Time => Answer::OfCommand(time),
        Fact::Sql => Answer::OfCommand(sql_kinds),
        Fact::SqlStatement => Answer::OfCommand(sql_summaries),
        Fact::GitBranch => Answer::OfCommand(git_branch),
        Fact::GitDefaultBranches => Answer::OfCommand(git_default_branches),
        Fact::GitCommit => Answer::OfCommand(git_commit),
        Fact::GitIsScratch => Answer::OfCommand(git_is_scratch),
        Fact::GitLeftBehind => Answer::OfCommand(git_left_behind),
        Fact::GitJustStashed => Answer::OfCommand(git_just_stashed),
        Fact::GitConfig => Answer::OfCommand(git_config),
        Fact::Loss => Answer::OfEffect(loss),
        Fact::State => Answer::OfEffect(state),
        Fact::Place => Answer::OfEffect(place),
        Fact::ProjectPath => Answer::OfEffect(project_path),
        Fact::HomePath => Answer::OfEffect(home_path),
        Fact::ExistsAs => Answer::OfEffect(exists_as),
        Fact::Writes => Answer::OfEffect(writes),
        Fact::Edit => Answer::OfEffect(edit),
        Fact::Host => Answer::OfEffect(|_, effect| effect.target.host()),
        Fact::UrlPath => Answer::OfEffect(url_path),
        Fact::UrlQuery => Answer::OfEffect(url_query),
        Fact::MainName
        | Fact::Env
        | Fact::Field
        | Fact::Script
        | Fact::Import
        | Fact::Call
        | Fact::Agent
        | Fact::UnsafeAgent
        | Fact::UntrustedAgent
        | Fact::GitArguments
        | Fact::GitSetting
        | Fact::GitFolder
        | Fact::GitHasNoStash
        | Fact::GitStrandedCommit
        | Fact::GitDiscardIsIncidental
        | Fact::GitPushRefspecs
        | Fact::GitPushMirrors
        | Fact::GitRemoteIsNew
        | Fact::NamedAs
        | Fact::Method
        | Fact::Body
        | Fact::IfEmpty
        | Fact::Unassigned
        | Fact::Mode
        | Fact::Database
        | Fact::Container
        | Fact::RawDisk
        | Fact::DatabaseFile
        | Fact::OwnTemporary
        | Fact::ForkBomb => Answer::Noted,
        _ => return None,
    })
}

impl Facts {
    /// Answers a pack's `command.fact`.
    pub fn about_command(
        &self,
        analysis: &Analysis,
        command: &Command,
        name: &str,
        key: &str,
    ) -> Vec<String> {
        match Fact::from_name(name).and_then(answer_to) {
            Some(Answer::OfCommand(look_up)) => look_up(&Question {
                facts: self,
                analysis,
                command,
                key,
            }),
            _ => command.noted(name, key).map(str::to_owned).collect(),
        }
    }

    /// Answers a pack's `effect.fact`.
    pub fn about_effect(
        &self,
        analysis: &Analysis,
        command: &Command,
        effect: &Effect,
        name: &str,
        key: &str,
    ) -> Vec<String> {
        match Fact::from_name(name).and_then(answer_to) {
            Some(Answer::OfEffect(look_up)) => {
                let question = Question {
                    facts: self,
                    analysis,
                    command,
                    key,
                };
                Vec::from_iter(look_up(&question, effect))
            }
            // What is written may be a secret, and a pack can repeat what it is told.
            _ if name == written::WRITTEN_IN_PART => Vec::new(),
            _ => effect
                .facts
                .iter()
                .filter(|(noted, _)| *noted == name)
                .map(|(_, value)| value.clone())
                .collect(),
        }
    }
}

struct Question<'a> {
    facts: &'a Facts,
    analysis: &'a Analysis,
    command: &'a Command,
    key: &'a str,
}

impl Question<'_> {
    fn sql_statements(&self) -> Vec<sql::Statement> {
        sql::chosen(self.facts, self.analysis, self.command, self.key)
    }

    fn repository(&self) -> Option<Rc<Repository>> {
        self.facts.repository_used_by(self.command)
    }
}

/// The value of a fact that is only present or absent.
fn present_if(holds: bool) -> Option<String> {
    if holds { Some("true".to_owned()) } else { None }
}

fn short(id: ObjectId) -> String {
    id.to_hex_with_len(SHORT_ID_LENGTH).to_string()
}

fn aim(question: &Question) -> Vec<String> {
    let aim = question
        .facts
        .aim(question.analysis, question.command, question.key);
    vec![aim.name().to_owned()]
}

fn aim_name(question: &Question) -> Vec<String> {
    Vec::from_iter(
        question
            .facts
            .aim_name(question.analysis, question.command, question.key),
    )
}

fn connects_to(question: &Question) -> Vec<String> {
    question
        .facts
        .connects_to(question.analysis, question.command)
}

fn time(question: &Question) -> Vec<String> {
    let now = question.facts.now();
    match question.key {
        "" => vec![format!("{now:.0}")],
        "unix" => vec![now.as_second().to_string()],
        _ => Vec::new(),
    }
}

fn sql_kinds(question: &Question) -> Vec<String> {
    let statements = question.sql_statements().into_iter();
    statements.map(|it| it.kind.name().to_owned()).collect()
}

fn sql_summaries(question: &Question) -> Vec<String> {
    let statements = question.sql_statements().into_iter();
    statements.map(|it| it.summary).collect()
}

fn git_branch(question: &Question) -> Vec<String> {
    // The analysis notes the branch where the call may have switched to another.
    if let Some(branch) = question.command.noted(Fact::GitBranch, "").next() {
        return vec![branch.to_owned()];
    }
    Vec::from_iter(
        question
            .repository()
            .and_then(|repository| repository.location.branch()),
    )
}

fn git_default_branches(question: &Question) -> Vec<String> {
    let mut branches = match question.repository() {
        Some(repository) => repository.location.default_branches(),
        None => Vec::new(),
    };
    branches.extend(USUAL_DEFAULT_BRANCHES.map(str::to_owned));
    branches
}

fn git_commit(question: &Question) -> Vec<String> {
    let Some(repository) = question.repository() else {
        return Vec::new();
    };
    let revisions = question.key.split(' ').take(MOST_REVISIONS);
    let commits: Vec<_> = revisions
        .filter_map(|revision| repository.commit(revision))
        .map(short)
        .collect();
    if commits.is_empty() {
        return Vec::new();
    }
    vec![commits.join(", ")]
}

fn git_is_scratch(question: &Question) -> Vec<String> {
    let Some(folder) = question.command.noted(Fact::GitFolder, "").next() else {
        return Vec::new();
    };
    let place = match question.repository() {
        Some(repository) => question.facts.place(&repository.location.common_dir),
        None => question.facts.place(Path::new(folder)),
    };
    Vec::from_iter(present_if(place == Place::Scratch))
}

fn git_left_behind(question: &Question) -> Vec<String> {
    if let Some(repository) = question.repository()
        && let Some(head) = repository.commit("HEAD")
        && let Some(target) = repository.commit(question.key)
        && !repository.leads_to(head, target)
    {
        return vec![short(head)];
    }
    Vec::new()
}

fn git_just_stashed(question: &Question) -> Vec<String> {
    Vec::from_iter(
        question
            .facts
            .fresh_stash(question.analysis, question.command),
    )
}

fn git_config(question: &Question) -> Vec<String> {
    let key = question.key;
    // Other settings may hold tokens.
    if !key.ends_with(".push") && !key.ends_with(".mirror") {
        return Vec::new();
    }
    let repository = question.repository();
    let location = repository.as_ref().map(|repository| &repository.location);
    let mut values = Config::read(&question.facts.machine, location).values(key);
    let setting = key.to_lowercase();
    values.extend(
        question
            .command
            .noted(Fact::GitSetting, &setting)
            .map(str::to_owned),
    );
    values
}

fn loss(question: &Question, effect: &Effect) -> Option<String> {
    let stake = question
        .facts
        .stake(question.analysis, question.command, effect);
    Some(stake.loss.name().to_owned())
}

fn state(question: &Question, effect: &Effect) -> Option<String> {
    Some(question.facts.state(effect.file()?).name().to_owned())
}

fn place(question: &Question, effect: &Effect) -> Option<String> {
    Some(question.facts.place(&effect.file()?.path).name().to_owned())
}

fn project_path(question: &Question, effect: &Effect) -> Option<String> {
    let path = &effect.file()?.path;
    let relative = question.facts.places().in_project(path)?;
    Some(relative.to_string_lossy().into_owned())
}

fn home_path(question: &Question, effect: &Effect) -> Option<String> {
    let path = &effect.file()?.path;
    let relative = path.strip_prefix(&question.facts.places().home).ok()?;
    Some(relative.to_string_lossy().into_owned())
}

fn exists_as(_: &Question, effect: &Effect) -> Option<String> {
    let kind = match fs::symlink_metadata(&effect.file()?.path).ok()? {
        found if found.is_dir() => "folder",
        found if found.is_symlink() => "link",
        _ => "file",
    };
    Some(kind.to_owned())
}

fn writes(question: &Question, effect: &Effect) -> Option<String> {
    if effect.content.as_ref()?.adds(question.key) {
        return Some(question.key.to_owned());
    }
    None
}

fn edit(_: &Question, effect: &Effect) -> Option<String> {
    present_if(matches!(
        effect.content,
        Some(Content::Edits(_) | Content::Patched)
    ))
}

fn url_path(_: &Question, effect: &Effect) -> Option<String> {
    match &effect.target {
        Target::Url(url) => Some(url.path().to_owned()),
        _ => None,
    }
}

fn url_query(_: &Question, effect: &Effect) -> Option<String> {
    match &effect.target {
        Target::Url(url) => url.query().map(str::to_owned),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{Fact, answer_to};

    #[test]
    fn every_fact_has_an_answer() {
        for &fact in Fact::ALL {
            assert!(
                answer_to(fact).is_some(),
                "{fact:?} has no arm in `answer_to`"
            );
        }
    }
}
