//! Reading a secret file whose lines can be judged one by one.

use std::path::Path;

use guard_base::model::{Class, Effect, Mark};

use super::Run;
use crate::analysis::unknown::Settings;
use crate::facts::secrets::settings::{self, Format};

impl Run<'_, '_> {
    /// What the secret file that the latest effect reads holds.
    pub(super) fn secret_content(&mut self, word: &str) -> String {
        let content = self.result_of_effect();
        match self.settings_at(word).unwrap_or(Settings::Unread) {
            Settings::Read(format, text) => {
                self.part_of_settings(&content, format, text.to_string())
            }
            other => {
                self.walker.unknowns.set_settings(&content, other);
                content
            }
        }
    }

    /// An unknown for some lines of `whole`. Showing it counts as showing `whole` only if they hold a secret.
    pub fn part_of_settings(&mut self, whole: &str, format: Format, lines: String) -> String {
        self.walker.spend(0, lines.len());
        let part = self.output_from(if format.holds_secret(&lines) {
            whole
        } else {
            ""
        });
        let settings = Settings::Read(format, lines.into());
        self.walker.unknowns.set_settings(&part, settings);
        part
    }

    fn settings_at(&self, word: &str) -> Option<Settings> {
        let path = &self.path(word)?;
        let named = self.walker.local_path(word, &self.scope).ok()?;
        // `.env` may be a link to a file of any name.
        let format = Format::of(path).or_else(|| Format::of(Path::new(&named)))?;
        let mut earlier = self.walker.analysis.commands[..self.index]
            .iter()
            .flat_map(|command| &command.effects);
        if earlier.any(|effect| may_fill(effect, path)) {
            return None;
        }
        let (text, is_wide) = settings::read_in_any_encoding(path)?;
        if is_wide {
            return Some(Settings::Wide(format, text.into()));
        }
        // What has no setting in it is of some other format.
        if format == Format::Env && !text.contains('=') {
            return None;
        }
        Some(Settings::Read(format, text.into()))
    }
}

/// Whether the file may no longer be what is on disk now, as after `vercel env pull`.
fn may_fill(effect: &Effect, path: &Path) -> bool {
    match effect.class {
        Class::Unknown | Class::Execute => true,
        Class::Write | Class::Move => {
            effect.marks.has(Mark::Secret)
                || effect.marks.has(Mark::Unresolved)
                || effect.file().is_some_and(|it| path.starts_with(&it.path))
        }
        _ => false,
    }
}
