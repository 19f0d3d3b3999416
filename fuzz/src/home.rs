//! The throwaway home, and the files that an input puts into it.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use guard::system::{Machine, SampleHome};

pub static HOME: LazyLock<SampleHome> =
    LazyLock::new(|| SampleHome::new().expect("a throwaway home"));
pub static MACHINE: LazyLock<Machine> = LazyLock::new(|| HOME.machine());

/// Parts the pieces of an input: it is ASCII's file separator.
pub const SEPARATOR: u8 = 0x1c;

/// The input as text, with `/home/dev` standing for the throwaway home.
pub fn text(input: &[u8]) -> String {
    HOME.localise(&String::from_utf8_lossy(input))
}

/// The first line as text, and the rest.
pub fn split_first_line(input: &[u8]) -> (String, &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let line = text(parts.next().unwrap_or_default());
    (line, parts.next().unwrap_or_default())
}

/// Files that last for one run. When this is dropped, the home is as it was.
#[derive(Default)]
pub struct Files {
    /// Each with the content that it had before.
    written: Vec<(PathBuf, Option<Vec<u8>>)>,
    folders: Vec<PathBuf>,
}

impl Files {
    /// The files in a list of pieces, each of which has its path from the home on its first line.
    pub fn listed_in(input: &[u8]) -> Self {
        let mut files = Self::default();
        for piece in input.split(|&byte| byte == SEPARATOR) {
            let (name, content) = split_first_line(piece);
            files.add(name, content);
        }
        files
    }

    pub fn one(name: impl AsRef<Path>, content: &[u8]) -> Self {
        let mut files = Self::default();
        files.add(name, content);
        files
    }

    /// A path that could lead out of the home, or that cannot be written, is skipped.
    pub fn add(&mut self, name: impl AsRef<Path>, content: &[u8]) {
        let name = name.as_ref();
        let is_plain = |part| matches!(part, Component::Normal(_));
        if !name.components().all(is_plain) {
            return;
        }
        let mut path = HOME.home.clone();
        for part in name {
            if fs::create_dir(&path).is_ok() {
                self.folders.push(path.clone());
            }
            path.push(part);
        }
        let before = fs::read(&path).ok();
        let written = match str::from_utf8(content) {
            Ok(content) => fs::write(&path, HOME.localise(content)),
            Err(_) => fs::write(&path, content),
        };
        if written.is_ok() {
            self.written.push((path, before));
        }
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        for (path, before) in self.written.iter().rev() {
            let _ = match before {
                Some(content) => fs::write(path, content),
                None => fs::remove_file(path),
            };
        }
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}
