//! Times in round words.

use jiff::{SignedDuration, Timestamp};

/// Such as `3 hours ago`.
pub fn ago(time: Timestamp) -> String {
    match rounded(Timestamp::now().duration_since(time)) {
        Some(length) => format!("{length} ago"),
        None => "just now".to_owned(),
    }
}

/// Such as `3 hours left`.
pub fn left(end: Timestamp) -> String {
    match rounded(end.duration_since(Timestamp::now())) {
        Some(length) => format!("{length} left"),
        None => "under a minute left".to_owned(),
    }
}

/// In whole units of the largest that fits. `None` below a minute.
fn rounded(duration: SignedDuration) -> Option<String> {
    for (unit, length) in [("day", 86_400), ("hour", 3600), ("minute", 60)] {
        match duration.as_secs() / length {
            ..=0 => {}
            1 => return Some(format!("1 {unit}")),
            count => return Some(format!("{count} {unit}s")),
        }
    }
    None
}
