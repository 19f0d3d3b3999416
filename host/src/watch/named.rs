//! The panes that the user names with `--pane`.

use super::report::Console;
use super::tmux::{Pane, Tmux};

pub struct NamedPanes(Vec<Name>);

struct Name {
    target: String,
    /// Fixed once it is found, since a place such as `work:1.0` passes to another pane when one closes.
    pane: Option<String>,
    has_warned: bool,
}

impl NamedPanes {
    pub fn new(targets: &[String]) -> Self {
        Self(
            targets
                .iter()
                .map(|target| Name {
                    target: target.clone(),
                    pane: None,
                    has_warned: false,
                })
                .collect(),
        )
    }

    pub fn contains(&self, pane: &Pane) -> bool {
        self.0
            .iter()
            .any(|name| name.pane.as_ref() == Some(&pane.id))
    }

    /// Looks for those that have not been found yet.
    pub fn find(&mut self, tmux: &Tmux, console: Console) {
        for name in self.0.iter_mut().filter(|name| name.pane.is_none()) {
            name.pane = tmux.resolve(&name.target);
            if name.pane.is_none() && !name.has_warned {
                name.has_warned = true;
                console.warn(
                    "no such pane yet; `tmux list-panes -a` shows them",
                    &[("pane", &name.target)],
                );
            }
        }
    }

    /// A new server gives the old ids to other panes, so only names carry over.
    pub fn forget_server(&mut self, console: Console) {
        for name in self
            .0
            .extract_if(.., |name| name.pane.as_ref() == Some(&name.target))
        {
            console.warn(
                "--pane named a pane of the old tmux server, and lapses",
                &[("pane", &name.target)],
            );
        }
        for name in &mut self.0 {
            name.pane = None;
        }
    }
}
