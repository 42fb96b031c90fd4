"""LangGraph as a host, through LangChain's `create_agent`. With `--store`, it checkpoints."""

import asyncio
import os
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from driver import add, do_runs, never_called, other_tools, read_flags
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.base import BaseCheckpointSaver
from pydantic import SecretStr


@asynccontextmanager
async def open_checkpointer(file: str | None) -> AsyncIterator[BaseCheckpointSaver[str] | None]:
    if file is None:
        yield None
        return
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver  # only if it is paid for

    async with AsyncSqliteSaver.from_conn_string(file) as saver:
        # It chooses WAL itself, but would sync every commit, which the other hosts do not.
        await saver.conn.execute("PRAGMA synchronous = NORMAL")
        yield saver


async def main() -> None:
    os.environ["LANGSMITH_TRACING_V2"] = "false"  # of the names for this, the one that wins
    flags = read_flags()
    model = ChatOpenAI(
        model="bench", base_url=flags.url, api_key=SecretStr("none"), streaming=bool(flags.stream)
    )
    tools = [StructuredTool.from_function(coroutine=add, parse_docstring=True)]
    tools += [
        StructuredTool(
            name=tool["name"],
            description=tool["description"],
            args_schema=tool["parameters"],
            coroutine=never_called,
        )
        for tool in other_tools()
    ]

    async with open_checkpointer(flags.store) as checkpointer:
        agent = create_agent(model, tools, checkpointer=checkpointer)

        async def run(message: str) -> object:
            config = RunnableConfig(
                recursion_limit=2 * flags.steps + 10, configurable={"thread_id": str(uuid.uuid4())}
            )
            state = await agent.ainvoke({"messages": [HumanMessage(message)]}, config)
            return state["messages"][-1].content

        await do_runs(flags, run)


if __name__ == "__main__":
    asyncio.run(main())
