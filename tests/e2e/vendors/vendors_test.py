"""Runs each manifest of manifests/models against a stand-in for its vendor, on loopback.

Every request must fit the types in the vendor's own SDK, and so must the stand-in's replies. It
answers whole even if asked to stream, which Mortise accepts.
"""

import json
import os
import subprocess
import threading
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParams
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParams
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParams
from shapes import faults_in

Json = dict[str, Any]
Calls = dict[str, Json]

BUILD = Path(os.environ["MORTISE_BUILD"])
MANIFESTS = Path(__file__).resolve().parents[3] / "manifests/models"
KEY = "made-up-key"
VARIABLES = [
    f"{vendor}_API_KEY"
    for vendor in ["OPENAI", "AZURE_OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "DASHSCOPE"]
]
ENVIRONMENT = dict.fromkeys(VARIABLES, KEY) | {
    "AZURE_OPENAI_RESOURCE": "r",
    "AZURE_OPENAI_DEPLOYMENT": "d",
}
LOCAL = {"ollama", "llama-cpp", "vllm"}

# A call that works, one that is refused, one that gives an image, and then a typed answer.
CALLS: Calls = {"getRoomTemp": {}, "setRoomTemp": {"temp": 500}, "picture": {}}
ANSWER = '{"temp":70}'


def chat_reply(text: str, calls: Calls) -> str:
    made = [
        {
            "id": name,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for name, arguments in calls.items()
    ]
    message = {"role": "assistant", "content": text, "tool_calls": made}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    return ChatCompletion.model_validate(body).to_json()


def responses_reply(text: str, calls: Calls) -> str:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    output: list[Json] = [
        {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "e"},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": content,
        },
    ]
    output += [
        {
            "type": "function_call",
            "id": name,
            "call_id": name,
            "name": name,
            "arguments": json.dumps(arguments),
        }
        for name, arguments in calls.items()
    ]
    body = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    body |= {"output": output, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return Response.model_validate(body).to_json()


def messages_reply(text: str, calls: Calls) -> str:
    content: list[Json] = [
        {"type": "thinking", "thinking": "", "signature": "s"},
        {"type": "text", "text": text},
    ]
    content += [
        {"type": "tool_use", "id": name, "name": name, "input": arguments}
        for name, arguments in calls.items()
    ]
    body = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": content}
    return Message.model_validate(
        body | {"usage": {"input_tokens": 9, "output_tokens": 9}}
    ).to_json()


@dataclass
class Api:
    request: Any
    reply: Callable[[str, Calls], str]


APIS = {
    "/v1/chat/completions": Api(CompletionCreateParams, chat_reply),
    "/v1/responses": Api(ResponseCreateParams, responses_reply),
    "/v1/messages": Api(MessageCreateParams, messages_reply),
}


@dataclass
class Request:
    path: str
    headers: str
    body: Json


def run(manifest: Path, *settings: str) -> tuple[Json, list[Request]]:
    requests: list[Request] = []

    class Vendor(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path not in APIS:  # the host asks what kind of server this is
                self.send_error(404)
                return
            requests.append(Request(self.path, str(self.headers), body))
            reply = APIS[self.path].reply
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                (reply("Looking.", CALLS) if len(requests) == 1 else reply(ANSWER, {})).encode()
            )

        def log_message(self, *_: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Vendor) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        overrides = [
            f"model.url=http://127.0.0.1:{server.server_port}/v1",
            f"plugins.services.path={BUILD / 'tests/plugins/services'}",
            "agent.output={ temp: number }",
            "limits.steps=1",  # so the second request has tools off, and forces the type
            *settings,
        ]
        command = [
            str(BUILD / "bin/mortise"),
            "run",
            str(manifest),
            "Go.",
            "--json",
            "--store",
            "memory",
        ]
        command += [word for override in overrides for word in ("--set", override)]
        done = subprocess.run(
            command, env=ENVIRONMENT, capture_output=True, text=True, timeout=60, check=False
        )
        server.shutdown()
    return json.loads(done.stdout or json.dumps({"error": done.stderr})), requests


class Vendors(unittest.TestCase):
    def check(self, manifest: Path, *settings: str) -> None:
        report, requests = run(manifest, *settings)
        self.assertEqual(report.get("answer"), ANSWER, report)
        for request in requests:
            self.assertEqual(faults_in(request.body, APIS[request.path].request), [])
            self.assertEqual(KEY in request.headers, manifest.stem not in LOCAL)
        for sent in ("iQA=", "json_schema", "Error: setRoomTemp"):
            self.assertIn(sent, json.dumps(requests[1].body))

    def test_each_manifest(self) -> None:
        manifests = sorted(MANIFESTS.glob("*.toml"))
        self.assertEqual(len(manifests), 9)
        for manifest in manifests:
            with self.subTest(manifest.stem):
                self.check(manifest)

    def test_each_api_whole_and_capped(self) -> None:
        for name in ("openai", "anthropic", "gemini"):
            with self.subTest(name):
                self.check(MANIFESTS / f"{name}.toml", "model.stream=false", "model.max_tokens=99")

    def test_the_check_finds_faults(self) -> None:
        body = {"model": "m", "max_tokens": 1, "messages": [{"role": "user", "content": "Hi."}]}
        self.assertEqual(faults_in(body, MessageCreateParams), [])
        untyped = [{"role": "user", "content": [{"text": "Hi."}]}]
        for change in ({"stop": []}, {"max_tokens": "1"}, {"messages": untyped}):
            self.assertNotEqual(faults_in(body | change, MessageCreateParams), [])


if __name__ == "__main__":
    unittest.main()
