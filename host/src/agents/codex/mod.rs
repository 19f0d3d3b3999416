//! Codex CLI.

mod dialog;
pub mod hook;
mod transcript;
pub mod trust;

use std::path::Path;

use super::dialog::Dialog;
use super::profile::{Headless, OwnFolder, Profile, Trust};
use super::switches::Switches;

pub static PROFILE: Profile = Profile {
    agent: &hook::CODEX,
    after_tool: Some(super::claude::hook::POST_TOOL_USE),
    sends_call_ids: true,
    trust: Some(Trust {
        on_connect: trust::on_connect,
        on_disconnect: trust::on_disconnect,
        covers_after_tool: trust::covers_after_tool,
    }),
    check_switches,
    dialog: Some(Dialog::new(dialog::read)),
    headless: Some(Headless {
        flags: &[
            "exec",
            "--ephemeral",
            "--skip-git-repo-check",
            "--dangerously-bypass-approvals-and-sandbox",
        ],
        prompt_args: |prompt| vec!["--".to_owned(), prompt],
        hook_flags: |_| Ok(vec!["--enable".to_owned(), "hooks".to_owned()]),
        settings: None,
    }),
    own_folder: Some(OwnFolder {
        switch_on: |_| {},
        switch_file: Some(trusting_config),
    }),
    transcript: Some(transcript::read_line),
    earlier_scripts: &[],
    earlier_matchers: &[],
};

fn check_switches(switches: &mut Switches) {
    let configs = switches.layers(&["config.toml"], &[".codex/config.toml"]);
    switches.forbid_outcome("/features/hooks", false, &configs);
    // A managed hook needs no record of trust.
    if switches.has_managed_hook {
        return;
    }
    let managed = switches.managed.clone();
    switches.forbid_outcome("/allow_managed_hooks_only", true, &managed);
    let Some((file, text)) = switches.hook_file() else {
        return;
    };
    if let Some(record) = trust::Record::for_text(&file, &text)
        && !record.is_stored(switches.machine)
    {
        let cause = format!(
            "{} records no trust in it as it now stands",
            trust::config_file(switches.machine).display()
        );
        switches.report(cause, trust::CURE);
    }
    switches.require_plain_json(&file, &text);
}

fn trusting_config(users_text: &str, hook_file: &Path, hook_text: &str) -> anyhow::Result<String> {
    let mut config = trust::parse(users_text)?;
    for record in trust::Record::all_for_text(hook_file, hook_text) {
        record.add_to(&mut config)?;
    }
    // A login shell would drop the shims from the PATH.
    config["allow_login_shell"] = toml_edit::value(false);
    Ok(config.to_string())
}
