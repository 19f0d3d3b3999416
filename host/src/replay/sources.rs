//! Which files a replay reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use walkdir::WalkDir;

use crate::agents::{Agent, transcript};
use crate::audit::Log;
use crate::system::Machine;

/// The transcripts that these agents, files and folders stand for, each once. No source means every agent.
pub fn find_files(sources: &[PathBuf], machine: &Machine) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = BTreeSet::new();
    if sources.is_empty() {
        for agent in transcript::agents() {
            files.extend(of_agent(agent, machine));
        }
    }
    for source in sources {
        if let Some(agent) = transcript::agents().find(|agent| source.as_os_str() == agent.name) {
            files.extend(of_agent(agent, machine));
        } else if source.exists() {
            files.extend(at_path(source)?);
        } else {
            let names: Vec<_> = transcript::agents().map(|agent| agent.name).collect();
            bail!(
                "{} is no file, nor an agent whose transcripts guard reads ({}); `--log` replays guard's own log",
                source.display(),
                names.join(", ")
            );
        }
    }
    Ok(files.into_iter().collect())
}

pub fn log_files(machine: &Machine) -> Vec<PathBuf> {
    let log = Log::new(machine);
    log.parts_newest_first()
        .filter(|part| part.exists())
        .collect()
}

fn of_agent(agent: &Agent, machine: &Machine) -> Vec<PathBuf> {
    [
        agent.transcripts(machine),
        agent.compressed_transcripts(machine),
    ]
    .concat()
}

fn at_path(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let path = path.canonicalize().with_context(cannot_read)?;
    if !path.is_dir() {
        return Ok(vec![path]);
    }
    let mut files = Vec::new();
    for entry in WalkDir::new(&path) {
        let entry = entry.with_context(cannot_read)?;
        let name = entry.file_name().to_string_lossy();
        if name.ends_with(".jsonl") || name.ends_with(".jsonl.zst") {
            files.push(entry.path().to_owned());
        }
    }
    Ok(files)
}
