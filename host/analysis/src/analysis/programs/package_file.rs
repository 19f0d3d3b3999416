//! Reads `package.json` as leniently as any package manager does.

use std::path::{Path, PathBuf};

use guard_base::system::{store, text};
use serde_json::Value;

use crate::analysis::limits;
use crate::analysis::run::Run;
use crate::analysis::unknown::{import, is_known};

pub struct Package {
    pub folder: PathBuf,
    /// Of a repeated key, the last counts, as in JavaScript.
    pub fields: Value,
    /// The file's text, if it does not parse. Some package manager may still accept it.
    pub unread: Option<String>,
}

impl Package {
    pub fn in_folder(run: &mut Run, folder: &Path) -> Option<Self> {
        let file = folder.join("package.json");
        let Some(mut text) = read(run, &file) else {
            // pnpm takes this in its place.
            let text = read(run, &folder.join("package.yaml"))?;
            return Some(Self::new(folder, serde_saphyr::from_str(&text).ok(), text));
        };
        let mut fields = serde_json::from_str(&text).ok();
        // What a program such as `jq` has just made of the file most likely has the scripts that it had before.
        if fields.is_none()
            && !is_known(&text)
            && let Some(earlier) = read_from_disk(run, &file)
        {
            fields = serde_json::from_str(&earlier).ok();
            text.push_str(&earlier);
        }
        Some(Self::new(folder, fields, text))
    }

    fn new(folder: &Path, fields: Option<Value>, text: String) -> Self {
        let unread = if fields.is_none() { Some(text) } else { None };
        Self {
            folder: folder.to_owned(),
            fields: fields.unwrap_or_default(),
            unread,
        }
    }

    pub fn script(&self, name: &str) -> Option<String> {
        self.fields["scripts"][name].as_str().map(import)
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.fields["scripts"]
            .as_object()
            .into_iter()
            .flat_map(|scripts| scripts.keys().map(String::as_str))
    }
}

/// A file's text, as the call has left it so far. One that is there and cannot be read makes the call an ask.
pub fn read(run: &mut Run, file: &Path) -> Option<String> {
    match run.walker.disk.written(file) {
        Some(text) => Some(text.trim_start_matches('\u{feff}').to_owned()),
        None => read_from_disk(run, file),
    }
}

fn read_from_disk(run: &mut Run, file: &Path) -> Option<String> {
    let read = store::open_regular(file)
        .and_then(|file| store::read_at_most(file, limits::TEXT_BYTES as u64));
    match store::if_present(read) {
        Ok(bytes) => Some(text::decode(&bytes?)),
        Err(error) => {
            run.cannot_check(&format!("{}: {error}", import(&file.to_string_lossy())));
            None
        }
    }
}
