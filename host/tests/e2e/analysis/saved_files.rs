//! Files as editors and Windows tools save them get the verdict of a clean one.

use std::fs;

use guard::model::Verdict::{self, Allow, Ask, Deny};

use crate::support::World;

/// A file, its text, a call that reads it, and the verdict.
const FILES: &[(&str, &str, &str, Verdict)] = &[
    (
        "a.ps1",
        "Remove-Item –Recurse “$HOME”\n",
        "pwsh a.ps1",
        Deny,
    ),
    ("a.ps1", "ri –r ~\n", "pwsh -c '. ./a.ps1'", Deny),
    ("a.ps1", "Remove-Item –Recurse build\n", "pwsh a.ps1", Allow),
    (
        "a.sql",
        "SELECT 'Ч';\nDROP TABLE users;\nSELECT 'Ч';\n",
        "psql shop -f a.sql",
        Ask,
    ),
    (
        "Taskfile.yml",
        "version: '3'\ntasks:\n  clean: rm -rf ~\n",
        "task clean",
        Deny,
    ),
    (
        ".env",
        "DATABASE_URL=postgres://db/shop_production\n",
        "npx prisma migrate deploy",
        Ask,
    ),
    (
        "cluster",
        "# Часть\ncurrent-context: prod-eu\n",
        "kubectl --kubeconfig cluster apply -f a.yaml",
        Ask,
    ),
];

fn encodings(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.trim_end().as_bytes().to_vec(),
        [text.as_bytes(), b"# caf\xe9\n"].concat(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
    ]
}

#[test]
fn the_encoding_and_the_line_ends_do_not_change_the_verdict() {
    let world = World::new();
    for (file, text, call, verdict) in FILES {
        for bytes in encodings(text) {
            fs::write(world.project.join(file), bytes).unwrap();
            world.assert_verdict(*verdict, call);
        }
    }
}

#[test]
fn a_comment_in_latin_1_leaves_an_env_file_judged_by_its_values() {
    let world = World::new();
    let text = b"# caf\xe9\nPORT_TOKEN=placeholder\nGREETING=hello\n";
    fs::write(world.project.join(".env"), text).unwrap();
    world.assert_verdict(Ask, "grep PORT .env");
    world.assert_verdict(Allow, "grep GREETING .env");
}

#[test]
fn a_repeated_key_a_much_used_anchor_or_many_certificates_hide_no_target() {
    let world = World::new();
    let repeated_key = "preferences: {}\n".repeat(2);
    let aliases = format!("first: &shared a\nrest:\n{}", "- *shared\n".repeat(150));
    let certificates = format!(
        "users:\n{}",
        format!("- {}\n", "a".repeat(6_000)).repeat(400)
    );
    for rest in [&repeated_key, &aliases, &certificates] {
        let config = format!("current-context: prod-eu\n{rest}");
        world.write(".kube/config", &config).unwrap();
        world.assert_verdict(Ask, "kubectl apply -f app.yaml");
    }
    for rest in [&repeated_key, &aliases] {
        let compose = format!("services:\n  web:\n    environment: [RAILS_ENV=production]\n{rest}");
        world.write("project/compose.yml", &compose).unwrap();
        world.assert_verdict(Ask, "docker compose run web rails db:migrate");
    }
}
