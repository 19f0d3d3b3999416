//! Targets for guard's own files.

use guard::audit::{self, Log};
use guard::policy::{FullPolicy, allowances, approvals, budgets, import};
use guard::runner::Job;
use guard::{packs, policy};

use crate::home::{Files, HOME, MACHINE};

/// The input is the user's config, and the project's too.
pub fn config(input: &[u8]) {
    let mut files = Files::one(".config/guard/config.toml", input);
    files.add("project/.guard/config.toml", input);
    let policy = FullPolicy::load(&MACHINE, &HOME.project, false);
    policy.entries();
    policy.all_faults();
}

pub fn job(input: &[u8]) {
    let _file = Files::one("job.toml", input);
    let path = HOME.home.join("job.toml");
    if let Some(job) = Job::load(&path, &MACHINE)
        .ok()
        .or_else(|| Job::salvage(&path, &MACHINE))
    {
        crate::assert_printable(&job.name);
        job.command(&MACHINE);
        job.grants(&MACHINE);
        job.protected_files();
    }
}

/// The input lists files of the home: approvals, allowances, budgets, trusted keys and other tools' configs.
pub fn state(input: &[u8]) {
    let _files = Files::listed_in(input);
    let now = Default::default();
    let _ = approvals::waiting(&MACHINE, now);
    let _ = allowances::all_in_force(&MACHINE, now);
    let _ = budgets::spent_today(&MACHINE, "agents", now);
    let _ = import::read_all(&MACHINE, &HOME.project);
    let _ = packs::trust::list(&MACHINE, packs::Scope::User);
    policy::examine_state(&MACHINE);
    packs::listed(&MACHINE);
}

/// The log is read from its start and from its end, and both ways must find the same records.
pub fn log(input: &[u8]) {
    let _file = Files::one(".local/state/guard/audit.jsonl", input);
    let log = Log::new(&MACHINE);
    let forwards = audit::read_all(&log).expect("a readable log");
    let backwards = audit::latest(&log).expect("a readable log");
    assert_eq!(forwards.flatten().count(), backwards.flatten().count());
    let since = "2026-01-01T00:00:00Z".parse().ok();
    audit::entries_since(&log, since)
        .expect("a readable log")
        .count();
}
