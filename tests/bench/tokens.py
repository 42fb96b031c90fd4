#!/usr/bin/env python3
"""Measures what Mortise adds to a request, and how much of a long run a prompt cache can reuse.

A token is four bytes of the tools and the messages, as compact JSON.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from model_server import Json, encode
from sampling import BUILD, HERE, print_table

INSTRUCTIONS = "You do sums."
TASK = "Add 1 and 2."
PAGES = """
[plugin]
name = "pages"

[[tool]]
effect = "read"
command = ["seq", "--format=Line %g of page ${n}.", "80"]
signature = "type readPage = (_: { n: integer }) => string; // Read a page."
"""


def prompt_of(request: Json) -> bytes:
    """In the order that servers use. It has no end mark, so a longer one extends it."""
    return b"".join(map(encode, [*request.get("tools", []), *request["messages"]]))


def requests_of(manifest: str, reply_to: Callable[[Json], Json]) -> tuple[list[Json], str]:
    """Runs an agent once. Gives what its model was asked, and the run's status."""
    requests: list[Json] = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "messages" not in request:  # the host asks what kind of server this is
                self.send_error(404)
                return
            requests.append(request)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(encode({"choices": [{"message": reply_to(request)}]}))

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        Path(folder, "pages").mkdir()
        Path(folder, "pages/plugin.toml").write_text(PAGES)
        Path(folder, "agent.toml").write_text(f"""
            agent.instructions = "{INSTRUCTIONS}"
            model.url = "http://127.0.0.1:{server.server_port}/v1"
            model.name = "m"
            {manifest}""")
        finished = subprocess.run(
            [
                BUILD / "bin/mortise",
                "run",
                f"{folder}/agent.toml",
                TASK,
                "--store=memory",
                "--json",
            ],
            env=os.environ | {"no_proxy": "127.0.0.1"},
            stdout=subprocess.PIPE,
            check=False,
        )
        server.shutdown()
    return requests, json.loads(finished.stdout)["status"]


def tokens_added(strategy: str, protocol: str) -> int:
    """To a first request with one tool, beyond the same request written by hand."""
    by_hand = {
        "tools": json.loads((HERE / "tools.json").read_text())[:1],
        "messages": [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": TASK},
        ],
    }
    manifest = f"""model.tool_protocol = "{protocol}"
        strategy.name = "{strategy}"
        limits.steps = 1
        plugins.adder.path = "{BUILD / "tests/plugins/adder"}" """
    requests, _ = requests_of(manifest, lambda _: {"content": "3"})
    return round((len(prompt_of(requests[0])) - len(prompt_of(by_hand))) / 4)


def reusable_share(steps: int, window: int) -> float:
    """Of all input, summaries' too, the part that an earlier request began with as well."""
    numbers = iter(range(steps))

    def reply_to(request: Json) -> Json:
        may_call = request.get("tools") and request.get("tool_choice") != "none"
        if not may_call or (number := next(numbers, None)) is None:
            return {"content": random.Random(len(prompt_of(request))).randbytes(200).hex()}
        function = {"name": "readPage", "arguments": f'{{"n": {number}}}'}
        return {"tool_calls": [{"id": f"call_{number}", "function": function}]}

    manifest = f"""model.tool_protocol = "native"
        model.context_tokens = {window}
        limits = {{ steps = {2 * steps}, tool_calls = {steps} }}
        plugins.pages.path = "pages" """
    requests, status = requests_of(manifest, reply_to)
    if status != "done" or next(numbers, None) is not None:
        raise RuntimeError(f"the run was {status} after {len(requests)} requests")
    prompts = [prompt_of(request) for request in requests]
    reused = sum(
        max(len(os.path.commonprefix([prompt, earlier])) for earlier in prompts[max(0, n - 3) : n])
        for n, prompt in enumerate(prompts[1:], 1)
    )
    return reused / sum(map(len, prompts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="of the long run")
    steps = parser.parse_args().steps
    ways = [("tools", "native"), ("tools", "constrained"), ("react", "native"), ("code", "native")]
    print_table(
        ["strategy", "protocol", "tokens added"], [[*way, str(tokens_added(*way))] for way in ways]
    )
    print_table(
        ["window, tokens", "reusable"],
        [[f"{each:,}", f"{reusable_share(steps, each):.1%}"] for each in (16_000, 32_000, 128_000)],
    )


if __name__ == "__main__":
    main()
