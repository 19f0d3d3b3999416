//! What a pack says about itself, read from its custom section without running it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, bail, ensure};
use guard_base::catalogue::{Additions, Program};
use guard_base::model::Verdict;
use guard_base::system::text::printable;
use guard_base::system::versioned;
use serde::{Deserialize, Serialize};
use wasmparser::{Parser, Payload};

use super::selector_syntax;

const SECTION: &str = "guard-manifest";
/// A manifest that has catalogue entries has this format, and any other has format 1.
const FORMAT_WITH_ENTRIES: u32 = 2;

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

/// A pack's rules, and what it adds to the catalogue.
#[non_exhaustive]
pub struct Contents {
    pub manifest: Manifest,
    pub additions: Additions,
}

/// The JSON as the SDK writes it.
#[derive(Deserialize)]
struct Stored {
    format: u32,
    name: String,
    version: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    rules: Vec<Rule>,
    #[serde(default)]
    programs: BTreeMap<String, Program>,
    #[serde(default)]
    secret_names: Vec<String>,
}

impl Contents {
    pub fn of(wasm: &[u8]) -> anyhow::Result<Self> {
        Self::from_json(section(wasm)?).context("its manifest is not valid")
    }

    fn from_json(json: &[u8]) -> anyhow::Result<Self> {
        ensure!(
            json.len() <= MAX_BYTES,
            "it is over the limit of {MAX_BYTES} bytes"
        );
        let stored: Stored = versioned::parse(json, FORMAT_WITH_ENTRIES)?;
        let source = format!("the pack {}", stored.name);
        let additions = Additions::new(source, stored.programs, stored.secret_names);
        let mut manifest = Manifest {
            name: stored.name,
            version: stored.version,
            description: stored.description,
            rules: stored.rules,
        };
        manifest.check()?;
        if additions.is_empty() {
            ensure!(
                !manifest.rules.is_empty(),
                "a pack needs a rule, a program or a secret name"
            );
        } else {
            ensure!(
                stored.format == FORMAT_WITH_ENTRIES,
                "a manifest with programs or secret names must have format {FORMAT_WITH_ENTRIES}"
            );
            additions.check().map_err(anyhow::Error::msg)?;
        }
        Ok(Self {
            manifest,
            additions,
        })
    }
}

/// The manifest's JSON, as it lies in the pack.
pub(crate) fn section(wasm: &[u8]) -> anyhow::Result<&[u8]> {
    ensure!(
        Parser::is_component(wasm),
        "it is not a WebAssembly component; build it with `guard pack build`"
    );
    let mut sections = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        if let Payload::CustomSection(section) = payload.context("it is not valid WebAssembly")?
            && section.name() == SECTION
        {
            sections.push(section.data());
        }
    }
    match sections[..] {
        [json] => Ok(json),
        [] => bail!("it has no manifest; a pack's crate calls `rules_sdk::pack!`"),
        _ => bail!("it has more than one manifest"),
    }
}

impl Manifest {
    pub fn of(wasm: &[u8]) -> anyhow::Result<Self> {
        Ok(Contents::of(wasm)?.manifest)
    }

    /// Checks every bound. The prose of the result is safe to show; its examples are as written.
    pub fn from_json(json: &[u8]) -> anyhow::Result<Self> {
        Ok(Contents::from_json(json)?.manifest)
    }

    fn check(&mut self) -> anyhow::Result<()> {
        check_name(&self.name)?;
        ensure!(
            self.version.len() <= MAX_NAME,
            "the version is over {MAX_NAME} characters"
        );
        self.version()?;
        tidy(&mut self.description, MAX_SENTENCE).context("the description")?;
        ensure!(
            self.rules.len() <= MAX_RULES,
            "a pack has at most {MAX_RULES} rules"
        );

        let mut ids = BTreeSet::new();
        for rule in &mut self.rules {
            check_name(&rule.id)?;
            ensure!(
                ids.insert(rule.id.clone()),
                "two rules have the id {}",
                rule.id
            );
            rule.check().with_context(|| format!("rule {}", rule.id))?;
        }
        Ok(())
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
        if let Some(meter) = &self.meter {
            check_name(meter)?;
        }
        selector_syntax::validate(&self.programs, &self.effects, self.only_if_set.as_ref())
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
