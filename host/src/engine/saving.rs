//! Saves before a call that may go ahead, and says of each ask whether its loss can be undone.

use std::io;
use std::path::Path;

use super::case::Case;
use super::stakes;
use crate::facts::git::Location;
use crate::facts::secrets::redact;
use crate::failsafe;
use crate::model::{
    Class, Command, Effect, Extent, Fact, Finding, Ground, Loss, Mark, Place, Source, Verdict,
};
use crate::packs::Subject;
use crate::system::paths;
use crate::system::text::printable;
use crate::undo::{self, Saved};

const NOT_SAVED: &str = "guard/not-saved";

/// How much of a loss `guard undo` can take back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Coverage {
    Whole,
    Part,
    /// What guard could not read may do anything, of which only the project's part is saved.
    Project,
    #[default]
    Nothing,
}

impl Coverage {
    pub const ALL: [Self; 4] = [Self::Whole, Self::Part, Self::Project, Self::Nothing];

    /// The clause that ends a sentence about the loss.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Whole => "; guard undo can bring it back",
            Self::Part => "; guard undo covers only a part",
            Self::Project => "; guard undo covers only the project's files",
            Self::Nothing => "; guard cannot undo this",
        }
    }
}

impl Case<'_> {
    /// A save that fails changes no verdict, apart from one warning.
    pub(super) fn save(&mut self) -> Option<Saved> {
        let is_refused = match self.verdict() {
            Verdict::Deny => true,
            Verdict::Ask => self.subject().invocation.unattended,
            Verdict::Allow | Verdict::Warn => false,
        };
        if is_refused || !self.policy.undo().enabled {
            return None;
        }
        // A verdict that took long must not be lost for the sake of its save.
        failsafe::restart_deadline();
        let subjects: Vec<&Subject> = self.passes.iter().map(|pass| &*pass.subject).collect();
        let job = self.job.as_ref().map(|job| job.name.as_str());
        let (saved, failure) = match undo::before_call(&subjects, self.policy.undo(), job) {
            Ok(None) => return None,
            Ok(Some(saved)) => {
                let failure = saved.shortfall();
                (Some(saved), failure)
            }
            Err(error) if self.is_kept_out_by_sandbox(&error) => return None,
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        let failure = failure.map(|cause| printable(&redact(&cause), 300));
        if undo::note_failure(self.machine, failure.as_deref()) {
            self.findings.push(Finding::new(
                NOT_SAVED,
                Verdict::Warn,
                format!("may not be undoable: {}", failure.unwrap_or_default()),
                "Tell your user, who can run `guard doctor`.",
            ));
        }
        saved
    }

    fn is_kept_out_by_sandbox(&self, error: &anyhow::Error) -> bool {
        let is_refusal = |cause: &io::Error| cause.kind() == io::ErrorKind::PermissionDenied;
        self.machine.var(undo::IN_SANDBOX).is_some()
            && error.root_cause().downcast_ref().is_some_and(is_refusal)
    }

    /// Ends each ask with whether it can be undone. Where the user has chosen so, one that can becomes a warning.
    /// Gives the answer for the call as a whole.
    pub(super) fn tell_what_can_be_undone(&mut self, saved: Option<&Saved>) -> Coverage {
        if self.verdict() != Verdict::Ask || self.subject().invocation.unattended {
            return Coverage::Nothing;
        }
        let mut of_call: Option<Coverage> = None;
        for rule in self.asking_rules() {
            let grounds = self.grounds_for_asking(&rule);
            let is_saved = saved.is_some_and(|saved| {
                self.is_explained_by_grounds(&rule)
                    && grounds
                        .iter()
                        .all(|(ground, subject)| is_undoable(ground, subject, saved))
            });
            let needs_no_question = is_saved
                && self.policy.undo().instead_of_asking
                && Source::of_rule(&rule) == Source::Pack
                && !self.policy.insists_on_asking(&rule)
                && grounds
                    .iter()
                    .all(|(ground, subject)| is_only_a_loss(ground, subject));
            let coverage = match Source::of_rule(&rule) {
                _ if is_saved => Coverage::Whole,
                Source::Guard if saved.is_some() => Coverage::Project,
                _ => Coverage::Nothing,
            };
            of_call = match of_call {
                Some(so_far) if so_far != coverage => Some(Coverage::Part),
                _ => Some(coverage),
            };
            for ask in self.asks_mut().filter(|ask| ask.rule == rule) {
                ask.reason.push_str(coverage.ending());
                if needs_no_question {
                    ask.verdict = Verdict::Warn;
                }
            }
        }
        match (of_call, saved) {
            (Some(Coverage::Whole), Some(saved)) if !self.is_all_saved(saved) => Coverage::Part,
            _ => of_call.unwrap_or_default(),
        }
    }

    /// Whether the save also holds what the call destroys without any rule's objection.
    fn is_all_saved(&self, saved: &Saved) -> bool {
        let subject = self.subject();
        for (command, effect) in stakes::destructions(subject) {
            if effect.file().is_some()
                && !covers(saved, effect)
                && subject.facts.stake(&subject.analysis, command, effect).loss != Loss::Nothing
            {
                return false;
            }
        }
        true
    }
}

fn is_undoable(ground: &Ground, subject: &Subject, saved: &Saved) -> bool {
    let command = ground.command(&subject.analysis);
    let reaches_further = |effect: &Effect| {
        matches!(
            effect.class,
            Class::Network | Class::Signal | Class::Send | Class::Spend | Class::Privilege
        )
    };
    if command.effects.iter().any(reaches_further)
        || ground
            .named_effect(&subject.analysis)
            .is_some_and(|effect| effect.file().is_none())
    {
        return false;
    }
    let mut effects: Vec<&Effect> = stakes::effects(ground, subject)
        .into_iter()
        .map(|(_, effect)| effect)
        .collect();
    effects.extend(
        command
            .effects
            .iter()
            .filter(|effect| effect.noted(Fact::Database).is_some()),
    );
    let is_about_something = !effects.is_empty() || command.program == "git";
    is_about_something
        && effects.iter().all(|effect| covers(saved, effect))
        && (command.program != "git" || covers_repository(saved, command))
}

fn covers(saved: &Saved, effect: &Effect) -> bool {
    let Some(file) = effect.file() else {
        return false;
    };
    // A secret that has been shown or sent cannot be taken back.
    if effect.class == Class::Read && effect.noted(Fact::Database).is_none() {
        return false;
    }
    let survives_a_link = matches!(effect.class, Class::Delete | Class::Move);
    match &file.extent {
        Extent::Unknown(_) => false,
        Extent::Selected(_) => {
            saved.covers(&file.path, survives_a_link)
                || saved.covers_picked(&file.path, survives_a_link)
        }
        _ => saved.covers(&file.path, survives_a_link),
    }
}

fn covers_repository(saved: &Saved, command: &Command) -> bool {
    let is_push = matches!(
        command.noted(Fact::GitArguments, "").next(),
        Some("push" | "send-pack")
    );
    let folder = command.noted(Fact::GitFolder, "").next();
    let Some(location) = folder.and_then(|folder| Location::around(Path::new(folder))) else {
        return false;
    };
    // Single refs cannot be written back into a reftable.
    !is_push
        && !location.common_dir.join("reftable").exists()
        && saved.covers(&paths::real(&location.common_dir), true)
}

/// Whether the objection is to losing something. A write may also be objected to for what it puts in place.
fn is_only_a_loss(ground: &Ground, subject: &Subject) -> bool {
    let Some(effect) = ground.named_effect(&subject.analysis) else {
        return ground.command(&subject.analysis).program == "git";
    };
    let is_in_project = effect
        .file()
        .is_some_and(|file| subject.facts.place(&file.path) == Place::Project);
    let is_secret_in_project = is_in_project && effect.marks.has(Mark::Secret);
    effect.class == Class::Delete || (effect.class == Class::Write && is_secret_in_project)
}
