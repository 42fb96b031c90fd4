"""host.h, through ctypes, which lets go of the interpreter's lock for each call."""

import ctypes
import functools
import itertools
import json
import logging
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import FAILED, OK, UNSUPPORTED, HostError, status_of
from ._json import write_json
from ._parts import parts_of, text_part

LIBRARY_NAME = "libmortise.so.1"

log = logging.getLogger("mortise")
log.addHandler(logging.NullHandler())


class Text(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("size", c_size_t))


class GivenText(ctypes.Structure):
    """The same from the host, where it need not end in a NUL."""

    _fields_ = (("data", c_void_p), ("size", c_size_t))

    def read(self) -> str:
        return ctypes.string_at(self.data, self.size).decode(errors="replace")


Put = CFUNCTYPE(None, c_void_p, c_int32, Text, Text)
Receive = CFUNCTYPE(None, c_void_p, c_int32, GivenText, GivenText)
Invoke = CFUNCTYPE(c_int32, c_void_p, GivenText, GivenText, c_void_p, c_void_p)
Release = CFUNCTYPE(None, c_void_p)


class HostSink(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("put", Put))


class OwnSink(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("put", Receive), ("parts", ctypes.py_object))


class ContextTable(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("request", CFUNCTYPE(c_int32, c_void_p, Text, Text, c_void_p)),
        ("cancelled", CFUNCTYPE(ctypes.c_int, c_void_p)),
    )


class Callback(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("data", c_void_p), ("invoke", Invoke), ("release", Release))


class CallLink:
    """The context of one operation, by its address."""

    def __init__(self, address: int) -> None:
        self.config: dict[str, Any] = {}
        self._address = address

    def request(self, operation: str, fields: Any) -> Any:
        table = ContextTable.from_address(self._address)
        return _answer(table.request, self._address, _text(operation), _json(fields))

    def is_cancelled(self) -> bool:
        return bool(ContextTable.from_address(self._address).cancelled(self._address))


Handler = Callable[[Any, CallLink], Any]
"""Takes an operation's input, and gives its result."""

_handlers: dict[int, dict[str, Handler]] = {}  # each callback's, by operation
_numbers = itertools.count(1)


def _text(string: str) -> Text:
    data = string.encode(errors="replace")
    return Text(data, len(data))


def _json(value: Any) -> Text:
    return _text(write_json(value))


def _receive(sink: int, _kind: int, _media_type: GivenText, data: GivenText) -> None:
    OwnSink.from_address(sink).parts.append(data.read())


def _invoke(number: int, operation: GivenText, given: GivenText, context: int, sink: int) -> int:
    handler = _handlers[number].get(operation.read())
    if not handler:
        return UNSUPPORTED
    try:
        status, parts = OK, parts_of(handler(json.loads(given.read()), CallLink(context)))
    except BaseException as error:  # ctypes would print it, and give the host any status
        meant = status_of(error)
        if not meant:
            log.error("a callback raised an exception", exc_info=error)
        status = meant or FAILED
        parts = [text_part(str(error) if meant else f"{type(error).__name__}: {error}")]
    for kind, data, media_type in parts:
        HostSink.from_address(sink).put(sink, kind, _text(media_type), Text(data, len(data)))
    return status


def _release(number: int) -> None:
    del _handlers[number]


_RECEIVE, _INVOKE, _RELEASE = Receive(_receive), Invoke(_invoke), Release(_release)


def _answer(call: Callable[..., int], *arguments: Any) -> Any:
    """Calls a function whose last parameter is a sink, and gives its result or raises."""
    parts: list[str] = []
    sink = OwnSink(ctypes.sizeof(HostSink), _RECEIVE, parts)
    if call(*arguments, ctypes.byref(sink)) == OK:
        return json.loads(parts[0]) if parts else None
    raise HostError(parts[0], json.loads(parts[1])["kind"] if len(parts) > 1 else "usage")


def _find_library() -> str:
    package = Path(__file__).absolute().parent  # in a build tree it is a link
    in_wheel = package / "_prefix/lib" / LIBRARY_NAME
    in_prefix = package.parent.parent.parent / LIBRARY_NAME
    beside = (str(path) for path in (in_wheel, in_prefix) if path.exists())
    return os.environ.get("MORTISE_LIBRARY") or next(beside, LIBRARY_NAME)


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(_find_library())
    except OSError as error:
        raise HostError(f"{error}; set MORTISE_LIBRARY to the path of {LIBRARY_NAME}") from None
    library.mortise_open.argtypes = (Text, c_void_p, POINTER(c_uint64))
    library.mortise_request.argtypes = (c_uint64, Text, Text, POINTER(Callback), c_void_p)
    library.mortise_close.argtypes = (c_uint64, c_uint32)
    return library


def open_host(store: str) -> int:
    host = c_uint64()
    _answer(lambda sink: _library().mortise_open(_json({"store": store}), sink, host))
    return host.value


def request(host: int, operation: str, given: Any, /, **handlers: Handler) -> Any:
    """Any `handlers` become its callback, which answers the operations of their names."""
    encoded = _json(given)
    callback = None
    if handlers:
        number = next(_numbers)
        _handlers[number] = handlers
        callback = Callback(ctypes.sizeof(Callback), number, _INVOKE, _RELEASE)
    return _answer(_library().mortise_request, host, _text(operation), encoded, callback)


def close_host(host: int, seconds: float) -> bool:
    milliseconds = int(min(max(seconds * 1000, 0), 2**32 - 1))
    return bool(_library().mortise_close(host, milliseconds) == OK)
