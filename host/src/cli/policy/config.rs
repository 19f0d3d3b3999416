//! `guard config`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::{import, project_here, show, shown_path};

use crate::policy::{FullPolicy, Layer, Origin, PROJECT_FILE, config_path, file, trust};
use crate::system::{Machine, store};

const TEMPLATE: &str = include_str!("template.toml");

#[derive(clap::Subcommand)]
pub enum Config {
    /// Show each value in force and where it came from, and what was ignored
    Show {
        /// Print it as JSON
        #[arg(long)]
        json: bool,
    },
    /// Find mistakes, and settings that do nothing
    ///
    /// Exits with 1 if a file is broken, or requires a pack that is missing.
    Check {
        /// Check this file instead, as if it were yours
        file: Option<PathBuf>,
    },
    /// Write a commented config file, unless there is one
    Init {
        /// Write the project's file instead of yours
        #[arg(long)]
        project: bool,
    },
    /// Let this project's config make guard less strict, until the file changes
    Trust {
        /// Take the trust back
        #[arg(long)]
        revoke: bool,
    },
    Import(import::Import),
    /// Print where the config files are looked for
    Path,
    /// Print the JSON Schema of a config file, for editors
    Schema,
}

impl Config {
    pub fn run(self, out: &mut impl Write, machine: &Machine) -> anyhow::Result<ExitCode> {
        let project = &project_here(machine)?;
        let path = |origin| config_path(origin, machine, project);
        match self {
            Self::Show { json } => {
                return show::show(
                    out,
                    &FullPolicy::load_for_watcher(machine, project),
                    machine,
                    json,
                );
            }
            Self::Check { file: None } => {
                name_stray_files(out, project)?;
                return show::check(out, &FullPolicy::load(machine, project, false), machine);
            }
            Self::Check { file: Some(file) } => {
                return show::check(out, &FullPolicy::of_file(&file, machine, project), machine);
            }
            Self::Init { project: true } => init(out, &path(Origin::Project))?,
            Self::Init { project: false } => init(out, &path(Origin::User))?,
            Self::Trust { revoke: false } => grant_trust(out, &path(Origin::Project), machine)?,
            Self::Trust { revoke: true } => {
                ensure!(
                    trust::revoke(machine, &path(Origin::Project))?,
                    "this project's config was not trusted"
                );
                writeln!(
                    out,
                    "{} can only tighten again.",
                    shown_path(&path(Origin::Project))
                )?;
            }
            Self::Import(command) => command.run(out, machine, project)?,
            Self::Path => {
                for origin in [Origin::System, Origin::User, Origin::Project] {
                    writeln!(
                        out,
                        "{:8} {}",
                        origin.to_string(),
                        shown_path(&path(origin))
                    )?;
                }
            }
            Self::Schema => writeln!(out, "{}", serde_json::to_string_pretty(&file::schema())?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn name_stray_files(out: &mut impl Write, project: &Path) -> std::io::Result<()> {
    let cwd = std::env::current_dir()?;
    for folder in cwd.ancestors().take_while(|folder| *folder != project) {
        let file = folder.join(PROJECT_FILE);
        if file.exists() {
            writeln!(
                out,
                "ignored: {}: a project's file belongs in its root, {}",
                shown_path(&file),
                shown_path(project)
            )?;
        }
    }
    Ok(())
}

fn init(out: &mut impl Write, path: &Path) -> anyhow::Result<()> {
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists already; edit it, or move it away first",
        path.display()
    );
    store::write_atomically(path, TEMPLATE.as_bytes(), 0o644)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(out, "Wrote {}", shown_path(path))?)
}

fn grant_trust(out: &mut impl Write, path: &Path, machine: &Machine) -> anyhow::Result<()> {
    let layer = Layer::read(Origin::Project, path, machine)?;
    let layer = layer.with_context(|| format!("there is no {} to trust", path.display()))?;
    trust::grant(machine, &layer)?;
    for line in layer.text.lines() {
        writeln!(out, "  | {}", super::shown(line))?;
    }
    Ok(writeln!(
        out,
        "Trusted {} until it changes. To undo: guard config trust --revoke",
        shown_path(path)
    )?)
}
