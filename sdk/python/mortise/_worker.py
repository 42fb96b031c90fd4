"""The worker of a plugin in Python: it imports the module, and serves the tools that are marked."""

import contextlib
import importlib
import inspect
import os
import pathlib
import socket
import sys
import threading
import traceback
from typing import Any

from ._channel import Channel
from ._errors import FAILED, OK, UNSUPPORTED, HostError, status_of
from ._parts import NOTHING, Part, parts_of, text_part
from ._plugin import marked
from ._sources import pin_sources
from ._tools import Tool

_HOST_SOCKET = 3


def _import_plugin(file: pathlib.Path) -> None:
    folder = pathlib.Path.cwd()
    pin_sources(folder)
    # A module within packages is imported by its whole name, so that its relative imports work.
    root = file.parent
    while root != folder and (root / "__init__.py").exists():
        root = root.parent
    sys.path[:0] = dict.fromkeys([str(root), str(folder)])
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    if name in sys.modules:
        raise ImportError(f"Python has a module called {name} already; rename {file.name}")
    importlib.import_module(name)


def _describe_failure(error: BaseException) -> str:
    """The error, and the last line of the plugin's own that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(os.getcwd() + os.sep)]
    place = f"{os.path.relpath(own[-1].filename)}:{own[-1].lineno}: " if own else ""
    return f"{place}{type(error).__name__}: {error}"


class _Plugin:
    def __init__(self, file: pathlib.Path) -> None:
        self.config: dict[str, Any] = {}
        self.failure = ""
        self._tools: list[tuple[Tool, dict[str, Any]]] = []
        self._by_name: dict[str, Tool] = {}
        try:
            _import_plugin(file)
            for function, options in marked.items():
                code = getattr(inspect.unwrap(function), "__code__", None)
                place = {"function": function.__name__, "line": code.co_firstlineno if code else 0}
                self._tools.append((Tool(function, options), place))
        except BaseException as error:
            self.failure = _describe_failure(error)
        if not self._tools and not self.failure:
            self.failure = f"{file.name} has no tool; put @mortise.tool before a function"

    def serve(self, channel: Channel) -> None:
        with contextlib.closing(channel), contextlib.suppress(OSError):  # the host has gone
            channel.answer(FAILED if self.failure else OK, [text_part(self.failure)])
            for operation, given in channel.operations():
                channel.answer(*self._outcome(operation, given, channel))

    def _outcome(self, operation: str, given: Any, channel: Channel) -> tuple[int, list[Part]]:
        if operation not in ("describe", "create", "call", "validate"):
            return UNSUPPORTED, []
        try:
            return OK, parts_of(self._perform(operation, given, channel))
        except BaseException as error:
            if meant := status_of(error):
                return meant, [text_part(str(error))]
            with contextlib.suppress(HostError):
                channel.request("log", {"level": "error", "message": traceback.format_exc()})
            return FAILED, [text_part(f"{type(error).__name__}: {error}")]

    def _perform(self, operation: str, given: Any, channel: Channel) -> Any:
        if operation == "describe":
            return {"tools": [{**tool.declaration, **place} for tool, place in self._tools]}
        if operation == "create":
            self.config.update(given["config"])
            # Only the host can read a tool's name out of a signature.
            self._by_name = {
                name: tool for name, (tool, _) in zip(given["tools"], self._tools, strict=True)
            }
            return NOTHING
        tool = self._by_name[given["tool"]]
        return tool.call(given, channel) if operation == "call" else tool.validate(given, channel)


def serve(file: str) -> None:
    """Gives each channel a thread, until the host closes its socket."""
    host = socket.socket(fileno=_HOST_SOCKET)
    host.set_inheritable(False)
    host.setblocking(True)
    plugin = _Plugin(pathlib.Path(file))
    while descriptors := socket.recv_fds(host, 1, 1)[1]:
        channel = Channel(descriptors[0], plugin.config)
        threading.Thread(target=plugin.serve, args=(channel,), daemon=True).start()
