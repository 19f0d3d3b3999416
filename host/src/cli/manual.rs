//! `guard completions` and `guard man`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap_complete::Shell;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the completion script for a shell
    Completions {
        /// The shell that you use
        shell: Shell,
    },
    /// Print the man page
    Man {
        /// Write it into this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
}

impl Command {
    pub fn run(self, mut guard: clap::Command) -> anyhow::Result<ExitCode> {
        // Gathered first, since `generate` panics when its reader leaves.
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut guard, "guard", &mut text)
            }
            Self::Man { dir: None } => {
                clap_mangen::Man::new(guard.disable_help_subcommand(true)).render(&mut text)?
            }
            Self::Man { dir: Some(folder) } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(guard, &folder))
                .with_context(|| format!("cannot write the man pages into {}", folder.display()))?,
        }
        io::stdout().write_all(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}
