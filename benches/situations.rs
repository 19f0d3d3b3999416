//! Sample homes that ask more of guard than the plain one.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use guard::system::SampleHome;

const PACK: &[u8] = include_bytes!("../host/tests/frozen/1.0.0/frozen.wasm");

/// The PATH holds only stand-ins, so that no shim can reach a real program.
pub fn env(sample: &SampleHome) -> BTreeMap<String, String> {
    let mut env = sample.env();
    env.insert(
        "PATH".to_owned(),
        sample.home.join("stand-ins").display().to_string(),
    );
    env
}

fn run(
    guard: &Path,
    sample: &SampleHome,
    env: BTreeMap<String, String>,
    args: &[&str],
) -> anyhow::Result<()> {
    let output = Command::new(guard)
        .args(args)
        .current_dir(&sample.home)
        .env_clear()
        .envs(env)
        .output()?;
    ensure!(
        output.status.success(),
        "guard {args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// `~/shims` stands before copies of `true`.
pub fn with_shims(guard: &Path) -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    fs::create_dir(sample.home.join("stand-ins"))?;
    for name in ["git", "rm"] {
        fs::copy("/usr/bin/true", sample.home.join("stand-ins").join(name))?;
    }
    run(
        guard,
        &sample,
        env(&sample),
        &["shim", "install", "--dir", "shims"],
    )?;
    Ok(sample)
}

pub fn with_twenty_packs(guard: &Path) -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    let run = |args: &[&str]| run(guard, &sample, sample.env(), args);
    run(&["pack", "keygen", "bench-key"])?;
    run(&["key", "add", "bench", "bench-key.pub"])?;
    for number in 10..30 {
        let name = format!("pack{number}");
        let file = format!("{name}.wasm");
        fs::write(sample.home.join(&file), renamed(&name))?;
        run(&["pack", "sign", &file, "--key", "bench-key"])?;
        run(&["pack", "install", &file])?;
    }
    Ok(sample)
}

/// The example company's rules and a pack, synced as a bundle.
pub fn with_a_bundle(guard: &Path) -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    let run = |args: &[&str]| run(guard, &sample, sample.env(), args);
    sample.write(
        "config.toml",
        include_str!("../examples/company/config.toml"),
    )?;
    sample.write(
        "bundle.toml",
        "name = 'acme'\nversion = 1\npacks = ['frozen.wasm']",
    )?;
    fs::write(sample.home.join("frozen.wasm"), PACK)?;
    run(&["pack", "keygen", "bench-key"])?;
    run(&["bundle", "build", "--key", "bench-key"])?;
    run(&["sync", "acme.bundle", "--key", "bench-key.pub"])?;
    Ok(sample)
}

/// The frozen test pack under another name of the same length.
fn renamed(name: &str) -> Vec<u8> {
    let mut wasm = PACK.to_vec();
    for start in (0..PACK.len()).filter(|&start| PACK[start..].starts_with(b"\"frozen\"")) {
        wasm[start + 1..][..name.len()].copy_from_slice(name.as_bytes());
    }
    wasm
}

pub fn with_a_hundred_patterns() -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    let patterns: String = (0..100)
        .map(|number| format!("'(?i)drop\\s+table\\s+t{number}\\b',\n"))
        .collect();
    sample.write(
        ".config/guard/config.toml",
        &format!("danger_patterns = [\n{patterns}]\n"),
    )?;
    Ok(sample)
}

/// The project gains 100,000 committed files under `many`.
pub fn with_a_large_repository() -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    for number in 0..100_000 {
        sample.write(
            &format!("project/many/{}/{number}.txt", number / 100),
            "text\n",
        )?;
    }
    sample.git("project", &["add", "many"])?;
    sample.git("project", &["commit", "-q", "-m", "Many files"])?;
    Ok(sample)
}

/// The project gains a `Makefile` of 300 lines, and four scripts of 1,000 lines each.
/// The functions of `long.py` only print, so guard need not parse them; those of `deleting.py` all matter.
/// All end in a delete that guard objects to, which shows that it has read that far.
pub fn with_long_scripts() -> anyhow::Result<SampleHome> {
    let sample = SampleHome::new()?;
    let mut makefile = "OUT ?= build\nSOURCES := $(wildcard src/*.py)\n".to_owned();
    for number in 0..59 {
        makefile.push_str(&format!(
            "FLAGS_{number} = --level {number} $(addprefix --file=,$(SOURCES))\n\
             .PHONY: step{number}\n\
             step{number}:\n\t@mkdir -p $(OUT)/$@\n\tlinter $(FLAGS_{number})\n"
        ));
    }
    makefile.push_str("release: step1 step2 step3 step4 step5\n\trm -rf $(OUT)/* drafts\n");
    sample.write("project/Makefile", &makefile)?;

    let (mut shell, mut python) = (String::new(), "import os, shutil\n".to_owned());
    let mut javascript = "const fs = require('fs');\nconst path = require('path');\n".to_owned();
    for number in 0..100 {
        shell.push_str(&format!(
            "# Step {number}.\n\
             step{number}() {{\n  local out=\"build/$1\"\n  if [ -d \"$out\" ]; then\n    \
             echo \"checking $out\"\n  fi\n  linter --level {number} \"$out\"\n}}\n\
             step{number} part{number}\n\n"
        ));
        python.push_str(&format!(
            "# Step {number}.\n\
             def step{number}(name):\n    out = os.path.join('build', name)\n    \
             if os.path.isdir(out):\n        print('checking', out)\n    \
             sizes = [len(part) for part in out.split('/')]\n    return sum(sizes) + {number}\n\n\
             step{number}('part{number}')\n\n"
        ));
        javascript.push_str(&format!(
            "// Step {number}.\n\
             function step{number}(name) {{\n  const out = path.join('build', name);\n  \
             if (fs.existsSync(out)) {{\n    console.log('checking', out);\n  }}\n  \
             return out.split('/').length + {number};\n}}\n\
             step{number}('part{number}');\n\n"
        ));
    }
    python.push_str("shutil.rmtree('drafts')\n");
    javascript.push_str("fs.rmSync('drafts', { recursive: true });\n");
    let deleting = python.replace("print('checking', out)", "shutil.rmtree(out)");
    sample.write("project/long.sh", &(shell + "rm -rf drafts\n"))?;
    sample.write("project/long.py", &python)?;
    sample.write("project/deleting.py", &deleting)?;
    sample.write("project/long.js", &javascript)?;
    Ok(sample)
}
