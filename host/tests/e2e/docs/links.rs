//! Every link within the repository leads to a file, and to a heading if it names one.

use regex::Regex;

use super::assert_no_page_has;
use super::markdown::{Page, is_page, pages, root};

#[test]
fn every_link_leads_somewhere() {
    assert_no_page_has(|page| {
        let mut broken = links(page);
        broken.retain(|link| !link.starts_with("https://") && !leads_somewhere(page, link));
        broken
    });
}

#[test]
fn the_readme_links_to_every_page() {
    let linked = links(&Page::read(&root().join("README.md")));
    for page in pages() {
        let is_manual = page.name.starts_with("docs/");
        assert!(!is_manual || linked.contains(&page.name), "{}", page.name);
    }
}

fn links(page: &Page) -> Vec<String> {
    let link = Regex::new(r"\]\(([^)\s]+)\)").unwrap();
    let found = link.captures_iter(&page.prose);
    found.map(|found| found[1].to_owned()).collect()
}

fn leads_somewhere(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.path.clone(),
        _ => page.path.with_file_name(file),
    };
    if anchor.is_empty() || !target.exists() || !is_page(&target) {
        return target.exists();
    }
    let prose = Page::read(&target).prose;
    let mut headings = prose.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| anchor_of(heading) == anchor)
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let mut anchor = heading.trim_start_matches(['#', ' ']).to_lowercase();
    anchor.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
    anchor.replace(' ', "-")
}
