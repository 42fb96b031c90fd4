"""Pydantic AI as a host, with its defaults but for the limit on requests."""

import asyncio

from driver import add, do_runs, never_called, other_tools, read_flags
from pydantic_ai import Agent, Tool, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


async def main() -> None:
    flags = read_flags()
    model = OpenAIChatModel("bench", provider=OpenAIProvider(base_url=flags.url, api_key="none"))
    others = [
        Tool.from_schema(never_called, tool["name"], tool["description"], tool["parameters"])
        for tool in other_tools()
    ]
    agent = Agent(model, tools=[Tool(add), *others])
    limits = UsageLimits(request_limit=None)

    async def run(message: str) -> object:
        if not flags.stream:
            return (await agent.run(message, usage_limits=limits)).output
        async with agent.run_stream(message, usage_limits=limits) as result:
            return await result.get_output()

    await do_runs(flags, run)


if __name__ == "__main__":
    asyncio.run(main())
