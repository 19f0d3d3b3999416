use grammar::actions;
use rules_sdk::Rule;

pub const RULE: Rule = Rule::ask("delete-key", |command| ACTIONS.check(command))
    .doc("Deleting or replacing a private key, a keychain or an entry of a password manager through its own program.")
    .message("would destroy a stored key or password: {command}")
    .safer("Name what should go, and let the user remove it.")
    .programs(PROGRAMS)
    .fires(&[
        "gpg --batch --yes --delete-secret-keys ABC",
        "security delete-keychain login.keychain",
        "pass rm -r work",
    ])
    .passes(&["gpg --delete-keys ABC", "security delete-keychain build.keychain", "pass ls"]);

actions! {
    "gpg --delete-secret*" => "--delete-secret-*";
    "security delete-*" => "delete-keychain *login*, delete-identity|delete-generic-password|delete-internet-password";
    "pass" => "rm|remove|delete";
    "op delete", "bw delete" => "... delete";
    "solana-keygen" => "new -f|--force !-o|--outfile";
}
