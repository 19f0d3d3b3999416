//! Cursor.

pub mod hook;

use super::profile::Profile;

pub static PROFILE: Profile = Profile {
    earlier_matchers: &["^(Read|Write|Edit|StrReplace|Delete|Grep|WebFetch)$"],
    ..Profile::hook_only(&hook::CURSOR)
};
