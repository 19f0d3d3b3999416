"""An OpenAI Agents SDK agent with a guarded shell: python openai_agent.py MODEL TASK"""

import asyncio
import sys
from pathlib import Path

from agents import Agent, Model, Runner, function_tool

from guard_hook import Guard, ask_in_terminal


def work(model: str | Model, task: str, guard: Guard) -> str:
    @function_tool
    async def shell(command: str) -> str:
        """Runs a bash command in the project."""
        return await asyncio.to_thread(guard.shell, command)

    agent = Agent(name="coder", model=model, tools=[shell])
    return str(Runner.run_sync(agent, task).final_output)


if __name__ == "__main__":
    print(work(sys.argv[1], sys.argv[2], Guard(Path.cwd(), ask_in_terminal if sys.stdin.isatty() else None)))
