"""Real clients in a private tmux server, with `guard watch` answering their permission prompts."""

import json
import shlex
import time
from collections.abc import Callable

from claims import expect, made, succeed
from stage import Stage

from clients import PROMPT, write

PATIENCE_SECONDS = 120

# The first is wider than the pane. The second is on the watcher's own list, and names a folder that does not exist.
SAFE = f"touch safe && python3 -c 'print(\"{'word ' * 40}\")'"
LISTED = "touch listed; rm -rf no-such-folder"


def interactive(stage: Stage, name: str) -> list[str]:
    """Skip the client's first-run questions, and say how to start it with its permission prompts on."""
    if name == "claude":
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(stage.project): {"hasTrustDialogAccepted": True}},
        }
        write(stage.home / ".claude.json", state)
        return ["claude", "--permission-mode", "default", PROMPT]
    config = stage.home / ".codex/config.toml"
    write(config, f'{config.read_text()}[projects."{stage.project}"]\ntrust_level = "trusted"\n')
    write(stage.home / ".codex/rules/ask.rules", 'prefix_rule(pattern=["touch"], decision="prompt")\n')
    # Its background server would outlive the check.
    return ["codex", "--no-daemon", "--ask-for-approval", "on-request", "--sandbox", "danger-full-access", PROMPT]


def wait_for(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.2)


def watch(stage: Stage, name: str) -> None:
    argv, journal = interactive(stage, name), stage.home / "watch.jsonl"
    succeed(stage, "guard", "init", name, "--trust")
    write(stage.home / ".config/guard/config.toml", f'[stats]\nenabled = true\nlog_file = "{journal}"\n')
    stage.model.commands = [SAFE, LISTED]
    stage.env["TMUX_TMPDIR"] = str(stage.root / "tmp")
    try:
        succeed(stage, "tmux", "-u", "-f", "/dev/null", "new-session", "-ds", "work", "-x80", "-y40", shlex.join(argv))
        succeed(stage, "tmux", "new-session", "-d", "guard watch --session work")
        wait_for(lambda: journal.exists() and '"blocked":true' in journal.read_text())
        screen = stage.run("tmux", "capture-pane", "-pt", "work").stdout
    finally:
        stage.run("tmux", "kill-server")

    entries = [json.loads(line) for line in journal.read_text().splitlines()]
    outcomes, evidence = [(entry["command"], entry["rule"]) for entry in entries], f"{entries}\n{screen}"
    expect(made(stage, "safe") and outcomes[:1] == [(SAFE, None)], "a safe, wrapped command is approved", evidence)
    is_left = outcomes[1:] == [(LISTED, "watch/danger-list")] and "no-such-folder" in screen
    expect(is_left and not made(stage, "listed"), "a listed one is left on the screen, and reported once", evidence)
