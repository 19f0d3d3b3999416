//! Who would get a key that is sent to a pane.

use std::path::Path;

use crate::system::process::Process;

/// An agent may start one of these on any text, its own dialog included.
const EDITORS_AND_PAGERS: &[&str] = &[
    "vi",
    "vim",
    "nvim",
    "view",
    "vimdiff",
    "ex",
    "ed",
    "nano",
    "pico",
    "emacs",
    "emacsclient",
    "micro",
    "hx",
    "helix",
    "kak",
    "joe",
    "jed",
    "mg",
    "ne",
    "mcedit",
    "less",
    "more",
    "most",
    "man",
    "info",
    "pager",
];

#[derive(Debug, Default)]
pub struct Occupants {
    pub agents: Vec<&'static str>,
    pub has_editor: bool,
    /// The watcher itself runs there, so the pane shows its output or belongs to the agent that started it.
    pub has_this_watcher: bool,
}

impl Occupants {
    /// Looks at the whole tree below the pane's process, since tmux often reports just `node`.
    pub fn of(pane_process: u32, all: &[Process]) -> Self {
        let mut tree: Vec<_> = all
            .iter()
            .filter(|process| process.id == pane_process)
            .collect();
        let mut visited = 0;
        while let Some(parent) = tree.get(visited).map(|process| process.id) {
            tree.extend(
                all.iter()
                    .filter(|process| process.parent == parent && process.id != pane_process),
            );
            visited += 1;
        }
        let has_this_watcher = tree.iter().any(|process| process.id == std::process::id());
        tree.retain(|process| process.is_in_foreground());
        Self {
            agents: tree.iter().filter_map(|process| process.agent()).collect(),
            has_editor: tree.iter().any(|process| is_editor(process)),
            has_this_watcher,
        }
    }
}

fn is_editor(process: &Process) -> bool {
    // The stem, since Debian's is `vim.basic`.
    let name = process.program().map(Path::new).and_then(Path::file_stem);
    name.is_some_and(|name| EDITORS_AND_PAGERS.iter().any(|&editor| name == editor))
}
