"""What the Python hosts share: the flags, the tools on offer, and the loop over runs."""

import argparse
import asyncio
import json
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--url", required=True)
    parser.add_argument("--store")
    for name in ("runs", "concurrency", "steps", "delay", "stream"):
        parser.add_argument(f"--{name}", type=int, required=True)
    return parser.parse_args()


async def add(a: int, b: int) -> int:
    """Add two numbers and return the sum.

    Args:
        a: First number
        b: Second number
    """
    return a + b


async def never_called(**arguments: object) -> str:
    raise AssertionError(arguments)


def other_tools() -> list[dict[str, Any]]:
    """The name, description and parameters of each tool but `add`."""
    tools = json.loads(Path(os.environ["BENCH_TOOLS"]).read_text())
    return [tool["function"] for tool in tools if tool["function"]["name"] != "add"]


async def do_runs(flags: argparse.Namespace, run: Callable[[str], Awaitable[object]]) -> None:
    """`run` takes the user's message, and gives the answer."""
    left = iter(range(flags.runs))

    async def work() -> None:
        for _ in left:
            answer = await run(f"steps={flags.steps} delay={flags.delay}")
            if answer != "done":
                raise RuntimeError(f"the answer was {answer!r}")

    await asyncio.gather(*(work() for _ in range(flags.concurrency)))
