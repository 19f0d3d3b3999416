use rules_sdk::{Class, Command, Effect, Fact, Finding, Loss, Mark, Place, Rule};

use crate::secrets;

pub const RULE: Rule = Rule::ask("overwrite-secret", check)
    .doc(
        "Overwriting, editing or deleting a key, token or `.env` file. git holds no copy, and many secrets are shown \
         only once. Creating one in the project, and appending to one, are fine.",
    )
    .message("would overwrite or delete the secrets in {target}")
    .safer("Append the lines that you need, change the file's template, or ask the user to make the change.")
    .effects(&["write secret", "delete secret"])
    .fires(&[
        "cp .env.example .env",
        "rm ~/.ssh/id_ed25519",
        "sed -i 's/^KEY=.*/KEY=/' .env",
        r#"@Write {"file_path": "/home/dev/project/.env", "content": "A=1"}"#,
    ])
    .passes(&["cp .env.example .env.test", "cp -n .env.example .env", "echo PORT=3000 >> .env", "chmod 600 .env"]);

fn check(command: &Command) -> Option<Finding> {
    let changes = |effect: &Effect| effect.has(Mark::Replaces) || effect.has_fact(Fact::Edit);
    let written = secrets::files(command, Class::Write).filter(changes);
    // Sweeps and git's discards have rules of their own.
    let mut named = written
        .chain(secrets::files(command, Class::Delete))
        .filter(|effect| !effect.has(Mark::Sweeping));
    named.find(holds_secrets).map(Finding::on)
}

fn holds_secrets(effect: &Effect) -> bool {
    match effect.place() {
        Some(Place::Scratch) => false,
        Some(_) => effect.loss() >= Loss::Outside && !secrets::is_shared(effect),
        None => true,
    }
}
