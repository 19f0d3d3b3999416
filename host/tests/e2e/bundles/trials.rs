//! A bundle that tries a rule in shadow and requires its pack by publisher, as the log shows it.

use guard::model::Verdict::Allow;

use super::Company;
use crate::policy::{hook, json_lines};

#[test]
fn a_trial_outlasts_a_new_version_and_each_version_has_its_digest() {
    let config = "locked = true\nrules.widgets = 'shadow'\n\
        require.widgets = { publisher = 'acme', version = '>=1' }";
    let company = Company::new();
    for version in [1, 2] {
        // Only the bundle's own version changes.
        company.write(1, "");
        let description = format!("name = 'acme'\nversion = {version}\npacks = ['widgets.wasm']");
        company.put("bundle.toml", description);
        company.put("config.toml", config);
        company.build("first");
        company.join();
        assert_eq!(
            hook(&company.world, "claude", "widget a"),
            (Allow, String::new())
        );
    }
    let records = json_lines(&company.world, &["log", "--json", "--rule", "widgets"]);
    assert_eq!(records[1]["shadow"][0]["verdict"], "deny");
    assert_ne!(records[0]["policy"], records[1]["policy"]);
}
