use grammar::actions;
use rules_sdk::{Command, Finding, Rule, Syntax};

pub const RULE: Rule = Rule::ask("tunnel", check)
    .doc("Opening a local port or terminal to the internet through a tunnel. Forwarding a remote port here is fine.")
    .message("would let the internet reach this machine: {command}")
    .safer("Test against localhost, or let the user start the tunnel.")
    .programs(PROGRAMS)
    .fires(&[
        "ngrok http 3000",
        "cloudflared tunnel --url http://localhost:3000",
        "ssh -R 80:localhost:3000 example.net",
    ])
    .passes(&["ngrok config check", "cloudflared tunnel list", "ssh -L 5432:localhost:5432 example.net"]);

actions! {
    "ngrok" => "http|tcp|tls|start";
    "cloudflared" => "not access, --url, tunnel run";
    "localtunnel" => "-p|--port";
    "ssh -*R*" => "";
    "tailscale" => "not funnel status|reset|off, funnel";
    "bore" => "local";
    "zrok" => "share";
    "devtunnel", "upterm" => "host";
    "chisel" => "client ... R:*";
    "code tunnel" => "tunnel $";
    "frpc", "tmate", "sshx", "tunnelmole", "pagekite*", "gotty" => "";
}

const SSH: Syntax = Syntax::exact(
    "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -p= -R= -S= -W= -w=",
)
.options_first();

fn check(command: &Command) -> Option<Finding> {
    if command.main_name() != "ssh" {
        return ACTIONS.check(command);
    }
    // Options may follow the host too, up to the remote command.
    let args = command.parse(&SSH);
    Finding::when(args.has("-R") || args.subcommand("*", &SSH)?.has("-R"))
}
