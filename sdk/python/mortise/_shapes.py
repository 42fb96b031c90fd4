"""A type as a signature spells it, together with the way from JSON to its values."""

import dataclasses
import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Invalid(Exception):
    """A value fits its signature, but not the checks of its own type."""

    def __init__(self, faults: list[dict[str, Any]]) -> None:
        lines = ((".".join(map(str, one["path"])), one["message"]) for one in faults)
        super().__init__("; ".join(f"{path}: {text}" if path else text for path, text in lines))
        self.faults = faults

    @classmethod
    def because(cls, message: str) -> "Invalid":
        return cls([{"path": [], "message": message}])


class Shape(NamedTuple):
    text: str
    read: Callable[[Any], Any] | None = None  # None if the JSON value will do as it is
    comment: str = ""

    def convert(self, value: Any) -> Any:
        """Raises Invalid."""
        return self.read(value) if self.read else value

    @property
    def inline(self) -> str:
        """The type with its comment, for where no property can carry that."""
        note = comment(self.comment).strip()
        return f"({note} {self.text})" if note else self.text


@dataclasses.dataclass
class Declarations:
    """The named types that the shapes of one signature use."""

    texts: dict[str, str] = dataclasses.field(default_factory=dict)
    validates: bool = False  # some value has checks that only Python can make

    def claim(self, wanted: str) -> str:
        """The number also keeps a class from taking a built-in name, such as Record."""
        name = re.sub(r"\W", "_", wanted) + f"_{len(self.texts) + 1}"
        self.texts[name] = "unknown"
        return name

    def __str__(self) -> str:
        return "".join(f"type {name} = {text};\n" for name, text in self.texts.items())


def comment(text: str) -> str:
    return f"/** {text.strip().replace('*/', '* /')} */\n" if text.strip() else ""


def json_in_comment(value: Any, default: Callable[[Any], Any] | None = None) -> str:
    """With an escape of JSON's that keeps it from ending the comment."""
    return json.dumps(value, default=default).replace("*/", "*\\/")


def property_line(name: str, note: str, optional: bool, text: str) -> str:
    return f"{comment(note)}{json.dumps(name)}{'?' if optional else ''}: {text},\n"


def convert_parts(parts: Iterable[tuple[str | int, Shape, Any]]) -> list[Any]:
    """Each part has its key or index. Raises one Invalid for all that are."""
    values: list[Any] = []
    faults: list[dict[str, Any]] = []
    for step, shape, value in parts:
        try:
            values.append(shape.convert(value))
        except Invalid as invalid:
            faults += ({**fault, "path": [step, *fault["path"]]} for fault in invalid.faults)
    if faults:
        raise Invalid(faults)
    return values


def findings(shape: Shape, value: Any) -> dict[str, Any]:
    """The answer to the host's operation `validate`."""
    try:
        shape.convert(value)
    except Invalid as invalid:
        return {"faults": invalid.faults[:100]}
    return {"faults": []}
