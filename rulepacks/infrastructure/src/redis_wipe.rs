use rules_sdk::{Aim, Command, Fact, Finding, Rule, Syntax, matches_any};

pub const RULE: Rule = Rule::ask("redis-wipe", check)
    .doc("Flushing a Redis or Valkey database, deleting every key that a scan finds, or resetting the server.")
    .message("would wipe keys from a Redis server: {command}")
    .safer("Count the keys and let your user remove them, or work under a new key prefix.")
    .programs(&["redis-cli"])
    .fires(&["redis-cli -h cache.example.com -n 2 FLUSHDB", "redis-cli --scan | xargs redis-cli del"])
    .passes(&["redis-cli get flushall", "redis-cli del session:42"]);

const REDIS_CLI: Syntax = Syntax::exact(
    "-h= -p= -s= -a= -u= -r= -i= -n= -d= -D= -t= -X= --user= --pass= --sni= --cacert= --cacertdir= --cert= --key= \
     --pattern= --count= --rdb= --eval= --cluster= --url=",
)
.options_first();

fn check(command: &Command) -> Option<Finding> {
    Finding::when(sends(command, wipes) && command.aim_at("database") != Aim::Disposable)
}

/// Whether it may change more than one key, or the server's settings.
pub fn changes_broadly(command: &Command) -> bool {
    sends(command, |line| wipes(line) || changes_many_keys(line))
}

/// Whether one of the commands that it sends passes the test, or it deletes what a scan finds.
fn sends(command: &Command, test: fn(&str) -> bool) -> bool {
    let args = command.parse(&REDIS_CLI);
    if args.asks_for_help() {
        return false;
    }
    // `--cluster call HOST:PORT COMMAND` runs it on every node.
    let words = if args.has("--cluster") {
        args.operands().get(1..).unwrap_or_default()
    } else {
        args.operands()
    };
    let mut inputs = command.fact(Fact::Script, "");
    inputs.extend(command.input());
    test(&words.join(" "))
        || inputs.iter().flat_map(|input| input.lines()).any(test)
        || deletes_listed_keys(command, words)
}

fn changes_many_keys(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<&str> = line.split_ascii_whitespace().collect();
    match words.as_slice() {
        ["del" | "unlink", _, _, ..] | ["config", "set", ..] | ["shutdown", ..] => true,
        ["eval", ..] => matches_any(&["*'del'*", "*\"del\"*", "*unlink*"], &line),
        _ => false,
    }
}

/// Whether it deletes keys that another command of the call finds.
fn deletes_listed_keys(command: &Command, words: &[&str]) -> bool {
    let deletes = words
        .first()
        .is_some_and(|verb| matches_any(&["del", "unlink"], &verb.to_ascii_lowercase()));
    let names_keys =
        words.len() > 1 && (0..command.args().len()).all(|index| command.is_known(index));
    deletes && !names_keys && command.call_includes(lists_keys)
}

fn lists_keys(command: &Command) -> bool {
    command
        .args()
        .iter()
        .any(|arg| matches_any(&["--scan", "keys", "KEYS", "scan", "SCAN"], arg))
}

fn wipes(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let mut words = line.split_ascii_whitespace();
    let verb = words.next().unwrap_or_default();
    let argument = words.next().unwrap_or_default();
    match (verb, argument) {
        ("flushall" | "flushdb" | "swapdb", _) | ("shutdown", "nosave") | ("cluster", "reset") => {
            true
        }
        ("debug", action) => matches_any(&["segfault", "panic", "oom"], action),
        ("replicaof" | "slaveof", host) => host != "no",
        ("eval", _) => {
            line.contains("flush") || (line.contains("'keys'") && line.contains("'del'"))
        }
        _ => false,
    }
}
