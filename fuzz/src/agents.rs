//! Targets for what agents send, keep and show.

use std::path::Path;

use guard::agents::{ALL, hook, wiring};
use guard::audit::call_text;
use guard::fuzzing;

use crate::calls::examine;
use crate::home::{Files, HOME, MACHINE, split_first_line, text};

/// The input is an agent's name on one line, and then its hook's payload.
pub fn payload(input: &[u8]) {
    let (name, payload) = split_first_line(input);
    for agent in ALL.iter().filter(|agent| agent.name == name) {
        if let Ok(request) = hook::read(agent, payload, &MACHINE) {
            assert!(request.invocation.cwd.is_absolute());
            call_text::whole(&request.invocation.call);
            examine(&request.invocation, &MACHINE);
        }
    }
}

pub fn transcript(input: &[u8]) {
    let file = HOME.home.join("chats/conversation.jsonl");
    for invocation in fuzzing::calls_in_transcript(&file, input, &MACHINE) {
        assert!(invocation.cwd.is_absolute());
    }
}

/// The input is what a tmux pane shows.
pub fn screen(input: &[u8]) {
    let screen = text(input);
    let rows: Vec<_> = screen.lines().collect();
    let widths = rows.iter().map(|row| row.chars().count());
    for key in fuzzing::keys_for_dialogs(&rows, widths.max().unwrap_or(0).max(1)) {
        // Only a key's name may be sent, and never text from the screen.
        assert!(
            key.bytes().all(|byte| byte.is_ascii_alphanumeric()),
            "{key:?}"
        );
    }
}

/// The input is an agent's name on one line, and then its settings file. The changes are worked out, and not made.
pub fn settings(input: &[u8]) {
    let (name, content) = split_first_line(input);
    for agent in ALL.iter().filter(|agent| agent.name == name) {
        let mut files = Files::default();
        for path in agent.files(&MACHINE) {
            files.add(path.strip_prefix(&HOME.home).unwrap_or(&path), content);
        }
        let connect = || wiring::connect(agent, Path::new("/usr/bin/guard"), false, &MACHINE);
        let _ = wiring::disconnect(agent, &MACHINE);
        let Ok(changes) = connect() else { continue };
        for change in changes {
            let path = change.path.strip_prefix(&HOME.home).unwrap_or(&change.path);
            files.add(path, change.after.unwrap_or_default().as_bytes());
        }
        let again = connect().expect("guard reads what it has written");
        let is_settled = again.iter().all(|change| change.before == change.after);
        assert!(is_settled, "a second `guard init` changes the file again");
    }
}
