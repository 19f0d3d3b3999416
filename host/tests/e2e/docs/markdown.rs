//! Reads the pages, as far as their tests need.

use std::fs;
use std::path::{Path, PathBuf};

use crate::undo::trial::files_below;

pub struct Page {
    /// Its path from the repository's root.
    pub name: String,
    pub path: PathBuf,
    /// All that is outside the fenced blocks.
    pub prose: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// What follows the opening fence, such as `console`.
    pub kind: String,
    pub text: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn pages() -> Vec<Page> {
    let mut files = vec![root().join("README.md"), root().join("SECURITY.md")];
    files.extend(files_below(&root().join("docs")));
    files.extend(files_below(&root().join("examples")));
    files.retain(|file| is_page(file));
    files.iter().map(|file| Page::read(file)).collect()
}

pub fn is_page(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let mut prose = String::new();
        let mut blocks = Vec::new();
        let text = fs::read_to_string(path).unwrap();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let Some((indent, kind)) = opening_fence(line) else {
                prose += &format!("{line}\n");
                continue;
            };
            let mut text = String::new();
            for line in lines.by_ref().take_while(|line| line.trim() != "```") {
                text += &format!("{}\n", line.strip_prefix(indent).unwrap_or(line));
            }
            let kind = kind.to_owned();
            blocks.push(Block { kind, text });
        }
        Self {
            name: path.strip_prefix(root()).unwrap().display().to_string(),
            path: path.to_owned(),
            prose,
            blocks,
        }
    }
}

/// The indent and the kind of the block that this line opens.
fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let (indent, kind) = line.split_once("```")?;
    (indent.trim().is_empty() && !kind.contains('`')).then_some((indent, kind))
}
