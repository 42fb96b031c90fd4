"""Uses all that version 1 gave a program in Python. It raises if a promise is broken."""

import asyncio
from typing import Any

import mortise

MANIFEST = "model = { url = 'program', name = 'own' }"
host = mortise.Host(store="memory")


@host.tool(name="look", effect="read", idempotent=True, timeout=9, concurrent=True)
def look_around(context: mortise.Context) -> list[str]:
    context.progress(done=1, total=2, message="Halfway.")
    assert context.run and context.key and not context.cancelled
    assert context.request("validate", type="integer", value=1)["valid"]
    return [context.agent, context.scope, context.conversation, context.values["plan"]]


@host.tool
def refuse() -> None:
    raise mortise.ToolError("As asked.")


@host.tool(signature="type weigh = () => number;", external=True)
def weigh() -> None: ...


@host.model("own", concurrent=True)
def reply(request: dict[str, Any]) -> Any:
    last = request["messages"][-1]
    return last["content"] if last["role"] == "tool" else {"calls": [{"name": last["content"]}]}


def refusal(function: Any, *arguments: Any) -> str:
    try:
        function(*arguments)
    except mortise.HostError as error:
        return error.kind
    return ""


async def decide(agent: mortise.Agent) -> None:
    run: mortise.Run = agent.start("weigh", context={}, conversation="", scope="")
    events: list[mortise.Event] = [event async for event in run]
    assert [(e.run, e.key, e.body["tool"]) for e in events if e.kind == "pending"] == [
        (run.id, "1.0", "weigh")
    ]
    call: mortise.Pending = (await run).pending[0]
    assert (call.run, call.id, call.kind, call.tool) == (run.id, "1.0", "external", "weigh")
    assert (call.arguments, call.question, call.reason) == ({}, None, None)
    assert all(map(callable, (call.approve, call.deny, call.edit, call.answer, run.cancel)))
    assert (await call.result(value=2.5)).answer == "2.5"


with host:
    agent = host.load_text(MANIFEST, folder=".", overrides=["agent.name=old"])
    assert agent.name == "old" and "look" in agent.tools
    report: mortise.Report = agent.run(
        "look", context={"plan": "gold"}, conversation="talk", scope="ann"
    )
    assert (report.status, report.answer) == ("done", '["old","ann","talk","gold"]')
    assert (report.output, report.unconfirmed, report.usage["tool_calls"]) == (None, False, 1)
    assert "As asked." in str(agent.call("refuse", arguments={}, context={}, scope="").error)
    assert host.report(run=report.run) == host.runs(status="done", limit=1)[0]
    assert refusal(host.resume, report.run) == refusal(host.cancel, report.run) == "conflict"
    assert refusal(host.load, "absent.toml") and refusal(host.load_text, "[modle]") == "manifest"
    host.forget(run=report.run)

    asyncio.run(decide(agent))
    started = agent.start("refuse")
    assert list(started) and started.wait().status == "done"
    agent.unload()
    assert host.request("version")["version"] and mortise.PassingError and mortise.FatalError
    assert host.close(timeout=9)
