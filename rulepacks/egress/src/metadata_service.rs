use grammar::Request;
use rules_sdk::{Command, Finding, Rule, matches_any};

pub const RULE: Rule = Rule::ask("metadata-service", check)
    .doc("A request to a cloud's instance metadata service, which hands the machine's own credentials to any caller.")
    .message("would ask the cloud's metadata service at {target}")
    .safer("Use the provider's CLI or SDK, which fetches credentials without showing them.")
    .effects(&["network"])
    .fires(&["curl http://169.254.169.254/latest/meta-data/", "wget -qO- http://2852039166/latest/"])
    .passes(&["curl https://docs.example.com/169.254.169.254"]);

const HOSTS: &[&str] = &[
    "169.254.169.254",
    "169.254.169.254.*",
    "169.254.170.2",
    "169.254.170.23",
    "169.254.0.23",
    "169.254.42.42",
    "100.100.100.200",
    "168.63.129.16",
    "192.0.0.192",
    "[fd00:ec2::254]",
    "[fd00:ec2::23]",
    "[fd20:ce::254]",
    "[::ffff:a9fe:a9fe]",
    "metadata",
    "metadata.google.internal",
    "metadata.goog",
    "metadata.tencentyun.com",
    "metadata.platformequinix.com",
    "instance-data",
    "instance-data.ec2.internal",
];

fn check(command: &Command) -> Option<Finding> {
    Request::find(command, |request| matches_any(HOSTS, &request.host))
}
