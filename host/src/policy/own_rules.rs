//! The rules that config states itself, with no pack: patterns, `[[rule]]`, protected paths and hosts.

use std::path::Path;

use super::egress::UNLISTED_HOST;
use super::file::CustomRule;
use super::{Fault, Grants, Haystack, Origin, PROJECT_FILE, Policy, Setting, TextPattern};

use crate::facts::notes;
use crate::facts::secrets::redact;
use crate::floor;
use crate::model::{Analysis, Class, Command, Effect, Extent, Finding, Pattern, Verdict};
use crate::system::text::printable;
use crate::system::{globs, paths};

pub(super) const DANGER_PATTERN: &str = "config/danger-pattern";
pub(super) const PROTECTED_PATH: &str = "config/protected-path";
pub(super) const PROJECT_FILE_RULE: &str = "config/project-file";

impl Policy {
    /// `text` gives the call's text, which is needed only when there are patterns.
    pub fn check(
        &self,
        analysis: &Analysis,
        text: impl FnOnce() -> String,
        grants: &Grants,
    ) -> Vec<Finding> {
        let mut findings = self.egress.check(analysis, grants);
        if !self.danger_patterns.is_empty() {
            findings.extend(self.danger_in(&text()));
        }
        for Setting { value: custom, .. } in &self.custom_rules {
            if let Some(command) = analysis
                .commands
                .iter()
                .find(|command| custom.matches(command))
            {
                findings.push(custom.finding(command));
            }
        }
        for Setting { value: path, .. } in &self.protected {
            if changes_protected(analysis, path) {
                let reason = format!("would change {}, which the config protects", path.display());
                let safer = "Leave it as it is, and work on a copy.";
                findings.push(Finding::new(PROTECTED_PATH, Verdict::Deny, reason, safer));
            }
        }
        findings.extend(self.project_file_change(analysis));
        for finding in &mut findings {
            finding.reason = printable(&redact(&finding.reason), 500);
            finding.target = finding
                .target
                .as_ref()
                .map(|target| printable(&redact(target), 300));
        }
        findings
    }

    /// The denial for the last of `danger_patterns` that the text matches.
    pub fn danger_in(&self, text: &str) -> Option<Finding> {
        let haystack = Haystack::new(text);
        let mut findings = Vec::new();
        for pattern in &self.danger_patterns {
            match pattern.value.matches(&haystack) {
                Ok(false) => {}
                Ok(true) => {
                    let reason = format!(
                        "matches `{}`, a danger pattern of the {} config",
                        pattern.value.as_str(),
                        pattern.origin
                    );
                    let safer = "Leave this to your user.";
                    findings.push(Finding::new(DANGER_PATTERN, Verdict::Deny, reason, safer));
                }
                Err(error) => findings.push(self.pattern_fault(pattern, &error).finding()),
            }
        }
        findings.into_iter().max_by_key(|finding| finding.verdict)
    }

    pub(super) fn pattern_fault(
        &self,
        pattern: &Setting<TextPattern>,
        error: &regex::Error,
    ) -> Fault {
        let cause = format!(
            "the pattern `{}` is too large: {error}",
            pattern.value.as_str()
        );
        Fault::new(
            self.file_of(pattern.origin).unwrap_or(Path::new("")),
            None,
            cause,
        )
    }

    pub fn file_of(&self, origin: Origin) -> Option<&Path> {
        self.files
            .iter()
            .find(|(known, _)| *known == origin)
            .map(|(_, path)| path.as_path())
    }

    /// The rules of this config that can ask.
    pub fn own_asking_rules(&self) -> impl Iterator<Item = String> {
        let fixed = [PROJECT_FILE_RULE, UNLISTED_HOST].map(str::to_owned);
        self.custom_rules
            .iter()
            .map(|custom| custom.value.rule())
            .chain(fixed)
    }

    /// An agent that could rewrite a project's file could take back whatever it tightens.
    fn project_file_change(&self, analysis: &Analysis) -> Option<Finding> {
        let file = self.project.join(PROJECT_FILE);
        let exists = self.file_of(Origin::Project).is_some()
            || self.faults.iter().any(|fault| fault.path == file);
        if !exists || !(changes(analysis, &file) || changes(analysis, &paths::real(&file))) {
            return None;
        }
        let reason = format!("would change {PROJECT_FILE}, which holds this project's rules");
        let safer = "Show your user the change that you want.";
        Some(Finding::new(PROJECT_FILE_RULE, Verdict::Ask, reason, safer))
    }
}

fn changes_protected(analysis: &Analysis, protected: &Path) -> bool {
    // Which files such a write brings is a guess, and that is worth a question but not a denial.
    let mut effects = analysis
        .effects()
        .filter(|(_, effect)| effect.noted(notes::UNSEEN).is_none());
    if globs::is_glob(protected) {
        effects.any(|(_, effect)| reaches_glob(effect, protected))
    } else {
        effects.any(|(_, effect)| reaches(effect, protected))
    }
}

fn reaches_glob(effect: &Effect, glob: &Path) -> bool {
    let Some(file) = effect.file() else {
        return false;
    };
    if globs::covers(glob, &file.path) {
        return reaches(effect, &file.path);
    }
    let may_reach_below = match (effect.class, &file.extent) {
        (Class::Write, extent) => matches!(extent, Extent::Selected(_)),
        (Class::Delete | Class::Move | Class::Permissions, Extent::Git(_)) => {
            effect.noted(notes::REMOVES).is_some()
        }
        (Class::Delete | Class::Move | Class::Permissions, extent) => {
            !matches!(extent, Extent::Unknown(_))
        }
        _ => false,
    };
    may_reach_below
        && globs::find_below(glob, &file.path)
            .iter()
            .any(|path| reaches(effect, path))
}

fn changes(analysis: &Analysis, path: &Path) -> bool {
    analysis.effects().any(|(_, effect)| reaches(effect, path))
}

fn reaches(effect: &Effect, path: &Path) -> bool {
    let Some(file) = effect.file() else {
        return false;
    };
    let takes_all_below = || match &file.extent {
        Extent::Tree => true,
        Extent::Selected(selection) => {
            let below = || walkdir::WalkDir::new(path).into_iter().flatten();
            let picks = |step: &Path| {
                let (Some(relative), Ok(found)) =
                    (paths::below(&file.path, step), step.symlink_metadata())
                else {
                    return false;
                };
                (step.starts_with(path) || selection.takes_trees)
                    && selection.choose(relative, found.file_type()).picked
            };
            selection.takes_everything()
                || path.ancestors().any(picks)
                || below().any(|entry| picks(entry.path()))
        }
        Extent::Entry => effect.class == Class::Move,
        Extent::Git(_) => effect.noted(notes::REMOVES).is_some(),
        Extent::Unknown(_) => false,
    };
    match effect.class {
        Class::Write => {
            let edits_a_selection =
                matches!(file.extent, Extent::Selected(_)) && paths::is_within(path, &file.path);
            paths::is_within(&file.path, path)
                || floor::brings(effect, path)
                || (edits_a_selection && takes_all_below())
        }
        Class::Delete | Class::Move | Class::Permissions => {
            paths::is_within(&file.path, path)
                || (paths::is_within(path, &file.path) && takes_all_below() && path.exists())
        }
        _ => false,
    }
}

impl CustomRule {
    pub fn rule(&self) -> String {
        format!("config/{}", self.id.0)
    }

    pub(super) fn matches(&self, command: &Command) -> bool {
        let is_given = |glob: &str| has_argument(command, glob);
        let is_excused = |glob: &String| {
            command
                .args
                .iter()
                .any(|arg| Pattern::new(glob).matches(&arg.text))
        };
        self.program
            .0
            .iter()
            .any(|name| Pattern::ignoring_case(name).matches(&command.program))
            && self.args.iter().all(|glob| {
                is_given(glob) || (glob.contains(' ') && glob.split_whitespace().all(is_given))
            })
            && !self.unless.iter().any(is_excused)
    }

    pub(super) fn finding(&self, command: &Command) -> Finding {
        let safer = printable(
            self.message
                .as_deref()
                .unwrap_or("Leave this to your user."),
            500,
        );
        let reason = format!("would run {command}, which a rule in the config objects to");
        let meter = self.meter.as_ref().map(|meter| meter.0.clone());
        Finding {
            meter,
            ..Finding::new(&self.rule(), self.verdict.verdict(), reason, safer)
        }
    }
}

/// `--context=prod` also stands for `--context prod`, and `prod` for the value in either.
fn has_argument(command: &Command, glob: &str) -> bool {
    let pattern = Pattern::new(glob);
    for arg in &command.args {
        if pattern.matches(&arg.text) {
            return true;
        }
        if arg.text.starts_with('-')
            && let Some((option, value)) = arg.text.split_once('=')
            && (pattern.matches(option) || pattern.matches(value))
        {
            return true;
        }
    }
    let mut pairs = command.args.array_windows();
    glob.starts_with('-')
        && pairs.any(|[option, value]| pattern.matches(&format!("{}={}", option.text, value.text)))
}
