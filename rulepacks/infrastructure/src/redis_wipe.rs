use grammar::listed;
use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("redis-wipe", check)
    .doc("Flushing a Redis or Valkey database, deleting every key that a scan finds, or resetting the server.")
    .message("would wipe keys from a Redis server: {command}")
    .safer("Count the keys and let your user remove them, or work under a new key prefix.")
    .programs(&["redis-cli", "valkey-cli", "keydb-cli", "iredis"])
    .fires(&["redis-cli -h cache.example.com -n 2 FLUSHDB", "redis-cli --scan | xargs redis-cli del"])
    .passes(&["redis-cli get flushall", "redis-cli del session:42"]);

const REDIS_CLI: Syntax = Syntax::exact(
    "-h= -p= -s= -a= -u= -r= -i= -n= -d= -D= -t= -X= --user= --pass= --sni= --cacert= --cacertdir= --cert= --key= \
     --pattern= --count= --rdb= --eval= --cluster= --url=",
)
.options_first();

fn check(command: &Command) -> Option<Finding> {
    let args = command.parse(&REDIS_CLI);
    // `--cluster call HOST:PORT COMMAND` runs it on every node.
    let words = args.operands().get(usize::from(args.has("--cluster"))..)?;
    let input = command.input().unwrap_or_default();
    let lists_keys = |other: &Command| {
        other
            .args()
            .iter()
            .any(|arg| listed("--scan keys KEYS scan SCAN", arg))
    };
    let deletes = words
        .first()
        .is_some_and(|verb| listed("del unlink", &verb.to_ascii_lowercase()));
    let is_named =
        words.len() > 1 && (0..command.args().len()).all(|index| command.is_known(index));
    let sweeps = deletes && !is_named && command.call_includes(lists_keys);
    (!args.asks_for_help() && (sweeps || wipes(&words.join(" ")) || input.lines().any(wipes)))
        .then(Finding::new)
}

fn wipes(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let mut words = line.split_ascii_whitespace();
    match (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    ) {
        ("flushall" | "flushdb" | "swapdb", _) | ("shutdown", "nosave") | ("cluster", "reset") => {
            true
        }
        ("debug", action) => listed("segfault panic oom", action),
        ("replicaof" | "slaveof", host) => host != "no",
        ("eval", _) => {
            line.contains("flush") || (line.contains("'keys'") && line.contains("'del'"))
        }
        _ => false,
    }
}
