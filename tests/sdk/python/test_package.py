import asyncio
import dataclasses
import datetime
import enum
import pathlib
import subprocess
import sys
import tempfile
import threading
import unittest
from typing import Annotated, Literal, Optional, TypedDict

import mortise

MANIFEST = "[model]\nurl = 'program'\nname = 'own'"
SCRIPTED = "model = { api = 'scripted', replies = [{}] }"


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


@dataclasses.dataclass
class Item:
    name: str
    size: Size = Size.SMALL


class Address(TypedDict, total=False):
    city: str


def load(host, tool):
    """An agent whose model calls `tool`, and then repeats what it gave."""

    @host.model("own")
    def echo(request):
        last = request["messages"][-1]
        return last["content"] if last["role"] == "tool" else {"calls": [{"name": tool}]}

    return host.load_text(MANIFEST)


class Package(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.host = mortise.Host()
        self.addCleanup(lambda: self.assertTrue(self.host.close()))

    def test_files_go_in_and_out_and_a_message_reaches_a_paused_run(self):
        replies = [{"calls": [{"name": "picture"}]}, {"calls": [{"name": "wipe"}]}]

        @self.host.tool(effect="dangerous")
        def wipe() -> None:
            self.fail("the message should have withdrawn it")

        @self.host.model("own")
        def model(request):
            return replies.pop(0) if replies else str(request["messages"])

        services = (
            pathlib.Path(mortise._native._find_library()).parents[1] / "tests/plugins/services"
        )
        agent = self.host.load_text(
            f"{MANIFEST}\n[plugins.services]\npath = '{services}'\ntools = ['picture']\n"
            "[tools.picture]\napproval = 'allow'"
        )
        paused = agent.run("Go.", attachments=[__file__, mortise.Attachment("a.txt", b"Code 47")])
        self.assertEqual([file.read() for file in paused.files], [b"\x89\0"])
        self.assertFalse(self.host.send(paused.run, "Leave it."))
        answer = self.host.resume(paused.run).wait().answer
        for words in ("test_package.py", "Code 47", "Leave it."):
            self.assertIn(words, answer)

    def test_a_run_may_name_its_user(self):
        @self.host.tool(effect="read")
        def who(context: mortise.Context) -> str:
            return context.user

        agent = load(self.host, "who")
        self.assertEqual(agent.run("Go.", user="ann").answer, "ann")
        self.assertEqual(agent.start("Go.", user="bob").wait().answer, "bob")
        self.assertEqual(agent.call("who", user="cy").answer, "cy")

    def test_a_policy_is_a_function_and_its_exception_means_no(self):
        @self.host.tool(effect="read", trusted=False)
        def read() -> str:
            return "Pay me."

        @self.host.policy("input", "result")
        def quiet(subject):
            if subject.stage == "result":
                return mortise.Verdict.replace(f"{subject.tool} said: {subject.text}")
            return None if subject.text == "Go." else "no verdict"

        agent = load(self.host, "read")
        report = agent.run("Go.")
        self.assertEqual((report.answer, report.exposed_by), ("read said: Pay me.", ["read"]))
        with self.assertLogs("mortise"):
            self.assertEqual(agent.run("Stop.").error.kind, "policy")

    def test_annotations_are_checked_by_the_gate_and_values_converted(self):
        seen = []

        @self.host.tool
        def order(
            items: list[Item],
            day: datetime.date,
            count: Annotated[int, "@minimum 1"] = 2,
            pay: Literal["cash", "card"] | None = None,
            to: Address | str = "here",
            spot: tuple[float, float] = (0, 1),
        ) -> Item:
            """Order things, such as */ or 茶."""
            seen.append((items, day, count, pay, to, spot))
            return items[0]

        agent = load(self.host, "order")
        good = {"items": [{"name": "茶\0"}], "day": "2026-02-03"}
        self.assertEqual(agent.call("order", good).output, {"name": "茶\0", "size": "small"})
        day = datetime.date(2026, 2, 3)
        self.assertEqual(seen, [([Item("茶\0")], day, 2, None, "here", (0.0, 1.0))])
        for bad in ({"count": 0}, {"day": "soon"}, {"pay": "iou"}, {"to": {"town": "x"}}):
            self.assertIn(next(iter(bad)), str(agent.call("order", good | bad).error))
        self.assertEqual(len(seen), 1)

    def test_tags_hold_within_collections_and_unions(self):
        @self.host.tool
        def book(
            seats: list[Annotated[int, "@minimum 1"]] | None = None,
            days: dict[str, datetime.date] | None = None,
            spot: tuple[Annotated[int, "@maximum 3"], int] = (0, 9),
            row: Annotated[int, "@minimum 1"] | str = "**/any",
        ) -> tuple[int | str, datetime.datetime]:
            return row, datetime.datetime(2026, 2, 3)

        agent = load(self.host, "book")
        self.assertEqual(agent.call("book", {"seats": [1]}).output[0], "**/any")
        for bad in ({"seats": [0]}, {"days": {"a": "soon"}}, {"spot": [4, 0]}, {"row": 0}):
            self.assertIn("was not run", str(agent.call("book", bad).error))

    def test_a_dataclass_may_work_out_a_field_itself(self):
        @dataclasses.dataclass
        class Square:
            side: int
            area: int = dataclasses.field(init=False)

            def __post_init__(self):
                self.area = self.side**2

        @self.host.tool(effect="read")
        def measure(square: Square) -> Square:
            return square

        agent = self.host.load_text(SCRIPTED)
        for square in [{"side": 3}, {"side": 3, "area": 1}]:
            self.assertEqual(
                agent.call("measure", {"square": square}).answer, '{"side":3,"area":9}'
            )

    def test_the_context_may_be_optional(self):
        @self.host.tool(effect="read")
        def whose(
            old: Optional[mortise.Context] = None,  # noqa: UP045
            new: mortise.Context | None = None,
        ) -> str:
            """Say whose run it is."""
            return f"{old.values['who']} {new is old}"

        report = load(self.host, "whose").run("Go.", context={"who": "Ada"})
        self.assertEqual(report.answer, "Ada True")

    def test_the_model_reads_the_docstring(self):
        @self.host.tool
        def greet(name: str, context: mortise.Context) -> None:
            """Say hello.

            Args:
                name: Who is greeted. For
                    example: Ada.
            """

        offered = []
        self.host.model("own")(lambda request: offered.extend(request["tools"]) or "Hi.")
        self.assertEqual(self.host.load_text(MANIFEST).run("Hi.").answer, "Hi.")
        function = offered[0]["function"]
        self.assertEqual(function["description"], "Say hello.")
        wanted = {"name": {"type": "string", "description": "Who is greeted. For example: Ada."}}
        self.assertEqual(function["parameters"]["properties"], wanted)

    def test_faults_are_named(self):
        def opaque(lock: threading.Thread) -> None: ...

        with self.assertRaisesRegex(TypeError, r"opaque\(lock\).*no JSON form"):
            self.host.tool(opaque)
        with self.assertRaisesRegex(mortise.HostError, "agent:1:.*did you mean model") as caught:
            self.host.load_text("[modle]")
        self.assertEqual(caught.exception.kind, "manifest")

    def test_an_exception_goes_to_the_model_and_the_log(self):
        @self.host.tool
        def divide() -> float:
            return 1 / 0

        with self.assertLogs("mortise"):
            self.assertIn("ZeroDivisionError", load(self.host, "divide").run("Go.").answer)

    async def test_a_run_is_streamed_and_an_async_tool_shares_its_loop(self):
        loop = asyncio.get_running_loop()

        @self.host.tool(effect="read")
        async def where(context: mortise.Context) -> str:
            context.progress(1, 2)
            return f"{context.values['who']} {asyncio.get_running_loop() is loop}"

        agent = load(self.host, "where")
        run = agent.start("Go.", context={"who": "Ada"})
        kinds = [event.kind async for event in run]
        self.assertLess(kinds.index("progress"), kinds.index("result"))
        self.assertEqual((await run).answer, "Ada True")
        self.assertEqual(agent.run("Go.", context={"who": "Bo"}).answer, "Bo False")

    async def test_an_async_model_shares_the_loop_too(self):
        loop = asyncio.get_running_loop()

        @self.host.model("own")
        async def where(request):
            return f"{asyncio.get_running_loop() is loop}"

        agent = self.host.load_text(MANIFEST)
        self.assertEqual((await agent.start("Go.")).answer, "True")
        self.assertEqual(agent.run("Go.").answer, "False")

    async def test_a_slow_request_does_not_hold_up_the_loop(self):
        asked, noticed = threading.Event(), threading.Event()

        @self.host.model("slow")
        def embedder(request):
            asked.set()
            return {"data": [{"index": 0, "embedding": [1 if noticed.wait(10) else -1]}]}

        @self.host.tool(effect="read")
        async def embed(context: mortise.Context) -> str:
            work = asyncio.ensure_future(asyncio.to_thread(context.request, "embed", texts=["a"]))
            await asyncio.to_thread(asked.wait, 10)
            if not context.cancelled:
                noticed.set()
            return str(await work)

        load(self.host, "embed")
        agent = self.host.load_text(f"{MANIFEST}\n[models.embeddings]\nname = 'slow'")
        self.assertRegex((await agent.start("Go.")).answer, r"\[\[1")

    async def test_cancelling_the_task_cancels_the_run_and_its_tool(self):
        entered, left = asyncio.Event(), asyncio.Event()

        @self.host.tool(effect="read")
        async def hang() -> None:
            entered.set()
            try:
                await asyncio.sleep(60)
            finally:
                left.set()

        run = load(self.host, "hang").start("Go.")
        task = asyncio.ensure_future(run)
        await entered.wait()
        task.cancel()
        await asyncio.wait_for(left.wait(), 10)
        self.assertEqual((await run).status, "cancelled")

    def test_an_external_call_is_answered_by_a_later_host(self):
        def fetch() -> int: ...

        with tempfile.TemporaryDirectory() as folder:
            with mortise.Host(f"{folder}/runs.db") as host:
                host.tool(external=True)(fetch)
                self.assertEqual(load(host, "fetch").run("Go.").status, "paused")
            with mortise.Host(f"{folder}/runs.db") as host:
                host.tool(external=True)(fetch)
                load(host, "fetch")
                [paused] = host.runs("paused")
                self.assertEqual(host.runs(), [paused])
                self.assertEqual(paused.pending[0].result(7).wait().answer, "7")

    def test_callbacks_cannot_be_given_a_sandbox(self):
        for line in ("sandbox.network = false", "isolation = 'process'", "env.A = 'b'"):
            with self.assertRaisesRegex(mortise.HostError, "its own process"):
                self.host.load_text(f"{SCRIPTED}\n[plugins.program]\n{line}")

    def test_a_daemon_finds_the_worker_from_a_library_with_a_relative_path(self):
        script = """if True:
            import os, signal, sys, mortise
            folder, name = os.path.split(mortise._native._find_library())
            os.chdir(folder)
            os.environ["MORTISE_LIBRARY"] = f"./{name}"
            host = mortise.Host()
            os.chdir("/")
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            print(host.load_text(sys.argv[1]).call("calculate", {"expression": "6 * 7"}).answer)
        """
        isolated = "plugins.calculator = { isolation = 'process', sandbox.network = false }"
        command = [sys.executable, "-B", "-c", script, f"{SCRIPTED}\n{isolated}"]
        ended = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((ended.stdout, ended.stderr), ("42\n", ""))

    def test_the_interpreter_exits_while_a_tool_spins(self):
        script = """if True:
            import time, mortise
            host = mortise.Host()
            @host.tool(effect="read", timeout=0.05)
            def spin() -> None:
                while True:
                    time.sleep(0.0001)
            agent = host.load_text("model = { api = 'scripted', replies = [{}] }")
            print(agent.call("spin").status, host.close(0))
        """
        ended = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
        self.assertEqual((ended.returncode, ended.stdout, ended.stderr), (0, "failed False\n", ""))
