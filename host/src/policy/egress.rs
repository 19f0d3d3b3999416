//! `[egress]`: the hosts that a call may reach.

use super::{Grants, HostPattern, Level, Origin, Setting};
use crate::model::{Analysis, Class, Effect, Finding, Mark, Target, Verdict};

pub(super) const DENIED_HOST: &str = "config/denied-host";
pub(crate) const UNLISTED_HOST: &str = "config/unlisted-host";

#[derive(Debug)]
pub struct Egress {
    pub allow: Setting<Option<Vec<HostPattern>>>,
    pub deny: Vec<Setting<HostPattern>>,
    pub unlisted: Setting<Level>,
}

/// The hosts that both lists cover.
pub(super) fn intersection(ours: &[HostPattern], theirs: &[HostPattern]) -> Vec<HostPattern> {
    let covered = |host: &&HostPattern, list: &[HostPattern]| {
        list.iter().any(|wide| wide.covers(host.as_str()))
    };
    let narrower = theirs
        .iter()
        .filter(|host| covered(host, ours) && !ours.contains(host));
    ours.iter()
        .filter(|host| covered(host, theirs))
        .chain(narrower)
        .cloned()
        .collect()
}

impl Egress {
    pub(super) fn check(&self, analysis: &Analysis, grants: &Grants) -> Vec<Finding> {
        if self.deny.is_empty() && self.unlisted.origin == Origin::Default {
            return Vec::new();
        }
        analysis
            .effects()
            .filter_map(|(_, effect)| self.objection(effect, grants))
            .collect()
    }

    fn objection(&self, effect: &Effect, grants: &Grants) -> Option<Finding> {
        let Some(host) = effect.target.host() else {
            let is_unknown_endpoint =
                effect.class == Class::Network && matches!(effect.target, Target::Named(_));
            if !is_unknown_endpoint || self.allows("*") {
                return None;
            }
            return self.unlisted(&format!("a host that cannot be known ({})", effect.target));
        };
        if self.deny.iter().any(|denied| denied.value.covers(&host)) {
            let reason = format!("would reach {host}, which is on the deny list");
            let finding = Finding::new(DENIED_HOST, Verdict::Deny, reason, "Do without that host.");
            return Some(Finding {
                target: Some(host),
                ..finding
            });
        }
        let is_listed = self.allows(&host)
            || (grants.cover_host(&host) && !self.allow.locked && !self.unlisted.locked);
        // A file in a container has a "host" too, but the way there is a network effect of its own.
        let is_exempt = effect.marks.has(Mark::Loopback)
            || matches!(effect.target, Target::RemoteFile { .. } if effect.class != Class::Network);
        if is_listed || is_exempt {
            return None;
        }
        self.unlisted(&host)
    }

    fn allows(&self, host: &str) -> bool {
        self.allow
            .value
            .iter()
            .flatten()
            .any(|allowed| allowed.covers(host))
    }

    fn unlisted(&self, host: &str) -> Option<Finding> {
        let verdict = self.unlisted.value.verdict();
        if verdict == Verdict::Allow {
            return None;
        }
        let reason = format!("would reach {host}, which is not on the allow list");
        let safer =
            "Use a listed host, spelled out, or ask your user to add this one under [egress].";
        Some(Finding {
            target: Some(host.to_owned()),
            ..Finding::new(UNLISTED_HOST, verdict, reason, safer)
        })
    }
}
