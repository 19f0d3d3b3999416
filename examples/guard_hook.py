"""Puts a tool call to `guard hook json`, and runs it only if guard agrees. It needs no framework."""

import json
import subprocess
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ASK = 3
# Frameworks run tools in parallel, and a person can answer only one question at a time.
ONE_QUESTION = threading.Lock()


def ask_in_terminal(question: str) -> bool:
    return input(f"{question}\nRun it? [y/N] ").strip().lower() == "y"


@dataclass
class Guard:
    cwd: Path
    ask: Callable[[str], bool] | None = None
    """Puts a question to a person. Without it, what guard would ask about is denied."""
    conversation: str = field(default_factory=lambda: str(uuid.uuid4()))

    def run(self, call: dict[str, Any], action: Callable[[], str]) -> str:
        """Gives what the model should read: the output of `action`, or why it was not run."""
        payload = {**call, "cwd": str(self.cwd), "conversation": self.conversation, "can_ask": self.ask is not None}
        code, reply = hook(payload)
        notes = [f"guard {item['rule']}: {item['reason']}. {item['safer']}" for item in reply.get("findings", [])]
        if "approval_code" in reply:
            notes.append(f"Your user can let it through once with `guard approve {reply['approval_code']}`.")

        may_run = code == 0 and reply.get("verdict") in ("allow", "warn")
        if code == ASK and self.ask is not None:
            with ONE_QUESTION:
                # As JSON, the model's text cannot drive the terminal.
                may_run = self.ask("\n".join([json.dumps(call), *notes]))
            if may_run:
                notes = []
        if not may_run:
            return "\n".join(["This call was not run. Take the safer way or ask your user.", *notes])

        try:
            output = action()
        finally:
            _, after = hook(payload, "--after")
        if after.get("notice"):
            notes.append(after["notice"])
        return "\n".join([output, *notes])

    def shell(self, command: str) -> str:
        def start() -> str:
            done = subprocess.run(["bash", "-c", command], cwd=self.cwd, stdin=subprocess.DEVNULL, capture_output=True)
            return f"exit code {done.returncode}\n{(done.stdout + done.stderr).decode(errors='replace')}"

        return self.run({"tool": "shell", "command": command}, start)


def hook(payload: dict[str, Any], *flags: str) -> tuple[int, dict[str, Any]]:
    """Gives guard's exit code and reply. If guard is missing, hangs or prints no JSON, that is a denial too."""
    try:
        argv = ["guard", "hook", "json", *flags]
        done = subprocess.run(argv, input=json.dumps(payload).encode(), stdout=subprocess.PIPE, timeout=60)
        return done.returncode, json.loads(done.stdout)
    except (OSError, subprocess.TimeoutExpired, ValueError) as error:
        finding = {"rule": "guard/fault", "reason": f"gave no answer: {error}", "safer": "Check that it is installed."}
        return 2, {"verdict": "deny", "findings": [finding]}
