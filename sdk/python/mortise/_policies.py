"""A function as a policy: what it is shown, and what it may say."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any, Literal

from ._calls import perform
from ._context import Link
from ._native import Handler

Stage = Literal["input", "call", "result", "reply", "answer"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Subject:
    """What a policy is shown. `tool`, `effect` and `arguments` are of a call or a result."""

    stage: Stage
    run: str
    scope: str
    value: Any = None
    tool: str | None = None
    effect: str | None = None
    arguments: dict[str, Any] | None = None
    failed: bool = False
    exposed_by: list[str] = dataclasses.field(default_factory=list)

    @property
    def text(self) -> str:
        """The value as text. It is empty for a call."""
        if self.stage == "call":
            return ""
        return (
            self.value
            if isinstance(self.value, str)
            else json.dumps(self.value, ensure_ascii=False)
        )


@dataclasses.dataclass(frozen=True)
class Verdict:
    """What a policy returns, unless it returns None to pass."""

    verdict: Literal["refuse", "ask", "replace"]
    reason: str = ""
    value: Any = None

    @classmethod
    def refuse(cls, reason: str) -> "Verdict":
        """The model, or for an input the user, is told the reason."""
        return cls("refuse", reason)

    @classmethod
    def ask(cls, reason: str) -> "Verdict":
        """Only for a call, which then waits for a person."""
        return cls("ask", reason)

    @classmethod
    def replace(cls, value: Any) -> "Verdict":
        """For anything but a call."""
        return cls("replace", value=value)


def policy_handler(function: Callable[[Subject], Any]) -> Handler:
    known = {field.name for field in dataclasses.fields(Subject)}

    def handle(given: dict[str, Any], link: Link) -> Any:
        fields = {name: value for name, value in given.items() if name in known}
        verdict = perform(
            lambda context: function(Subject(run=context.run, scope=context.scope, **fields)),
            link,
        )
        if verdict is None:
            return {"verdict": "pass"}
        if not isinstance(verdict, Verdict):
            raise TypeError("a policy returns a Verdict, or None to pass")
        return verdict

    return handle
