//! What a pack says about itself, read from its custom section without running it.

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use guard_base::model::Verdict;
use guard_base::system::text::printable;
use serde::{Deserialize, Serialize};
use wasmparser::{Parser, Payload};

use super::selectors;

const SECTION: &str = "guard-manifest";
const FORMAT: u32 = 1;

const MAX_BYTES: usize = 512 << 10;
const MAX_RULES: usize = 200;
const MAX_NAME: usize = 64;
const MAX_SENTENCE: usize = 500;
const MAX_DOC: usize = 2000;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    pub rules: Vec<Rule>,
}

/// The SDK's `Rule` explains each field.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub doc: String,
    pub message: String,
    pub safer: String,
    pub programs: Vec<String>,
    pub effects: Vec<String>,
    #[serde(default)]
    pub only_unattended: bool,
    pub only_if_set: Option<String>,
    pub meter: Option<String>,
    pub fires: Vec<String>,
    pub passes: Vec<String>,
    pub example_settings: Option<String>,
}

impl Manifest {
    pub fn of(wasm: &[u8]) -> anyhow::Result<Self> {
        ensure!(
            Parser::is_component(wasm),
            "it is not a WebAssembly component; build it with `guard pack build`"
        );
        let mut sections = Vec::new();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload.context("it is not valid WebAssembly")? {
                Payload::CustomSection(section) if section.name() == SECTION => {
                    sections.push(section.data())
                }
                _ => {}
            }
        }
        match sections[..] {
            [json] => Self::from_json(json).context("its manifest is not valid"),
            [] => bail!("it has no manifest; a pack's crate calls `rules_sdk::pack!`"),
            _ => bail!("it has more than one manifest"),
        }
    }

    /// Checks every bound. The prose of the result is safe to show; its examples are as written.
    pub fn from_json(json: &[u8]) -> anyhow::Result<Self> {
        ensure!(
            json.len() <= MAX_BYTES,
            "it is over the limit of {MAX_BYTES} bytes"
        );
        let mut manifest: Self = super::versioned::parse(json, FORMAT)?;
        check_name(&manifest.name)?;
        ensure!(
            manifest.version.len() <= MAX_NAME,
            "the version is over {MAX_NAME} characters"
        );
        manifest.version()?;
        tidy(&mut manifest.description, MAX_SENTENCE).context("the description")?;
        ensure!(
            (1..=MAX_RULES).contains(&manifest.rules.len()),
            "a pack has from 1 to {MAX_RULES} rules"
        );

        let mut ids = BTreeSet::new();
        for rule in &mut manifest.rules {
            check_name(&rule.id)?;
            ensure!(
                ids.insert(rule.id.clone()),
                "two rules have the id {}",
                rule.id
            );
            rule.check().with_context(|| format!("rule {}", rule.id))?;
        }
        Ok(manifest)
    }

    pub fn version(&self) -> anyhow::Result<semver::Version> {
        self.version
            .parse()
            .context("the version is not of the form 1.2.3")
    }

    /// The id that findings and config know the rule by.
    pub fn full_id(&self, rule: &Rule) -> String {
        format!("{}/{}", self.name, rule.id)
    }
}

impl Rule {
    fn check(&mut self) -> anyhow::Result<()> {
        ensure!(self.verdict > Verdict::Allow, "a rule cannot allow");
        ensure!(
            !self.fires.is_empty() && !self.passes.is_empty(),
            "it needs examples that fire and that pass"
        );
        tidy(&mut self.doc, MAX_DOC).context("its doc")?;
        tidy(&mut self.message, MAX_SENTENCE).context("its message")?;
        tidy(&mut self.safer, MAX_SENTENCE).context("its safer way")?;
        self.meter.as_deref().map(check_name).transpose()?;
        selectors::validate(self)
    }
}

/// Names become file names, rule ids and config keys, so they are plain.
pub fn check_name(name: &str) -> anyhow::Result<()> {
    let is_plain =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    ensure!(
        name.len() <= MAX_NAME
            && name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.bytes().all(is_plain),
        "\"{}\" is not a usable name: start with a letter, and use up to {MAX_NAME} of a-z, 0-9, - and _",
        printable(name, MAX_NAME)
    );
    Ok(())
}

/// Makes prose one printable line.
fn tidy(text: &mut String, limit: usize) -> anyhow::Result<()> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(
        line.chars().count() <= limit,
        "it is over the limit of {limit} characters"
    );
    *text = printable(&line, limit);
    Ok(())
}
