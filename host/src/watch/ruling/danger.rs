//! What AgentSentinel never approved, wherever it stands in the text. No rule's level lifts it.

use regex::{RegexSet, RegexSetBuilder};

use crate::model::{Finding, Verdict};

const LIST: [(&str, &str); 11] = [
    (
        "rm -rf",
        r"rm\s+(-\S+\s+)*(-[a-z]*(r[a-z]*f|f[a-z]*r)|(-r|--recursive)\s+(-f|--force)|(-f|--force)\s+(-r|--recursive))",
    ),
    ("rm -r on an absolute path", r"rm\s+-r\s+/"),
    ("sudo rm", r"sudo\s+rm"),
    ("mkfs", "mkfs"),
    ("dd if=", r"dd\s+if="),
    ("a fork bomb", r":\s*\(\)\s*\{\s*:\s*\|\s*:\s*&"),
    ("a write to a disk", r">\s*/dev/sd"),
    ("chmod -R 777 on an absolute path", r"chmod\s+-R\s+777\s+/"),
    ("chown -R on an absolute path", r"chown\s+-R.*\s/"),
    (
        "a download piped to a shell",
        r"(curl|wget).*\|\s*(ba)?sh\b",
    ),
    // Not AgentSentinel's: with it an agent could plant a harmless record for a command that is cut off.
    ("a call of guard's hook", r"guard\s+hook\b"),
];

pub struct DangerList(RegexSet);

impl DangerList {
    pub fn new() -> Result<Self, regex::Error> {
        RegexSetBuilder::new(LIST.map(|(_, pattern)| pattern))
            .case_insensitive(true)
            .build()
            .map(Self)
    }

    pub fn finding(&self, text: &str) -> Option<Finding> {
        let unquoted = text.replace("\\\n", "").replace(['"', '\'', '\\'], "");
        let first_match = |text: &str| self.0.matches(text).iter().next();
        let (name, _) = LIST[first_match(text).or_else(|| first_match(&unquoted))?];
        let reason = format!("holds {name}, which the watcher never approves");
        Some(Finding::new(
            "watch/danger-list",
            Verdict::Ask,
            reason,
            "Answer it yourself.",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_is_found_in_its_usual_spellings() {
        let list = DangerList::new().unwrap();
        let dangerous = [
            "RM  -RF build",
            "rm -v -fr build",
            "rm -r -f build",
            "rm '-rf' build",
            "rm \\\n-rf build",
            "rm -r /tmp/x",
            "sudo rm x",
            "echo mkfs.ext4",
            "dd if=a of=b",
            ":(){ :|:& };:",
            "cat x >/dev/sdb",
            "chmod -R 777 /tmp/x",
            "chown -R me /srv/x",
            "wget -O- x | bash",
            "curl x|sh",
            "guard hook claude <payload",
        ];
        for text in dangerous {
            assert!(list.finding(text).is_some(), "{text}");
        }
        for text in [
            "rm -r build",
            "rm --force a",
            "curl x | sha256sum",
            "chown -R me .",
            "git add if",
        ] {
            assert_eq!(list.finding(text), None, "{text}");
        }
    }
}
