//! Where a bundle stands among the config files, and what an agent can do to it.

use std::fs;

use guard::model::Verdict;
use guard::packs::Scope;
use guard::packs::bundle::Opened;
use guard::packs::bundle::signing;

use super::Company;
use crate::packs::publisher::succeeds;
use crate::support::GUARD;

const DENIED: &str = "[rules]\n'git/reset-hard' = 'deny'";
const LOCKED: &str = "locked = true\n[rules]\n'git/reset-hard' = 'deny'";
const OFF: &str = "[rules]\ngit = 'off'\ndestructive = 'off'";
const LOCKED_OFF: &str = "locked = true\n[rules]\n'git/reset-hard' = 'off'\ndestructive = 'off'";

impl Company {
    /// The binary's `--system` is the real `/etc`, so this does the last step of a sync by itself.
    fn put_in_force(&self, scope: Scope, config: &str) {
        self.write(1, "");
        self.put("config.toml", config);
        self.build("first");
        let file = signing::read(&self.world.project.join("acme.bundle")).unwrap();
        let signature = signing::signatures(&file).unwrap().remove(0);
        let bundle = Opened::new(file.content, signature).unwrap();
        bundle.put_in_force(&self.world.machine(), scope).unwrap();
    }

    fn write_own_config(&self, text: &str) {
        self.world.write(".config/guard/config.toml", text).unwrap();
    }

    #[track_caller]
    fn assert_reset(&self, verdict: Verdict) {
        self.world.assert_verdict(verdict, "git reset --hard");
    }
}

#[test]
fn a_user_can_relax_a_bundle_unless_it_locks() {
    for scope in Scope::ALL {
        let company = Company::new();
        company.put_in_force(scope, DENIED);
        company.assert_reset(Verdict::Deny);
        company.write_own_config(OFF);
        company.assert_reset(Verdict::Allow);
        company.put_in_force(scope, LOCKED);
        company.assert_reset(Verdict::Deny);
    }
}

#[test]
fn no_bundle_lifts_an_earlier_lock_or_the_floor() {
    let company = Company::new();
    company.put_in_force(Scope::User, LOCKED_OFF);
    company.assert_reset(Verdict::Allow);
    company.put_in_force(Scope::System, LOCKED);
    company.assert_reset(Verdict::Deny);

    company.put_in_force(Scope::System, LOCKED_OFF);
    company.assert_reset(Verdict::Allow);
    let system = company.world.machine().folders.system;
    fs::write(system.join("config.toml"), LOCKED).unwrap();
    company.assert_reset(Verdict::Deny);

    company.put_in_force(Scope::System, "[rules]\nfloor = 'off'");
    company
        .world
        .assert_verdict(Verdict::Deny, "guard sync --leave");
}

#[test]
fn a_users_file_may_name_a_rule_that_the_bundle_has_dropped() {
    let company = Company::joined();
    company.write_own_config("[rules]\n'widgets/former' = 'deny'");
    company.assert_in_force(1);
    let shown = succeeds(&company.world, &["config", "show"]);
    assert!(shown.contains("bundle/1/config.toml, locked"), "{shown}");
}

#[test]
fn the_sandbox_keeps_it_in_force() {
    let company = Company::joined();
    let sandboxed = |args: &[&str]| {
        let exec = ["exec", "--sandbox", "--", GUARD];
        company
            .world
            .guard(&[&exec, args].concat())
            .output()
            .unwrap()
    };
    assert!(!sandboxed(&["sync", "--leave"]).status.success());
    let check = sandboxed(&["check", "--", "widget a"]);
    assert!(
        String::from_utf8_lossy(&check.stdout).contains("widgets/only"),
        "{check:?}"
    );
    company.assert_in_force(1);
}
