"""Embeds the host in Python: functions become tools, a run is streamed, and a call is approved."""

import asyncio
from typing import Annotated

import mortise

# The replies are scripted, so that the example needs no server. For a real model, replace `api` and
# `replies` with `url` and `name`.
MANIFEST = """
[model]
api = "scripted"
replies = [
  { calls = [{ name = "get_price", arguments = { product = "tea" } }] },
  { calls = [{ name = "refund", arguments = { dollars = 4.5 } }] },
  { text = "I have refunded $4.50." },
]
"""

host = mortise.Host()


@host.tool(effect="read")
def get_price(product: str) -> float:
    """Get a product's price in dollars."""
    if product != "tea":
        raise mortise.ToolError("We sell only tea.")
    return 4.5


@host.tool(effect="dangerous")
async def refund(dollars: Annotated[float, "@minimum 0 @maximum 50"]) -> str:
    """Give the customer their money back."""
    return f"Refunded {dollars} dollars."


async def main() -> None:
    run = host.load_text(MANIFEST).start("My tea was cold.")
    async for event in run:
        if event.kind == "result":
            print(event.body["tool"], "gave", event.body["text"])

    report = await run
    while report.pending:
        print("Approving", report.pending[0].tool, report.pending[0].arguments)
        report = await report.pending[0].approve()
    print(report.answer)


asyncio.run(main())
