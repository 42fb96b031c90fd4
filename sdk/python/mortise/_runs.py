"""Runs, which work on the host's threads, and what they tell the program."""

import asyncio
import contextlib
import contextvars
import dataclasses
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from typing import Any, Literal

from . import _native
from ._errors import HostError
from ._files import File
from ._parts import NOTHING
from ._shapes import Shape

Status = Literal["running", "interrupted", "paused", "done", "limit", "failed", "cancelled"]

_under_way: dict[str, list["Run"]] = {}  # by id; a decision may overlap the job that asked for it
_under_way_lock = threading.Lock()

output_shapes: dict[int, dict[str, Shape]] = {}
"""By host and agent, for the agents that were loaded with a Python type for their output."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Event:
    """A step of a run, such as a `draft`, a `reply` or a `result`."""

    run: str
    kind: str
    key: str
    body: Any


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pending:
    """A call that waits. Each decision lets the run go on, in the background."""

    run: str
    id: str
    kind: Literal["approval", "question", "external", "unknown_outcome"]
    tool: str
    arguments: dict[str, Any]
    question: str | None
    reason: str | None
    later_turns: list[str]
    expires: str | None = None
    _host: int = dataclasses.field(repr=False)

    def approve(self) -> "Run":
        return self._decide(approve=True)

    def deny(self, reason: str) -> "Run":
        return self._decide(deny=reason)

    def edit(self, arguments: dict[str, Any]) -> "Run":
        return self._decide(edit=arguments)

    def answer(self, text: str) -> "Run":
        return self._decide(answer=text)

    def result(self, value: Any) -> "Run":
        return self._decide(result=value)

    def _decide(self, **decision: Any) -> "Run":
        return Run(self._host, "resume", {"run": self.run, "id": self.id, **decision})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Report:
    run: str
    status: Status
    answer: str | None
    output: Any
    unconfirmed: bool
    error: HostError | None
    pending: list[Pending]
    exposed_by: list[str] = dataclasses.field(default_factory=list)
    files: list[File] = dataclasses.field(default_factory=list)
    usage: dict[str, float]


def _read_pending(host: int, run: str, json: Any) -> Pending:
    return Pending(
        run=run,
        id=json["id"],
        kind=json["kind"],
        tool=json["tool"],
        arguments=json["arguments"],
        question=json.get("question"),
        reason=json.get("reason"),
        later_turns=json.get("later_turns", []),
        expires=json.get("expires"),
        _host=host,
    )


def _read_output(host: int, run: str, output: Any) -> Any:
    shapes = output_shapes.get(host)
    if output is None or not shapes:
        return output
    facts = _native.request(host, "report", {"run": run})
    shape = None if "tool" in facts else shapes.get(facts.get("agent"))
    return shape.convert(output) if shape else output


def read_report(host: int, json: Any) -> Report:
    run, error = json["run"], json.get("error")
    return Report(
        run=run,
        status=json["status"],
        answer=json.get("answer"),
        output=_read_output(host, run, json.get("output")),
        unconfirmed=json.get("unconfirmed", False),
        error=error and HostError(error["message"], error["kind"]),
        pending=[_read_pending(host, run, item) for item in json["pending"]],
        exposed_by=json["exposed_by"],
        files=[File(run=run, _host=host, **file) for file in json["files"]],
        usage=json["usage"],
    )


def send_message(host: int, run: str, text: str) -> bool:
    return bool(_native.request(host, "message", {"run": run, "text": text})["status"] == "running")


class Run:
    """A run at work, until it ends or pauses.

    `await` it or call `wait` for its Report; iterate over it, with `for` or `async for`, for its
    events. Cancelling a task that waits for it cancels the run, as does Ctrl-C.
    """

    def __init__(
        self, host: int, operation: str, request: dict[str, Any], blocking: bool = False
    ) -> None:
        self.id: str = request["run"]
        self._host = host
        self._loop = None if blocking else _running_loop()
        self._lock = threading.Lock()  # guards the three below
        self._events: list[Event] = []
        self._end: Event | None = None
        self._wakers: list[Callable[[], object]] = []
        self._variables = contextvars.copy_context()
        with _under_way_lock:
            _under_way.setdefault(self.id, []).append(self)
        try:
            _native.request(host, operation, {**request, "wait": False}, event=self._hear)
        except (HostError, TypeError, ValueError):  # refused, or not JSON
            self._leave()
            raise

    def send(self, text: str) -> bool:
        """As Host.send."""
        return send_message(self._host, self.id, text)

    def cancel(self) -> None:
        """Ends the run for good, unless it has ended already."""
        try:
            _native.request(self._host, "cancel", {"run": self.id})
        except HostError as error:
            if error.kind not in ("conflict", "usage"):  # it has ended, or the host has
                raise

    def wait(self) -> Report:
        """Blocks, so in a coroutine use `await`: `async` tools and models need the loop."""
        for _ in self:
            pass
        return self._report()

    def __await__(self) -> Generator[Any, None, Report]:
        return self._await().__await__()

    def __iter__(self) -> Iterator[Event]:
        changed, seen = threading.Event(), 0
        with self._waking(changed.set):
            while True:
                changed.clear()
                events, ended = self._since(seen)
                seen += len(events)
                yield from events
                if ended:
                    return
                changed.wait()

    async def __aiter__(self) -> AsyncIterator[Event]:
        loop, changed, seen = asyncio.get_running_loop(), asyncio.Event(), 0
        with self._waking(lambda: loop.call_soon_threadsafe(changed.set)):
            while True:
                changed.clear()
                events, ended = self._since(seen)
                seen += len(events)
                for event in events:
                    yield event
                if ended:
                    return
                await changed.wait()

    async def _await(self) -> Report:
        async for _ in self:
            pass
        return self._report()

    @contextlib.contextmanager
    def _waking(self, wake: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._wakers.append(wake)
        try:
            yield
        except (KeyboardInterrupt, asyncio.CancelledError):
            self.cancel()
            raise
        finally:
            with self._lock:
                self._wakers.remove(wake)

    def _leave(self) -> None:
        with _under_way_lock:
            _under_way[self.id].remove(self)
            if not _under_way[self.id]:
                del _under_way[self.id]

    def _since(self, seen: int) -> tuple[list[Event], bool]:
        with self._lock:
            return self._events[seen:], self._end is not None

    def _report(self) -> Report:
        assert self._end
        if self._end.kind == "error":
            raise HostError(self._end.body["message"], self._end.body["kind"])
        return read_report(self._host, self._end.body)

    def _hear(self, json: Any, _link: object) -> object:
        event = Event(run=self.id, kind=json["kind"], key=json.get("key", ""), body=json["body"])
        with self._lock:
            if event.kind in ("report", "error"):
                self._end = event
                self._leave()
            else:
                self._events.append(event)
            wakers = list(self._wakers)
        for wake in wakers:
            with contextlib.suppress(RuntimeError):  # its loop has closed
                wake()
        return NOTHING


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def surroundings_of(
    run: Callable[[], str],
) -> tuple[asyncio.AbstractEventLoop | None, contextvars.Context]:
    """The event loop on which a run was started, if any, and a copy of its context variables."""
    wanted = run() if _under_way else ""  # a worker has none, and need not ask the host
    with _under_way_lock:
        known = _under_way.get(wanted)
        if not known:
            return None, contextvars.Context()
        return known[0]._loop, known[0]._variables.copy()
