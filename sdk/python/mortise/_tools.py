"""A function as a tool: its signature for the host, and a handler for its calls."""

import asyncio
import concurrent.futures
import inspect
import re
import textwrap
import types
import typing
from collections.abc import Callable, Coroutine
from typing import Any

from ._context import Context
from ._errors import ToolError
from ._native import NOTHING, Handler
from ._runs import loop_of
from ._values import REQUIRED, Member, Shape, comment, object_shape, shape_of

_ARGS_SECTION = re.compile(r"^Args:\n((?:[ \t]+.*\n?)+)", re.MULTILINE)
_ARG_START = re.compile(r"^(\w+)(?: \(.*?\))?:", re.MULTILINE)
_SECONDS_BETWEEN_CHECKS = 0.05


class Tool:
    def __init__(self, function: Callable[..., Any], name: str, signature: str | None) -> None:
        self._function = function
        hints = typing.get_type_hints(function, include_extras=True)
        self._contexts = [name for name, hint in hints.items() if _is_context(hint)]
        self._void = hints.get("return") is type(None)
        self._parameters = Shape("")
        if signature is None:
            description, notes = _read_docstring(inspect.getdoc(function) or "")
            self._parameters = object_shape(self._members(hints, notes), dict)
            result = "void" if self._void else shape_of(hints.get("return", Any)).text
            signature = (
                f"{comment(description)}type {name} = (_: {self._parameters.text}) => {result};"
            )
        self.signature = signature

    def handle(self, call: Any, address: int) -> Any:
        arguments = self._parameters.convert(call["arguments"])
        result = perform(
            lambda context: self._function(**arguments, **dict.fromkeys(self._contexts, context)),
            address,
        )
        return NOTHING if self._void else result

    def _members(self, hints: dict[str, Any], notes: dict[str, str]) -> list[Member]:
        members = []
        for name, parameter in inspect.signature(self._function).parameters.items():
            if name in self._contexts:
                continue
            by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            try:
                if not by_name or name not in hints:
                    raise TypeError("a tool's parameter needs an annotation, and a name of its own")
                shape = shape_of(hints[name])
            except TypeError as error:
                raise TypeError(f"{self._function.__name__}({name}): {error}") from None
            shape = shape._replace(comment=f"{notes.get(name, '')} {shape.comment}")
            optional = parameter.default is not parameter.empty
            members.append(
                Member(name, shape, optional, parameter.default if optional else REQUIRED)
            )
        return members


def model_handler(function: Callable[[dict[str, Any]], Any]) -> Handler:
    return lambda request, address: perform(lambda _context: function(request), address)


def perform(work: Callable[[Context], Any], address: int) -> Any:
    """Calls `work` with a context that ends with it, and awaits what it gives if it is `async`."""
    context = Context(address)
    try:
        result = work(context)
        if inspect.iscoroutine(result):
            return _finish(result, context, loop_of(context.run))
        return result
    finally:
        context._end()


def _is_context(hint: Any) -> bool:
    """Whether it is Context, perhaps annotated, or optional so that others can call the tool."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return _is_context(parts[0])
    if origin in (typing.Union, types.UnionType):
        return all(part is type(None) or _is_context(part) for part in parts)
    return hint is Context


def _read_docstring(text: str) -> tuple[str, dict[str, str]]:
    """The description, and what an `Args:` section says of each parameter."""
    section = _ARGS_SECTION.search(text)
    if not section:
        return text, {}
    _, *pieces = _ARG_START.split(textwrap.dedent(section[1]))
    notes = zip(pieces[::2], pieces[1::2], strict=True)
    return text.replace(section[0], ""), {name: " ".join(note.split()) for name, note in notes}


def _finish(
    work: Coroutine[Any, Any, Any], context: Context, loop: asyncio.AbstractEventLoop | None
) -> Any:
    """Awaits `work` on `loop`, or with none on this thread, and cancels it when the call is."""
    if loop is None:
        return asyncio.run(_until_cancelled(work, context))
    future = asyncio.run_coroutine_threadsafe(_until_cancelled(work, context), loop)
    while not future.done() and not loop.is_closed():
        concurrent.futures.wait([future], _SECONDS_BETWEEN_CHECKS)
    if not future.done() or future.cancelled():
        raise ToolError("the program's event loop ended")
    return future.result()


async def _until_cancelled(work: Coroutine[Any, Any, Any], context: Context) -> Any:
    task = asyncio.ensure_future(work)
    while not task.done() and not context.cancelled:
        await asyncio.wait([task], timeout=_SECONDS_BETWEEN_CHECKS)
    if task.cancel():
        await asyncio.wait([task])
    if task.cancelled():
        raise ToolError("it was cancelled")
    return task.result()
