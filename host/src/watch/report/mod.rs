//! Telling of what was approved and what was left: on the console, in the logs and on the desktop.

mod console;
mod journal;
mod totals;

use std::time::Duration;

use anyhow::ensure;
use jiff::Timestamp;

pub use self::console::{Console, Level};
use self::journal::{Entry, Journal};
use self::totals::Totals;
use super::prompt::Prompt;
use super::ruling::Ruling;
use super::tmux::Server;
use super::{Settings, child};
use crate::audit::{Log, Record};
use crate::facts::{self, secrets::redact};
use crate::model::{Call, Class, Decision, Invocation};
use crate::policy::{Origin, config_path};
use crate::runner::checks::WATCHER;
use crate::system::Machine;
use crate::system::notify::Notification;
use crate::system::text::printable;

const NOTIFIER_PATIENCE: Duration = Duration::from_secs(3);
/// In characters.
const MAX_LOGGED_LINE: usize = 1000;
const MAX_SHOWN_LINE: usize = 60;

pub struct Reporter<'a> {
    pub console: Console,
    pub totals: Totals,
    settings: &'a Settings,
    machine: &'a Machine,
    journal: Option<Journal>,
    has_notifier_failed: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(settings: &'a Settings, machine: &'a Machine) -> anyhow::Result<Self> {
        let watch = &settings.policy.watch;
        // A log file is enough, unless stats are switched off in so many words.
        let is_kept = watch.stats.value || watch.stats.origin == Origin::Default;
        let journal = match &watch.log_file.value {
            Some(file) if is_kept => Some(Journal::new(file.clone())?),
            _ => None,
        };
        Ok(Self {
            console: Console(settings.level),
            totals: Totals::new(),
            settings,
            machine,
            journal,
            has_notifier_failed: false,
        })
    }

    pub fn start(&self) {
        let Settings {
            policy, dry_run, ..
        } = self.settings;
        let session = policy.watch.session.value.as_deref().unwrap_or("(all)");
        let interval = policy.watch.interval.value.to_string();
        let lines = policy.watch.lines.value.to_string();
        let fields = [
            ("session", session),
            ("interval", &interval),
            ("lines", &lines),
            ("dry_run", &dry_run.to_string()),
        ];
        self.console.info("watching tmux", &fields);

        let old_file = config_path(Origin::AgentSentinel, self.machine, &policy.project);
        let file = [("file", &*old_file.to_string_lossy())];
        match policy.file_of(Origin::AgentSentinel) {
            Some(_) => self.console.info("using AgentSentinel's settings", &file),
            None if old_file.metadata().is_ok_and(|file| file.len() > 0) => {
                self.console
                    .warn("this file sets nothing, or guard's config has watcher settings that replace it", &file);
            }
            None => {}
        }
        for ignored in &policy.ignored {
            self.console.warn(
                "a setting is ignored",
                &[("key", &ignored.key), ("reason", ignored.why)],
            );
        }
        if !policy.watch.block_danger.value {
            // At every level.
            let warning = "DANGER BLOCKING IS OFF: only the floor is left. Force pushes, deletions and leaks will be approved";
            Console(Level::Warn).warn(warning, &[]);
        }
    }

    /// Tells of a prompt that has been approved, or left because of its objection.
    pub fn conclude(&mut self, server: &Server, pane: &str, prompt: &Prompt, ruling: &Ruling) {
        let record = self.record(server, pane, ruling);
        let entry = Entry {
            timestamp: Timestamp::now(),
            pane_id: pane,
            r#type: prompt.kind(),
            line: &printable(&redact(&prompt.line), MAX_LOGGED_LINE),
            blocked: ruling.objection.is_some(),
            command: &record.call,
            rule: record.rules.first().map(String::as_str),
            reason: record.reason.as_deref(),
            dry_run: self.settings.dry_run,
            version: journal::VERSION,
        };
        self.say_and_count(&entry);
        if let Some(journal) = &self.journal
            && let Err(error) = journal.append(&entry)
        {
            self.console.say(
                Level::Error,
                "the prompt is not logged",
                &[("error", &format!("{error:#}"))],
            );
        }
        // What the hook let through and the watcher approves is in the audit log already.
        if !entry.dry_run && (entry.blocked || ruling.record.is_none()) {
            // As for the hook, `guard doctor` reports a log that cannot be written.
            let _ = Log::new(self.machine).append(&record);
        }
        if self.settings.policy.watch.notify.value
            && let Err(error) = self.notify(&entry)
            && !self.has_notifier_failed
        {
            self.has_notifier_failed = true;
            let cure = "notifications fail; they need notify-send on Linux and osascript on macOS";
            self.console.warn(cure, &[("error", &format!("{error:#}"))]);
        }
    }

    pub fn finish(&self) {
        let [approved, blocked] =
            [self.totals.approvals(), self.totals.blocked].map(|count| count.to_string());
        self.console.info(
            "shutting down",
            &[("total_approvals", &approved), ("total_blocked", &blocked)],
        );
        if self.settings.policy.watch.stats.value {
            console::print(&self.totals.to_string());
        }
    }

    /// Making it redacts and bounds the command and the reason.
    fn record(&self, server: &Server, pane: &str, ruling: &Ruling) -> Record {
        let invocation = Invocation::new(
            WATCHER,
            "prompt",
            Call::Shell(ruling.command.clone()),
            ruling.cwd.clone(),
        );
        let decision = Decision::new(Class::Unknown, ruling.objection.iter().cloned().collect());
        let project = facts::project_root(&invocation, self.machine);
        Record {
            tmux_pane: Some(pane.to_owned()),
            tmux_socket: Some(server.socket.clone()),
            ..Record::new(&invocation, &project, &decision, self.machine)
        }
    }

    fn say_and_count(&mut self, entry: &Entry) {
        let (pane, command) = (("pane", entry.pane_id), ("command", entry.command));
        let (line, blocked) = (
            printable(entry.line, MAX_SHOWN_LINE),
            entry.blocked.to_string(),
        );
        self.console.info(
            "prompt detected",
            &[
                pane,
                ("type", entry.r#type),
                ("line", &line),
                ("blocked", &blocked),
            ],
        );
        match entry.rule {
            Some(rule) => {
                self.totals.blocked += 1;
                let is_only_doubt = rule.starts_with("watch/") && rule != "watch/danger-list";
                let message = if is_only_doubt {
                    "left for a person, skipping auto-approval"
                } else {
                    "dangerous command detected, skipping auto-approval"
                };
                self.console.warn(
                    message,
                    &[
                        pane,
                        ("rule", rule),
                        ("reason", entry.reason.unwrap_or_default()),
                        command,
                    ],
                );
            }
            None if entry.dry_run => {
                self.totals.would_approve += 1;
                self.console
                    .info("dry run: would approve", &[pane, command]);
            }
            None => {
                self.totals.count_approval(entry.pane_id, entry.r#type);
                self.console.info("approved", &[pane, command]);
            }
        }
    }

    fn notify(&self, entry: &Entry) -> anyhow::Result<()> {
        let Entry {
            pane_id, command, ..
        } = entry;
        let body = match entry.rule {
            Some(rule) => format!("Blocked in pane {pane_id} ({rule}): {command}"),
            None if entry.dry_run => return Ok(()),
            None => format!("Approved in pane {pane_id}: {command}"),
        };
        let watch = &self.settings.policy.watch;
        let notification = Notification {
            title: &watch.title.value,
            body: &body,
            sound: watch.sound.value,
        };
        let finished = child::run(notification.command(), b"", NOTIFIER_PATIENCE)?;
        ensure!(finished.succeeded, "{}", finished.output.trim());
        Ok(())
    }
}
