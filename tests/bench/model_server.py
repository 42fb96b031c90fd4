"""A scripted Chat Completions server on loopback, which checks the whole of every history.

The user's message is `steps=S delay=MS`. After that delay, reply n calls `add(n, 1)`, until there
have been S calls; the next says "done".
"""

import asyncio
import json
import re
import resource
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

TOOLS_ON_OFFER = 10
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}

Json = dict[str, Any]


@dataclass
class Tally:
    """What the server has seen of one sample."""

    together: int = 1
    """No run gets its last reply until so many wait for one."""

    requests: int = 0
    answers: int = 0
    faults: list[str] = field(default_factory=list)
    held: list[Callable[[], None]] = field(default_factory=list)


def text_of(message: Json) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def check_step(number: int, asking: Json, answering: Json) -> None:
    (call,) = asking["tool_calls"]
    function = call["function"]
    if function["name"] != "add" or json.loads(function["arguments"]) != {"a": number, "b": 1}:
        raise ValueError(f"call {number} is not the one that was made")
    if not call["id"] == answering["tool_call_id"] == f"call_{number}":
        raise ValueError(f"call {number} or its result has the wrong id")
    if text_of(answering) != str(number + 1):
        raise ValueError(f"the result of call {number} is {text_of(answering)!r}")


def read_request(request: Json) -> tuple[int | None, float]:
    """The number of the next call, if one is due, and the seconds to wait."""
    if len(request["tools"]) != TOOLS_ON_OFFER:
        raise ValueError(f"{len(request['tools'])} tools are on offer, not {TOOLS_ON_OFFER}")
    task, *history = (each for each in request["messages"] if each["role"] != "system")
    job = re.search(r"steps=(\d+) delay=(\d+)", text_of(task))
    if not job:
        raise ValueError("the first message is not `steps=S delay=MS`")
    for number, pair in enumerate(zip(history[::2], history[1::2], strict=True)):
        check_step(number, *pair)
    made = len(history) // 2
    return (made if made < int(job[1]) else None), int(job[2]) / 1000


def encode(value: Json) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def completion(kind: str, number: int | None, **fields: Any) -> bytes:
    return encode({"id": f"reply-{number}", "object": kind, "created": 1, "model": "m", **fields})


def call_of(number: int, arguments: str) -> Json:
    function = {"name": "add", "arguments": arguments}
    return {"index": 0, "id": f"call_{number}", "type": "function", "function": function}


def whole_reply(number: int | None) -> bytes:
    message: Json = {"role": "assistant", "content": "done"}
    if number is not None:
        message |= {"content": None, "tool_calls": [call_of(number, f'{{"a":{number},"b":1}}')]}
    reason = "stop" if number is None else "tool_calls"
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return plain_response(
        "200 OK", completion("chat.completion", number, choices=[choice], usage=USAGE)
    )


def streamed_reply(number: int | None) -> bytes:
    def event(delta: Json, reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return completion("chat.completion.chunk", number, choices=[choice])

    if number is None:
        events = [event({"role": "assistant", "content": "done"}), event({}, "stop")]
    else:
        events = [
            event({"role": "assistant", "content": None, "tool_calls": [call_of(number, "")]})
        ]
        for piece in ('{"a":', f"{number},", '"b":1}'):
            events.append(event({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}))
        events.append(event({}, "tool_calls"))
    events += [completion("chat.completion.chunk", number, choices=[], usage=USAGE), b"[DONE]"]

    chunks = [b"data: %b\n\n" % each for each in events] + [b""]
    head = (
        b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
    )
    return head + b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks)


def plain_response(status: str, body: bytes) -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\n\r\n" + body


class Connection(asyncio.Protocol):
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, gap, body = self._received.partition(b"\r\n\r\n")
        length = re.search(rb"(?im)^content-length: *(\d+)", head)
        if not gap or (length and len(body) < int(length[1])):
            return
        self._received = b""
        if b"/chat/completions " not in head:  # a host may ask what kind of server this is
            self._transport.write(plain_response("404 Not Found", b"{}"))
            return
        self._tally.requests += 1
        try:
            self._answer(json.loads(body))
        except (LookupError, TypeError, ValueError) as fault:
            self._tally.faults.append(repr(fault))
            error = encode({"error": {"message": repr(fault)}})
            self._transport.write(plain_response("400 Bad Request", error))

    def _answer(self, request: Json) -> None:
        number, delay = read_request(request)
        reply = streamed_reply(number) if request.get("stream") else whole_reply(number)

        def send() -> None:
            if delay:
                asyncio.get_running_loop().call_later(delay, self._transport.write, reply)
            else:
                self._transport.write(reply)

        if number is not None:
            send()
            return
        tally = self._tally
        tally.answers += 1
        tally.held.append(send)
        while tally.held and tally.answers >= tally.together:
            tally.held.pop()()


class ModelServer:
    """Serves from a thread of its own, for as long as the process lives."""

    def __init__(self) -> None:
        # A connection takes a descriptor here and one in the host, which inherits the limit.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

        self._tally = Tally()
        loop = asyncio.new_event_loop()
        listening = loop.create_server(
            lambda: Connection(self._tally), "127.0.0.1", 0, backlog=10_000
        )
        port = loop.run_until_complete(listening).sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def begin(self, together: int = 1) -> Tally:
        """Counts what comes on the connections that are made from now on."""
        self._tally = Tally(together)
        return self._tally
