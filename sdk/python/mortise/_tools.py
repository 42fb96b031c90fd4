"""A function as a tool: its declaration for the host, and a handler for its calls."""

import inspect
import json
import re
import textwrap
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, TypedDict

from ._calls import perform
from ._constraints import is_field
from ._context import Context, Link
from ._errors import ToolError
from ._parts import NOTHING, Attachment
from ._shapes import Declarations, Invalid, Shape, comment, findings
from ._values import REQUIRED, Member, Speller, has_rules, object_shape

_ARGS_SECTION = re.compile(r"^Args:\n((?:[ \t]+.*\n?)+)", re.MULTILINE)
_ARG_START = re.compile(r"^(\w+)(?: \(.*?\))?:", re.MULTILINE)


class Options(TypedDict, total=False):
    """What `@host.tool(...)` and `@mortise.tool(...)` take."""

    name: str | None
    signature: str | None
    """In place of the one that the annotations and the docstring give."""
    effect: Literal["read", "write", "dangerous"]
    idempotent: bool
    timeout: float
    concurrent: bool
    """Whether its calls may overlap others. By default, only those of an `async` function do."""
    external: bool
    """It is never called: the run pauses instead."""
    trusted: bool
    """False if its results may hold an outsider's words."""


class Tool:
    """Raises TypeError for a function whose annotations cannot all be honoured."""

    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        self._function = function
        hints = typing.get_type_hints(function, include_extras=True)
        self._contexts = [name for name, hint in hints.items() if _is_context(hint)]
        self._void = hints.get("return") is type(None)
        self._parameters = Shape("")
        self._declarations = Declarations()
        signature = options.get("signature")
        if signature is None:
            signature = self._spell(options.get("name") or function.__name__, hints)
        else:
            self._refuse_rules(hints)
        self.declaration = {
            "signature": signature,
            "effect": options.get("effect", "write"),
            "idempotent": options.get("idempotent", False),
            "timeout_ms": round(options.get("timeout", 60) * 1000),
            "concurrent": options.get("concurrent", inspect.iscoroutinefunction(function)),
            "external": options.get("external", False),
            "trusted": options.get("trusted", True),
            "validates": self._declarations.validates,
        }

    def call(self, call: Any, link: Link) -> Any:
        def work(context: Context) -> Any:
            try:
                arguments = self._parameters.convert(call["arguments"])
            except Invalid as invalid:  # a person has edited them, or time has passed
                raise ToolError(
                    f"nothing was done, since its arguments are invalid: {invalid}"
                ) from None
            return self._function(**arguments, **dict.fromkeys(self._contexts, context))

        result = perform(work, link)
        return NOTHING if self._void else result

    def validate(self, call: Any, link: Link) -> Any:
        return perform(lambda _context: findings(self._parameters, call["arguments"]), link)

    def _spell(self, name: str, hints: dict[str, Any]) -> str:
        description, notes = _read_docstring(inspect.getdoc(self._function) or "")
        self._parameters = object_shape(self._members(hints, notes), dict)
        result = hints.get("return", Any)
        speller = Speller(self._declarations, of_result=True)
        text = "void" if self._void else speller.shape(Any if result is Attachment else result).text
        head = f"{comment(description)}type {json.dumps(name)}"
        return f"{self._declarations}{head} = (_: {self._parameters.text}) => {text};"

    def _members(self, hints: dict[str, Any], notes: dict[str, str]) -> list[Member]:
        members = []
        speller = Speller(self._declarations)
        for name, parameter in inspect.signature(self._function).parameters.items():
            if name in self._contexts:
                continue
            by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            try:
                if not by_name or name not in hints:
                    raise TypeError("a tool's parameter needs an annotation, and a name of its own")
                shape = speller.shape(hints[name])
            except TypeError as error:
                raise TypeError(f"{self._function.__name__}({name}): {error}") from None
            shape = shape._replace(comment=f"{notes.get(name, '')} {shape.comment}")
            optional = parameter.default is not parameter.empty
            members.append(
                Member(name, shape, optional, parameter.default if optional else REQUIRED)
            )
        return members

    def _refuse_rules(self, hints: dict[str, Any]) -> None:
        for name, parameter in inspect.signature(self._function).parameters.items():
            hint = hints.get(name)
            if has_rules(hint) or is_field(parameter.default):
                raise TypeError(
                    f"{self._function.__name__}({name}): with a `signature`, the rules of this "
                    "annotation would not be enforced; remove one of the two"
                )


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
