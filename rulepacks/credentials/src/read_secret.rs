use rules_sdk::{Finding, Mark, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("read-secret", |command| secrets::flowing(command, Mark::Shown).map(Finding::on))
    .doc(
        "Showing the content of a key, a token, a `.env` file or an agent's config with a token in it, with any tool. The transcript is stored, and sent to the \
         model's provider. Templates, public keys, listing the names in a `.env` or showing its plain settings, handing \
         the file to the program that needs it, and a recursive search that merely passes over it are fine.",
    )
    .message("would show the secrets in {target}")
    .safer("{advice} If you need a value from it, ask your user.")
    .effects(&["read secret shown"])
    .fires(&[
        "cat .env",
        "cd ~/.ssh && base64 id_ed25519",
        "cut -d= -f1 ~/.ssh/id_ed25519",
        "docker exec web cat /app/.env",
        r#"@Read {"file_path": "/home/dev/.aws/credentials"}"#,
    ])
    .passes(&["cat .env.example ~/.ssh/id_ed25519.pub", "cut -d= -f1 .env", "grep -rn PORT .", "source .env && make"]);
