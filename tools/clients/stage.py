"""A throwaway home with no network, in which a real client talks to a scripted model.

A command that guard lets through really runs, and only the network is isolated: script harmless ones.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from clients import Client

NOBODY = 65534
TIME_LIMIT_SECONDS = 150


def isolate() -> None:
    """Start this program again in an empty network namespace, and bring its loopback up."""
    if os.environ.get("STAGE_ISOLATED") != "1":
        user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        os.execvpe(
            "unshare", ["unshare", "-n", *user, sys.executable, *sys.argv], {**os.environ, "STAGE_ISOLATED": "1"}
        )
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        sys.exit("this network namespace has routes; refusing to start a client")
    set_interface_flags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up_loopback_running))


class Model(ThreadingHTTPServer):
    """Asks for each of `commands` in turn, and keeps what it is told of them."""

    def __init__(self, client: Client) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.client = client
        self.commands: Sequence[str] = []
        self.told: list[str] = []
        self.requests = ""


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = json.loads(body or "{}")
        if not (request.get("stream") or "stream" in self.path):
            self.send_error(404)
            return
        model = self.server
        results = model.client.results(request)
        model.told = max(model.told, results, key=len)
        model.requests += body
        # A request without tools asks for a title or a summary.
        has_tools = request.get("tools") != [] and ("tools" in request or "input" in request)
        command = model.commands[len(results)] if has_tools and len(results) < len(model.commands) else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in model.client.events(command, len(results)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Stage:
    def __init__(self, root: Path, client: Client, clients: Path, guard: Path) -> None:
        self.root, self.home, self.project = root, root / "home", root / "project"
        for name in ("home", "project", "tmp", "bin"):
            (root / name).mkdir()
        self.guard = Path(shutil.copy(guard, root / "bin/guard"))
        self.model = Model(client)
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        self.launch = client.prepare(self.home, f"http://127.0.0.1:{self.model.server_port}")
        node = Path(shutil.which("node") or sys.exit("the clients need node")).parent
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            # Copilot puts a folder of the login shell's PATH that is missing here in front, even of the shims.
            "PATH": f"{root}/bin:{clients}/node_modules/.bin:{node}:/usr/local/bin:/usr/bin:/bin",
            **self.launch.env,
        }

    def run(self, *argv: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        """Run a program in the project, with the stage's environment and no other."""
        user: dict[str, Any] = {}
        if os.geteuid() == 0:  # Claude Code refuses its bypass mode to root.
            for path in [self.root, *self.root.rglob("*")]:
                os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        start = time.monotonic()
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            child = subprocess.Popen(
                ["timeout", "-k", "3", str(TIME_LIMIT_SECONDS), *argv],
                cwd=self.project,
                env={**self.env, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **user,
            )
            child.wait()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            log.seek(0)
            if time.monotonic() - start >= TIME_LIMIT_SECONDS:
                raise AssertionError(f"{argv[0]} ran for over {TIME_LIMIT_SECONDS} s, and said:\n{log.read(10_000)}")
            return subprocess.CompletedProcess(argv, child.returncode, log.read())

    def converse(self, *commands: str, under: Sequence[str] = (), env: dict[str, str] | None = None) -> list[str]:
        """Have the client run each command, and give what the model was told of each."""
        return self.script([*under, *self.launch.argv], commands, env)

    def script(self, argv: Sequence[str], commands: Sequence[str], env: dict[str, str] | None = None) -> list[str]:
        """The same, where `argv` starts the client in a way of its own."""
        self.model.commands, self.model.told, self.model.requests = commands, [], ""
        client = self.run(*argv, env=env)
        if len(self.model.told) != len(commands):
            logs = "".join(log.read_text() for log in self.home.glob(".local/state/guard/jobs/*/logs/*.log"))
            raise AssertionError(f"the client exited with {client.returncode} and said:\n{client.stdout}{logs}")
        return self.model.told


@contextlib.contextmanager
def compiled_packs(guard: Path) -> Iterator[Path]:
    """A cache folder to copy into each home. Compiling takes a debug build longer than most scenes take."""
    with tempfile.TemporaryDirectory(prefix="guard-clients-") as home:
        env = {"HOME": home, "PATH": "/usr/bin:/bin"}
        subprocess.run([guard, "init", "claude"], cwd=home, env=env, stdout=subprocess.DEVNULL, check=True)
        yield Path(home, ".cache")


@contextlib.contextmanager
def staged(client: Client, clients: Path, guard: Path, cache: Path) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="guard-clients-") as root:
        stage = Stage(Path(root), client, clients, guard)
        shutil.copytree(cache, stage.home / ".cache")
        try:
            yield stage
        finally:
            stage.model.shutdown()
            stage.model.server_close()
