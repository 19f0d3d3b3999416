//! Amp.

pub mod hook;

use super::profile::Profile;

pub static PROFILE: Profile = Profile {
    after_tool: Some(hook::AFTER_TOOL),
    ..Profile::hook_only(&hook::AMP)
};
