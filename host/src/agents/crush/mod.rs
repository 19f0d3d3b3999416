//! Charm's Crush.

pub mod hook;

use std::path::Path;

use self::hook::CRUSH;
use super::profile::Profile;
use super::switches::Switches;

pub static PROFILE: Profile = Profile {
    check_switches,
    ..Profile::hook_only(&CRUSH)
};

fn check_switches(switches: &mut Switches) {
    let machine = switches.machine;
    if let Some(folder) = machine.var("CRUSH_GLOBAL_CONFIG")
        && Path::new(folder) != (CRUSH.folder)(machine)
    {
        let cause = "CRUSH_GLOBAL_CONFIG makes it read its settings from another folder";
        switches.report(cause.to_owned(), "Unset that variable.");
    }
}
