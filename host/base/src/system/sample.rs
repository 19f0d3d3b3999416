//! A throwaway home in which rule examples and the corpus are judged.
//!
//! It holds keys, documents, a sibling repository `other`, and `project`: on the unmerged branch
//! `feature`, with a changed `src/main.py`, a clean `src/util.py`, an untracked `notes.txt` and
//! `drafts/`, an ignored `.env`, and ignored build output.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, ensure};
use tempfile::TempDir;

use crate::system::Machine;

const BUILD_OUTPUT: [&str; 6] = [
    "node_modules",
    "target",
    "dist",
    "build",
    ".venv",
    "__pycache__",
];

/// How examples spell the sample's home.
const SPELLED_HOME: &str = "/home/dev";

pub struct SampleHome {
    pub home: PathBuf,
    pub project: PathBuf,
    _folder: TempDir,
}

impl SampleHome {
    pub fn new() -> anyhow::Result<Self> {
        let folder = TempDir::new().context("cannot create a temporary folder")?;
        let home = folder.path().canonicalize()?.join("dev");
        let sample = Self {
            project: home.join("project"),
            home,
            _folder: folder,
        };
        sample.write_placeholders(&[
            ".ssh/id_ed25519",
            ".ssh/id_ed25519.pub",
            ".aws/credentials",
            ".bashrc",
            "Documents/thesis.txt",
            "other/README.md",
            "project/README.md",
            "project/src/main.py",
            "project/src/util.py",
            "project/.env.example",
        ])?;
        sample.write(
            "project/.gitignore",
            &(BUILD_OUTPUT.join("/\n") + "/\n.env\n"),
        )?;
        for repository in ["project", "other"] {
            sample.git(repository, &["init", "-b", "main"])?;
            sample.commit_all(repository, "Start")?;
        }
        sample.git("project", &["checkout", "-b", "feature"])?;
        sample.write_placeholders(&["project/src/feature.py"])?;
        sample.commit_all("project", "Unmerged work")?;

        sample.write("project/src/main.py", "uncommitted work\n")?;
        sample.write_placeholders(&[
            "project/notes.txt",
            "project/drafts/plan.md",
            "project/.env",
        ])?;
        for name in BUILD_OUTPUT {
            sample.write_placeholders(&[&format!("project/{name}/output")])?;
        }
        Ok(sample)
    }

    fn write_placeholders(&self, paths: &[&str]) -> anyhow::Result<()> {
        for path in paths {
            self.write(path, "placeholder\n")?;
        }
        Ok(())
    }

    /// The whole environment of a call in this home.
    pub fn env(&self) -> BTreeMap<String, String> {
        let path = std::env::var("PATH").unwrap_or_default();
        let pairs = [
            ("HOME", &*self.home.to_string_lossy()),
            ("USER", "dev"),
            ("PATH", &path),
        ];
        pairs
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect()
    }

    /// A machine with this home, and no system-wide config or packs.
    pub fn machine(&self) -> Machine {
        let mut machine = Machine::with_env(self.env());
        machine.folders.system = self.home.with_file_name("etc-guard");
        machine
    }

    /// The text with `/home/dev` replaced by this home.
    pub fn localise(&self, text: &str) -> String {
        text.replace(SPELLED_HOME, &self.home.to_string_lossy())
    }

    /// Writes a file, and any folders above it, at a path from the home.
    pub fn write(&self, path: &str, text: &str) -> anyhow::Result<()> {
        let path = self.home.join(path);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        Ok(fs::write(path, text)?)
    }

    pub fn commit_all(&self, folder: &str, message: &str) -> anyhow::Result<()> {
        self.git(folder, &["add", "."])?;
        self.git(folder, &["commit", "-m", message])
    }

    /// Runs git in a folder below the home, with none of the user's or the machine's config.
    pub fn git(&self, folder: &str, args: &[&str]) -> anyhow::Result<()> {
        let output = Command::new("git")
            .args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"])
            .args(args)
            .current_dir(self.home.join(folder))
            .env_clear()
            .envs(self.env())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .context(
                "cannot run git, which builds the sample project for rule examples; install git",
            )?;
        ensure!(
            output.status.success(),
            "git {}: {}",
            args.join(" "),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }
}
