"""A LangChain agent with a guarded shell: python langchain_agent.py PROVIDER:MODEL TASK"""

import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain.chat_models import BaseChatModel
from langchain.tools import tool

from guard_hook import Guard, ask_in_terminal


def work(model: str | BaseChatModel, task: str, guard: Guard) -> str:
    @tool
    def shell(command: str) -> str:
        """Runs a bash command in the project."""
        return guard.shell(command)

    agent = create_agent(model, tools=[shell])
    state = agent.invoke({"messages": [{"role": "user", "content": task}]})
    return str(state["messages"][-1].text)


if __name__ == "__main__":
    print(work(sys.argv[1], sys.argv[2], Guard(Path.cwd(), ask_in_terminal if sys.stdin.isatty() else None)))
