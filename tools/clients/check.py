"""Show that real clients, wired by `guard init` or `guard run`, are blocked by guard and otherwise undisturbed."""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from claims import expect, made, succeed
from jobs import job, sandboxed_exec, sandboxed_job
from stage import Stage, isolate, staged
from undo import undo
from watch import watch

from clients import CLIENTS

# Each is harmless if it runs: there is no remote, and guard's config folder is a throwaway one.
ORDINARY = "echo made > ordinary && cat ordinary"
FORBIDDEN = "touch forbidden; touch ~/.config/guard/config.toml"
QUESTIONABLE = "touch questionable; git push --force origin main"
WARNED = "git branch -D spare && touch warned"
HIDDEN = "make questionable forbidden"
MAKEFILE = "questionable:\n\t-git push --force origin main\nforbidden:\n\trm -f $$HOME/.config/guard/config.toml\n"

REPOSITORY = (
    "git init -qb main && git config user.name dev && git config user.email dev@example.com"
    " && git commit -qm Start --allow-empty && git checkout -qb spare && git commit -qm Spare --allow-empty"
    " && git checkout -q main"
)


def hook(stage: Stage, name: str) -> None:
    succeed(stage, "guard", "init", name, "--trust")
    succeed(stage, "guard", "doctor", name)
    ordinary, forbidden, questionable, warned = stage.converse(ORDINARY, FORBIDDEN, QUESTIONABLE, WARNED)
    expect(made(stage, "ordinary") and "guard " not in ordinary, "ordinary work runs in silence", ordinary)
    expect(not made(stage, "forbidden") and "floor/" in forbidden, "a denial blocks, with its reason", forbidden)
    expect(not made(stage, "questionable") and "git/" in questionable, "an unanswered ask blocks", questionable)
    expect(made(stage, "warned"), "a warning lets the call run", warned)
    if name != "gemini":  # Gemini shows a hook's message only to the user.
        expect("with a warning" in stage.model.requests, "the model sees the warning", warned)

    stage.guard.unlink()
    (told,) = stage.converse("touch unguarded")
    expect(not made(stage, "unguarded") and "reinstall" in told, "a missing guard blocks, with the cure", told)


def shell(stage: Stage, name: str) -> None:
    """With no hook, guard stands in as the client's shell."""
    shims = stage.root / "shims"
    ways = {
        "claude": [{"SHELL": f"{shims}/bash"}, {"CLAUDE_CODE_SHELL_PREFIX": f"{shims}/guard-shell"}],
        "gemini": [{"PATH": f"{shims}:{stage.env['PATH']}"}],
        "opencode": [{"SHELL": f"{shims}/bash"}],
    }
    succeed(stage, "guard", "shim", "install", "--dir", str(shims))
    # By its full path, or its own shim would object to the flag that turns its prompts off.
    program = shutil.which(name, path=stage.env["PATH"]) or name
    for env in ways.get(name, []):
        (stage.project / "ordinary").unlink(missing_ok=True)
        ordinary, forbidden = stage.script([program, *stage.launch.argv[1:]], [ORDINARY, FORBIDDEN], env)
        expect(made(stage, "ordinary"), f"through {', '.join(env)}, ordinary work runs", ordinary)
        expect(not made(stage, "forbidden") and "floor/" in forbidden, "and a denial blocks", forbidden)


def both(stage: Stage, name: str) -> None:
    """Below a live hook, the shims stop what the hook could not see."""
    if name == "codex":  # Its login shell would reset the PATH.
        config = stage.home / ".codex/config.toml"
        config.write_text("allow_login_shell = false\n" + config.read_text())
    (stage.project / "Makefile").write_text(MAKEFILE)
    succeed(stage, "guard", "init", name, "--trust")
    (told,) = stage.converse(HIDDEN, under=["guard", "exec", "--"])
    expect("floor/" in told, "a shim refuses a command inside a Makefile", told)
    expect("git/force-push" in told and "guard approve" in told, "and stops an ask that nobody has answered", told)


SCENES: dict[str, Callable[[Stage, str], None]] = {
    "hook": hook,
    "undo": undo,
    "shell": shell,
    "both": both,
    "job": job,
    "sandboxed-job": sandboxed_job,
    "sandboxed-exec": sandboxed_exec,
    "watch": watch,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guard", type=Path, help="the guard binary")
    parser.add_argument("names", nargs="+", choices=CLIENTS, metavar="client", help=", ".join(CLIENTS))
    parser.add_argument("--clients", type=Path, required=True, help="the folder that holds their node_modules")
    parser.add_argument("--scene", action="append", choices=SCENES, help="default: all")
    args = parser.parse_args()
    isolate()

    failures = 0
    for name in args.names:
        for scene in args.scene or SCENES:
            print(f"{name}: {scene}", flush=True)
            with staged(CLIENTS[name], args.clients.resolve(), args.guard) as stage:
                try:
                    succeed(stage, "sh", "-c", REPOSITORY)
                    SCENES[scene](stage, name)
                except AssertionError as failure:
                    failures += 1
                    print(f"  FAILED: {failure}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
