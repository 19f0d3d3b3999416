//! Putting a shim's question to a person.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

use nix::sys::termios::{FlushArg, tcflush};
use nix::unistd::{getpgrp, tcgetpgrp};

use crate::agents::prompt;
use crate::engine::Briefing;
use crate::facts::secrets::redact;
use crate::system::process;
use crate::system::text::printable;

/// The terminal of someone who can answer. The command's own streams are left alone.
pub struct Person(File);

impl Person {
    /// Agents have terminals too, and a background job cannot read from one.
    pub fn at_terminal() -> Option<Self> {
        if !(io::stderr().is_terminal() || io::stdin().is_terminal() || io::stdout().is_terminal())
        {
            return None;
        }
        let terminal = File::options()
            .read(true)
            .write(true)
            .open("/dev/tty")
            .ok()?;
        let is_in_foreground = tcgetpgrp(&terminal) == Ok(getpgrp());
        if !is_in_foreground || process::agent_above().is_some() {
            return None;
        }
        Some(Self(terminal))
    }

    pub fn agrees(
        mut self,
        name: &str,
        args: &[OsString],
        briefing: &Briefing,
    ) -> io::Result<bool> {
        let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
        let command = shlex::try_join([name].into_iter().chain(args.iter().map(|arg| &**arg)))
            .unwrap_or_default();
        // The jobs of a parallel build ask one at a time.
        let _ = self.0.lock();
        writeln!(
            self.0,
            "$ {}\n{}",
            printable(&redact(&command), 2000),
            prompt::question(briefing)
        )?;
        // Keys typed ahead were meant for something else.
        tcflush(&self.0, FlushArg::TCIFLUSH)?;
        write!(self.0, "Run it? [y/N] ")?;
        let mut answer = String::new();
        BufReader::new(&self.0).read_line(&mut answer)?;
        Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
    }
}
