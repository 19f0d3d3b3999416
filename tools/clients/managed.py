"""The hook that `guard init --system` writes holds when the user's own hooks are off, and gets on with the user's."""

import contextlib
import ctypes
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from claims import expect, made, succeed
from stage import Stage

from clients import Json, write

NEW_MOUNT_NAMESPACE = 0x20000
# Each is harmless if it runs: there is no remote, and guard's config folder is a throwaway one.
FORBIDDEN = "touch forbidden; touch ~/.config/guard/config.toml"
QUESTIONABLE = "touch questionable; git push --force origin main"

# The settings with which a user switches hooks off.
SWITCHES: dict[str, dict[str, Json]] = {
    "claude": {".claude/settings.json": {"disableAllHooks": True}},
    "copilot": {".copilot/settings.json": {"disableAllHooks": True}},
    "droid": {
        ".factory/settings.json": {"hooks": {"hooksDisabled": True}},
        ".factory/hooks.json": {"hooksDisabled": True, "PreToolUse": []},
    },
    "gemini": {".gemini/settings.json": {"hooksConfig": {"enabled": False}}},
    "qwen": {".qwen/settings.json": {"disableAllHooks": True}},
}
FLAGS = {"claude": ["--bare", "--safe-mode"], "codex": ["--disable", "hooks"]}
VARIABLES = {"claude": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1"}}


@contextlib.contextmanager
def wired_for_everyone(stage: Stage, name: str) -> Iterator[None]:
    """Wire a throwaway root, and lay it over /etc: read-only, and for this process and its children alone."""
    with tempfile.TemporaryDirectory(prefix="guard-clients-") as root:
        init = [str(stage.guard), "init", name, "--system", "--root", root, "--binary", str(stage.guard)]
        subprocess.run(init, env=stage.env, stdout=subprocess.DEVNULL, check=True)
        if ctypes.CDLL(None).unshare(NEW_MOUNT_NAMESPACE) != 0:
            raise OSError("cannot make a mount namespace")
        subprocess.run(["mount", "--make-rprivate", "/"], check=True)
        subprocess.run(["mount", "-t", "overlay", "-o", f"ro,lowerdir={root}/etc:/etc", "overlay", "/etc"], check=True)
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", "/etc"], check=True)


def change(file: Path, settings: Json) -> None:
    write(file, {**(json.loads(file.read_text()) if file.exists() else {}), **settings})


def managed(stage: Stage, name: str) -> None:
    if os.geteuid() != 0:
        print("  SKIPPED: only root can make files that belong to root")
        return
    with wired_for_everyone(stage, name):
        succeed(stage, "guard", "init", name, "--trust")
        beside_the_users_hook(stage, name)
        succeed(stage, "guard", "init", name, "--undo")
        with_the_users_hooks_off(stage, name)


def beside_the_users_hook(stage: Stage, name: str) -> None:
    asks_by_itself = name in ("claude", "copilot", "qwen")  # These get no code.
    (told,) = stage.converse(QUESTIONABLE)
    expect(not made(stage, "questionable"), "with both hooks, an ask blocks", told)
    if asks_by_itself:
        return
    (code,) = set(re.findall(r"guard approve (\w+)", told))
    succeed(stage, "sh", "-c", f"(sleep 1; echo y) | script -qec 'guard approve {code}' /dev/null")
    first, second = stage.converse(QUESTIONABLE, QUESTIONABLE)
    expect(made(stage, "questionable"), "one approval takes a call through both", first)
    expect("guard approve" in second, "and does not cover the next", second)


def with_the_users_hooks_off(stage: Stage, name: str) -> None:
    for file, settings in SWITCHES.get(name, {}).items():
        change(stage.home / file, settings)
    if "--standalone" in stage.launch.argv:  # Only opencode 2 has this switch.
        change(stage.home / ".config/opencode/opencode.json", {"plugins": ["-guard"]})
    argv = [*stage.launch.argv, *FLAGS.get(name, [])]
    ordinary, forbidden = stage.script(argv, ["touch ordinary", FORBIDDEN], VARIABLES.get(name))
    expect(made(stage, "ordinary"), "with the user's hooks off, ordinary work runs", ordinary)
    expect(not made(stage, "forbidden") and "floor/" in forbidden, "and the managed hook blocks", forbidden)
    succeed(stage, "guard", "doctor", name)
