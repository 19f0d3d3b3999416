//! Dealing with one prompt: is it ours, may it be approved, and is it still there?

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;

use super::Settings;
use super::claim::Claim;
use super::occupants::Occupants;
use super::prompt::{Prompt, Shown, plain};
use super::report::Reporter;
use super::ruling::{Doubt, Records, Rules, Ruling};
use super::tmux::{Screen, Server, Tmux};
use super::watched::Watched;
use crate::policy::budgets;
use crate::system::Machine;
use crate::system::process::Process;

/// How soon a prompt is looked at again when what stood in its way may have passed.
const RETRY: Duration = Duration::from_secs(3);
const MINUTE: Duration = Duration::from_secs(60);
/// Rows of scrollback beyond `lines` in which the start of a continued command is sought.
const CONTINUED_ROWS: usize = 500;
/// Far more than could be judged, and less than tmux takes for an error.
const MAX_LINES: u32 = 20_000;

/// What one round knows.
pub struct Round<'a> {
    pub server: &'a Server,
    pub processes: &'a [Process],
    pub tmux: &'a Tmux,
    pub patterns: &'a plain::Patterns,
}

pub struct Answerer<'a> {
    pub reporter: Reporter<'a>,
    settings: &'a Settings,
    machine: &'a Machine,
    rules: Rules<'a>,
    /// When each approval of the last minute was made.
    approvals: VecDeque<Instant>,
}

impl<'a> Answerer<'a> {
    pub fn new(settings: &'a Settings, machine: &'a Machine) -> anyhow::Result<Self> {
        let reporter = Reporter::new(settings, machine)?;
        let rules = Rules::new(&settings.policy, machine)?;
        Ok(Self {
            reporter,
            settings,
            machine,
            rules,
            approvals: VecDeque::new(),
        })
    }

    /// A prompt that is neither approved nor left for good is tried again later.
    pub fn deal_with(
        &mut self,
        watched: &mut Watched,
        is_named: bool,
        round: &Round,
    ) -> anyhow::Result<()> {
        let Some(prompt) = watched.prompt.clone() else {
            return Ok(());
        };
        watched.come_back_in(RETRY);
        let occupants = Occupants::of(watched.pane.process, round.processes);
        if let Some(why) = why_not_ours(&prompt, &occupants, is_named) {
            if watched.is_news(why) {
                self.reporter.console.debug(
                    "ignoring a prompt",
                    &[("pane", &watched.pane.id), ("reason", why)],
                );
            }
            return Ok(());
        }
        if !self.claim(watched, &prompt, round.server)? {
            return Ok(());
        }
        let Some(screen) = still_showing(&prompt, watched, round)? else {
            return Ok(());
        };
        let (in_full, context) = self.with_lead_up(&prompt, &screen, watched, round.tmux)?;
        let records = Records::read(
            round.server,
            &watched.pane.id,
            &occupants.agents,
            &watched.settled,
            self.machine,
        );
        let mut ruling = self.rules.rule_on(
            &in_full,
            &context,
            &screen.cwd,
            &records.context("cannot read the audit log")?,
        );
        if ruling.objection.is_none() && !self.approve(&prompt, &mut ruling, watched, round)? {
            return Ok(());
        }
        if ruling.objection.is_none() || watched.is_news("blocked") {
            self.reporter
                .conclude(round.server, &watched.pane.id, &prompt, &ruling);
        }
        if !ruling.objection.as_ref().is_some_and(Doubt::may_pass) {
            watched.leave();
            if let Some(record) = ruling.record {
                Records::settle(&mut watched.settled, record);
            }
        }
        Ok(())
    }

    /// Whether the prompt is this watcher's to answer. A dry run gets in no other watcher's way.
    fn claim(
        &self,
        watched: &mut Watched,
        prompt: &Prompt,
        server: &Server,
    ) -> anyhow::Result<bool> {
        if self.settings.dry_run || watched.claim.is_some() {
            return Ok(true);
        }
        watched.claim = Claim::take(server, &watched.pane, self.machine).with_context(|| {
            format!(
                "cannot lock the pane in {}",
                self.machine.folders.state.display()
            )
        })?;
        match &watched.claim {
            Some(claim) if claim.was_answered(&prompt.identity()) => watched.hold(),
            Some(_) => return Ok(true),
            None => {
                if watched.is_news("claimed") {
                    self.reporter.console.info(
                        "another watcher has this pane",
                        &[("pane", &watched.pane.id)],
                    );
                }
            }
        }
        Ok(false)
    }

    /// A plain prompt with just the text that leads up to it, and its context, which reaches past earlier prompts:
    /// the "Are you sure?" after a warning is still about that warning.
    fn with_lead_up(
        &self,
        prompt: &Prompt,
        screen: &Screen,
        watched: &mut Watched,
        tmux: &Tmux,
    ) -> anyhow::Result<(Prompt, Vec<String>)> {
        if prompt.agent.is_some() {
            return Ok((prompt.clone(), Vec::new()));
        }
        // Text runs on from the scrollback only into a screen that is full.
        let wanted = self.settings.policy.watch.lines.value.min(MAX_LINES) as usize;
        watched.present_lines = if screen.cursor_row + 1 == screen.height {
            tmux.lines_with_scrollback(&watched.pane.id, wanted + CONTINUED_ROWS)?
        } else {
            screen.lines.clone()
        };
        let count = wanted.max(screen.lines.len());
        let lines = plain::lead_up(&watched.present_lines, count, &watched.earlier_lines);
        let context = plain::lead_up(&watched.present_lines, count, &[]);
        Ok((
            Prompt {
                shown: Shown::Prose(lines.to_vec()),
                ..prompt.clone()
            },
            context.to_vec(),
        ))
    }

    /// Presses the keys, or adds an objection to the ruling. Gives false if it is not the time for either.
    fn approve(
        &mut self,
        prompt: &Prompt,
        ruling: &mut Ruling,
        watched: &mut Watched,
        round: &Round,
    ) -> anyhow::Result<bool> {
        if self.is_capped(watched) {
            return Ok(false);
        }
        if let Some(has_once_selected) = prompt.selection_test()
            && !has_once_selected(&round.tmux.colours(&watched.pane.id)?)
        {
            ruling.objection = Some(Doubt::NoOnce.finding());
        } else if !ruling.limits.is_empty() && !self.settings.dry_run {
            ruling.objection = budgets::charge(self.machine, &ruling.limits, Timestamp::now());
        }
        if ruling.objection.is_some() {
            return Ok(true);
        }
        if !self.settings.dry_run
            && let Err(cause) = self.rules.save_before(&prompt.shown, ruling)
        {
            self.reporter.console.warn(
                "nothing was saved, so this cannot be undone",
                &[("pane", &watched.pane.id), ("cause", &format!("{cause:#}"))],
            );
        }
        // The last look. Nothing slow may come between it and the key.
        if still_showing(prompt, watched, round)?.is_none() {
            return Ok(false);
        }
        // Held first, since a key may arrive although tmux reports a failure.
        watched.hold();
        self.approvals.push_back(Instant::now());
        if let Some(claim) = &watched.claim {
            claim
                .note_answer(&prompt.identity())
                .context("cannot note the answer")?;
            round.tmux.send_keys(&watched.pane.id, &prompt.keys)?;
        }
        Ok(true)
    }

    fn is_capped(&mut self, watched: &mut Watched) -> bool {
        self.approvals.retain(|time| time.elapsed() < MINUTE);
        let cap = self.settings.policy.watch.max_per_minute.value;
        if self.approvals.len() < cap as usize {
            return false;
        }
        let Some(oldest) = self.approvals.front() else {
            return false;
        };
        watched.come_back_in(MINUTE.saturating_sub(oldest.elapsed()));
        if watched.is_news("capped") {
            let fields = [
                ("pane", &*watched.pane.id),
                ("max_per_minute", &cap.to_string()),
            ];
            self.reporter.console.warn(
                "the cap on approvals a minute is reached, so this prompt waits",
                &fields,
            );
        }
        true
    }
}

fn why_not_ours(prompt: &Prompt, occupants: &Occupants, is_named: bool) -> Option<&'static str> {
    let is_foreign = prompt
        .agent
        .is_some_and(|agent| !occupants.agents.contains(&agent));
    if occupants.has_this_watcher {
        Some("the watcher runs in this pane")
    } else if occupants.has_editor {
        Some("an editor or a pager is showing it")
    } else if is_named {
        None
    } else if occupants.agents.is_empty() {
        Some("no known agent runs there, and --pane does not name it")
    } else if is_foreign {
        Some("it is the dialog of another agent than the one that runs there")
    } else {
        None
    }
}

/// The pane's screen, if a key would reach this very prompt now.
fn still_showing(
    prompt: &Prompt,
    watched: &mut Watched,
    round: &Round,
) -> anyhow::Result<Option<Screen>> {
    let screen = round
        .tmux
        .screens(&[&watched.pane.id])?
        .remove(&watched.pane.id)
        .filter(|screen| {
            screen.is_reachable
                && screen.process == watched.pane.process
                && Prompt::on(screen, round.patterns).as_ref() == Some(prompt)
        });
    if screen.is_none() {
        watched.look_again();
    }
    Ok(screen)
}
