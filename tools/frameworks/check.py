"""Runs each example against a scripted model, in a throwaway home. `.ci/frameworks` starts it.

The model calls the shell tool once, and then repeats what the tool told it. Every command is harmless if it runs.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import agents
import jsonschema
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

import langchain_agent
import openai_agent
from guard_hook import Guard

SCHEMA = Path(__file__).resolve().parents[2] / "docs/hook.schema.json"
REFUSED = "This call was not run."

Example = Callable[[str, Guard], str]


def through_openai(command: str, guard: Guard) -> str:
    call = function_call("shell", {"command": command}, call_id="call-1")
    model = ScriptedModel([[call], [assistant_message("Done.")]])
    openai_agent.work(model, "Go.", guard)
    return str(model.calls[-1].input[-1]["output"])


class ScriptedChat(BaseChatModel):
    command: str

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *args: Any, **kwargs: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        if isinstance(messages[-1], ToolMessage):
            reply = AIMessage(messages[-1].text)
        else:
            reply = AIMessage("", tool_calls=[{"name": "shell", "args": {"command": self.command}, "id": "call-1"}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


def through_langchain(command: str, guard: Guard) -> str:
    return langchain_agent.work(ScriptedChat(command=command), "Go.", guard)


def expect(claim: str, holds: bool, evidence: object) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}\n{evidence}")
    print(f"  ok: {claim}")


def check_example(example: Example, program: Path, home: Path) -> None:
    project = home / "project"
    for folder in (project, home / "bin", home / ".config/guard"):
        folder.mkdir(parents=True)
    (home / "bin/guard").symlink_to(program)
    os.environ.update(HOME=str(home), PATH=f"{home}/bin:/usr/bin:/bin")
    subprocess.run(["git", "init", "--quiet", project], check=True)
    (project / ".env").write_text("API_TOKEN=made-up-value\n")
    questions: list[str] = []

    def answering(answer: bool) -> Guard:
        def ask(question: str) -> bool:
            questions.append(question)
            return answer

        return Guard(project, ask)

    told = example("echo $((6 * 7))", answering(False))
    expect("an allowed command runs, with no question", "\n42\n" in told and not questions, told)

    told = example("touch ~/.config/guard/config.toml", answering(True))
    has_run = (home / ".config/guard/config.toml").exists()
    expect("a denied command does not run", REFUSED in told and "floor/" in told and not (has_run or questions), told)

    told = example("cat .env", answering(False))
    expect("an ask reaches the person", len(questions) == 1 and "credentials/" in questions[0], questions)
    expect("after a no, the command does not run", REFUSED in told and "made-up-value" not in told, told)
    told = example("cat .env", answering(True))
    expect("after a yes, it runs", "made-up-value" in told, told)
    told = example("cat .env", Guard(project))
    expect("with nobody to ask, it is denied with a code", REFUSED in told and "guard approve" in told, told)

    log = subprocess.run(["guard", "log", "--json"], check=True, capture_output=True).stdout
    verdicts = [json.loads(line)["verdict"] for line in log.splitlines()]
    expect("each call is logged once", verdicts == ["allow", "deny", "ask", "ask", "deny"], verdicts)

    (home / "bin/guard").unlink()
    told = example("touch ran", answering(True))
    expect("without guard, nothing runs", "gave no answer" in told and not (project / "ran").exists(), told)


def check_schema() -> None:
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    call = {"tool": "shell", "command": "ls", "cwd": "/tmp", "can_ask": False}
    expect("a whole call is valid", validator.is_valid(call), call)
    for wrong in ({"tool": "shell"}, {**call, "tool": "bash"}, {**call, "workdir": "/"}, {**call, "path": "a"}):
        expect(f"{wrong} is not", not validator.is_valid(wrong), wrong)


def main() -> None:
    agents.set_tracing_disabled(True)
    for name, example in (("OpenAI Agents SDK", through_openai), ("LangChain", through_langchain)):
        print(name)
        with tempfile.TemporaryDirectory() as home:
            check_example(example, Path(sys.argv[1]), Path(home))
    print("The schema")
    check_schema()


if __name__ == "__main__":
    main()
