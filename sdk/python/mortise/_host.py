import atexit
import functools
import json
import logging
import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _native
from ._calls import perform
from ._context import Link
from ._files import Attachable, attachment_json
from ._parts import NOTHING
from ._plugin import Function, check_options, marked
from ._policies import Stage, Subject, policy_handler
from ._runs import Report, Run, Status, output_shapes, read_report, send_message
from ._shapes import Declarations, findings
from ._tools import Options, Tool
from ._values import Speller

if TYPE_CHECKING:
    from typing_extensions import Unpack

Model = TypeVar("Model", bound=Callable[[dict[str, Any]], Any])
Policy = TypeVar("Policy", bound=Callable[[Subject], Any])
PathLike = str | os.PathLike[str]


class Agent:
    """An agent that a Host has loaded. Any number of runs may use it at once."""

    def __init__(self, host: int, loaded: Any) -> None:
        self.name: str = loaded["name"]
        self.tools: list[str] = loaded["tools"]
        self._host = host
        self._handle: str = loaded["agent"]

    def start(
        self,
        text: str,
        /,
        *,
        context: Mapping[str, str] | None = None,
        conversation: str = "",
        scope: str = "",
        user: str = "",
        attachments: Sequence[Attachable] = (),
    ) -> Run:
        """Works in the background. The Run can be awaited and streamed."""
        request = self._request(context, scope, user, input=text, conversation=conversation)
        request["attachments"] = [attachment_json(given) for given in attachments]
        return Run(self._host, "run", request)

    def run(
        self,
        text: str,
        /,
        *,
        context: Mapping[str, str] | None = None,
        conversation: str = "",
        scope: str = "",
        user: str = "",
        attachments: Sequence[Attachable] = (),
    ) -> Report:
        """Blocks until the run ends or pauses."""
        request = self._request(
            context, scope, user, input=text, conversation=conversation, events=False
        )
        request["attachments"] = [attachment_json(given) for given in attachments]
        return Run(self._host, "run", request, blocking=True).wait()

    def call(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        context: Mapping[str, str] | None = None,
        scope: str = "",
        user: str = "",
    ) -> Report:
        """One call through the gate, with no model. If it is refused, the status is "failed"."""
        given = dict(arguments or {})
        request = self._request(context, scope, user, tool=tool, arguments=given, events=False)
        return Run(self._host, "run", request, blocking=True).wait()

    def unload(self) -> None:
        _native.request(self._host, "unload", {"agent": self._handle})
        output_shapes.get(self._host, {}).pop(self._handle, None)

    def _request(
        self, context: Mapping[str, str] | None, scope: str, user: str, **rest: Any
    ) -> dict[str, Any]:
        run = secrets.token_hex(8)
        given = dict(context or {})
        whose = {"scope": scope, "user": user}
        return {"agent": self._handle, "run": run, "context": given, **whose, **rest}


class Host:
    """Holds tools, models, agents and runs. Any number of threads may use it.

    `store` is "memory", or where runs are kept, as for --store. It logs to the logger "mortise".
    """

    def __init__(self, store: PathLike = "memory") -> None:
        _forward_log()
        self._host = _native.open_host(os.fspath(store))
        atexit.register(self.close, 1)

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self, timeout: float = 5) -> bool:
        """Interrupts every run. Returns False if a tool was still running after `timeout`."""
        atexit.unregister(self.close)
        return _native.close_host(self._host, timeout)

    @overload
    def tool(self, function: Function) -> Function: ...

    @overload
    def tool(self, **options: "Unpack[Options]") -> Callable[[Function], Function]: ...

    def tool(self, function: Callable[..., Any] | None = None, **options: "Unpack[Options]") -> Any:
        """Makes a function a tool of the agents that are loaded later.

        Its annotations and docstring give the signature. One that `@mortise.tool` has marked keeps
        the options that it was given there.
        """
        check_options(options)

        def add(function: Function) -> Function:
            tool = Tool(function, {**marked.get(function, {}), **options})
            external = tool.declaration["external"]
            handlers = {} if external else {"call": tool.call, "validate": tool.validate}
            _native.request(self._host, "tool", tool.declaration, **handlers)
            return function

        return add(function) if function else add

    def model(self, name: str, *, concurrent: bool = False) -> Callable[[Model], Model]:
        """Makes a function the model of manifests that have `url = "program"` and this `name`.

        It takes a Chat Completions request, and gives a string, `{"text", "calls"}` or a response.
        """

        def add(function: Model) -> Model:
            request = {"name": name, "concurrent": concurrent}

            def answer(asked: Any, link: Link) -> Any:
                return perform(lambda _context: function(asked), link)

            _native.request(self._host, "model", request, complete=answer, embed=answer)
            return function

        return add

    def policy(
        self, *sees: Stage, timeout: float = 10, concurrent: bool = False
    ) -> Callable[[Policy], Policy]:
        """Makes a function a policy of the agents that are loaded later.

        It takes a Subject at each stage that it `sees`, and gives a Verdict, or None to pass. With
        no stages, it sees all but "reply". An exception counts as a refusal.
        """

        def add(function: Policy) -> Policy:
            request = {
                "name": function.__name__,
                "timeout_ms": round(timeout * 1000),
                "concurrent": concurrent,
                **({"sees": sees} if sees else {}),
            }
            _native.request(self._host, "policy", request, review=policy_handler(function))
            return function

        if not all(isinstance(stage, str) for stage in sees):
            raise TypeError('write @host.policy(), or name stages as in @host.policy("call")')
        return add

    def load(self, path: PathLike, *, overrides: Sequence[str] = (), output: Any = None) -> Agent:
        """Each of `overrides` is KEY=VALUE, as for --set.

        `output` is a type that the agent's answer must fit. A Report then has a value of it.
        """
        return self._load(overrides, output, path=os.fspath(path))

    def load_text(
        self,
        toml: str,
        *,
        folder: PathLike = ".",
        overrides: Sequence[str] = (),
        output: Any = None,
    ) -> Agent:
        """The manifest's paths are relative to `folder`."""
        return self._load(overrides, output, text=toml, folder=os.fspath(folder))

    def resume(self, run: str) -> Run:
        """Recovers a run that was interrupted, or that failed on an outage."""
        return Run(self._host, "resume", {"run": run})

    def send(self, run: str, text: str) -> bool:
        """Says something to a run that has not ended.

        Returns False if nobody is working on the run. It then hears when `resume` is called.
        """
        return send_message(self._host, run, text)

    def report(self, run: str) -> Report:
        return read_report(self._host, self.request("report", run=run))

    def runs(self, status: Status | None = None, *, limit: int = 100) -> list[Report]:
        """The newest first."""
        wanted = {"status": status} if status else {}
        listed = self.request("runs", limit=limit, **wanted)
        return [read_report(self._host, report) for report in listed["runs"]]

    def cancel(self, run: str) -> None:
        self.request("cancel", run=run)

    def forget(self, run: str) -> None:
        self.request("forget", run=run)

    def request(self, operation: str, **fields: Any) -> Any:
        """Any operation of docs/embedding-api.md that takes no callback."""
        return _native.request(self._host, operation, fields)

    def _load(self, overrides: Sequence[str], output: Any, **fields: Any) -> Agent:
        if output is None:
            return Agent(self._host, self.request("load", set=list(overrides), **fields))
        declarations = Declarations()
        shape = Speller(declarations).shape(output)
        text = f"{declarations}{shape.inline}".replace("${", "${$}{")
        fields["set"] = [*overrides, f"agent.output={json.dumps(text, ensure_ascii=False)}"]

        def validate(given: Any, link: Link) -> Any:
            return perform(lambda _context: findings(shape, given["output"]), link)

        handlers = {"validate": validate} if declarations.validates else {}
        loaded = _native.request(self._host, "load", fields, **handlers)
        output_shapes.setdefault(self._host, {})[loaded["agent"]] = shape
        return Agent(self._host, loaded)


@functools.cache
def _forward_log() -> None:
    def hear(entry: Any, _link: Link) -> object:
        _native.log.log(getattr(logging, entry["level"].upper()), "%s", entry["message"])
        return NOTHING

    _native.request(0, "log", {"level": "info"}, log=hear)
    atexit.register(_native.request, 0, "log", {})
