//! zsh's options, as far as they change what a command does.

use crate::analysis::scope::Options;

impl Options {
    /// Sets an option by any of its spellings, such as `NO_GLOB_DOTS`.
    pub fn set_by_zsh_name(&mut self, name: &str, mut is_on: bool) {
        let name = name.replace(['_', '-'], "").to_ascii_lowercase();
        let positive = name.strip_prefix("no").unwrap_or(&name);
        is_on ^= positive != name;
        match positive {
            "errexit" => self.errexit = is_on,
            "pipefail" => self.pipefail = is_on,
            "unset" => self.nounset = !is_on,
            "glob" => self.noglob = !is_on,
            "xtrace" => self.xtrace = is_on,
            "globdots" | "dotglob" => self.dotglob = is_on,
            "extendedglob" => self.extendedglob = is_on,
            "nullglob" | "cshnullglob" => self.nullglob = is_on,
            "shwordsplit" => self.shwordsplit = is_on,
            "globsubst" => self.globsubst = is_on,
            "ksharrays" => self.ksharrays = is_on,
            "localoptions" => self.localoptions = is_on,
            _ => {}
        }
    }

    /// `emulate`, which sets the options in which that shell differs.
    pub fn emulate(&mut self, shell: &str) {
        let is_posix = shell != "zsh" && shell != "csh";
        *self = Self {
            shwordsplit: is_posix,
            globsubst: is_posix,
            ksharrays: is_posix,
            zsh: true,
            xtrace: self.xtrace,
            ..Self::default()
        };
    }
}
