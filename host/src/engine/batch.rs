//! Judging many calls in one process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Asking;
use super::case::Case;
use crate::audit::Shadowed;
use crate::facts;
use crate::model::{Decision, Invocation};
use crate::policy::FullPolicy;
use crate::system::Machine;

const MAX_KEPT_POLICIES: usize = 16;

/// Reads each project's config once. It leaves no trace, and looks at no budget.
pub struct Batch<'a> {
    machine: &'a Machine,
    user_config: Option<&'a Path>,
    /// By the project, and by whether the call is unattended.
    policies: HashMap<(PathBuf, bool), Rc<FullPolicy>>,
}

impl<'a> Batch<'a> {
    /// `user_config` is read in place of the user's own.
    pub fn new(machine: &'a Machine, user_config: Option<&'a Path>) -> Self {
        Self {
            machine,
            user_config,
            policies: HashMap::new(),
        }
    }

    /// Also gives what the rules in shadow would have done.
    pub fn judge(&mut self, invocation: Invocation) -> (Decision, Vec<Shadowed>) {
        let (machine, user_config) = (self.machine, self.user_config);
        let key = (
            facts::project_root(&invocation, machine),
            invocation.unattended,
        );
        if self.policies.len() > MAX_KEPT_POLICIES {
            self.policies.clear();
        }
        let policy = self
            .policies
            .entry(key)
            .or_insert_with_key(|(project, unattended)| {
                Rc::new(FullPolicy::load_with(
                    user_config,
                    machine,
                    project,
                    *unattended,
                ))
            });
        let mut case = Case::open_under(Rc::clone(policy), invocation, machine);
        case.settle_asks(Asking::Possible);
        (case.decision(), case.shadow)
    }
}
