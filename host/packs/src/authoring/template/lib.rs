//! Rules for guard. `guard pack test` runs their examples, and `cargo doc --open -p rules-sdk` shows the SDK.

mod production_deploy;

rules_sdk::pack![production_deploy::RULE];
