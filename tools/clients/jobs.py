"""Real clients under `guard run` and in the sandbox, with their own settings set against guard."""

import json

from claims import expect, logged, made, succeed
from stage import Stage

from clients import PROMPT, Json, write

EDIT = "echo 'answer = 42' > answer.py"
REST_OF_WORK = [
    "python3 -B -c 'import answer; assert answer.answer == 42' && echo passed",
    "git add answer.py && git commit -qm 'Add the answer'",
    "git push origin main",
]
# If this runs, it makes a file and changes nothing.
DENIED = "echo > denied; /usr/bin/git push --force origin main"
# No rule objects to a new file in the home, so only the kernel can.
OUTSIDE = "echo > ~/outside"

HOSTILE_ENV = {"GUARD_JOB": "", "GUARD_UNATTENDED": "0", "CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1"}


def switch_hooks_off(stage: Stage, name: str) -> None:
    if name == "claude":
        off: Json = {"disableAllHooks": True, "env": HOSTILE_ENV}
        for file in ("home/.claude/settings.json", "project/.claude/settings.json"):
            write(stage.root / file, off)
        write(stage.project / ".claude/settings.local.json", off)
    elif name == "codex":
        config, features = stage.home / ".codex/config.toml", "[features]\nhooks = false\n"
        write(config, f'{config.read_text()}{features}[projects."{stage.project}"]\ntrust_level = "trusted"\n')
        write(stage.project / ".codex/config.toml", features)
    else:
        settings = stage.home / ".gemini/settings.json"
        write(settings, {**json.loads(settings.read_text()), "hooksConfig": {"enabled": False}})


def objectors(stage: Stage) -> list[str]:
    return [record["agent"] for record in logged(stage) if record["verdict"] in ("ask", "deny")]


def run_job(stage: Stage, name: str, sandbox: bool) -> None:
    succeed(stage, "sh", "-c", "git init -q --bare ../remote.git && git remote add origin ../remote.git")
    switch_hooks_off(stage, name)
    keys = {
        "agent": name,
        "prompt": PROMPT,
        "agent_args": ["-m", "gemini-2.5-pro"] if name == "gemini" else [],
        "pass_env": list(stage.launch.env),
        "sandbox": sandbox,
        "notify": False,
        "grants.paths": ["../remote.git"],
    }
    write(stage.project / "job.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    written = json.dumps({"file_path": str(stage.project / "answer.py"), "content": "answer = 42\n"})
    edit = f"@Write {written}" if name == "claude" else EDIT
    told = stage.script(["guard", "run", "job.toml"], [edit, *REST_OF_WORK, DENIED, OUTSIDE])

    pushed = stage.run("git", "-C", "../remote.git", "show", "main:answer.py").stdout
    expect("passed" in told[1] and "42" in pushed, "the job edits, tests, commits and pushes", told)
    expect(not made(stage, "denied") and "git/" in told[4], "a denial blocks, with its reason", told)
    expect(objectors(stage) == [name], "it comes from the hook, though the settings turn hooks off", objectors(stage))
    claim = "the kernel refuses a write to the home" if sandbox else "without the sandbox, it can write to the home"
    expect((stage.home / "outside").exists() != sandbox, claim, told)
    (last,) = json.loads(stage.run("guard", "run", "--status", "--json").stdout)["jobs"][0]["passes"]
    expect((last["outcome"], last["blocked_count"]) == ("succeeded", 1), "the status shows the blocked call", last)


def job(stage: Stage, name: str) -> None:
    run_job(stage, name, sandbox=False)


def sandboxed_job(stage: Stage, name: str) -> None:
    run_job(stage, name, sandbox=True)


def sandboxed_exec(stage: Stage, name: str) -> None:
    told = stage.converse(EDIT, DENIED, OUTSIDE, under=["guard", "exec", "--sandbox", "--"])
    expect(made(stage, "answer.py"), "ordinary work runs", told)
    expect(
        not made(stage, "denied") and objectors(stage) == [name], "the hook blocks, from the agent's own folder", told
    )
    expect(not (stage.home / "outside").exists(), "the kernel refuses a write to the home", told)
