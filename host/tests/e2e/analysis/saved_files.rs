//! Files as editors and Windows tools save them get the verdict of a clean one.

use std::fs;
use std::os::unix::fs::symlink;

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
fn a_search_of_an_env_file_is_judged_by_its_lines_in_any_encoding_and_through_a_link() {
    for name in [".env", "settings.txt"] {
        let world = World::new();
        let link = world.project.join(".env");
        if name != ".env" {
            let _ = fs::remove_file(&link);
            symlink(name, link).unwrap();
        }
        for bytes in encodings("PORT_TOKEN=placeholder\nLOG_LEVEL=debug\n") {
            fs::write(world.project.join(name), bytes).unwrap();
            for call in ["grep PORT .env", "rg PORT .env", "grep -av LOG_LEVEL .env"] {
                world.assert_verdict(Ask, call);
            }
            world.assert_verdict(Allow, "grep LOG_LEVEL .env");
        }
    }
}

#[test]
fn an_agents_config_that_links_to_another_name_is_judged_by_its_content() {
    let world = World::new();
    symlink("dotfiles/agent.json", world.home.join(".claude.json")).unwrap();
    let token = format!("ghp_{}", "hunter2x9".repeat(4));
    for (value, verdict) in [("dark", Allow), (token.as_str(), Ask)] {
        let config = format!("{{\"theme\": \"{value}\"}}");
        world.write("dotfiles/agent.json", &config).unwrap();
        world.assert_verdict(verdict, "cat ~/.claude.json");
    }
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
