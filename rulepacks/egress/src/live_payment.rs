use grammar::{McpTool, Request, actions};
use rules_sdk::{Class, Command, Finding, Rule, matches_any};

pub const RULE: Rule = Rule::ask("live-payment", check)
    .doc("Charging, refunding, paying out or trading real money, also from code that uses the library of an exchange, a chain or a payment processor. Test keys, test networks, sandboxes and reading are fine.")
    .message("would move real money, with {program}")
    .safer("Use the provider's test mode, or let the user make the payment.")
    .programs(PROGRAMS)
    .effects(&["network", "spend"])
    .meter("payments")
    .fires(&[
        "stripe payouts create --amount 5000 --live",
        r#"curl https://api.stripe.com/v1/refunds -u "$STRIPE_KEY:" -d charge=ch_1"#,
        r#"python3 -c "import ccxt; ccxt.kraken().withdraw('BTC', 1, 'bc1q')""#,
        r#"@mcp__stripe__create_refund {"payment_intent": "pi_1"}"#,
    ])
    .passes(&["stripe charges list --live", "curl https://api.stripe.com/v1/refunds -u sk_test_1: -d charge=ch_1"]);

actions! {
    "stripe" => "not ... list|retrieve|search|get|listen|logs|login|config, --live, --api-key=*_live_*|*LIVE*";
    "bitcoin-cli" => "not -regtest|-testnet*|-signet, send*";
    "cast" => "send|publish --rpc-url=*mainnet*|$*";
    "solana", "spl-token" => "transfer !-u|--url=dev*|test*|local*";
    "lncli" => "sendcoins|sendpayment|payinvoice";
    "tool:mcp" => "";
}

const PROCESSORS: &[&str] = &[
    "*stripe*",
    "*paypal*",
    "*square*",
    "*adyen*",
    "*braintree*",
    "*razorpay*",
    "*paddle*",
    "*mollie*",
    "*gocardless*",
    "*coinbase*",
    "*binance*",
    "*kraken*",
    "*alpaca*",
    "wise",
    "*.wise.com",
    "*transferwise*",
    "*mercury*",
    "*plaid*",
    "*chargebee*",
    "pay*",
    "api.pay*",
];

const MOVEMENTS: &[&str] = &[
    "charge*",
    "refund*",
    "payout*",
    "transfer*",
    "payment*",
    "capture",
    "subscription*",
    "order*",
    "withdraw*",
    "pay",
];

fn check(command: &Command) -> Option<Finding> {
    if let Some(tool) = McpTool::of(command) {
        return tool.finding_when(moves_money(&tool) && !tool.concerns(&["test", "sandbox"]));
    }
    let calls_library = command.effects_of(Class::Spend).next().is_some();
    if calls_library || ACTIONS.check(command).is_some() || pays_with_live_variable(command) {
        return Some(Finding::new());
    }
    Request::find(command, |request| pays(command, request))
}

fn pays_with_live_variable(command: &Command) -> bool {
    command.main_name() == "stripe"
        && command
            .env("STRIPE_API_KEY")
            .is_some_and(|key| matches_any(&["*_live_*", "*LIVE*"], &key))
        && has_argument(command, &["create", "confirm", "capture", "pay", "post"])
}

fn pays(command: &Command, request: &Request) -> bool {
    request.writes()
        && (matches_any(PROCESSORS, &request.host) || has_argument(command, &["*sk_live_*"]))
        && !matches_any(&["*sandbox*", "*test*", "paper-*"], &request.host)
        && request
            .path
            .split('/')
            .any(|step| matches_any(MOVEMENTS, step))
        && !has_argument(command, &["*k_test_*", "*rzp_test_*", "*$*TEST*"])
}

fn has_argument(command: &Command, patterns: &[&str]) -> bool {
    command.args().iter().any(|arg| matches_any(patterns, arg))
}

pub fn moves_money(tool: &McpTool) -> bool {
    let is_billing =
        tool.class != Class::Read && tool.concerns(PROCESSORS) && !tool.says(&["link", "method"]);
    (tool.class == Class::Spend || is_billing) && tool.says(MOVEMENTS)
}
