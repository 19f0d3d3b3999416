//! The names of a pack's catalogue entries. They let guard leave the entries unread until a call concerns one.

use guard_analysis::facts::secrets::is_added_secret;
use guard_base::catalogue::Additions;
use guard_base::model::{Analysis, Class, Effect, Extent, Fact, Target};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct AddedNames {
    /// Main names and aliases.
    pub(crate) programs: Vec<String>,
    secrets: Vec<String>,
}

impl AddedNames {
    pub fn of(additions: &Additions) -> Self {
        Self {
            programs: additions.program_names(),
            secrets: additions.secret_names.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty() && self.secrets.is_empty()
    }

    /// Whether the entries could change what guard makes of the call.
    pub fn concern(&self, analysis: &Analysis) -> bool {
        for name in &self.programs {
            let mut commands = analysis.commands.iter();
            if commands.any(|command| Additions::program_name_matches(name, &command.program)) {
                return true;
            }
        }
        !self.secrets.is_empty()
            && analysis
                .effects()
                .any(|(_, effect)| self.may_reach_secret(effect))
    }

    fn may_reach_secret(&self, effect: &Effect) -> bool {
        let is_secret = |path: &str| is_added_secret(&self.secrets, path.as_ref());
        let file = match &effect.target {
            Target::File(file) => file,
            Target::RemoteFile { path, .. } => return is_secret(path),
            Target::Url(_) | Target::Named(_) => return false,
        };
        let reaches_below = match file.extent {
            Extent::Entry => false,
            Extent::Selected(_) => true,
            // What a tree holds is looked at only when it would be lost.
            _ => effect.class != Class::Read,
        };
        reaches_below
            || is_added_secret(&self.secrets, &file.path)
            || effect.noted(Fact::NamedAs).is_some_and(is_secret)
    }
}
