//! All that is said to tmux. It finds its server as usual, through `TMUX` or `TMUX_TMPDIR`.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::child::{self, Finished};

const PATIENCE: Duration = Duration::from_secs(10);
/// tmux refuses a command line of more than 16 KiB.
const PANES_A_CALL: usize = 20;

/// Keys would reach something other than the pane's program, or other panes too.
const UNREACHABLE: &str =
    "#{||:#{||:#{pane_in_mode},#{pane_synchronized}},#{||:#{pane_dead},#{pane_input_off}}}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    pub process: u32,
    /// In seconds since 1970.
    pub started: i64,
    pub socket: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pane {
    /// Such as `%3`.
    pub id: String,
    pub process: u32,
    pub is_reachable: bool,
    /// The second of the last output in its window.
    pub activity: i64,
    pub session: String,
}

#[derive(Clone, Debug, Default)]
pub struct Screen {
    pub process: u32,
    pub is_reachable: bool,
    pub width: usize,
    pub height: usize,
    pub cursor_row: usize,
    /// Where its foreground process is.
    pub cwd: PathBuf,
    /// Down to the last that is not blank.
    pub rows: Vec<String>,
    /// The same, with the rows that the terminal wrapped joined again.
    pub lines: Vec<String>,
}

pub struct Tmux {
    /// Parts one field of tmux's output from the next. No pane can guess it.
    mark: String,
}

impl Tmux {
    pub fn new() -> anyhow::Result<Self> {
        call(["-V"]).context("install tmux, or put it on the PATH")?;
        Ok(Self {
            mark: format!("<{:x}>", RandomState::new().hash_one(0)),
        })
    }

    /// Every pane, once for each session that has it.
    pub fn panes(&self) -> anyhow::Result<(Server, Vec<Pane>)> {
        let server = self.format(&["#{pid}", "#{start_time}", "#{socket_path}"]);
        let pane = self.format(&[
            "#{pane_id}",
            "#{pane_pid}",
            UNREACHABLE,
            "#{window_activity}",
            "#{session_name}",
        ]);
        let output = succeed([
            "display-message",
            "-p",
            &server,
            ";",
            "list-panes",
            "-a",
            "-F",
            &pane,
        ])?;
        let mut fields = self.fields(&output);
        let server = read_server(&mut fields).context("tmux has no sessions")?;
        Ok((
            server,
            std::iter::from_fn(|| read_pane(&mut fields)).collect(),
        ))
    }

    /// The id of the pane that a target such as `work:1.0` names.
    pub fn resolve(&self, target: &str) -> Option<String> {
        // Alone, display-message would fall back on some other pane.
        let exists = ["has-session", "-t", target, ";"];
        let output = succeed(exists.into_iter().chain([
            "display-message",
            "-p",
            "-t",
            target,
            "#{pane_id}",
        ]))
        .ok()?;
        Some(output.trim().to_owned()).filter(|id| id.starts_with('%'))
    }

    /// What these panes show. One that has gone is left out, and so may be some after it.
    pub fn screens(&self, panes: &[&str]) -> anyhow::Result<HashMap<String, Screen>> {
        let sizes = ["#{pane_width}", "#{pane_height}", "#{cursor_y}"];
        let facts = [
            &["#{pane_id}", "#{pane_pid}", UNREACHABLE],
            &sizes[..],
            &["#{pane_current_path}", ""],
        ]
        .concat();
        let facts = self.format(&facts);
        let mut screens = HashMap::new();
        for panes in panes.chunks(PANES_A_CALL) {
            let commands = panes.iter().flat_map(|&pane| {
                let say = |text| ["display-message", "-p", "-t", pane, text, ";"];
                let capture = |flags| ["capture-pane", flags, "-t", pane, "-S0", ";"];
                [say(&facts), capture("-p"), say(&self.mark), capture("-pJ")].concat()
            });
            // A mark at the very end shows that the last screen is whole.
            let output = call(commands.chain(["display-message", "-p", &self.mark]))?.output;
            let mut fields = output
                .rsplit_once(&self.mark)
                .unwrap_or_default()
                .0
                .split(&self.mark)
                .skip(1);
            screens.extend(std::iter::from_fn(|| read_screen(&mut fields)));
        }
        Ok(screens)
    }

    /// The screen's lines, after those of the last `rows` of scrollback.
    pub fn lines_with_scrollback(&self, pane: &str, rows: usize) -> anyhow::Result<Vec<String>> {
        Ok(rows_of(&succeed([
            "capture-pane",
            "-pJ",
            "-t",
            pane,
            &format!("-S-{rows}"),
        ])?))
    }

    /// The screen with the escape sequences that colour it.
    pub fn colours(&self, pane: &str) -> anyhow::Result<String> {
        succeed(["capture-pane", "-pe", "-t", pane])
    }

    pub fn send_keys(&self, pane: &str, keys: &[String]) -> anyhow::Result<()> {
        succeed(
            ["send-keys", "-t", pane]
                .into_iter()
                .chain(keys.iter().map(String::as_str)),
        )
        .map(drop)
    }

    fn format(&self, fields: &[&str]) -> String {
        fields
            .iter()
            .flat_map(|field| [&self.mark, *field])
            .collect()
    }

    fn fields<'a>(&'a self, output: &'a str) -> impl Iterator<Item = &'a str> {
        output
            .split(&self.mark)
            .skip(1)
            .map(|field| field.trim_end_matches('\n'))
    }
}

fn read_server<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<Server> {
    let mut next = || fields.next();
    Some(Server {
        process: next()?.parse().ok()?,
        started: next()?.parse().ok()?,
        socket: next()?.to_owned(),
    })
}

fn read_pane<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<Pane> {
    let mut next = || fields.next();
    Some(Pane {
        id: next()?.to_owned(),
        process: next()?.parse().unwrap_or_default(),
        is_reachable: next()? == "0",
        activity: next()?.parse().unwrap_or(i64::MAX),
        session: next()?.to_owned(),
    })
}

fn read_screen<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<(String, Screen)> {
    let mut next = || fields.next();
    let id = next()?.to_owned();
    let screen = Screen {
        process: next()?.parse().ok()?,
        is_reachable: next()? == "0",
        width: next()?.parse().ok()?,
        height: next()?.parse().ok()?,
        cursor_row: next()?.parse().ok()?,
        cwd: next()?.into(),
        rows: rows_of(next()?.strip_prefix('\n')?),
        lines: rows_of(next()?.strip_prefix('\n')?),
    };
    Some((id, screen))
}

pub fn rows_of(text: &str) -> Vec<String> {
    text.trim_end()
        .lines()
        .map(|row| row.trim_end().to_owned())
        .collect()
}

fn call<'a>(args: impl IntoIterator<Item = &'a str>) -> anyhow::Result<Finished> {
    let mut command = Command::new("tmux");
    // Without -u, tmux blanks what is not ASCII unless the locale says UTF-8.
    command.arg("-u").args(args);
    child::run(command, b"", PATIENCE).context("cannot run tmux")
}

fn succeed<'a>(args: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    let Finished { succeeded, output } = call(args)?;
    ensure!(
        succeeded,
        "{}",
        output.lines().last().unwrap_or("tmux failed")
    );
    Ok(output)
}
