//! The rounds: which panes to look at, and which of their prompts are new.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::Settings;
use super::answer::{Answerer, Round};
use super::named::NamedPanes;
use super::prompt::{Prompt, plain};
use super::report::{Console, Level};
use super::tmux::{Pane, Server, Tmux};
use super::watched::Watched;
use crate::system::Machine;
use crate::system::process::Process;

/// Between the two looks that must agree before a prompt counts as come or gone.
const SETTLING: Duration = Duration::from_millis(100);
/// The next round after a key comes this soon, to see the prompt clear before an equal one follows.
const AFTER_KEY: Duration = Duration::from_millis(150);

pub struct Watcher<'a> {
    settings: &'a Settings,
    machine: &'a Machine,
    console: Console,
    tmux: Tmux,
    patterns: plain::Patterns,
    answerer: Answerer<'a>,
    named: NamedPanes,
    server: Option<Server>,
    panes: BTreeMap<String, Watched>,
    /// What keeps it from watching, once that has been said.
    trouble: Option<String>,
}

impl<'a> Watcher<'a> {
    pub fn new(settings: &'a Settings, machine: &'a Machine) -> anyhow::Result<Self> {
        let watcher = Self {
            settings,
            machine,
            console: Console(settings.level),
            tmux: Tmux::new()?,
            patterns: plain::Patterns::new(&settings.policy)?,
            answerer: Answerer::new(settings, machine)?,
            named: NamedPanes::new(&settings.panes),
            server: None,
            panes: BTreeMap::new(),
            trouble: None,
        };
        watcher.answerer.reporter.start();
        Ok(watcher)
    }

    /// Gives the time to wait before the next one.
    pub fn make_round(&mut self) -> Duration {
        let approvals = self.answerer.reporter.totals.approvals();
        let trouble = self.try_round().err().map(|error| format!("{error:#}"));
        match (&self.trouble, &trouble) {
            (None, Some(cause)) => self.console.warn("waiting for tmux", &[("cause", cause)]),
            (Some(_), None) => self.console.info("tmux is there", &[]),
            _ => {}
        }
        self.trouble = trouble;
        let interval = self.settings.policy.watch.interval.value.0;
        if self.answerer.reporter.totals.approvals() > approvals {
            interval.min(AFTER_KEY)
        } else {
            interval
        }
    }

    pub fn finish(self) {
        self.answerer.reporter.finish();
    }

    fn try_round(&mut self) -> anyhow::Result<()> {
        let (server, listed) = self.tmux.panes()?;
        if self
            .server
            .replace(server.clone())
            .is_some_and(|old| old != server)
        {
            self.panes.clear();
            self.named.forget_server(self.console);
        }
        self.named.find(&self.tmux, self.console);
        self.follow(listed);
        self.answerer.reporter.totals.scans += 1;
        self.console.debug(
            "scanning panes",
            &[("count", &self.panes.len().to_string())],
        );
        self.look()?;

        let processes = LazyCell::new(Process::all);
        for watched in self
            .panes
            .values_mut()
            .filter(|watched| watched.is_due(Instant::now()))
        {
            let is_named = self.named.contains(&watched.pane);
            let round = Round {
                server: &server,
                processes: &processes,
                tmux: &self.tmux,
                patterns: &self.patterns,
            };
            if let Err(error) = self.answerer.deal_with(watched, is_named, &round)
                && watched.is_news("failed")
            {
                let fields = [
                    ("pane", &*watched.pane.id),
                    ("error", &format!("{error:#}")),
                ];
                self.console
                    .say(Level::Error, "a prompt is left unanswered", &fields);
            }
        }
        match &self.settings.policy.watch.session.value {
            Some(session) if self.panes.is_empty() => {
                anyhow::bail!("it has no session named {session}")
            }
            _ => Ok(()),
        }
    }

    /// Takes up the panes that have come, and drops those that have gone.
    fn follow(&mut self, listed: Vec<Pane>) {
        let session = self.settings.policy.watch.session.value.as_ref();
        let is_wanted = |pane: &Pane| {
            session.is_none_or(|name| *name == pane.session) || self.named.contains(pane)
        };
        let is_own = |pane: &Pane| self.machine.var("TMUX_PANE") == Some(&pane.id);
        let wanted: HashMap<_, _> = listed
            .into_iter()
            .filter(|pane| is_wanted(pane) && !is_own(pane))
            .map(|pane| (pane.id.clone(), pane))
            .collect();
        self.panes.retain(|id, watched| {
            wanted
                .get(id)
                .is_some_and(|pane| pane.process == watched.pane.process)
        });
        for (id, pane) in wanted {
            self.panes
                .entry(id)
                .or_insert_with(|| Watched::new(pane.clone()))
                .update(pane);
        }
    }

    /// Reads the screens that may have changed. An idle pane costs nothing but its row in the list.
    fn look(&mut self) -> anyhow::Result<()> {
        let second = Timestamp::now().as_second();
        let stale: Vec<_> = self
            .panes
            .values()
            .filter(|watched| watched.is_stale())
            .map(|watched| &*watched.pane.id)
            .collect();
        let mut seen = self.prompts(&stale)?;
        let identity = |prompt: &Option<Prompt>| prompt.as_ref().map(Prompt::identity);
        let is_news = |id: &String, prompt: &mut Option<Prompt>| {
            self.panes
                .get(id)
                .is_some_and(|watched| identity(&watched.prompt) != identity(prompt))
        };
        let news: HashMap<_, _> = seen.extract_if(is_news).collect();
        if !news.is_empty() {
            std::thread::sleep(SETTLING);
            let again = self.prompts(&news.keys().map(String::as_str).collect::<Vec<_>>())?;
            seen.extend(
                again
                    .into_iter()
                    .filter(|(id, prompt)| news.get(id) == Some(prompt)),
            );
        }
        for (id, prompt) in seen {
            if let Some(watched) = self.panes.get_mut(&id) {
                watched.see(prompt, second);
            }
        }
        Ok(())
    }

    fn prompts(&self, panes: &[&str]) -> anyhow::Result<HashMap<String, Option<Prompt>>> {
        let screens = self.tmux.screens(panes)?.into_iter();
        Ok(screens
            .map(|(id, screen)| (id, Prompt::on(&screen, &self.patterns)))
            .collect())
    }
}
