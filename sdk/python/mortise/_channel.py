"""A worker's side of a channel to its host. host/loader/worker/channel.cpp defines the messages."""

import json
import select
import socket
import struct
from collections.abc import Iterator
from typing import Any

from ._errors import OK, HostError
from ._json import write_json
from ._parts import JSON_PART, Part

_WORD = struct.Struct("=I")
_REQUEST = 0x100


class Channel:
    """It carries one operation at a time, and is that operation's Link."""

    def __init__(self, descriptor: int, config: dict[str, Any]) -> None:
        self.config = config
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        self._reader = self._socket.makefile("rb")

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def operations(self) -> Iterator[tuple[str, Any]]:
        """Each with its input, until the host has no more."""
        while message := self._receive():
            operation, rest = _take_text(message[1])
            yield operation.decode(), json.loads(_take_text(rest)[0])

    def answer(self, status: int, parts: list[Part]) -> None:
        fields = (
            _WORD.pack(kind) + _text(data) + _text(media.encode()) for kind, data, media in parts
        )
        self._send(status, b"".join(fields))

    def request(self, operation: str, fields: Any) -> Any:
        self._send(
            _REQUEST, _text(operation.encode()) + _text(write_json(fields).encode(errors="replace"))
        )
        status, rest = self._receive() or (None, b"")
        data = _take_text(rest[_WORD.size :])[0] if rest else b""
        if status != OK:
            raise HostError(data.decode(errors="replace") or "it was cancelled")
        return json.loads(data) if rest and _WORD.unpack_from(rest)[0] == JSON_PART else None

    def is_cancelled(self) -> bool:
        poll = select.poll()
        poll.register(self._socket, select.POLLRDHUP)
        return bool(poll.poll(0))

    def _send(self, tag: int, fields: bytes) -> None:
        self._socket.sendall(_WORD.pack(2 * _WORD.size + len(fields)) + _WORD.pack(tag) + fields)

    def _receive(self) -> tuple[int, bytes] | None:
        head = self._reader.read(2 * _WORD.size)
        if len(head) < 2 * _WORD.size:
            return None
        (size,), (tag,) = _WORD.iter_unpack(head)
        fields = self._reader.read(size - len(head))
        return (tag, fields) if len(head) + len(fields) == size else None


def _text(data: bytes) -> bytes:
    return _WORD.pack(len(data)) + data


def _take_text(fields: bytes) -> tuple[bytes, bytes]:
    end = _WORD.size + _WORD.unpack_from(fields)[0]
    return fields[_WORD.size : end], fields[end:]
