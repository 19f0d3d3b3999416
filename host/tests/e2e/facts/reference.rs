//! `docs/facts.md` lists every fact.

use std::{env, fs};

use guard::model::Fact;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/facts.md");
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test fact_reference";

/// The table follows this, and runs to the end of the page.
const TABLE_HEAD: &str = "| Fact | Of | Value |\n|---|---|---|\n";

#[test]
fn the_fact_reference_is_current() {
    let written = fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = written.split_once(TABLE_HEAD).unwrap();
    let mut page = format!("{introduction}{TABLE_HEAD}");
    for fact in Fact::ALL {
        let doc = fact.doc().strip_prefix("Of ");
        let Some((subject, value)) = doc.and_then(|doc| doc.split_once(": ")) else {
            panic!("the doc comment of {fact:?} must read \"Of a ...: ...\"");
        };
        page += &format!("| `{}` | {subject} | {value} |\n", fact.name());
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PAGE).unwrap() == page,
        "docs/facts.md is stale; run `{REGENERATE}`"
    );
}
