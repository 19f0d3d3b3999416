"""A throwaway home, in which guard and oras run with nothing of this machine's environment but PATH."""

import base64
import json
import os
import subprocess
from pathlib import Path

from registry import PASSWORD, USER, Registry

PACK = Path(__file__).resolve().parents[2] / "host/tests/frozen/1.0.0/frozen.wasm"
PACK_KEY = PACK.with_suffix(".pub")
PACK_RULE = "frozen/words"
# The pack denies this. Like every command that goes to the hook, it is only judged.
PACK_DENIES = "frozen-tool --release v12"
COMMAND_SECONDS = 240


class Failure(Exception):
    pass


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Home:
    def __init__(self, root: Path, name: str, guard: Path) -> None:
        self.name = name
        self.path = root / name
        self.project = self.path / "project"
        self.project.mkdir(parents=True)
        self.binary = guard
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.path),
            # Compiled code is named for its pack's digest and says nothing of what is in force, so homes can share it.
            "XDG_CACHE_HOME": str(root / "cache"),
        }

    def log_in(self, *registries: Registry, password: str = PASSWORD) -> None:
        """Stores a login as `docker login` does."""
        login = {"auth": base64.b64encode(f"{USER}:{password}".encode()).decode()}
        (self.path / ".docker").mkdir(exist_ok=True)
        config = {"auths": {registry.host: login for registry in registries}}
        (self.path / ".docker/config.json").write_text(json.dumps(config))

    def run(self, *argv: str | Path, code: int = 0, stdin: str = "") -> str:
        """Gives all that the program printed, if it exits with `code`."""
        done = subprocess.run(
            argv, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True, timeout=COMMAND_SECONDS
        )
        output = done.stdout + done.stderr
        command = f"{self.name}: {' '.join(map(str, argv))}"
        expect(done.returncode == code, f"{command} exited with {done.returncode}, not {code}:\n{output}")
        expect(PASSWORD not in output, f"{command} printed the password")
        return output

    def guard(self, *args: str | Path) -> str:
        return self.run(self.binary, *args)

    def refuses(self, *args: str | Path, cause: str) -> None:
        output = self.run(self.binary, *args, code=2)
        expect(cause in output, f'{self.name}: expected "{cause}" in: {output}')

    def hook(self, command: str) -> str:
        """Gives the reason for which Claude Code's hook denies a command, or nothing if it lets it run."""
        call = {
            "hook_event_name": "PreToolUse",
            "session_id": "fleet",
            "cwd": str(self.project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        output = self.run(self.binary, "hook", "claude", stdin=json.dumps(call))
        if not output.strip():
            return ""
        answer = json.loads(output)["hookSpecificOutput"]
        expect(answer.get("permissionDecision") == "deny", f"{self.name}: {command} got {output}")
        return str(answer["permissionDecisionReason"])
