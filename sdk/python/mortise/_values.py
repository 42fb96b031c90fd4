"""Python's annotations as the types of a signature, and its values to and from JSON."""

import dataclasses
import datetime
import enum
import json
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Union

from ._constraints import comment_for, is_field

_PLAIN: dict[Any, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    None: "null",
    type(None): "null",
    Any: "unknown",
    object: "unknown",
}
_FORMATS: dict[Any, str] = {datetime.date: "date", datetime.datetime: "date-time"}
REQUIRED = object()


class Shape(NamedTuple):
    """A type as a signature spells it, and how a JSON value that fits becomes one of its values."""

    text: str
    read: Callable[[Any], Any] | None = None  # None if the JSON value will do as it is
    comment: str = ""

    def convert(self, value: Any) -> Any:
        return self.read(value) if self.read else value

    @property
    def inline(self) -> str:
        """The type with its comment, for where no property can carry that."""
        note = comment(self.comment).strip()
        return f"({note} {self.text})" if note else self.text


class Member(NamedTuple):
    name: str
    shape: Shape
    optional: bool = False
    default: Any = REQUIRED


def to_json(value: Any) -> Any:
    """For the values that the json module does not know."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.datetime) and value.utcoffset() is None:
        return value.astimezone().isoformat()  # a date-time must have an offset
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def comment(text: str) -> str:
    return f"/** {text.strip().replace('*/', '* /')} */\n" if text.strip() else ""


def object_shape(members: list[Member], build: Callable[..., Any]) -> Shape:
    lines = []
    for name, shape, optional, default in members:
        if is_field(default):
            raise TypeError(
                f"write {name}: Annotated[TYPE, Field(...)], with any default after `=`"
            )
        note = shape.comment
        if default is not REQUIRED and default is not None:
            # This escape of JSON's keeps the value from ending the comment.
            note += "\n@default " + json.dumps(default, default=to_json).replace("*/", "*\\/")
        lines.append(f"{comment(note)}{json.dumps(name)}{'?' if optional else ''}: {shape.text},\n")
    shapes = {member.name: member.shape for member in members}

    def read(value: dict[str, Any]) -> Any:
        return build(**{name: shapes[name].convert(item) for name, item in value.items()})

    return Shape("{\n" + "".join(lines) + "}", read)


def shape_of(annotation: Any, within: tuple[Any, ...] = ()) -> Shape:
    """Raises TypeError for what a signature cannot say. `within` holds the enclosing classes."""
    origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is Annotated:
        inner = shape_of(parts[0], within)
        return inner._replace(comment=f"{comment_for(parts[0], parts[1:])}\n{inner.comment}")
    if origin is Literal:
        return Shape(" | ".join(json.dumps(part) for part in parts))
    if origin in (Union, types.UnionType):
        return _union([shape_of(part, within) for part in parts], annotation)
    if origin in (list, abc.Sequence, tuple, dict, abc.Mapping):
        return _collection(origin, parts, within)
    if origin in _FORMATS:
        return Shape("string", _time_reader(origin), f"@format {_FORMATS[origin]}")
    if origin in _PLAIN:
        return Shape(_PLAIN[origin], float if origin is float else None)
    return _class(annotation, within)


def _time_reader(kind: Any) -> Callable[[str], Any]:
    return lambda text: kind.fromisoformat(text.upper().replace("Z", "+00:00"))


def _union(shapes: list[Shape], annotation: Any) -> Shape:
    text = " | ".join(shape.text for shape in shapes)
    others = [shape for shape in shapes if shape.text != "null"]
    if len(others) == 1:
        only = others[0]
        return Shape(text, lambda v: None if v is None else only.convert(v), only.comment)
    if any(shape.read not in (None, float) for shape in others):
        raise TypeError(f"in {annotation}, JSON cannot tell the alternatives apart; use TypedDict")
    return Shape(" | ".join(shape.inline for shape in shapes))


def _collection(origin: Any, parts: tuple[Any, ...], within: tuple[Any, ...]) -> Shape:
    if origin in (dict, abc.Mapping):
        if parts and parts[0] is not str:
            raise TypeError("the keys of a JSON object are of type str")
        item = shape_of(parts[1] if parts else Any, within)
        return Shape(
            f"Record<string, {item.inline}>",
            item.read and (lambda value: {key: item.convert(v) for key, v in value.items()}),
        )
    if origin is tuple and parts and parts[-1] is not ...:
        items = [shape_of(part, within) for part in parts]
        return Shape(
            f"[{', '.join(item.inline for item in items)}]",
            lambda value: tuple(item.convert(v) for item, v in zip(items, value, strict=True)),
        )
    item = shape_of(parts[0] if parts else Any, within)
    if origin is tuple:
        return Shape(f"Array<{item.inline}>", lambda value: tuple(map(item.convert, value)))
    return Shape(f"Array<{item.inline}>", item.read and (lambda v: list(map(item.convert, v))))


def _class(kind: Any, within: tuple[Any, ...]) -> Shape:
    if kind in within:
        raise TypeError(f"{kind.__name__} contains itself; give the tool a `signature`")
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        return Shape(" | ".join(json.dumps(member.value) for member in kind), kind)
    if typing.is_typeddict(kind):
        return _typed_dict(kind, (*within, kind))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _dataclass(kind, (*within, kind))
    raise TypeError(f"{kind!r} has no JSON form")


def _typed_dict(kind: Any, within: tuple[Any, ...]) -> Shape:
    members = []
    for name, hint in typing.get_type_hints(kind, include_extras=True).items():
        marker = getattr(typing.get_origin(hint), "_name", None)
        marked = marker in ("Required", "NotRequired")
        optional = marker == "NotRequired" if marked else name in kind.__optional_keys__
        shape = shape_of(typing.get_args(hint)[0] if marked else hint, within)
        members.append(Member(name, shape, optional))
    shape = object_shape(members, dict)
    plain = all(member.shape.read in (None, float) for member in members)
    return shape._replace(read=None) if plain else shape


def _dataclass(kind: Any, within: tuple[Any, ...]) -> Shape:
    hints = typing.get_type_hints(kind, include_extras=True)
    members = []
    for field in dataclasses.fields(kind):
        default = REQUIRED if field.default is dataclasses.MISSING else field.default
        optional = default is not REQUIRED or field.default_factory is not dataclasses.MISSING
        shape = shape_of(hints[field.name], within)
        members.append(Member(field.name, shape, optional or not field.init, default))
    derived = {field.name for field in dataclasses.fields(kind) if not field.init}

    def build(**values: Any) -> Any:
        return kind(**{name: value for name, value in values.items() if name not in derived})

    return object_shape(members, build)
