"""Writes each fuzz target's first inputs and its dictionary into the folder that is named.

The inputs come from the corpus, the tests and the docs. The dictionary holds the words in the code under test.
"""

import hashlib
import io
import json
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
FROZEN_HOME = CHECKOUT / "host/tests/frozen/4314acf/home"
SEPARATOR = "\x1c"
LONGEST_SEED = 4096
WASM_COMPONENT = b"\0asm\x0d\0\x01\0"
SECTION = b"guard-manifest"

Seeds = Iterator[tuple[str, str | bytes]]

ANALYSIS = "host/analysis/src/analysis/"
PROGRAMS = ANALYSIS + "programs/"
FACTS = "host/analysis/src/facts/"
EVALUATOR = PROGRAMS + "interpreters/evaluator"
LANGUAGES = PROGRAMS + "interpreters/languages/"

# The starts of the paths of the code that each target tests.
CODE = {
    "shell": [ANALYSIS + "shell/", "host/base/catalogue/programs"],
    "zsh": [ANALYSIS + "shell/"],
    "floor": [ANALYSIS + "shell/"],
    "project": [PROGRAMS],
    "powershell": [PROGRAMS + "windows/"],
    "cmd": [PROGRAMS + "windows/cmd", PROGRAMS + "windows/utilities"],
    "python": [EVALUATOR, LANGUAGES + "python"],
    "javascript": [EVALUATOR, LANGUAGES + "javascript"],
    "typescript": [EVALUATOR, LANGUAGES + "javascript"],
    "ruby": [EVALUATOR, LANGUAGES + "ruby"],
    "perl": [EVALUATOR, LANGUAGES + "perl"],
    "make": [PROGRAMS + "make/"],
    "just": [PROGRAMS + "task_runners/just/"],
    "task": [PROGRAMS + "task_runners/task/"],
    "npm": [PROGRAMS + "package_"],
    "composer": [PROGRAMS + "task_runners/composer"],
    "tox": [PROGRAMS + "task_runners/tox/"],
    "sql": [FACTS + "sql/"],
    "aim": [FACTS + "aim/"],
    "git": [FACTS + "git/", PROGRAMS + "git/"],
    "archive": [PROGRAMS + "archives"],
    "secrets": [FACTS + "secrets/", PROGRAMS + "readers"],
    "payload": ["host/src/agents/", ANALYSIS + "tools/", "host/base/src/model/"],
    "transcript": ["host/src/agents/"],
    "screen": ["host/src/agents/"],
    "settings": ["host/src/agents/"],
    "config": ["host/src/policy/"],
    "job": ["host/src/runner/job"],
    "state": ["host/src/policy/"],
    "log": ["host/src/audit/"],
    "manifest": ["host/packs/src/"],
    "bundle": ["host/packs/src/bundle/"],
    "undo": ["host/src/undo/"],
}

# The target for each kind of file, by its name or its ending.
READERS = {
    "Makefile": "make",
    "justfile": "just",
    "Taskfile.yml": "task",
    "package.json": "npm",
    "composer.json": "composer",
    "tox.ini": "tox",
    ".ps1": "powershell",
    ".bat": "cmd",
    ".py": "python",
    ".js": "javascript",
    ".mjs": "javascript",
    ".ts": "typescript",
    ".rb": "ruby",
}

# The target for the code that each program takes as its last argument.
INTERPRETERS = {
    "pwsh": "powershell",
    "powershell": "powershell",
    "cmd": "cmd",
    "python": "python",
    "python3": "python",
    "node": "javascript",
    "ruby": "ruby",
    "perl": "perl",
}
DATABASE_CLIENTS = ["psql", "mysql", "sqlite3", "mongosh", "redis-cli", "duckdb", "clickhouse-client"]


def read_all(pattern: str) -> list[str]:
    return [file.read_text() for file in sorted(CHECKOUT.glob(pattern))]


def rows(pattern: str) -> list[Any]:
    return [json.loads(line) for text in read_all(pattern) for line in text.split("\n") if line]


def literals(source: str) -> Iterator[str]:
    """The string literals in Rust or TOML."""
    for raw, plain in re.findall(r"""'\\?"'|r#"(.*?)"#|"((?:[^"\\]|\\.)*)\"""", source, re.DOTALL):
        try:
            yield raw or json.loads(f'"{plain}"', strict=False)
        except ValueError:
            yield plain


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command) or [""]
    except ValueError:
        return [""]


def from_case(case: dict[str, Any]) -> Seeds:
    command, files = case["command"], case.get("files", {})
    words = words_of(command)
    if not files:
        yield "shell", command
    if case["area"] in ("shell", "zsh") or "zsh" in str(case.get("env")):
        yield "floor", command
        yield "zsh", command
    if words[0] in INTERPRETERS:
        yield INTERPRETERS[words[0]], "\n" + words[-1]
    if words[0] in DATABASE_CLIENTS:
        yield "sql", " ".join(words[:-1]) + "\n" + words[-1]

    listed = [command]
    for name, text in files.items():
        listed.append((name[2:] if name.startswith("~/") else f"project/{name}") + "\n" + text)
        if target := READERS.get(Path(name).name) or READERS.get(Path(name).suffix):
            yield target, " ".join(words[1:]) + "\n" + text
        if name.endswith(".sql"):
            yield "sql", "psql -c\n" + text
        if name == ".env":
            yield "secrets", command + "\n" + text
    if case["area"] in ("production", "targets") or any(".kube" in name for name in files):
        yield "aim", SEPARATOR.join(listed)
    elif "git" in words:
        yield "git", SEPARATOR.join(listed)
    elif files:
        yield "project", SEPARATOR.join(listed)


def from_corpus() -> Seeds:
    for case in rows("corpus/*.jsonl"):
        if "command" in case:
            yield from from_case(case)
        else:
            yield "payload", "claude\n" + json.dumps({"tool_name": case["tool"], "tool_input": case["input"]})


def from_tests() -> Seeds:
    """The strings in the tests of a language are mostly code in that language."""
    tests = {"zsh": "", "powershell": "\n", "cmd": "\n", "make": "\n", "just": "\n", "sql": "psql -c\n"}
    for target, first_line in tests.items():
        for pattern in (f"*{target}*.rs", f"*{target}*/*.rs"):
            for source in read_all(f"host/tests/e2e/**/{pattern}"):
                for text in literals(source):
                    yield target, first_line + text
    for line in (CHECKOUT / "host/tests/e2e/zsh.txt").read_text().splitlines():
        yield "zsh", line
    for text in literals((CHECKOUT / FACTS / "secrets/redact/tests.rs").read_text()):
        yield "secrets", "cat .env\n" + text


def from_agents() -> Seeds:
    for file in CHECKOUT.glob("host/tests/e2e/agents/payloads/*/*.json"):
        yield "payload", file.parent.name + "\n" + file.read_text()
    for agent, payload, *_ in rows("host/tests/e2e/agents/documented.jsonl"):
        yield "payload", agent + "\n" + json.dumps(payload)
        for name in (".claude/settings.json", ".cursor/hooks.json", ".codex/config.toml"):
            yield "settings", agent + "\n" + (FROZEN_HOME / name).read_text()
        yield "settings", agent + '\n{\n  // mine\n  "model": "a",\n  "hooks": {"Stop": []},\n}\n'
    for line in rows("host/tests/e2e/replay/transcripts/*.jsonl"):
        yield "transcript", json.dumps(line)
    for screen in read_all("host/tests/e2e/watch/prompts/*.txt"):
        yield "screen", screen.encode()[-LONGEST_SEED:]


def from_own_files() -> Seeds:
    for page in read_all("docs/*.md"):
        for example in re.findall(r"```toml\n(.*?)```", page, re.DOTALL):
            yield "config", example
            yield "job", example
    for file in FROZEN_HOME.glob(".*/**/guard/**/*"):
        if file.suffix == ".json" or file.name == "allowed_signers":
            yield "state", f"{file.relative_to(FROZEN_HOME)}\n{file.read_text()}"
        elif file.suffix == ".sig":
            yield "bundle", file.read_text()
    log = (FROZEN_HOME / ".local/state/guard/audit.jsonl").read_text().splitlines(keepends=True)
    for start in range(len(log)):
        yield "log", "".join(log[start : start + 2])


def from_packs() -> Seeds:
    """Each rule as a pack of its own, since whole packs are too large to mutate."""
    for pack in CHECKOUT.glob("rulepacks/bundled/*.wasm"):
        text = pack.read_bytes().partition(SECTION)[2].decode(errors="replace")
        manifest = json.JSONDecoder().raw_decode(text)[0]
        for rule in manifest["rules"]:
            bare = json.dumps({**manifest, "name": "acme", "rules": [rule]}).encode()
            section = bytes([len(SECTION)]) + SECTION + bare
            wasm = WASM_COMPONENT + bytes([0, len(section) & 127 | 128, len(section) >> 7]) + section
            enclosed = {"name": "acme", "sha256": hashlib.sha256(wasm).hexdigest(), "wasm_hex": wasm.hex()}
            bundle = {"format": 1, "name": "acme", "version": 1, "oldest_guard": "0.1.0", "keys": [], "config": ""}
            yield "manifest", bare
            yield "manifest", wasm
            yield "bundle", json.dumps({**bundle, "packs": [enclosed]})


def archives() -> Seeds:
    for name in ("notes.txt", "drafts/" + "long/" * 25 + "plan.md"):
        for mode in ("w", "w:gz"):
            for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
                packed = io.BytesIO()
                with tarfile.open(fileobj=packed, mode=mode, format=form) as archive:
                    archive.addfile(tarfile.TarInfo(name))
                yield "archive", packed.getvalue()[:2048]
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(name), "text")
        yield "archive", packed.getvalue()


def from_git() -> Seeds:
    """The files in which git keeps its refs and its index. A git before 2.45 cannot make a reftable."""
    for options in ([], ["--ref-format=reftable"]):
        with tempfile.TemporaryDirectory() as folder:
            git = ["git", "-C", folder, "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
            if subprocess.run([*git, "init", "-qb", "main", *options], check=False).returncode:
                continue
            Path(folder, "notes.txt").write_text("text")
            for args in (["add", "."], ["commit", "-qm", "Start"], ["pack-refs", "--all"]):
                subprocess.run([*git, *args], check=True)
            listed = [b"git branch -D main; git reset --hard main"]
            for pattern in ("config", "packed-refs", "reftable/*", "index"):
                for file in Path(folder, ".git").glob(pattern):
                    listed.append(f"project/{file.relative_to(folder)}\n".encode() + file.read_bytes())
            yield "git", SEPARATOR.encode().join(listed)


def from_seed_files() -> Seeds:
    """Formats of which the tests hold no plain file. A line of `=====` stands for the separator."""
    for file in CHECKOUT.glob("fuzz/seeds/*/*"):
        yield file.parent.name, file.read_text().replace("\n=====\n", "\n" + SEPARATOR)


def dictionary(target: str) -> str:
    """Every short literal in the target's code, and each word of the longer ones."""
    words = {SEPARATOR, "é", "İ", "€", "\U000f0001", "\r\n", "-1", "9223372036854775807", "99999999999999999999"}
    for file in CHECKOUT.glob("host/**/*"):
        if file.is_file() and str(file.relative_to(CHECKOUT)).startswith(tuple(CODE[target])):
            source = file.read_text()
            words.update(re.findall(r"^\[program\.([\w-]+)\]", source, re.MULTILINE))
            for text in literals(source):
                words.update([text, *re.split(r"[\s|]+", text)])
    short = sorted(word.encode() for word in words if 0 < len(word) <= 24)
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in short)


def main() -> None:
    folder = Path(sys.argv[1])
    for target in CODE:
        (folder / target).mkdir(parents=True, exist_ok=True)
        (folder / f"{target}.dict").write_text(dictionary(target))
    from_checkout = (from_corpus, from_tests, from_agents, from_own_files, from_packs, from_seed_files)
    for source in (*from_checkout, archives, from_git):
        for target, seed in source():
            content = seed.encode() if isinstance(seed, str) else seed
            if len(content) <= LONGEST_SEED:
                (folder / target / hashlib.sha256(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
