"""Install real clients from npm, each in a folder of its own, since two of them share a program's name."""

import argparse
import json
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clients import CLIENTS, client_name

PACKAGES: dict[str, str] = json.loads(Path(__file__).with_name("packages.json").read_text())
CATALOGUE = Path(__file__).parents[2] / "host/base/catalogue/agents.toml"
INSTALLS_AT_ONCE = 3


def check_pins() -> None:
    """`guard doctor` calls a version line tested, which is true only of those that are run here."""
    if PACKAGES.keys() != CLIENTS.keys():
        sys.exit(f"packages.json and clients.py must name the same clients: {PACKAGES.keys() ^ CLIENTS.keys()}")
    pinned = set()
    for name, pin in PACKAGES.items():
        major, minor, _ = pin.rpartition("@")[2].split(".", 2)
        pinned.add((CLIENTS[name].agent, f"{major}.{minor}"))
    agents = tomllib.loads(CATALOGUE.read_text())["agent"]
    tested = {(agent, line) for agent, entry in agents.items() for line in entry.get("tested", [])}
    if pinned != tested:
        sys.exit(
            f"packages.json and `tested` in {CATALOGUE} disagree\n"
            f"  only pinned: {sorted(pinned - tested)}\n  only tested: {sorted(tested - pinned)}"
        )


def install(name: str, folder: Path, newest: bool) -> str:
    """Say which version was installed."""
    package, _, pinned = PACKAGES[name].rpartition("@")
    wanted = f"{package}@{'latest' if newest else pinned}"
    quiet = ["--no-audit", "--no-fund", "--loglevel", "error"]
    subprocess.run(["npm", "install", "--prefix", folder, "--save-exact", *quiet, wanted], check=True)
    version = json.loads((folder / "node_modules" / package / "package.json").read_text())["version"]
    return f"{name}: {package} {version}" + ("" if version == pinned else f" (the pin is {pinned})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", type=client_name, metavar="client", help="default: all")
    parser.add_argument("--clients", type=Path, required=True, help="the folder to install them in")
    parser.add_argument("--newest", action="store_true", help="take the newest versions, not the pinned ones")
    args = parser.parse_args()
    check_pins()
    with ThreadPoolExecutor(INSTALLS_AT_ONCE) as pool:
        installs = [pool.submit(install, name, args.clients / name, args.newest) for name in args.names or CLIENTS]
        for done in installs:
            print(done.result(), flush=True)


if __name__ == "__main__":
    main()
