#!/usr/bin/env python3
"""Measures how much later a streamed token arrives through the service than from the model.

Each token is the time at which the model wrote it.
"""

import argparse
import asyncio
import re
import resource
import tempfile
import time
from pathlib import Path

from model_server import encode
from sampling import figure, print_table
from service import serving, start_model

SECONDS_BETWEEN_TOKENS = 0.2
SECONDS_BETWEEN_STARTS = 0.004


async def play_model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Streams as many tokens as the user's message says."""

    def send(delta: dict[str, str], reason: str | None = None) -> None:
        event = encode({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
        writer.write(b"data: %b\n\n" % event)

    length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
    count = re.search(rb"tokens=(\d+)", await reader.readexactly(int(length[1]) if length else 0))
    status = b"200 OK" if count else b"404 Not Found"
    writer.write(b"HTTP/1.1 %b\r\nContent-Type: text/event-stream\r\n" % status)
    writer.write(b"Connection: close\r\n\r\n")
    for _ in range(int(count[1]) if count else 0):
        await asyncio.sleep(SECONDS_BETWEEN_TOKENS)
        send({"content": f"t{time.monotonic_ns()}t"})
    send({}, "stop")
    writer.write(b"data: [DONE]\n\n")
    writer.close()


async def delays_of_one(address: str, tokens: int, start: float) -> list[float]:
    await asyncio.sleep(start)
    host, port = address.split(":")
    reader, writer = await asyncio.open_connection(host, port)
    messages = [{"role": "user", "content": f"tokens={tokens}"}]
    body = encode({"model": "desk", "stream": True, "messages": messages})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: {address}\r\nContent-Length: {len(body)}"
    writer.write(head.encode() + b"\r\nContent-Type: application/json\r\n\r\n" + body)
    delays: list[float] = []
    while (line := await reader.readline()) and b"[DONE]" not in line:
        now = time.monotonic_ns()
        delays += [(now - int(sent)) / 1e6 for sent in re.findall(rb'"content":"t(\d+)t"', line)]
    writer.close()
    if len(delays) != tokens:
        raise RuntimeError(f"{len(delays)} of {tokens} tokens arrived")
    return delays


async def row(name: str, address: str, runs: int, tokens: int) -> list[str]:
    starts = [SECONDS_BETWEEN_STARTS * number for number in range(runs)]
    each = await asyncio.gather(*(delays_of_one(address, tokens, start) for start in starts))
    delays = sorted(delay for run in each for delay in run)
    return [name, *(figure(delays[len(delays) * centile // 100]) for centile in (50, 99))]


def measure(runs: int, tokens: int) -> list[list[str]]:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    model = f"127.0.0.1:{start_model(play_model)}"
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "desk.toml")
        manifest.write_text(f'model = {{ url = "http://{model}/v1", name = "m" }}')
        with serving(manifest, f"--store={folder}/store.db", f"--max-runs={2 * runs}") as served:
            return [
                asyncio.run(row(name, address, runs, tokens))
                for name, address in (("the model", model), ("the service", served))
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="at once")
    parser.add_argument("--tokens", type=int, default=100, help="in each answer")
    flags = parser.parse_args()
    print_table(["from", "median, ms", "99th centile, ms"], measure(flags.runs, flags.tokens))


if __name__ == "__main__":
    main()
