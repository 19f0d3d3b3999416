use grammar::{Cli, actions, is_loopback, matches_alternatives};
use rules_sdk::{Command, Finding, Rule, matches_any};

pub const RULE: Rule = Rule::ask("storage-upload", check)
    .doc("Copying local files to a bucket, a model hub, a paste site or a file-sharing service. Downloads are fine.")
    .message("would upload local files: {command}")
    .safer("Keep the files on this machine, or tell the user what would be sent and where.")
    .programs(PROGRAMS)
    .fires(&["aws s3 cp dump.sql s3://example-bucket/", "rclone copy . drive:backup", "gh gist create notes.txt"])
    .passes(&["aws s3 cp s3://example-bucket/dump.sql .", "rclone copy drive:backup restored", "gh gist list"]);

actions! {
    "aws s3", "aws s3api" => "s3 cp|mv|sync, s3api put-object|upload-part --body";
    "gsutil", "gcloud storage", "s5cmd", "azcopy", "ossutil" => "not rsync -n, ... cp|mv|rsync|sync|copy";
    "rclone" => "copy|copyto|move|moveto|sync|bisync|rcat !-n";
    "s3cmd" => "put|sync !-n";
    "az storage" => "storage ... upload|upload-batch";
    "b2" => "upload-file, file upload";
    "oci" => "os object put|bulk-upload";
    "wrangler r2" => "r2 object put --remote";
    "hf" => "upload|upload-large-folder";
    "kaggle" => "datasets|models create|version";
    "gh gist", "glab snippet" => "gist|snippet create|new, gist edit -a|--add";
    "croc", "wormhole", "ffsend" => "send|upload|tx";
    "pastebinit", "wgetpaste", "gist" => "!-l";
}

/// Copiers whose direction shows in their operands.
const TWO_WAY_VERBS: &str = "cp|mv|sync|rsync|copy|copyto|move|moveto|bisync";

fn check(command: &Command) -> Option<Finding> {
    let _matched = ACTIONS.check(command)?;
    if Cli::new(command)
        .after(&["... ", TWO_WAY_VERBS].concat())
        .is_none()
    {
        return Some(Finding::new());
    }
    let words = command.args();
    let verb = words
        .iter()
        .position(|word| matches_alternatives(TWO_WAY_VERBS, word))?;
    let first_remote = verb + words[verb..].iter().position(|word| is_remote(word))?;
    // A download names the remote first; an upload has a local operand before it.
    let has_local_source = words[verb..first_remote]
        .windows(2)
        .any(|pair| is_operand(&pair[0], &pair[1]));
    Finding::when(has_local_source && !is_loopback(&words[first_remote]))
}

fn is_operand(previous: &str, word: &str) -> bool {
    word == "-" || !(word.starts_with('-') || matches_any(FILTERS, previous))
}

/// Options whose value could be taken for a local operand.
const FILTERS: &[&str] = &[
    "--exclude",
    "--include",
    "--filter",
    "--profile",
    "--region",
    "--endpoint-url",
    "--config",
    "--transfers",
    "-x",
];

fn is_remote(word: &str) -> bool {
    !word.starts_with('-')
        && word
            .split_once(':')
            .is_some_and(|(remote, _)| !remote.contains('/'))
}
