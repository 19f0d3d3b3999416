//! Moving money through the library of an exchange, a chain or a payment processor.

use guard_base::model::Class;
use rules_sdk::matches_any;

use super::Evaluator;
use super::env_files::USUAL_ENV_FILE;
use super::value::Value;
use crate::analysis::unknown;
use crate::facts::aim;

/// Packages, and their calls that move money. A call is its dotted name in lower case, without underscores.
const LIBRARIES: &[(&str, &[&str])] = &[
    (
        "ccxt binance node-binance-api pybit bybit-api okx kucoin krakenex kraken-api coinbase cbpro \
         alpaca alpaca_trade_api @alpacahq robin_stocks ib_insync hyperliquid",
        &[
            "*.transfer",
            "*.withdraw",
            "*.withdrawfunds",
            "*.universaltransfer",
            "*.futuresaccounttransfer",
            "*.create*order",
            "*.createorders",
            "*.futurescreateorder",
            "*.neworder",
            "*.placeorder",
            "*.submitorder",
            "*.addorder",
            "*.order",
            "*.order*buy*",
            "*.order*sell*",
            "*.marketorder*",
            "*.limitorder*",
            "*.marketbuy",
            "*.marketsell",
            "*.buy",
            "*.sell",
            "*.sendmoney",
            "*.closeposition",
            "*.closeallpositions",
        ],
    ),
    (
        "web3 ethers viem solana @solana tronweb tronpy xrpl bitcoinlib bitcoinrpc bitcoin-core",
        &[
            "*.send*transaction",
            "*.transact",
            "*.methods.*.send",
            "*.transfer().send",
            "*.writecontract",
            "*.broadcast*",
            "*.submitandwait",
            "*.sendto*",
            "*.write.*",
            "ethers*.transfer",
            "ethers*.transferfrom",
            "ethers*.withdraw",
            "ethers*.swap*",
            "@solana/spl-token.transfer*",
        ],
    ),
    (
        "stripe Stripe braintree razorpay paypalrestsdk",
        &[
            "*.charge*.create",
            "*.refund*.create",
            "*.payout*.create",
            "*.transfer*.create",
            "*.paymentintent*.create",
            "*.subscription.create",
            "*.subscriptions.create",
            "*.capture",
            "*.confirm",
            "*.pay",
            "*.sale",
            "*.refund",
        ],
    ),
];

/// In a key, an address or a name, these say that no real money is at stake.
const TEST_SIGNS: &[&str] = &[
    "*k_test_*",
    "*rzp_test_*",
    "*$*test*",
    "*testnet*",
    "*devnet*",
    "*sandbox*",
    "*paper-api*",
    "*sepolia*",
    "*goerli*",
    "*holesky*",
    "*amoy*",
    "*localhost*",
    "*127.0.0.1*",
    "*.anvil",
    "*.hardhat",
    "*.foundry",
    "*testerprovider*",
];
const TEST_OPTIONS: &[&str] = &["test", "testnet", "sandbox", "paper", "demo", "dry_run"];

fn moving_calls(dotted: &str) -> Option<&'static [&'static str]> {
    let package = dotted.split(['.', '/', '(']).next()?;
    let has_package = |names: &str| names.split_ascii_whitespace().any(|name| name == package);
    let (_, calls) = LIBRARIES.iter().find(|(names, _)| has_package(names))?;
    Some(calls)
}

pub fn is_money_library(dotted: &str) -> bool {
    moving_calls(dotted).is_some()
}

/// Whether it is such a library or comes from one, so that a member picked by a computed name does too.
pub fn is_money_symbol(value: &Value) -> bool {
    matches!(value, Value::Symbol(name) if is_money_library(name))
}

impl Evaluator<'_, '_, '_> {
    /// Records a call, if it is one into such a library, and gives its result.
    pub(super) fn money_call(&mut self, dotted: &str, arguments: &[Value]) -> Option<Value> {
        let calls = moving_calls(dotted)?;
        let spelled = dotted.to_ascii_lowercase().replace('_', "");
        let is_switched_off = arguments.first().is_some_and(|first| !first.is_true());
        let is_local_node = spelled.ends_with("provider") && arguments.is_empty();
        self.uses_test_money |=
            is_local_node || (matches_any(TEST_SIGNS, &spelled) && !is_switched_off);
        self.note_test_money(arguments);

        let package = dotted.split(['.', '(']).next().unwrap_or(dotted);
        let name = dotted.rsplit('.').next().unwrap_or(dotted);
        let is_trial = spelled.contains("testorder");
        if matches_any(calls, &spelled) && !is_trial && !self.uses_test_money {
            self.run
                .named(Class::Spend, &format!("{name}() of {package}"));
        }
        // A long chain of calls keeps its package and its last step.
        let owner = if dotted.contains(".methods.") {
            ".methods"
        } else {
            ""
        };
        Some(Value::Symbol(format!("{package}(){owner}.{name}()").into()))
    }

    /// Looks through what such a library is given for a test key, a test network or a local node.
    pub(super) fn note_test_money(&mut self, given: &[Value]) {
        let mut texts = Vec::new();
        for value in given {
            value.visit(&mut |value| {
                let is_on = |name: &&str| value.entry(name).and_then(Value::known) == Some("true");
                self.uses_test_money |= TEST_OPTIONS.iter().any(is_on);
                if let Value::Text(text) | Value::Symbol(text) = value {
                    texts.push(text.clone());
                }
            });
        }
        for text in texts {
            let mut spellings = vec![self.run.show(&text)];
            for part in unknown::parts(&text) {
                spellings.extend(self.variable_behind(part));
            }
            let is_sign = |text: &String| matches_any(TEST_SIGNS, &text.to_ascii_lowercase());
            self.uses_test_money |= spellings.iter().any(is_sign);
        }
    }

    /// The value of a variable that is kept out of the analysis for being secret, or for standing in `.env`.
    fn variable_behind(&mut self, part: char) -> Option<String> {
        let spelling = self.run.show(&part.to_string());
        let name = spelling.strip_prefix('$')?;
        if let Some(value) = self.run.machine().env.get(name) {
            return Some(value.clone());
        }
        let settings = aim::read_text(&self.run.path(USUAL_ENV_FILE)?)?;
        let mut found = None;
        for (key, value) in aim::variables_in(&settings) {
            if key == name {
                found = Some(value.to_owned());
            }
        }
        found
    }
}
