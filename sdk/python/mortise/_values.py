"""Python's annotations as the types of a signature."""

import dataclasses
import datetime
import decimal
import enum
import json
import types
import typing
import uuid
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Union

from . import _pydantic
from ._constraints import NeedsPydantic, comment_for, is_field
from ._json import to_json
from ._shapes import Declarations, Shape, convert_parts, json_in_comment, property_line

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
_COLLECTIONS = (list, abc.Sequence, tuple, set, frozenset, dict, abc.Mapping)
_DIGITS = r"(/** @pattern ^-?[0-9]+(\.[0-9]+)?$ */ string)"
REQUIRED = object()


class Member(NamedTuple):
    name: str
    shape: Shape
    optional: bool = False
    default: Any = REQUIRED


def object_shape(members: list[Member], build: Callable[..., Any]) -> Shape:
    lines = []
    for name, shape, optional, default in members:
        if is_field(default):
            raise TypeError(
                f"write {name}: Annotated[TYPE, Field(...)], with any default after `=`"
            )
        note = shape.comment
        if isinstance(default, decimal.Decimal) and shape.text != "string":
            note = f"(by default {default})\n{note}"  # as a number it would lose its zeros
        elif default is not REQUIRED and default is not None:
            note += "\n@default " + json_in_comment(default, to_json)
        lines.append(property_line(name, note, optional, shape.text))
    shapes = {member.name: member.shape for member in members}

    def read(value: dict[str, Any]) -> Any:
        items = convert_parts((name, shapes[name], item) for name, item in value.items())
        return build(**dict(zip(value, items, strict=True)))

    return Shape("{\n" + "".join(lines) + "}", read)


class Speller:
    """Spells the types of values on their way in, or with `of_result`, on their way out."""

    def __init__(self, declarations: Declarations, of_result: bool = False) -> None:
        self._declarations = declarations
        self._of_result = of_result
        self._open: dict[Any, str | None] = {}  # the classes being spelt, named if they recur
        self._recursive: dict[Any, Shape] = {}

    def shape(self, annotation: Any) -> Shape:
        """Raises TypeError for what could not be enforced."""
        annotation = getattr(annotation, "__supertype__", annotation)  # a NewType
        origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
        if origin is Annotated:
            return self._annotated(annotation, parts[0], parts[1:])
        if origin is Literal:
            return _choices(parts)
        if origin in (Union, types.UnionType):
            return self._union(annotation, parts)
        if origin in _COLLECTIONS:
            return self._collection(origin, parts)
        if origin in _FORMATS:
            return Shape("string", _time_reader(origin), f"@format {_FORMATS[origin]}")
        if origin is uuid.UUID:
            return Shape("string", uuid.UUID, "@format uuid")
        if origin is decimal.Decimal:
            return Shape("string" if self._of_result else f"number | {_DIGITS}", _read_decimal)
        if origin in _PLAIN:
            return Shape(_PLAIN[origin], float if origin is float else None)
        return (
            self._by_pydantic(annotation)
            if _pydantic.is_pydantic(origin)
            else self._class(annotation)
        )

    def _by_pydantic(self, annotation: Any) -> Shape:
        return _pydantic.shape_by_pydantic(annotation, self._declarations, self._of_result)

    def _annotated(self, annotation: Any, kind: Any, metadata: tuple[Any, ...]) -> Shape:
        words = [item for item in metadata if isinstance(item, str)]
        try:
            note = comment_for(kind, metadata)
        except NeedsPydantic:
            if not _pydantic.is_imported():
                raise
            inner = self.shape(kind) if self._of_result else self._by_pydantic(annotation)
            return inner._replace(comment="\n".join([*words, inner.comment]))
        inner = self.shape(kind)
        if "@" in note and _has_decimal(kind):
            if self._of_result:
                return inner
            inner = inner._replace(
                text=inner.text.replace(f" | {_DIGITS}", "")
            )  # bounds are for numbers
        return inner._replace(comment=f"{note}\n{inner.comment}")

    def _union(self, annotation: Any, parts: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(part) for part in parts]
        others = [shape for shape in shapes if shape.text != "null"]
        if len(others) == 1:
            only = others[0]
            text = " | ".join(shape.text for shape in shapes)
            return Shape(text, lambda v: None if v is None else only.convert(v), only.comment)
        if self._of_result or all(shape.read in (None, float) for shape in others):
            return Shape(" | ".join(shape.inline for shape in shapes))
        if any(map(has_model, parts)):
            return self._by_pydantic(annotation)
        raise TypeError(f"in {annotation}, JSON cannot tell the alternatives apart; use TypedDict")

    def _collection(self, origin: Any, parts: tuple[Any, ...]) -> Shape:
        if origin in (dict, abc.Mapping):
            if parts and parts[0] is not str:
                raise TypeError("the keys of a JSON object are of type str")
            member = self.shape(parts[1] if parts else Any)

            def read_members(value: dict[str, Any]) -> Any:
                items = convert_parts((key, member, one) for key, one in value.items())
                return dict(zip(value, items, strict=True))

            return Shape(f"Record<string, {member.inline}>", member.read and read_members)
        if origin is tuple and parts and parts[-1] is not ...:
            items = [self.shape(part) for part in parts]
            return Shape(
                f"[{', '.join(item.inline for item in items)}]",
                lambda value: tuple(
                    convert_parts((i, items[i], one) for i, one in enumerate(value))
                ),
            )
        item = self.shape(parts[0] if parts else Any)
        build = list if origin is abc.Sequence else origin

        def read(value: list[Any]) -> Any:
            return build(convert_parts((i, item, one) for i, one in enumerate(value)))

        unique = "@uniqueItems" if origin in (set, frozenset) else ""
        return Shape(
            f"Array<{item.inline}>", read if item.read or build is not list else None, unique
        )

    def _class(self, kind: Any) -> Shape:
        if isinstance(kind, type) and issubclass(kind, enum.Enum):
            return _choices(tuple(kind))
        is_dataclass = isinstance(kind, type) and dataclasses.is_dataclass(kind)
        if not is_dataclass and not hasattr(kind, "__optional_keys__"):
            raise TypeError(f"{kind!r} has no JSON form")
        if kind in self._open:
            name = self._open[kind] = self._open[kind] or self._declarations.claim(kind.__name__)
            return Shape(name, lambda value: self._recursive[kind].convert(value))

        self._open[kind] = None
        shape = self._dataclass(kind) if is_dataclass else self._typed_dict(kind)
        if own_name := self._open.pop(kind):
            self._declarations.texts[own_name] = shape.text
            self._recursive[kind] = shape
            return shape._replace(text=own_name)
        return shape

    def _typed_dict(self, kind: Any) -> Shape:
        members = []
        for name, hint in typing.get_type_hints(kind, include_extras=True).items():
            marker = getattr(typing.get_origin(hint), "_name", None)
            marked = marker in ("Required", "NotRequired")
            optional = marker == "NotRequired" if marked else name in kind.__optional_keys__
            members.append(
                Member(name, self.shape(typing.get_args(hint)[0] if marked else hint), optional)
            )
        shape = object_shape(members, dict)
        plain = all(member.shape.read in (None, float) for member in members)
        return shape._replace(read=None) if plain else shape

    def _dataclass(self, kind: Any) -> Shape:
        hints = typing.get_type_hints(kind, include_extras=True)
        members = []
        for field in dataclasses.fields(kind):
            default = REQUIRED if field.default is dataclasses.MISSING else field.default
            optional = default is not REQUIRED or field.default_factory is not dataclasses.MISSING
            shape = self.shape(hints[field.name])
            members.append(Member(field.name, shape, optional or not field.init, default))
        derived = {field.name for field in dataclasses.fields(kind) if not field.init}

        def build(**values: Any) -> Any:
            return kind(**{name: value for name, value in values.items() if name not in derived})

        return object_shape(members, build)


def _choices(choices: tuple[Any, ...]) -> Shape:
    members = {choice.value: choice for choice in choices if isinstance(choice, enum.Enum)}
    text = " | ".join(json.dumps(choice, default=to_json) for choice in choices)
    return Shape(text, (lambda value: members.get(value, value)) if members else None)


def _time_reader(kind: Any) -> Callable[[str], Any]:
    return lambda text: kind.fromisoformat(text.upper().replace("Z", "+00:00"))


def _read_decimal(value: Any) -> decimal.Decimal:
    return decimal.Decimal(str(value))


def _has_decimal(annotation: Any) -> bool:
    if typing.get_origin(annotation) in (Union, types.UnionType, Annotated):
        return any(map(_has_decimal, typing.get_args(annotation)))
    return annotation is decimal.Decimal


def has_model(annotation: Any) -> bool:
    return _pydantic.is_pydantic(annotation) or any(map(has_model, typing.get_args(annotation)))
