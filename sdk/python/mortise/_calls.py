"""Calling a program's function for the host, whether or not it is `async`."""

import asyncio
import concurrent.futures
import inspect
import threading
from collections.abc import Callable, Coroutine
from typing import Any

from ._context import Context, Link
from ._errors import ToolError
from ._runs import surroundings_of

_SECONDS_BETWEEN_CHECKS = 0.05

_own_loops: list[asyncio.AbstractEventLoop] = []
_own_loop_lock = threading.Lock()


def perform(work: Callable[[Context], Any], link: Link) -> Any:
    """Calls `work` with a context that ends with it, and awaits what it gives if it is `async`."""
    context = Context(link)
    loop, variables = surroundings_of(lambda: context.run)

    def call() -> Any:
        result = work(context)
        return (
            _finish(result, context, loop or _own_loop()) if inspect.iscoroutine(result) else result
        )

    try:
        return variables.run(call)
    finally:
        context._end()


def _own_loop() -> asyncio.AbstractEventLoop:
    """One for all runs that brought none, so that `async` functions can share their clients."""
    with _own_loop_lock:
        if not _own_loops:
            _own_loops.append(asyncio.new_event_loop())
            threading.Thread(target=_own_loops[0].run_forever, name="mortise", daemon=True).start()
        return _own_loops[0]


def _finish(
    work: Coroutine[Any, Any, Any], context: Context, loop: asyncio.AbstractEventLoop
) -> Any:
    """Awaits `work` on `loop`, and cancels it when the call is."""
    future = asyncio.run_coroutine_threadsafe(_until_cancelled(work, context), loop)
    while not future.done() and not loop.is_closed():
        concurrent.futures.wait([future], _SECONDS_BETWEEN_CHECKS)
    if not future.done() or future.cancelled():
        raise ToolError("the program's event loop ended")
    return future.result()


async def _without_exit(work: Coroutine[Any, Any, Any]) -> Any:
    """An exit would stop the loop, on which other calls depend."""
    try:
        return await work
    except SystemExit as error:
        raise RuntimeError(f"it tried to exit with {error.code}") from error


async def _until_cancelled(work: Coroutine[Any, Any, Any], context: Context) -> Any:
    task = asyncio.ensure_future(_without_exit(work))
    while not task.done() and not context.cancelled:
        await asyncio.wait([task], timeout=_SECONDS_BETWEEN_CHECKS)
    if task.cancel():
        await asyncio.wait([task])
    if task.cancelled():
        raise ToolError("it was cancelled")
    return task.result()
