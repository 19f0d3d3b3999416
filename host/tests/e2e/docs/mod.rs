//! Holds every page of the manual to what guard does.
//!
//! A block's kind says how it is tested: `console` is run, `toml` is loaded, and every other `guard`
//! command is parsed. `DOCS=undo cargo test docs::` tests only the pages whose path has that text.

mod files;
mod links;
mod markdown;
mod scenes;
mod sessions;
mod usage;

use markdown::Page;

/// Fails with the faults of all pages at once.
#[track_caller]
fn assert_no_page_has(faults_of: impl Fn(&Page) -> Vec<String>) {
    let wanted = std::env::var("DOCS").unwrap_or_default();
    let mut pages = markdown::pages();
    pages.retain(|page| page.name.contains(&wanted));
    assert!(!pages.is_empty(), "no page has {wanted} in its path");

    let mut report = String::new();
    for page in &pages {
        for fault in faults_of(page) {
            report += &format!("\n{}: {fault}\n", page.name);
        }
    }
    assert!(report.is_empty(), "{report}");
}
