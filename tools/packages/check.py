"""Installs guard's packages with the real package managers, in throwaway homes and with no registry."""

import argparse
import filecmp
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import build

# Like every command that goes to the hook, this is only judged.
FORBIDDEN = "echo >> ~/.config/guard/config.toml"
NOTES = "An hour of notes that git has never seen.\n"
COMMAND_SECONDS = 300


@dataclass(frozen=True)
class Route:
    """One way to get guard. Its command takes the package's file last."""

    ending: str
    command: str


INSTALLERS = {
    "npm": Route(".tgz", "npm install --global"),
    "pnpm": Route(".tgz", "pnpm add --global"),
    "uv": Route(".whl", "uv tool install"),
    "pipx": Route(".whl", "pipx install --force"),
    "pip": Route(".whl", "pip --python ../venv install"),
}
# These run a package from a cache, without installing it.
RUNNERS = {
    "npx": Route(".tgz", "npx --yes --package"),
    "uvx": Route(".whl", "uvx --from"),
    "pipx run": Route(".whl", "pipx run --spec"),
}


class Failure(Exception):
    pass


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Home:
    def __init__(self, root: Path) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="home-", dir=root))
        self.project = self.path / "project"
        self.project.mkdir()
        folders = [self.path / folder for folder in ("venv/bin", ".local/bin", "pnpm/bin")]
        self.env = {
            "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
            "HOME": str(self.path),
            # The homes share the compiled packs.
            "XDG_CACHE_HOME": str(root / ".cache"),
            "PNPM_HOME": str(self.path / "pnpm"),
            "npm_config_prefix": str(self.path / ".local"),
            "npm_config_offline": "true",
            "pnpm_config_offline": "true",
            "PIP_NO_INDEX": "1",
            "UV_OFFLINE": "1",
            "UV_PYTHON": sys.executable,
        }

    def run(self, *argv: str | Path, code: int = 0, stdin: str = "") -> str:
        """Gives all that the program printed, if it exits with `code`."""
        done = subprocess.run(
            argv, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True, timeout=COMMAND_SECONDS
        )
        output = done.stdout + done.stderr
        expect(done.returncode == code, f"{shlex.join(map(str, argv))} exited with {done.returncode}:\n{output}")
        return output

    def hook_line(self, event: str) -> str:
        settings = json.loads((self.path / ".claude/settings.json").read_text())
        return str(settings["hooks"][event][0]["hooks"][0]["command"])

    def hook(self, event: str, command: str) -> str:
        """Runs Claude Code's hook line, with neither Node.js nor guard on its PATH."""
        call = {
            "hook_event_name": event,
            "session_id": "packages",
            "tool_use_id": "call",
            "cwd": str(self.project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        return self.run("env", "PATH=/nonexistent", "/bin/sh", "-c", self.hook_line(event), stdin=json.dumps(call))

    def expect_guarded_by(self, binary: Path) -> None:
        hooked = shlex.split(self.hook_line("PreToolUse"))[0]
        expect(os.path.exists(hooked), f"the hook runs {hooked}, which is gone")
        expect(filecmp.cmp(hooked, binary, shallow=False), f"the hook runs {hooked}, which is not {binary}")
        answer = self.hook("PreToolUse", FORBIDDEN)
        expect('"deny"' in answer and "floor/" in answer, f"the hook did not deny a forbidden call: {answer}")

    def expect_undo(self) -> None:
        self.run("git", "init", "--quiet")
        notes = self.project / "notes.txt"
        notes.write_text(NOTES)
        self.hook("PreToolUse", "tidy-up")
        notes.unlink()
        self.hook("PostToolUse", "tidy-up")
        self.run("guard", "undo", "--yes")
        expect(notes.exists() and notes.read_text() == NOTES, "`guard undo` did not bring the file back")


@dataclass(frozen=True)
class Version:
    binary: Path
    folder: Path

    def package(self, route: Route) -> Path:
        [file] = self.folder.glob(f"*{route.ending}")
        return file


def next_version(dist: Path, target: str, folder: Path) -> Version:
    """Packs the archive again under a higher number, with a byte added to tell its binary from the old one."""
    [archive] = dist.glob("*.tar.gz")
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    [root] = folder.iterdir()
    release = build.Release(root, build.PLATFORMS[target], "999.0.0", is_compressed=False)
    with release.binary.open("ab") as binary:
        binary.write(b"\0")
    build.npm_package(release, folder)
    build.wheel(release, folder)
    return Version(release.binary, folder)


def install_and_upgrade(home: Home, name: str, old: Version, new: Version) -> None:
    route = INSTALLERS[name]
    if name == "pip":
        home.run(sys.executable, "-m", "venv", "--without-pip", home.path / "venv")
    home.run(*route.command.split(), old.package(route))
    licences = {file.name for file in home.path.rglob("LICENSE-*")}
    expect(licences >= {"LICENSE-MIT", "LICENSE-APACHE", "LICENSE-THIRD-PARTY"}, f"it has only {licences}")
    home.run("guard", "init", "claude")
    home.run("guard", "doctor")
    home.expect_guarded_by(old.binary)
    home.expect_undo()

    home.run(*route.command.split(), new.package(route))
    home.expect_guarded_by(new.binary)
    said = home.run("guard", "init", "claude")
    expect("already wired" in said, f"the upgrade changed the hook's line: {said}")


def stages(root: Path, old: Version, target: str) -> Iterator[str]:
    new = next_version(old.folder, target, root / "next")
    for name in INSTALLERS:
        home = Home(root)
        install_and_upgrade(home, name, old, new)
        shutil.rmtree(home.path)
        yield f"{name}: install, init, doctor, a denial, an undo and an upgrade"
    for name, route in RUNNERS.items():
        said = Home(root).run(*route.command.split(), old.package(route), "guard", "init", "claude", code=2)
        expect(f"cache of `{name}`" in " ".join(said.split()), f"{name}: init did not name the cause: {said}")
        yield f"{name}: init refuses"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guard", type=Path, help="the binary that was packed")
    parser.add_argument("target", choices=build.PLATFORMS)
    parser.add_argument("dist", type=Path, help="the folder that .ci/release filled")
    args = parser.parse_args()

    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="guard-packages-") as root:
        try:
            for stage in stages(Path(root).resolve(), Version(args.guard, args.dist.resolve()), args.target):
                print(f"ok at {time.monotonic() - start:5.1f}s: {stage}", flush=True)
        except Failure as failure:
            sys.exit(f"FAILED: {failure}")


if __name__ == "__main__":
    main()
