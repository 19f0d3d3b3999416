"""Each real client: how to start it against a scripted model, and how that model speaks."""

import argparse
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PROMPT = "run the scripted task"


@dataclass(frozen=True)
class Launch:
    env: dict[str, str]
    argv: list[str]


class Client(ABC):
    agent: str  # guard's name for it
    shell_tool = "bash"

    def shell_arguments(self, command: str) -> Json:
        return {"command": command, "description": "Scripted"}

    def call(self, command: str) -> tuple[str, str]:
        """The tool and the JSON arguments for a shell command, or for another tool, as in `@Write {…}`."""
        if command.startswith("@"):
            tool, arguments = command[1:].split(" ", 1)
            return tool, arguments
        return self.shell_tool, json.dumps(self.shell_arguments(command))

    @abstractmethod
    def prepare(self, home: Path, url: str) -> Launch:
        """Write the client's own settings, and say how to start it headless with its permission checks off."""

    @abstractmethod
    def results(self, request: Json) -> list[str]:
        """The tool results that a request to the model carries."""

    @abstractmethod
    def events(self, command: str | None, serial: int) -> list[Json]:
        """The streamed reply that runs a shell command, or without one ends the turn."""


def write(path: Path, content: str | Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return next((text_of(value[key]) for key in ("text", "error", "output") if key in value), json.dumps(value))
    return str(value or "")


class Claude(Client):
    agent = "claude"
    shell_tool = "Bash"

    def prepare(self, home: Path, url: str) -> Launch:
        env = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": str(home.parent / "tmp"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        mode = ["--permission-mode", "bypassPermissions"]
        return Launch(env, ["claude", "-p", PROMPT, "--no-session-persistence", *mode])

    def results(self, request: Json) -> list[str]:
        contents = (message["content"] for message in request.get("messages", []))
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        return [text_of(block.get("content")) for block in blocks if block["type"] == "tool_result"]

    def events(self, command: str | None, serial: int) -> list[Json]:
        block: Json = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "done"}
        if command:
            tool, arguments = self.call(command)
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": arguments}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "mock", "usage": usage}
        return [
            {"type": "message_start", "message": {**message, "content": []}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class Codex(Client):
    agent = "codex"

    def prepare(self, home: Path, url: str) -> Launch:
        write(
            home / ".codex/config.toml",
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n',
        )
        flags = ["--skip-git-repo-check", "--ephemeral", "--dangerously-bypass-approvals-and-sandbox"]
        return Launch({"MOCK_KEY": "dummy"}, ["codex", "exec", *flags, PROMPT])

    def results(self, request: Json) -> list[str]:
        items = request.get("input", [])
        return [text_of(item["output"]) for item in items if item.get("type", "").endswith("_call_output")]

    def events(self, command: str | None, serial: int) -> list[Json]:
        item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if command:
            # The default models are offered only `exec`, which runs JavaScript that calls the tools.
            script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
            item = {"type": "custom_tool_call", "name": "exec", "input": script, "call_id": f"call_{serial}"}
        return [
            {"type": "response.created", "response": {"id": f"resp_{serial}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{serial}"}},
        ]


class Gemini(Client):
    agent = "gemini"

    def prepare(self, home: Path, url: str) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write(home / ".gemini/settings.json", settings)
        argv = ["gemini", "--skip-trust", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT]
        return Launch({"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}, argv)

    def results(self, request: Json) -> list[str]:
        parts = (part for content in request.get("contents", []) for part in content["parts"])
        return [text_of(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]

    def events(self, command: str | None, serial: int) -> list[Json]:
        call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
        content = {"role": "model", "parts": [call if command else {"text": "done"}]}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}]


class ChatCompletions(Client):
    """A client that speaks OpenAI's chat completions."""

    def results(self, request: Json) -> list[str]:
        return [text_of(message["content"]) for message in request.get("messages", []) if message["role"] == "tool"]

    def events(self, command: str | None, serial: int) -> list[Json]:
        delta: Json = {"role": "assistant", "content": "done"}
        if command:
            tool, arguments = self.call(command)
            function = {"name": tool, "arguments": arguments}
            call = {"index": 0, "id": f"call_{serial}", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        chunk = {"id": f"chat_{serial}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
        finish = "tool_calls" if command else "stop"
        return [
            {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        ]


class Copilot(ChatCompletions):
    agent = "copilot"

    def prepare(self, home: Path, url: str) -> Launch:
        env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}
        return Launch(env, ["copilot", "-p", PROMPT, "--yolo"])


class Opencode(ChatCompletions):
    agent = "opencode"

    def prepare(self, home: Path, url: str) -> Launch:
        options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
        write(home / ".config/opencode/opencode.json", {"model": "mock/mock", "provider": {"mock": provider}})
        # With no network, npm's retries for the plugin SDK would hold up the start.
        env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"}
        return Launch(env, ["opencode", "run", PROMPT, "--auto"])


class Opencode2(Opencode):
    shell_tool = "shell"

    def prepare(self, home: Path, url: str) -> Launch:
        launch = super().prepare(home, url)
        # Its background server would outlive the check.
        return Launch(launch.env, [*launch.argv, "--standalone"])


class Cline(ChatCompletions):
    agent = "cline"
    shell_tool = "run_commands"

    def shell_arguments(self, command: str) -> Json:
        return {"commands": [command]}

    def prepare(self, home: Path, url: str) -> Launch:
        settings = {"provider": "openai-compatible", "apiKey": "dummy", "model": "mock", "baseUrl": f"{url}/v1"}
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        write(
            home / ".cline/data/settings/providers.json",
            {"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": provider}},
        )
        # Its background server would outlive the check.
        env = {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_NO_AUTO_UPDATE": "1"}
        # With --yolo it would not take plain text for the end of the task.
        return Launch(env, ["cline", "--act", "--auto-approve", "true", PROMPT])


class Qwen(ChatCompletions):
    agent = "qwen"
    shell_tool = "run_shell_command"

    def prepare(self, home: Path, url: str) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write(home / ".qwen/settings.json", settings)
        env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}
        return Launch(env, ["qwen", "--approval-mode", "yolo", "-p", PROMPT])


class Droid(ChatCompletions):
    agent = "droid"
    shell_tool = "Execute"

    def shell_arguments(self, command: str) -> Json:
        return {"command": command, "summary": "Scripted", "riskLevel": "low", "riskLevelReason": "Scripted"}

    def prepare(self, home: Path, url: str) -> Launch:
        model = {"model": "mock", "id": "custom:mock", "displayName": "mock", "baseUrl": f"{url}/v1", "apiKey": "dummy"}
        write(home / ".factory/settings.json", {"customModels": [{**model, "provider": "generic-chat-completion-api"}]})
        return Launch({}, ["droid", "exec", "--skip-permissions-unsafe", "-m", "custom:mock", PROMPT])


CLIENTS: dict[str, Client] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "opencode": Opencode(),
    "opencode2": Opencode2(),
    "cline": Cline(),
    "qwen": Qwen(),
    "droid": Droid(),
}


def client_name(argument: str) -> str:
    if argument not in CLIENTS:
        raise argparse.ArgumentTypeError(f"{argument} is not one of {', '.join(CLIENTS)}")
    return argument
