//! Goose. Its hooks belong to plugins, and any folder in `~/.agents/plugins` is a plugin.

pub mod hook;

use super::profile::Profile;
use super::switches::{Switches, load};
use super::wiring::change;

const PLUGIN: &str = ".agents/plugins/guard";

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    check_switches,
    ..Profile::hook_only(&hook::GOOSE)
};

fn check_switches(switches: &mut Switches) {
    let projects = [
        ".config/goose/settings.json",
        ".config/goose/settings.local.json",
    ];
    for file in switches.files(&["settings.json"], &projects) {
        if let Some(names) = load(&file)["disabledPlugins"].as_array()
            && names.iter().any(|name| name == "guard")
        {
            let cause = format!("{} lists guard in disabledPlugins", file.display());
            switches.report(cause, "Take it off that list.");
        }
    }
    for file in switches.files(&["config.yaml"], &[]) {
        if disables_plugin(&change::read(&file).ok().flatten().unwrap_or_default()) {
            let cause = format!(
                "{} sets enabled to false for guard's plugin",
                file.display()
            );
            switches.report(cause, "Set it to true.");
        }
    }
    for folder in switches.files(&[], &[PLUGIN]) {
        if folder.is_dir() && folder != switches.machine.home.join(PLUGIN) {
            let cause = format!(
                "{} takes the place of your plugin of that name",
                folder.display()
            );
            switches.report(cause, "Rename that folder.");
        }
    }
    if switches.machine.var("GOOSE_PATH_ROOT").is_some() {
        let cause = "GOOSE_PATH_ROOT makes it load its plugins from another folder";
        switches.report(cause.to_owned(), "Unset that variable.");
    }
}

/// Goose lists each plugin under its path, with `enabled` as the only key.
fn disables_plugin(config: &str) -> bool {
    config.split(PLUGIN).skip(1).any(|rest| {
        let mut words = rest
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty());
        words.next() == Some("enabled") && words.next() == Some("false")
    })
}
