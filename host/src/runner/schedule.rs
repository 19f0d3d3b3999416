//! The entries that have cron, systemd or launchd start a job or a sync. guard prints them, and installs nothing.

use std::time::Duration;

use anyhow::{bail, ensure};

use super::environment::{AGENT_PLACES, search_path, text};
use super::job::Job;
use crate::agents::installation;
use crate::packs::Scope;
use crate::policy::STRICT_VARIABLES;
use crate::system::Machine;

const XDG_FOLDERS: [&str; 4] = [
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_STATE_HOME",
];

/// How a sync finds its credentials and its server's certificate. A proxy's URL may hold a password, so it is left out.
const SYNC_VARIABLES: [&str; 2] = ["DOCKER_CONFIG", "SSL_CERT_FILE"];
const ROOT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Debian's cron refuses a longer command, and other crons cut it short.
const MAX_CRON_BYTES: usize = 990;
/// Leaves room on a line for the variable's name.
const PATH_PART_BYTES: usize = 900;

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
    /// Whose scheduler: the user's or root's.
    scope: Scope,
    /// guard, its command, and the arguments.
    argv: Vec<String>,
    path: String,
    /// The variables other than PATH.
    env: Vec<(&'static str, String)>,
    minutes: u64,
}

impl Schedule {
    pub fn new(job: &Job, every: Duration, machine: &Machine) -> anyhow::Result<Self> {
        let args = vec!["run".to_owned(), text(&job.path)];
        Self::of(&job.custody.id, args, &AGENT_PLACES, every, machine)
    }

    pub fn of_sync(scope: Scope, every: Duration, machine: &Machine) -> anyhow::Result<Self> {
        let args = vec!["sync".to_owned()];
        let mut schedule = Self::of("sync", args, &SYNC_VARIABLES, every, machine)?;
        if scope == Scope::System {
            schedule.scope = scope;
            schedule.argv.push("--system".to_owned());
            // Root must not run programs or compiled packs from the folders of whoever printed the entry.
            schedule.path = ROOT_PATH.to_owned();
            schedule
                .env
                .retain(|(name, _)| SYNC_VARIABLES.contains(name));
        }
        Ok(schedule)
    }

    fn of(
        id: &str,
        mut argv: Vec<String>,
        variables: &[&'static str],
        every: Duration,
        machine: &Machine,
    ) -> anyhow::Result<Self> {
        let minutes = every.as_secs() / 60;
        ensure!(
            minutes > 0 && every == Duration::from_secs(minutes * 60),
            "--every takes whole minutes, such as 15m or 2h"
        );
        argv.insert(0, text(&installation::lasting_guard(machine)?));
        let path = search_path(machine);
        let mut env = Vec::new();
        // A scheduler's environment is nearly empty, and without these it would start a differently set-up guard.
        for name in XDG_FOLDERS
            .into_iter()
            .chain(STRICT_VARIABLES)
            .chain(variables.iter().copied())
        {
            if let Some(value) = machine.var(name) {
                env.push((name, value.to_owned()));
            }
        }
        if let Some(word) = argv
            .iter()
            .chain([&path])
            .chain(env.iter().map(|pair| &pair.1))
            .find(|word| word.contains(char::is_control))
        {
            bail!("no scheduler can take {word:?}, which holds a control character; rename it");
        }
        Ok(Self {
            id: id.to_owned(),
            scope: Scope::User,
            argv,
            path,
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
        let editor = match self.scope {
            Scope::System => "sudo crontab -e",
            Scope::User => "crontab -e",
        };
        let path = cron_quoted(&self.path);
        let command = self.cron_command(&path);
        if command.len() <= MAX_CRON_BYTES {
            return Ok(format!(
                "# cron: add this line with `{editor}`.\n{times} {command}\n"
            ));
        }

        let (variables, path) = path_in_variables(&self.path);
        let command = self.cron_command(&path);
        ensure!(
            variables
                .iter()
                .chain([&command])
                .all(|line| line.len() <= MAX_CRON_BYTES),
            "cron takes at most {MAX_CRON_BYTES} bytes on a line; move the job file to a shorter path, \
             or use another scheduler"
        );
        Ok(format!(
            "# cron: add these lines with `{editor}`.\n{}\n{times} {command}\n",
            variables.join("\n")
        ))
    }

    /// `path` is the shell's word for the PATH.
    fn cron_command(&self, path: &str) -> String {
        let mut words = vec![format!("PATH={path}")];
        for (name, value) in &self.env {
            words.push(format!("{name}={}", cron_quoted(value)));
        }
        words.extend(self.argv.iter().map(|word| cron_quoted(word)));
        format!("{} >/dev/null", words.join(" "))
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &String)> {
        let others = self.env.iter().map(|(name, value)| (*name, value));
        [("PATH", &self.path)].into_iter().chain(others)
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
        let mut command = format!("{} {}", quoted(&self.argv[0]), self.argv[1]);
        for arg in &self.argv[2..] {
            command.push(' ');
            command.push_str(&quoted(arg).replace('$', "$$"));
        }
        let (systemctl, folder) = match self.scope {
            Scope::System => ("sudo systemctl", "/etc/systemd/system"),
            Scope::User => ("systemctl --user", "~/.config/systemd/user"),
        };
        let env = self
            .variables()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))));
        let env: String = env.collect();
        let unit = format!("guard-{}", self.id);
        let minutes = self.minutes;
        format!(
            "# systemd: save these two files, then run `{systemctl} enable --now {unit}.timer`.\n\
             # {folder}/{unit}.service\n\
             [Unit]\nDescription={unit}\n\n\
             [Service]\nType=oneshot\nKillMode=mixed\n{env}ExecStart={command}\n\n\
             # {folder}/{unit}.timer\n\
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
            .variables()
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
        let (folder, load) = match self.scope {
            Scope::System => ("/Library/LaunchDaemons", "sudo launchctl bootstrap system"),
            Scope::User => ("~/Library/LaunchAgents", "launchctl bootstrap gui/$UID"),
        };
        let seconds = self.minutes * 60;
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- launchd: save as {folder}/{label}.plist, then run `{load}` on it. -->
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

/// cron reads `%` as a newline, and drops the backslash that prevents this.
fn cron_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''").replace('%', r"'\%'"))
}

/// A long PATH as lines that set crontab variables, and the shell's word that joins them again.
/// cron takes a value as it stands but for blanks and quotes at its ends, so each one ends with a colon.
fn path_in_variables(path: &str) -> (Vec<String>, String) {
    let mut folders = path.split_inclusive(':');
    let last = folders.next_back().unwrap_or_default();
    let mut parts: Vec<String> = Vec::new();
    for folder in folders {
        match parts.last_mut() {
            Some(part) if part.len() + folder.len() <= PATH_PART_BYTES => part.push_str(folder),
            _ => parts.push(folder.to_owned()),
        }
    }
    let (mut lines, mut word) = (Vec::new(), String::new());
    for (index, part) in parts.iter().enumerate() {
        let name = format!("JOB_PATH_{}", index + 1);
        lines.push(format!("{name}={part}"));
        word.push('$');
        word.push_str(&name);
    }
    (lines, format!("\"{word}\"{}", cron_quoted(last)))
}
