"""Runs guard against the real docker-registry and oras, on loopback and in throwaway homes."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bundles import roll_out
from home import Failure, Home
from packs import round_trip
from registry import running


def stages(root: Path, guard: Path, home_count: int) -> Iterator[str]:
    with running(root / "registry", tls=False) as registry:
        with running(root / "mirror", tls=True) as mirror:
            round_trip(Home(root, "author", guard), Home(root, "user", guard), registry, mirror)
        yield "a pack's round trip"
        homes = [Home(root, f"home-{number}", guard) for number in range(home_count)]
        yield from roll_out(Home(root, "admin", guard), homes, registry)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guard", type=Path)
    parser.add_argument("--homes", type=int, default=50)
    args = parser.parse_args()
    if args.homes < 1:
        parser.error("--homes must be at least 1")
    for program in ("docker-registry", "oras", "openssl", "git"):
        if shutil.which(program) is None:
            sys.exit(f"{program} is not on the PATH; install it")

    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="guard-fleet-") as root:
        try:
            for stage in stages(Path(root).resolve(), args.guard.resolve(), args.homes):
                print(f"ok at {time.monotonic() - start:5.1f}s: {stage}", flush=True)
        except Failure as failure:
            sys.exit(f"FAILED: {failure}")


if __name__ == "__main__":
    main()
