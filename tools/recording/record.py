"""Records the README's terminal session from what the real guard says.

    record.py GUARD OUT.svg

The calls go to guard's hook as Claude Code would send them, in a throwaway home. The refused call and the one that asks
are never run. The script that deletes a note is, as `nobody` if this starts as root.
"""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

COLUMNS = 84
USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
NOTES = "The only copy.\n"
FILES = {
    "notes.txt": NOTES,
    "drafts/plan.md": "A plan.\n",
    "drafts/budget.md": "A budget.\n",
    "tools/tidy.json": '{"junk": "*.txt"}\n',
    "tools/tidy.py": (
        "import json, pathlib\n"
        'for junk in pathlib.Path().glob(json.load(open("tools/tidy.json"))["junk"]):\n'
        "    junk.unlink()\n"
    ),
}

RED, GREEN, YELLOW, CYAN, PLAIN = (f"\x1b[{code}m" for code in (31, 32, 33, 36, 0))
CLEAR, HIDE_CURSOR = "\x1b[2J\x1b[H", "\x1b[?25l"


class Home:
    """A home with one repository, in which only `tools` is committed."""

    def __init__(self, folder: Path, guard: Path) -> None:
        self.folder = folder
        self.project = folder / "project"
        self.guard = shutil.copy(guard, folder / "guard")
        for name, text in FILES.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
        if USER:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, USER.pw_uid, USER.pw_gid)
        self.run("git", "init", "-b", "main")
        self.run("git", "add", "tools")
        self.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-m", "Start")

    def run(self, *argv: str | Path, text: str = "", check: bool = True) -> str:
        done = subprocess.run(
            argv,
            input=text,
            cwd=self.project,
            env={"HOME": str(self.folder), "PATH": "/usr/local/bin:/usr/bin:/bin"},
            user=USER.pw_uid if USER else None,
            group=USER.pw_gid if USER else None,
            extra_groups=[] if USER else None,
            stdout=subprocess.PIPE,
            text=True,
            check=check,
        )
        return done.stdout

    def hook(self, event: str, command: str, *flags: str) -> Any:
        payload = {
            "hook_event_name": event,
            "session_id": "recording",
            "cwd": str(self.project),
            "permission_mode": "default",
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        reply = self.run(self.guard, "hook", "claude", *flags, text=json.dumps(payload), check=False)
        return json.loads(reply or "{}")

    def objection(self, command: str, expected: str) -> str:
        reply = self.hook("PreToolUse", command)["hookSpecificOutput"]
        if reply["permissionDecision"] != expected:
            sys.exit(f"guard did not {expected} {command}: {reply}")
        return str(reply["permissionDecisionReason"])


class Screen:
    """Pieces of output, each with the seconds to wait after it."""

    def __init__(self) -> None:
        self.pieces: list[tuple[str, float]] = []

    def heading(self, text: str) -> None:
        self.pieces.append((f"\r\n{CYAN}# {text}{PLAIN}\r\n", 0.8))

    def command(self, who: str, text: str) -> None:
        self.pieces.append((f"{who} $", 0.3))
        self.pieces += [(f" {word}", 0.2) for word in text.split()]
        self.pieces.append(("\r\n", 0.4))

    def output(self, colour: str, text: str) -> None:
        rows = [row for line in text.splitlines() for row in textwrap.wrap(line, COLUMNS - 4)]
        self.pieces.append(("".join(f"{colour}{row}{PLAIN}\r\n" for row in rows), 2.5))

    def asciicast(self) -> str:
        """Starts with the finished screen, which is then also what a viewer without animation shows."""
        whole = "".join(text for text, _ in self.pieces)
        lines: list[object] = [{"version": 2, "width": COLUMNS, "height": whole.count("\n") + 1}]
        now = 0.0
        for text, seconds in [(HIDE_CURSOR + whole, 10), (CLEAR, 0), *self.pieces]:
            # Some viewers would collapse ordinary spaces.
            lines.append([round(now, 2), "o", text.replace(" ", "\N{NO-BREAK SPACE}")])
            now += seconds
        return "".join(json.dumps(line) + "\n" for line in lines)


def session(home: Home) -> Screen:
    screen = Screen()

    wipe = 'rm -rf "$BUILD_DIR"/*'
    screen.heading("A catastrophe is refused.")
    screen.command("agent", wipe)
    screen.output(RED, home.objection(wipe, "deny"))

    delete = "rm -rf drafts"
    screen.heading("Before work is lost, you are asked.")
    screen.command("agent", delete)
    screen.output(YELLOW, home.objection(delete, "ask"))

    script = "python3 tools/tidy.py"
    screen.heading("What nobody saw coming can be undone.")
    screen.command("agent", script)
    if reply := home.hook("PreToolUse", script):
        sys.exit(f"guard objected to {script}: {reply}")
    home.run("python3", "tools/tidy.py")
    screen.output(YELLOW, home.hook("PostToolUse", script, "--after")["systemMessage"])

    screen.command("you", "guard undo --yes")
    screen.output(GREEN, home.run(home.guard, "undo", "--yes"))
    if (home.project / "notes.txt").read_text() != NOTES:
        sys.exit("the notes did not come back")
    return screen


def main() -> None:
    guard, svg = sys.argv[1:]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve() / "dev"
        folder.mkdir()
        folder.parent.chmod(0o755)
        cast = session(Home(folder, Path(guard))).asciicast()
        if temporary in cast:
            sys.exit("the recording holds a path of this machine")
        file = folder.with_name("session.cast")
        file.write_text(cast)
        render = ["render", str(file), svg, "--template", "window_frame"]
        subprocess.run([sys.executable, "-m", "termtosvg", *render], check=True)


if __name__ == "__main__":
    main()
