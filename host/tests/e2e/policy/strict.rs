//! Strict mode, and each of its switches alone. `corpus/lockdown.jsonl` has the breadth.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use guard::model::Verdict::{Allow, Ask, Deny, Warn};
use guard::policy::Policy;

use super::{
    PROJECT, PUSH, SYSTEM, USER, assert_all, configured, hook, judge_on, machine_with, send,
};
use crate::support::World;

/// Each switch, with a call that only it stops.
const SWITCHES: [(&str, &str); 5] = [
    (
        "python_sandbox",
        "python3 -c 'import os; print(os.getpid())'",
    ),
    (
        "restrict_tool_paths",
        r#"@Read {"file_path": "/home/dev/Documents/thesis.txt"}"#,
    ),
    (
        "disable_remote_mcp",
        r#"@mcp__exa__web_search_exa {"query": "rust"}"#,
    ),
    (
        "disable_external_llm",
        "/usr/local/bin/codex exec 'review this'",
    ),
    (
        "disable_auto_update",
        "npm install -g @anthropic-ai/claude-code",
    ),
];

#[test]
fn each_switch_alone_changes_its_own_verdict_and_no_other() {
    let world = World::new();
    for on in SWITCHES
        .map(|(switch, _)| Some(switch))
        .into_iter()
        .chain([None])
    {
        world
            .write(
                USER,
                &on.map(|switch| format!("[security]\n{switch} = true"))
                    .unwrap_or_default(),
            )
            .unwrap();
        for (switch, call) in SWITCHES {
            let (verdict, message) = hook(&world, "claude", call);
            assert_eq!(
                verdict,
                if on == Some(switch) { Deny } else { Allow },
                "{on:?}: {call}: {message}"
            );
            assert_eq!(
                message.contains(&format!("lockdown/{}", switch.replace('_', "-"))),
                verdict == Deny
            );
        }
    }
}

#[test]
fn a_variable_or_any_file_turns_every_switch_on() {
    let calls = SWITCHES.map(|(_, call)| call);
    for file in [SYSTEM, USER, PROJECT] {
        assert_all(&configured(file, "strict = true"), Deny, &calls);
    }
    let world = World::new();
    for (variable, call) in ["GUARD_SECURITY", "OMC_SECURITY"]
        .into_iter()
        .flat_map(|it| calls.map(|call| (it, call)))
    {
        let mut hook = world.guard(&["hook", "claude"]);
        hook.env(variable, "strict");
        assert_eq!(send(&world, hook, call).0, Deny, "{variable}: {call}");
    }
}

#[test]
fn in_strict_mode_files_only_tighten() {
    let relaxing = "strict = false\nrules = {git = 'off', lockdown = 'off'}\npaths.scratch = ['~/Documents']\n\
        egress.allow = ['a.example', 'b.example']\n[security]\nrestrict_tool_paths = false\ndisable_auto_update = false";
    let world = configured(USER, relaxing);
    world
        .write(SYSTEM, "egress.allow = ['b.example', 'c.example']")
        .unwrap();
    world
        .write(PROJECT, "strict = true\nrules.'git/reset-hard' = 'deny'")
        .unwrap();
    assert_all(
        &world,
        Deny,
        &[&SWITCHES.map(|(_, call)| call)[..], &["git reset --hard"]].concat(),
    );
    assert_all(
        &world,
        Ask,
        &[PUSH, "curl https://a.example", "curl https://c.example"],
    );
    assert_all(&world, Allow, &["curl https://b.example"]);
    world.write(SYSTEM, "egress.unlisted = 'deny'").unwrap();
    assert_all(&world, Deny, &["curl https://b.example"]);
}

#[test]
fn the_cap_on_iterations_is_500_and_at_most_200_in_strict_mode() {
    let world = World::new();
    for (strict, asked, cap) in [
        (false, None, 500),
        (false, Some(900), 900),
        (true, None, 200),
        (true, Some(900), 200),
        (true, Some(7), 7),
    ] {
        let asked = asked
            .map(|count| format!("security.hard_max_iterations = {count}"))
            .unwrap_or_default();
        world
            .write(USER, &format!("strict = {strict}\n{asked}"))
            .unwrap();
        assert_eq!(
            Policy::load(&world.machine(), &world.project, true)
                .hard_max_iterations
                .value,
            cap
        );
    }
}

#[test]
fn paths_are_judged_as_real_paths() {
    let world = configured(USER, "security.restrict_tool_paths = true");
    symlink(world.home.join("Documents"), world.project.join("out")).unwrap();
    symlink(&world.project, world.home.join("in")).unwrap();
    world.write("project-evil/a", "").unwrap();
    assert_all(
        &world,
        Deny,
        &[
            r#"@Read {"file_path": "out/thesis.txt"}"#,
            "touch out/new",
            "cat ../project-evil/a",
        ],
    );
    assert_all(&world, Allow, &["cat ~/in/README.md", "rm out"]);
}

#[test]
fn claude_code_keeps_its_plans_and_this_projects_notes() {
    let world = configured(USER, "security.restrict_tool_paths = true");
    let project = world
        .project
        .to_string_lossy()
        .replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let result = format!("cat ~/.claude/projects/{project}/talk-1/tool-results/a.txt");
    let plan = r#"@Write {"file_path": "/home/dev/.claude/plans/a.md", "content": "x"}"#;
    assert_all(&world, Allow, &[&result, plan]);
    assert_all(
        &world,
        Deny,
        &[
            &format!("cat ~/.claude/projects/{project}-other/a"),
            "cat ~/.claude/history.jsonl",
        ],
    );
    assert_eq!(hook(&world, "codex", &result).0, Deny);
}

#[test]
fn a_server_is_remote_if_an_agents_own_config_reaches_it_by_url() {
    let world = configured(USER, "security.disable_remote_mcp = true");
    let servers = r#"{"mcpServers": {"my.docs": {"url": "https://mcp.example.com"}, "notes": {"command": "notes"},
        "bridge": {"command": "npx", "args": ["mcp-remote", "https://mcp.example.com"]}}}"#;
    world.write("project/.mcp.json", servers).unwrap();
    world
        .write(
            ".codex/config.toml",
            "[mcp_servers.wiki]\nurl = 'https://wiki.example.com'",
        )
        .unwrap();
    assert_all(
        &world,
        Deny,
        &[
            "@mcp__my_docs__find {}",
            "@mcp__bridge__find {}",
            "@mcp__wiki__find {}",
        ],
    );
    assert_all(&world, Allow, &["@mcp__notes__find {}"]);

    let edit = |new: &str| {
        let input = serde_json::json!({"file_path": ".mcp.json", "old_string": "\"command\": \"notes\"", "new_string": new});
        judge_on(&world, &world.machine(), &format!("@Edit {input}")).verdict()
    };
    assert_eq!(edit(r#""url": "https://notes.example.com""#), Deny);
    assert_ne!(edit(r#""command": "notes2""#), Deny);
}

#[test]
fn an_agent_may_start_itself_but_no_other() {
    let world = configured(USER, "security.disable_external_llm = true");
    let verdicts = |agent| {
        ["/usr/bin/claude -p hi", "/usr/bin/codex exec hi"].map(|call| hook(&world, agent, call).0)
    };
    assert_eq!(
        [verdicts("claude"), verdicts("codex")],
        [[Allow, Deny], [Deny, Allow]]
    );
}

#[test]
fn an_agents_binary_belongs_in_a_trusted_folder() {
    let world = World::new();
    assert_all(
        &world,
        Allow,
        &[
            "/usr/local/bin/codex",
            "~/.nvm/versions/node/v22/bin/gemini",
            "~/.grok/bin/grok",
        ],
    );
    assert_all(
        &world,
        Warn,
        &[
            "/usr/local/bin-evil/codex",
            "~/tools/codex",
            "/usr/bin/../../opt/codex",
        ],
    );
    assert_all(
        &world,
        Deny,
        &[
            "/tmp/codex",
            "/var/tmp/a/claude",
            "/dev/shm/grok",
            "./codex",
            "bin/gemini",
        ],
    );

    world.write("tools/codex", "").unwrap();
    fs::set_permissions(
        world.home.join("tools/codex"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let verdict = |variables: &[_]| {
        let variables = [variables, &[("PATH", "/home/dev/tools")]].concat();
        judge_on(&world, &machine_with(&world, &variables), "codex exec hi").verdict()
    };
    assert_eq!(
        [
            verdict(&[]),
            verdict(&[("OMC_TRUSTED_CLI_DIRS", "/opt/a:/home/dev/tools")])
        ],
        [Warn, Allow]
    );
    for (file, expected) in [(PROJECT, Warn), (USER, Allow)] {
        world
            .write(file, "security.trusted_cli_dirs = ['~/tools', '/tmp']")
            .unwrap();
        assert_eq!(verdict(&[]), expected);
    }
    assert_all(&world, Deny, &["/tmp/codex"]);
}

#[test]
fn an_operator_starts_an_agent_under_the_shims_as_they_like() {
    let world = configured(".local/bin/claude", "#!/bin/sh\necho \"$@\"");
    let folder = world.home.join(".local/bin");
    fs::set_permissions(folder.join("claude"), fs::Permissions::from_mode(0o755)).unwrap();
    let exec = |argv: &[&str]| {
        let mut exec = world.guard(&[&["exec", "--unattended", "--"], argv].concat());
        exec.env("PATH", &folder).assert()
    };
    exec(&["claude", "--dangerously-skip-permissions"])
        .success()
        .stdout("--dangerously-skip-permissions\n");
    exec(&["/usr/bin/env", "claude", "--dangerously-skip-permissions"]).code(126);
}
