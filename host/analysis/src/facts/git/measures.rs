//! What git has of a file, and which commits no remote has.

use std::collections::{BinaryHeap, HashSet};
use std::path::Path;
use std::time::Instant;

use gix::ObjectId;

use super::Repository;

/// A commit that waits to be visited. The newest comes first, and of two as new, the one that is pushed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    seconds: i64,
    is_pushed: bool,
    id: ObjectId,
}

impl Repository {
    /// The file as the index has it, or else `HEAD`. One that `HEAD` lacks is empty.
    pub(in crate::facts) fn stored_content(
        &self,
        path: &Path,
        from_index: bool,
        most_bytes: u64,
    ) -> Option<Vec<u8>> {
        let objects = self.objects().ok()?;
        let id = if from_index {
            self.tracked(path).ok()?.first()?.id
        } else {
            let relative = path.strip_prefix(&self.location.root).ok()?;
            let head = objects.find_commit(self.commit("HEAD")?).ok()?;
            let tree = head.tree().ok()?;
            let Some(entry) = tree.lookup_entry_by_path(relative).ok()? else {
                return Some(Vec::new());
            };
            entry.object_id()
        };
        if objects.find_header(id).ok()?.size() > most_bytes {
            return None;
        }
        Some(objects.find_blob(id).ok()?.take_data())
    }

    /// How many commits of `HEAD` and the branches are on no remote's branch, as of the last fetch.
    pub(in crate::facts) fn unpushed_commits(&self, deadline: Instant) -> Option<usize> {
        let mut queue = self.tips(deadline)?;
        let mut unpushed_in_queue = queue.iter().filter(|tip| !tip.is_pushed).count();
        let mut seen = HashSet::new();
        let mut unpushed = 0;
        while unpushed_in_queue > 0 {
            if Instant::now() >= deadline {
                return None;
            }
            let Waiting { is_pushed, id, .. } = queue.pop()?;
            unpushed_in_queue -= usize::from(!is_pushed);
            if !seen.insert(id) {
                continue;
            }
            unpushed += usize::from(!is_pushed);
            let commit = self.objects().ok()?.find_commit(id).ok()?;
            for parent in commit.parent_ids() {
                // A shallow clone lacks the parents of its oldest commits.
                if let Some(parent) = self.waiting(parent.detach(), is_pushed) {
                    unpushed_in_queue += usize::from(!is_pushed);
                    queue.push(parent);
                }
            }
        }
        Some(unpushed)
    }

    fn tips(&self, deadline: Instant) -> Option<BinaryHeap<Waiting>> {
        // The library lists no refs of a reftable.
        if self.location.has_reftable() {
            return None;
        }
        let mut tips = BinaryHeap::new();
        if let Some(head) = self.commit("HEAD") {
            tips.push(self.waiting(head, false)?);
        }
        let references = self.objects().ok()?.references().ok()?;
        for mut reference in references.all().ok()?.flatten() {
            if Instant::now() >= deadline {
                return None;
            }
            let name = reference.name().as_bstr();
            let is_pushed = name.starts_with(b"refs/remotes/");
            if (is_pushed || name.starts_with(b"refs/heads/"))
                && let Ok(tip) = reference.peel_to_commit()
            {
                tips.push(self.waiting(tip.id, is_pushed)?);
            }
        }
        Some(tips)
    }

    fn waiting(&self, id: ObjectId, is_pushed: bool) -> Option<Waiting> {
        let commit = self.objects().ok()?.find_commit(id).ok()?;
        let seconds = commit.time().ok()?.seconds;
        Some(Waiting {
            seconds,
            is_pushed,
            id,
        })
    }
}
