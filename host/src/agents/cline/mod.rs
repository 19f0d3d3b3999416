//! Cline.

pub mod hook;
pub mod turn;

use super::profile::{EarlierScript, Profile};

pub static PROFILE: Profile = Profile {
    earlier_scripts: &[EarlierScript {
        text: |line| format!("{}{line}\n", hook::SCRIPT_HEAD),
        fault: "Cline's CLI has each call judged twice and shows no reason for a denial",
    }],
    ..Profile::hook_only(&hook::CLINE)
};
