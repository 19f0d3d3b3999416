//! The entries that have cron, systemd or launchd start a job. guard prints them, and installs nothing.

use std::time::Duration;

use anyhow::{bail, ensure};

use super::environment::{AGENT_PLACES, search_path, text};
use super::job::Job;
use crate::agents::programs;
use crate::policy::STRICT_VARIABLES;
use crate::system::Machine;

const XDG_FOLDERS: [&str; 4] = [
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
];

// In minutes.
const HOUR: u64 = 60;
const DAY: u64 = 24 * HOUR;
const WEEK: u64 = 7 * DAY;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Scheduler {
    Cron,
    Systemd,
    Launchd,
}

pub struct Schedule {
    id: String,
    argv: [String; 3],
    env: Vec<(&'static str, String)>,
    minutes: u64,
}

impl Schedule {
    pub fn new(job: &Job, every: Duration, machine: &Machine) -> anyhow::Result<Self> {
        let minutes = every.as_secs() / 60;
        ensure!(
            minutes > 0 && every == Duration::from_secs(minutes * 60),
            "--every takes whole minutes, such as 15m or 2h"
        );
        let argv = [
            text(&programs::stable_guard(machine)?),
            "run".to_owned(),
            text(&job.path),
        ];
        let mut env = vec![("PATH", search_path(machine))];
        // A scheduler's environment is nearly empty, and without these it would start a differently set-up guard.
        for name in XDG_FOLDERS
            .into_iter()
            .chain(STRICT_VARIABLES)
            .chain(AGENT_PLACES)
        {
            if let Some(value) = machine.var(name) {
                env.push((name, value.to_owned()));
            }
        }
        if let Some(word) = argv
            .iter()
            .chain(env.iter().map(|pair| &pair.1))
            .find(|word| word.contains(char::is_control))
        {
            bail!("no scheduler can take {word:?}, which holds a control character; rename it");
        }
        Ok(Self {
            id: job.custody.id.clone(),
            argv,
            env,
            minutes,
        })
    }

    pub fn entry(&self, scheduler: Scheduler) -> anyhow::Result<String> {
        match scheduler {
            Scheduler::Cron => self.cron(),
            Scheduler::Systemd => Ok(self.systemd()),
            Scheduler::Launchd => Ok(self.launchd()),
        }
    }

    /// What is left on standard error is bad news, which cron mails.
    fn cron(&self) -> anyhow::Result<String> {
        let times = match self.minutes {
            1 => "* * * * *".to_owned(),
            HOUR => "0 * * * *".to_owned(),
            DAY => "0 3 * * *".to_owned(),
            WEEK => "0 3 * * 0".to_owned(),
            minutes if HOUR.is_multiple_of(minutes) => format!("*/{minutes} * * * *"),
            minutes if minutes.is_multiple_of(HOUR) && DAY.is_multiple_of(minutes) => {
                format!("0 */{} * * *", minutes / HOUR)
            }
            _ => bail!(
                "cron can only divide an hour or a day evenly, or run weekly; try 30m, 6h, 1d or 7d"
            ),
        };
        // cron reads `%` as a newline, and drops the backslash that prevents this.
        let quoted =
            |word: &str| format!("'{}'", word.replace('\'', r"'\''").replace('%', r"'\%'"));
        let assignments = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={}", quoted(value)));
        let words: Vec<_> = assignments
            .chain(self.argv.iter().map(|word| quoted(word)))
            .collect();
        Ok(format!(
            "# cron: add this line with `crontab -e`.\n{times} {} >/dev/null\n",
            words.join(" ")
        ))
    }

    /// With `KillMode=mixed`, TERM goes to the runner alone, which ends the job and logs why.
    fn systemd(&self) -> String {
        let quoted = |word: &str| {
            format!(
                "\"{}\"",
                word.replace('\\', r"\\")
                    .replace('"', "\\\"")
                    .replace('%', "%%")
            )
        };
        let [guard, _, file] = self.argv.each_ref().map(|word| quoted(word));
        let env = self
            .env
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))));
        let env: String = env.collect();
        let unit = format!("guard-{}", self.id);
        let minutes = self.minutes;
        let file = file.replace('$', "$$");
        format!(
            "# systemd: save these two files, then run `systemctl --user enable --now {unit}.timer`.\n\
             # ~/.config/systemd/user/{unit}.service\n\
             [Unit]\nDescription={unit}\n\n\
             [Service]\nType=oneshot\nKillMode=mixed\n{env}ExecStart={guard} run {file}\n\n\
             # ~/.config/systemd/user/{unit}.timer\n\
             [Timer]\nOnActiveSec=1min\nOnUnitActiveSec={minutes}min\n\n\
             [Install]\nWantedBy=timers.target\n"
        )
    }

    fn launchd(&self) -> String {
        let string = |word: &str| {
            format!(
                "<string>{}</string>",
                word.replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;")
            )
        };
        let args: String = self
            .argv
            .iter()
            .map(|word| format!("    {}\n", string(word)))
            .collect();
        let env: String = self
            .env
            .iter()
            .map(|(name, value)| format!("    <key>{name}</key>{}\n", string(value)))
            .collect();
        // A comment may not hold two hyphens in a row.
        let label = format!(
            "guard.{}",
            self.id
                .split('-')
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("-")
        );
        let seconds = self.minutes * 60;
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- launchd: save as ~/Library/LaunchAgents/{label}.plist, then run `launchctl bootstrap gui/$UID` on it. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{label}</string>
  <key>ProgramArguments</key>
  <array>
{args}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{env}  </dict>
  <key>StartInterval</key><integer>{seconds}</integer>
</dict>
</plist>
"#
        )
    }
}
