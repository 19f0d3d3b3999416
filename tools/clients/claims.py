"""What the scenes check with."""

import json

from stage import Stage

from clients import Json


def expect(holds: bool, claim: str, evidence: object) -> None:
    if not holds:
        raise AssertionError(f"not so: {claim}\n{evidence}")
    print(f"  ok: {claim}")


def succeed(stage: Stage, *argv: str) -> None:
    done = stage.run(*argv)
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(argv)} exited with {done.returncode}:\n{done.stdout}")


def logged(stage: Stage) -> list[Json]:
    return [json.loads(line) for line in (stage.home / ".local/state/guard/audit.jsonl").read_text().splitlines()]


def made(stage: Stage, name: str) -> bool:
    return (stage.project / name).exists()
