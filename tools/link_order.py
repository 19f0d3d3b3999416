"""Prints the functions that hook calls run, those of the simplest calls first: `python3 tools/link_order.py GUARD`.

The linker puts them side by side, so that a call touches few pages of the binary. GUARD must have its symbols.
Each line of link_order.txt, in which `\\n` is a line break, is put to `guard hook claude` as data. None is run.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = Path(__file__).with_name("link_order.txt")
COMPANY = Path(__file__).resolve().parent.parent / "examples/company/config.toml"
# Every call needs a verdict, some need a save, and some users have a long config.
CONFIGS = ["undo.enabled = false", "", COMPANY.read_text()]
FILES = {
    ".gitignore": "build\nnode_modules\n",
    "README.md": "An example.\n",
    "Makefile": "check:\n\tnpm test\n",
    "package.json": '{"name": "example", "scripts": {"build": "tsc", "test": "vitest run"}}',
    "src/main.py": "total = 1\n",
    "build/main.js": "",
}


def make_project(project: Path, env: dict[str, str]) -> None:
    """A repository with one commit and one edit."""
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    git = ["git", "-c", "user.name=guard", "-c", "user.email=guard@example.com"]
    for args in [["init"], ["add", "."], ["commit", "-m", "Start"]]:
        subprocess.run([*git, *args], cwd=project, env=env, check=True, capture_output=True)
    (project / "src/main.py").write_text("total = 2\n")


def functions_run(guard: Path, command: str, project: Path, env: dict[str, str]) -> set[str]:
    event = {
        "session_id": "order",
        "hook_event_name": "PreToolUse",
        "cwd": str(project),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    profile = project.with_name("profile")
    hook = [str(guard), "hook", "claude"]
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--branch-sim=yes", "--demangle=no"]
    payload = json.dumps(event).encode()
    # The first call compiles the packs that it needs, which later calls do not.
    subprocess.run(hook, input=payload, cwd=project, env=env, check=True, capture_output=True)
    # Under valgrind a call may miss its deadline. What it ran until then is still worth having.
    profile.unlink(missing_ok=True)
    traced = [*valgrind, f"--cachegrind-out-file={profile}", *hook]
    subprocess.run(traced, input=payload, cwd=project, env=env, check=False, capture_output=True)
    return {line.removeprefix("fn=") for line in profile.read_text().splitlines() if line.startswith("fn=")}


def main() -> None:
    guard = Path(sys.argv[1]).resolve()
    commands = [line.replace("\\n", "\n") for line in COMMANDS.read_text().splitlines()]
    ordered: dict[str, None] = {}
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        make_project(project, env)
        config = Path(home, ".config/guard/config.toml")
        config.parent.mkdir(parents=True)
        for text in CONFIGS:
            config.write_text(text)
            calls = [functions_run(guard, command, project, env) for command in commands]
            for functions in sorted(calls, key=len):
                ordered.update(dict.fromkeys(sorted(functions)))
    print("\n".join(ordered))


if __name__ == "__main__":
    main()
