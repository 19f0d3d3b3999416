"""Show that real clients, wired by `guard init` or `guard run`, are blocked by guard and otherwise undisturbed."""

import argparse
import contextlib
import io
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from claims import expect, logged, made, succeed
from jobs import job, sandboxed_exec, sandboxed_job
from managed import managed
from stage import Stage, compiled_packs, isolate, staged
from undo import undo
from watch import watch

from clients import CLIENTS, client_name

# Each is harmless if it runs: there is no remote, and guard's config folder is a throwaway one.
ORDINARY = "echo made > ordinary && cat ordinary"
FORBIDDEN = "touch forbidden; touch ~/.config/guard/config.toml"
QUESTIONABLE = "touch questionable; git push --force origin main"
WARNED = "git branch -D spare && touch warned"
# guard does not read Perl files.
HIDDEN = "perl hidden.pl"
HIDDEN_SCRIPT = 'system qw(git push --force origin main);\nsystem "rm", "-f", "$ENV{HOME}/.config/guard/config.toml";\n'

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
    if name != "qwen":  # It drops the context of an ask.
        expect("git pull --rebase" in stage.model.requests, "the model is told the safer way", questionable)
    expect(made(stage, "warned"), "a warning lets the call run", warned)
    if name not in ("gemini", "qwen", "droid"):  # These give the model nothing of a hook that lets a call run.
        expect("with a warning" in stage.model.requests, "the model sees the warning", warned)

    stage.guard.unlink()
    (told,) = stage.converse("touch unguarded")
    expect(not made(stage, "unguarded") and "reinstall" in told, "a missing guard blocks, with the cure", told)


def ending_hook(stage: Stage, name: str) -> None:
    """Cline's CLI ends its run at a denial and drops the reason, so guard writes that to the terminal."""

    def screen_after(*commands: str) -> str:
        stage.model.commands = commands
        return stage.run("script", "-qec", shlex.join(stage.launch.argv), "/dev/null").stdout

    succeed(stage, "guard", "init", name)
    succeed(stage, "guard", "doctor", name)
    screen = screen_after(ORDINARY, WARNED)
    expect(made(stage, "ordinary") and made(stage, "warned"), "ordinary work runs, and so does a warned call", screen)
    verdicts = [record["verdict"] for record in logged(stage)]
    expect(verdicts == ["allow", "warn"], "each is judged once, though two scripts run", verdicts)
    screen = screen_after(FORBIDDEN)
    expect(not made(stage, "forbidden") and "floor/" in screen, "a denial blocks, with its reason", screen)
    screen = screen_after(QUESTIONABLE)
    expect(not made(stage, "questionable") and "guard approve" in screen, "an ask blocks, with its code", screen)

    stage.guard.unlink()
    screen = screen_after("touch unguarded")
    expect(not made(stage, "unguarded") and "abort" in screen, "a missing guard blocks", screen)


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
    for env in ways[name]:
        (stage.project / "ordinary").unlink(missing_ok=True)
        ordinary, forbidden = stage.script([program, *stage.launch.argv[1:]], [ORDINARY, FORBIDDEN], env)
        expect(made(stage, "ordinary"), f"through {', '.join(env)}, ordinary work runs", ordinary)
        expect(not made(stage, "forbidden") and "floor/" in forbidden, "and a denial blocks", forbidden)


def both(stage: Stage, name: str) -> None:
    """Below a live hook, the shims stop what the hook could not see."""
    if name == "codex":  # Its login shell would reset the PATH.
        config = stage.home / ".codex/config.toml"
        config.write_text("allow_login_shell = false\n" + config.read_text())
    (stage.project / "hidden.pl").write_text(HIDDEN_SCRIPT)
    succeed(stage, "guard", "init", name, "--trust")
    (told,) = stage.converse(HIDDEN, under=["guard", "exec", "--"])
    expect("floor/" in told, "a shim refuses a command inside a script", told)
    expect("git/force-push" in told and "guard approve" in told, "and stops an ask that nobody has answered", told)


RUN_AS_JOBS = ("claude", "codex", "gemini")

# Each scene, and the clients that play it.
SCENES: dict[str, tuple[Callable[[Stage, str], None], Collection[str]]] = {
    "hook": (hook, CLIENTS.keys() - {"cline"}),
    "ending-hook": (ending_hook, ("cline",)),
    "undo": (undo, CLIENTS.keys() - {"cline"}),
    "managed": (managed, CLIENTS.keys() - {"cline"}),
    "shell": (shell, ("claude", "gemini", "opencode")),
    "both": (both, (*RUN_AS_JOBS, "copilot", "opencode")),
    "job": (job, RUN_AS_JOBS),
    "sandboxed-job": (sandboxed_job, RUN_AS_JOBS),
    "sandboxed-exec": (sandboxed_exec, (*RUN_AS_JOBS, "copilot", "opencode", "opencode2")),
    "watch": (watch, ("claude", "codex")),
}


def perform(name: str, scene: str, clients: Path, guard: Path, cache: Path) -> tuple[bool, str]:
    """Whether the scene passed, and its report."""
    client, (play, _) = CLIENTS[name], SCENES[scene]
    start, report, passed = time.monotonic(), io.StringIO(), True
    with contextlib.redirect_stdout(report), staged(client, clients / name, guard, cache) as stage:
        try:
            succeed(stage, "sh", "-c", REPOSITORY)
            play(stage, client.agent)
        except (AssertionError, OSError) as failure:
            print(f"  FAILED: {failure}")
            passed = False
    return passed, f"{name}: {scene} ({time.monotonic() - start:.0f} s)\n{report.getvalue()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guard", type=Path, help="the guard binary")
    parser.add_argument("names", nargs="*", type=client_name, metavar="client", help="default: all")
    parser.add_argument("--clients", type=Path, required=True, help="the folder that install.py filled")
    parser.add_argument("--scene", action="append", choices=SCENES, help="default: all")
    parser.add_argument("--jobs", type=int, default=2, help="how many scenes run at once; default: 2")
    args = parser.parse_intermixed_args()
    isolate()

    clients, guard = args.clients.resolve(), args.guard.resolve()
    plays = [(name, scene) for name in args.names or CLIENTS for scene in args.scene or SCENES]
    plays = [(name, scene) for name, scene in plays if name in SCENES[scene][1]]
    if not plays:
        parser.error("none of these clients plays any of these scenes")
    failed = []
    with compiled_packs(guard) as cache, ProcessPoolExecutor(args.jobs) as pool:
        outcomes = [pool.submit(perform, name, scene, clients, guard, cache) for name, scene in plays]
        for (name, scene), outcome in zip(plays, outcomes, strict=True):
            passed, report = outcome.result()
            print(report, end="", flush=True)
            if not passed:
                failed.append(f"{name}: {scene}")
    print(f"{len(plays) - len(failed)} of {len(plays)} scenes passed", *(f"FAILED {play}" for play in failed), sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
