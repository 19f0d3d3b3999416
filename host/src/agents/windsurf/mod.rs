//! Windsurf.

pub mod hook;

use super::profile::Profile;

pub static PROFILE: Profile = Profile::hook_only(&hook::WINDSURF);
