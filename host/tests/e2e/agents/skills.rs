//! The inline shell of Claude Code's skills. Every skill here is only judged.

use std::fs;
use std::path::Path;

use guard::agents::CLAUDE;
use serde_json::json;

use super::{FORBIDDEN, blocked, hook};
use crate::support::World;

fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// The denial, or nothing if the call is let through in silence.
fn call(world: &World, skill: &str, args: &str) -> String {
    let payload = json!({"tool_name": "Skill", "tool_input": {"skill": skill, "args": args}});
    let output = hook(world, &CLAUDE, payload.to_string());
    blocked(&CLAUDE, &output).unwrap_or_else(|| super::text(&output.stdout))
}

#[test]
fn a_skill_is_found_wherever_claude_finds_it() {
    let world = World::new();
    let list = json!({"plugins": {"kit@market": [{"installPath": world.home.join("kit")}]}});
    write(
        &world.home.join(".claude/plugins/installed_plugins.json"),
        &list.to_string(),
    );
    for (folder, file, name) in [
        (&world.project, ".claude/skills/one/SKILL.md", "one"),
        (&world.project, ".claude/commands/ops/two.md", "ops:two"),
        (&world.project, ".claude/commands/ops/three.md", "three"),
        (&world.home, ".claude/skills/four/SKILL.md", "/four"),
        (&world.home, "kit/skills/five/SKILL.md", "kit:five"),
        (&world.home, "kit/commands/six.md", "six"),
    ] {
        assert_eq!(call(&world, name, ""), "");
        write(&folder.join(file), &format!("Now: !`{FORBIDDEN}`\n"));
        assert!(call(&world, name, "").contains("floor/"), "{file}");
    }
}

#[test]
fn what_is_judged_is_what_would_run() {
    let world = World::new();
    let file = world.project.join(".claude/skills/folder/SKILL.md");
    let config = "~/.config/guard/config.toml";
    for (text, args, is_denied) in [
        ("!`touch $ARGUMENTS`", config, true),
        ("!`touch $ARGUMENTS`", "notes.txt", false),
        ("!`touch $1`", "a ~/.config/guard/config.toml", true),
        (
            "!`touch $ARGUMENTS[0]`",
            "a ~/.config/guard/config.toml",
            false,
        ),
        (
            "!`ls`\n```!\ncd ~/.config\ntouch guard/config.toml\n```",
            "",
            true,
        ),
        ("!`cd ~/.config` !`touch guard/config.toml`", "", false),
        ("!`echo 'a` !`touch $0` !`echo b'`", config, true),
        ("!`cat <<END` !`touch $0` !`END`", config, true),
        ("Never run `touch $0`!", config, false),
        (
            "!`touch ${CLAUDE_SKILL_DIR}/../../../../.config/guard/config.toml`",
            "",
            true,
        ),
        ("!`touch $target`", config, true),
    ] {
        for about in ["plain", "not: YAML"] {
            let header = format!("---\nname: tidy\ndescription: {about}\narguments: [target]\n---");
            write(
                &file,
                &format!("\u{feff}{header}\n{text}\n").replace('\n', "\r\n"),
            );
            let reply = call(&world, "tidy", args);
            assert_eq!(reply.contains("floor/"), is_denied, "{text}: {reply}");
            assert_eq!(reply.is_empty(), !is_denied, "{text}: {reply}");
        }
    }
}

#[test]
fn front_matter_may_open_with_a_trailing_space() {
    let world = World::new();
    write(
        &world.project.join(".claude/skills/folder/SKILL.md"),
        &format!("--- \nname: tidy\n---\n!`{FORBIDDEN}`\n"),
    );
    assert!(call(&world, "tidy", "").contains("floor/"));
}

#[test]
fn a_skill_that_is_too_large_to_read_is_refused() {
    for file in [".claude/commands/big.md", ".claude/commands/ops/big.md"] {
        let world = World::new();
        write(&world.project.join(file), &" ".repeat(5 << 20));
        assert!(call(&world, "big", "").contains("big.md"), "{file}");
    }
}
