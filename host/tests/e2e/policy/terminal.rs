//! Runs guard as a person does: on a terminal, and below nothing that started these tests.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::symlink;

use guard::system::process::Process;

use crate::agents::text;
use crate::support::{GUARD, World};

/// Leaves behind an orphan, which waits for a first line before it runs its arguments.
const DETACH: &str = r#"exec 3<&0; (read -r _; "$@"; echo "<exit $?>") <&3 &"#;

/// Where the first process is an agent, as in some containers, nothing can get out from below it.
///
/// That fails the test in CI. Elsewhere it is said on standard error, past the harness's capture.
pub fn has_room_for_a_person() -> bool {
    let Some(agent) = Process::with_id(1).and_then(|first| first.agent()) else {
        return true;
    };
    let cause = format!("the first process is the agent {agent}, so no test can act as a person");
    assert!(std::env::var_os("CI").is_none(), "{cause}");
    let thread = std::thread::current();
    let line = format!("SKIPPED {}: {cause}\n", thread.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    false
}

/// The exit code, and all that the terminal showed.
pub fn as_person(world: &World, args: &[&str], typed: &str) -> (i32, String) {
    on_terminal(world, &[&[GUARD], args].concat(), typed)
}

/// The same in a process group of its own, which is how a shell starts what is typed at its prompt.
pub fn at_a_prompt(world: &World, args: &[&str], typed: &str) -> (i32, String) {
    let start = "import os, sys; os.setpgid(0, 0); os.execv(sys.argv[1], sys.argv[1:])";
    on_terminal(
        world,
        &[&["python3", "-c", start, GUARD], args].concat(),
        typed,
    )
}

/// The same for a line of shell that runs `guard`.
pub fn pasted(world: &World, line: &str) -> (i32, String) {
    let script = format!(r#"guard() {{ "$0" "$@"; }}; {line}"#);
    on_terminal(world, &["/bin/sh", "-c", &script, GUARD], "")
}

/// The same below a shell that goes by an agent's name.
pub fn as_agent(world: &World, args: &[&str], typed: &str) -> (i32, String) {
    let agent = world.home.join("codex");
    drop(symlink("/bin/sh", &agent));
    on_terminal(
        world,
        &[
            &[agent.to_str().unwrap(), "-c", r#""$@"; exit"#, "-", GUARD],
            args,
        ]
        .concat(),
        typed,
    )
}

fn on_terminal(world: &World, argv: &[&str], typed: &str) -> (i32, String) {
    let pty = nix::pty::openpty(None, None).unwrap();
    let side = || pty.slave.try_clone().unwrap();
    let mut starter = world.program("/bin/sh");
    starter
        .args(["-c", DETACH, "-"])
        .args(argv)
        .stdin(side())
        .stdout(side())
        .stderr(side());
    assert!(starter.status().unwrap().success());

    let mut terminal = File::from(pty.master);
    write!(terminal, "\n{typed}\n").unwrap();
    let mut shown = Vec::new();
    loop {
        let mut block = [0; 4096];
        let length = terminal.read(&mut block).unwrap();
        shown.extend(&block[..length]);
        if let Some((before, rest)) = text(&shown).split_once("<exit ")
            && let Some((code, _)) = rest.split_once('>')
        {
            return (code.parse().unwrap(), before.to_owned());
        }
    }
}
