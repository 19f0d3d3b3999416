//! The policy before any file has had its say.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use strum::VariantArray;

use crate::policy::{Egress, Interval, Level, Origin, Policy, Setting, Switch, Watch};

pub const ITERATIONS: u32 = 500;
const STRICT_ITERATIONS: u32 = 200;

pub(super) fn defaults(project: &Path, strict: Setting<bool>) -> Policy {
    let origin = if strict.value {
        Origin::StrictMode
    } else {
        Origin::Default
    };
    let switch = Setting {
        value: strict.value,
        origin,
        locked: false,
    };
    let iterations = if strict.value {
        STRICT_ITERATIONS
    } else {
        ITERATIONS
    };
    Policy {
        project: project.to_owned(),
        strict,
        levels: Vec::new(),
        scratch: Setting::by_default(Vec::new()),
        protected: Vec::new(),
        danger_patterns: Vec::new(),
        custom_rules: Vec::new(),
        mcp_classes: Vec::new(),

        pack_settings: Vec::new(),
        required_packs: Vec::new(),
        switches: Switch::VARIANTS
            .iter()
            .map(|&name| (name, switch.clone()))
            .collect(),
        hard_max_iterations: Setting {
            value: iterations,
            origin,
            locked: false,
        },
        trusted_cli_dirs: Setting::by_default(None),
        egress: Egress {
            allow: Setting::by_default(None),
            deny: Vec::new(),
            unlisted: Setting::by_default(Level::Allow),
        },
        budgets: BTreeMap::new(),
        watch: Watch {
            interval: Setting::by_default(Interval(Duration::from_secs(1))),
            session: Setting::by_default(None),
            lines: Setting::by_default(30),
            block_danger: Setting::by_default(true),
            max_per_minute: Setting::by_default(30),
            patterns: Vec::new(),
            notify: Setting::by_default(false),
            sound: Setting::by_default(true),
            title: Setting::by_default("guard".to_owned()),
            stats: Setting::by_default(false),
            log_file: Setting::by_default(None),
        },
        files: Vec::new(),
        ignored: Vec::new(),
        faults: Vec::new(),
    }
}
