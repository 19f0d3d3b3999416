//! Gemini CLI.

mod dialog;
pub mod hook;
mod switches;
mod transcript;

use anyhow::{Context, ensure};
use serde_json::json;

use self::hook::GEMINI;
use super::dialog::Dialog;
use super::profile::{Headless, OwnFolder, Profile, Start};
use super::wiring::change;
use super::wiring::settings::Settings;

const PROJECT_SETTINGS: &str = ".gemini/settings.json";

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    sends_call_ids: true,
    check_switches: switches::check,
    dialog: Some(Dialog::new(dialog::read)),
    headless: Some(Headless {
        flags: &["--skip-trust", "--approval-mode=yolo"],
        prompt_args: |prompt| vec![format!("--prompt={prompt}")],
        hook_flags,
        settings: None,
    }),
    own_folder: Some(OwnFolder {
        switch_on: |settings| settings["hooksConfig"] = json!({"enabled": true}),
        switch_file: None,
    }),
    transcript: Some(transcript::read_line),
    ..Profile::hook_only(&GEMINI)
};

/// No flag outranks a project's settings, so a project that switches the hook off is refused.
fn hook_flags(start: &Start) -> anyhow::Result<Vec<String>> {
    let file = start.cwd.join(PROJECT_SETTINGS);
    // Gemini reads past a byte that is not UTF-8, so such a file must not count as empty.
    let text = change::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let settings = Settings::parse(&text.unwrap_or_default()).map(|settings| settings.value());
    let config = &settings.unwrap_or_default()["hooksConfig"];
    let is_off =
        config["enabled"] == false || config["disabled"].to_string().contains(" hook gemini");
    ensure!(
        !is_off,
        "{} switches guard's hook off, and Gemini lets nothing overrule it; remove hooksConfig",
        file.display()
    );
    Ok(Vec::new())
}
