//! Shim mode: guard on the PATH in place of a program.
//!
//! A shim is a link to the guard binary. It judges its real arguments, and then becomes the real program.

pub mod folder;
mod makefile;
mod mode;
mod own_work;
mod prompt;
mod real;
mod shell;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

pub use self::mode::Mode;
use self::prompt::Person;
pub use self::real::exec_on_path;
use crate::agents::{message, vouch};
use crate::engine::{self, Asking};
use crate::failsafe::{self, Failsafe};
use crate::model::{Call, Invocation, Verdict};
use crate::system::Machine;
use crate::undo;

/// The shell's own exit codes for a program that cannot be run, and for one that is not there.
pub const REFUSED: u8 = 126;
pub const NOT_FOUND: u8 = 127;

const MAX_LINKS: usize = 40;

/// Serves the call if this process was started through a shim.
pub fn serve_if_shim() -> Option<ExitCode> {
    let executed = failsafe::executed_path()?;
    let name = executed.file_name()?.to_string_lossy();
    if name == "guard" {
        return None;
    }
    // Someone may have linked to a shim from elsewhere.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut chain = std::iter::successors(Some(executed.clone()), follow).take(MAX_LINKS);
    match chain.find(|link| link.parent().is_some_and(Mode::is_in)) {
        Some(shim) => Some(serve(&shim)),
        None if name.contains("guard") || !executed.is_symlink() => None,
        None => Some(fail(
            REFUSED,
            &format!("{name} links to guard, but is in no shim folder. Run `guard shim install`"),
        )),
    }
}

fn serve(shim: &Path) -> ExitCode {
    let failsafe = failsafe::arm(REFUSED);
    let (Some(folder), Some(name)) = (shim.parent(), shim.file_name()) else {
        return ExitCode::from(REFUSED);
    };
    let (name, argv) = shell::translate(&name.to_string_lossy(), std::env::args_os().collect());
    let Some(program) = real::find(&name, folder) else {
        return fail(
            NOT_FOUND,
            &format!("{name}: command not found on the PATH after guard's shims"),
        );
    };
    match admit(folder, &name, &argv, &failsafe) {
        Ok(true) => {
            let argv = real::argv_for(&program, argv);
            real::exec(&program, &argv, std::env::vars_os(), failsafe)
        }
        Ok(false) => ExitCode::from(REFUSED),
        Err(error) => fail(REFUSED, &format!("refused to run {name}: {error:#}")),
    }
}

/// Whether the call may run. Says why on standard error when it may not.
fn admit(
    folder: &Path,
    name: &str,
    argv: &[OsString],
    failsafe: &Failsafe,
) -> anyhow::Result<bool> {
    let folder = std::path::absolute(folder)?;
    let mode = Mode::load(&folder)?;
    let mut machine = mode.machine(Machine::current().env);
    machine.own_files.push(folder);

    // `SHELL` tells the analysis which shell reads the text, and here that is the one called.
    let uses_zsh = machine
        .var("SHELL")
        .is_some_and(|path| path.ends_with("zsh"));
    if shell::is_shell(name) && uses_zsh != (name == "zsh") {
        machine
            .env
            .insert("SHELL".to_owned(), format!("/bin/{name}"));
    }

    let args = argv.get(1..).unwrap_or_default();
    let (tool, call) = match shell::text(name, args) {
        Some(text) if shell::is_housekeeping(text) => return Ok(true),
        Some(text) => ("Bash", Call::Shell(shell::unwrap(text))),
        None => (
            name,
            Call::Argv(
                [name.into()]
                    .into_iter()
                    .chain(args.iter().cloned())
                    .collect(),
            ),
        ),
    };
    // A build may go on in a folder that it has deleted, where no relative path leads anywhere.
    let cwd =
        std::env::current_dir().or_else(|error| machine.var("PWD").map(PathBuf::from).ok_or(error));
    let mut invocation = Invocation::new(
        "shim",
        tool,
        call,
        cwd.context("the working directory is gone")?,
    );
    invocation.started_in.clone_from(&mode.project);
    if name == "rm" {
        invocation.scratch = own_work::among(args, &invocation.cwd, &machine);
    }

    let person = Person::at_terminal();
    let asking = if person.is_some() {
        Asking::Possible
    } else {
        Asking::Impossible
    };
    let settled = |_: &Invocation| vouch::consent_for_this_process(&machine, shell::unwrap);
    let (decision, consent, briefing) =
        engine::decide_with_consent(invocation, &machine, asking, settled);
    failsafe.stop_clock();

    let runs = match (decision.verdict(), person) {
        (Verdict::Allow | Verdict::Warn, _) => true,
        (Verdict::Ask, Some(person)) => person.agrees(name, args, &briefing)?,
        (Verdict::Ask | Verdict::Deny, _) => false,
    };
    if !runs {
        let refusal = if decision.verdict() == Verdict::Ask {
            format!("guard: {} was not run.", message::clean(name))
        } else {
            message::for_model(&decision, &briefing)
        };
        let _ = writeln!(io::stderr(), "{refusal}");
        return Ok(false);
    }
    if !consent.is_empty() {
        vouch::note_this_process(consent, &machine);
    }
    undo::prune_later(&machine);
    Ok(true)
}

fn fail(code: u8, cause: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "guard: {}", message::clean(cause));
    ExitCode::from(code)
}
