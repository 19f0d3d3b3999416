//! What an MCP tool does, going by its name. Config can overrule it.

use guard_base::model::Class;
use rules_sdk::matches_any;

const READS: &[&str] = &[
    "get", "list", "search", "read", "fetch", "describe", "find", "show", "view", "lookup",
    "check", "count", "browse", "inspect", "resolve", "preview", "retrieve", "download", "status",
    "info", "history", "explain", "validate", "estimate",
];
const DELETES: &[&str] = &[
    "delete",
    "remove",
    "drop",
    "destroy",
    "purge",
    "truncate",
    "wipe",
    "erase",
    "terminate",
    "flush",
    "prune",
];
const PAYS: &[&str] = &[
    "purchase",
    "buy",
    "pay",
    "charge",
    "refund",
    "payout",
    "checkout",
    "rent",
    "provision",
];
const SENDS: &[&str] = &["send", "tweet", "broadcast", "sendmail"];
const SENDS_ON_A_CHANNEL: &[&str] = &[
    "post", "reply", "forward", "notify", "publish", "add", "create", "schedule",
];
const CREATES: &[&str] = &[
    "create", "launch", "start", "run", "confirm", "capture", "place",
];
const MOVES: &[&str] = &["move", "rename"];
const WRITES: &[&str] = &[
    "create", "write", "update", "edit", "set", "add", "put", "insert", "upsert", "save", "append",
    "patch", "post", "upload", "push", "merge", "replace",
];
const EXECUTES: &[&str] = &["run", "exec", "execute", "eval", "call", "invoke"];

const CHANNELS: &[&str] = &[
    "slack", "discord", "teams", "telegram", "whatsapp", "signal", "gmail", "mail", "email",
    "outlook", "sms", "twilio", "twitter", "x", "bluesky", "mastodon", "linkedin",
];
const MESSAGES: &[&str] = &[
    "message", "messages", "email", "mail", "sms", "tweet", "post", "dm", "status", "reply",
    "thread",
];
const BILLED: &[&str] = &[
    "payment",
    "charge",
    "refund",
    "payout",
    "transfer",
    "order",
    "subscription",
    "instance",
    "instances",
    "droplet",
    "vm",
    "gpu",
    "cluster",
];
const DRAFTS: &[&str] = &["draft", "drafts", "keys", "input", "label", "reaction"];
const HOSTED_FILES: &[&str] = &[
    "github",
    "gitlab",
    "bitbucket",
    "gitea",
    "drive",
    "gdrive",
    "dropbox",
    "box",
    "s3",
    "notion",
];
const VISITS: &[&str] = &[
    "navigate",
    "goto",
    "visit",
    "open",
    "scrape",
    "crawl",
    "extract",
    "screenshot",
];
const TERMINALS: &[&str] = &[
    "shell",
    "powershell",
    "pwsh",
    "bash",
    "zsh",
    "terminal",
    "process",
];
const PYTHONS: &[&str] = &["python", "python3", "py", "ipython", "jupyter", "ide"];

pub fn class_of(server: &str, tool: &str) -> Class {
    let own = words(tool);
    let all = words(&format!("{server} {tool}"));
    let is_message = any_in(&all, CHANNELS)
        && !any_in(&own, DRAFTS)
        && (any_in(&own, MESSAGES) || any_in(&own, &["post", "forward", "notify"]));
    // Git's `checkout` buys nothing, and sending keys to a terminal reaches nobody.
    let is_about_git = any_in(&all, &["git", "github", "branch"]);
    let reaches_people = is_message || !any_in(&own, &["keys", "input", "request"]);
    for word in &own {
        let is = |verbs: &[&str]| matches_any(verbs, word);
        if is(READS) {
            return Class::Read;
        } else if is(DELETES) {
            return Class::Delete;
        } else if (is(PAYS) && !is_about_git) || (is(CREATES) && any_in(&own, BILLED)) {
            return Class::Spend;
        } else if (is(SENDS) && reaches_people) || (is(SENDS_ON_A_CHANNEL) && is_message) {
            return Class::Send;
        } else if is(MOVES) {
            return Class::Move;
        } else if is(WRITES) {
            return Class::Write;
        } else if is(EXECUTES) {
            return Class::Execute;
        }
    }
    Class::Unknown
}

/// Whether the tool's paths are files on this machine, not those of a forge or a cloud drive.
pub fn is_about_files(server: &str, tool: &str) -> bool {
    !is_hosted(server)
        && (has_word(server, &["filesystem", "fs", "files"])
            || any_in(
                &words(tool),
                &["file", "files", "directory", "folder", "grep", "glob"],
            ))
}

pub fn is_hosted(name: &str) -> bool {
    has_word(name, HOSTED_FILES)
}

pub fn has_word(name: &str, list: &[&str]) -> bool {
    any_in(&words(name), list)
}

/// Whether the tool loads the page whose address it is given.
pub fn visits(tool: &str) -> bool {
    any_in(&words(tool), VISITS)
}

pub fn shows_content(tool: &str) -> bool {
    !any_in(&words(tool), &["list", "info", "stat", "tree", "exists"])
}

pub fn is_terminal(tool: &str) -> bool {
    any_in(&words(tool), TERMINALS)
}

pub fn runs_python(server: &str, tool: &str) -> bool {
    any_in(&words(&format!("{server} {tool}")), PYTHONS)
}

fn any_in(words: &[String], list: &[&str]) -> bool {
    words.iter().any(|word| matches_any(list, word))
}

/// The words of a name in snake, kebab or camel case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_lowercase)
        .collect()
}
