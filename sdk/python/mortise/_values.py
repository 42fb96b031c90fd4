"""Python's annotations as the types of a signature."""

import dataclasses
import datetime
import decimal
import enum
import inspect
import json
import types
import typing
import uuid
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Union

from . import _decimals, _pydantic
from ._annotations import alternatives, is_typed_dict, metadata_of, origin_of, unwrapped, within
from ._constraints import NeedsPydantic, comment_for, has_field_rules, is_field, is_rule
from ._json import to_json
from ._shapes import Declarations, Invalid, Shape, convert_parts, json_in_comment, property_line
from ._tags import without_repeats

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
        annotation = unwrapped(annotation)
        origin, parts = origin_of(annotation), typing.get_args(annotation)
        if origin is Annotated:
            return self._annotated(annotation, parts[0], parts[1:])
        if origin is Literal:
            return _choices(parts)
        if origin in (Union, types.UnionType):
            return self._union(annotation, parts)
        if origin in _COLLECTIONS:
            return self._collection(origin, parts)
        if origin in _FORMATS:
            self._needs_validation()  # Python has no leap second and no year 0
            return Shape("string", _time_reader(origin), f"@format {_FORMATS[origin]}")
        if origin is uuid.UUID:
            return Shape("string", uuid.UUID, "@format uuid")
        if origin is decimal.Decimal:
            self._needs_validation()
            return Shape("string" if self._of_result else _decimals.TEXT, _decimals.read)
        if origin in _PLAIN:
            return Shape(_PLAIN[origin], float if origin is float else None)
        # A result of a plain class is written from its fields, whatever Pydantic would do.
        is_pydantic = _pydantic.is_pydantic if self._of_result else _pydantic.has_pydantic_rules
        return self._by_pydantic(annotation) if is_pydantic(origin) else self._class(annotation)

    def _needs_validation(self) -> None:
        self._declarations.validates |= not self._of_result

    def _by_pydantic(self, annotation: Any) -> Shape:
        return _pydantic.shape_by_pydantic(annotation, self._declarations, self._of_result)

    def _annotated(self, annotation: Any, kind: Any, metadata: tuple[Any, ...]) -> Shape:
        try:
            note = comment_for(kind, metadata)
        except NeedsPydantic:
            if not _pydantic.is_imported():
                raise
            note = "\n".join(item for item in metadata if isinstance(item, str))
            inner = self.shape(kind) if self._of_result else self._by_pydantic(annotation)
        else:
            inner = self.shape(kind)
        if "@" in note and decimal.Decimal in alternatives(kind):
            if self._of_result:
                return inner
            inner = _decimals.bounded(inner, note)
        return inner._replace(comment=without_repeats(f"{note}\n{inner.comment}"))

    def _union(self, annotation: Any, parts: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(part) for part in parts]
        others = [shape for shape in shapes if shape.text != "null"]
        if len(others) == 1:
            only = others[0]
            text = " | ".join(shape.text for shape in shapes)
            return Shape(text, lambda v: None if v is None else only.convert(v), only.comment)
        if self._of_result or all(shape.read in (None, float) for shape in others):
            return Shape(" | ".join(shape.inline for shape in shapes))
        if _has_model(annotation):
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
        if origin in (set, frozenset):
            return self._set(origin, parts[0] if parts else Any, item)
        build = list if origin is abc.Sequence else origin

        def read(value: list[Any]) -> Any:
            return build(convert_parts((i, item, one) for i, one in enumerate(value)))

        return Shape(f"Array<{item.inline}>", read if item.read or build is not list else None)

    def _set(self, build: Any, kind: Any, item: Shape) -> Shape:
        if not self._of_result and not _is_hashable(kind):
            raise TypeError(f"a set cannot hold {kind!r}; use a list, or a frozen class")
        if kind not in (str, int):
            self._needs_validation()

        def read(value: list[Any]) -> Any:
            items = convert_parts((i, item, one) for i, one in enumerate(value))
            try:
                made = build(items)
            except TypeError as error:
                raise Invalid.because(f"a set cannot hold these items: {error}") from None
            if len(made) < len(items):
                raise Invalid.because("its items must all differ")
            return made

        return Shape(f"Array<{item.inline}>", read, "@uniqueItems")

    def _class(self, kind: Any) -> Shape:
        if isinstance(kind, type) and issubclass(kind, enum.Enum):
            return _choices(tuple(kind))
        is_dataclass = isinstance(kind, type) and dataclasses.is_dataclass(kind)
        if not is_dataclass and not is_typed_dict(kind):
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
        fields = dataclasses.fields(kind)
        for name, field in kind.__dataclass_fields__.items():
            is_init_var = isinstance(hints[name], dataclasses.InitVar)
            if field not in fields and (self._of_result or not is_init_var):
                continue
            if has_field_rules(field) and not self._of_result:
                raise TypeError(
                    f"the rules in the metadata of {kind.__name__}.{name} would not be enforced; "
                    'write them in its annotation, as in Annotated[int, "@maximum 9"]'
                )
            default = REQUIRED if field.default is dataclasses.MISSING else field.default
            optional = default is not REQUIRED or field.default_factory is not dataclasses.MISSING
            shape = self.shape(hints[name])
            members.append(Member(name, shape, optional or not field.init, default))
        derived = {field.name for field in fields if not field.init}
        if not self._of_result:
            _check_constructor(kind, [one.name for one in members if one.name not in derived])
        if _checks_itself(kind):
            self._needs_validation()

        def build(**values: Any) -> Any:
            given = {name: value for name, value in values.items() if name not in derived}
            try:
                return kind(**given)
            except (ValueError, AssertionError) as error:  # those that Pydantic takes as a refusal
                raise Invalid.because(str(error) or f"is not a valid {kind.__name__}") from None

        return object_shape(members, build)


def _choices(choices: tuple[Any, ...]) -> Shape:
    members = {choice.value: choice for choice in choices if isinstance(choice, enum.Enum)}
    text = " | ".join(json.dumps(choice, default=to_json) for choice in choices)
    return Shape(text, (lambda value: members.get(value, value)) if members else None)


def _time_reader(kind: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return kind.fromisoformat(text.upper().replace("Z", "+00:00"))
        except ValueError as error:
            raise Invalid.because(str(error)) from None

    return read


def _check_constructor(kind: type, names: list[str]) -> None:
    try:
        inspect.signature(kind).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise TypeError(
            f"{kind.__name__} cannot be made from its fields ({error}); "
            "give each parameter of its __init__ a field with a type"
        ) from None


def _checks_itself(kind: Any) -> bool:
    """Whether making a dataclass runs code that its author wrote."""
    code = getattr(kind.__init__, "__code__", None)
    guards = kind.__setattr__ is not object.__setattr__ and not kind.__dataclass_params__.frozen
    has_own_init = code is not None and code.co_filename != "<string>"
    return hasattr(kind, "__post_init__") or has_own_init or guards


def _is_hashable(annotation: Any) -> bool:
    """False only if some alternative never is."""
    for kind in alternatives(annotation):
        origin = origin_of(kind)
        if origin is abc.Sequence or origin.__hash__ is None:
            return False
        if origin is tuple and not all(map(_is_hashable, typing.get_args(kind))):
            return False
    return True


def _has_model(annotation: Any) -> bool:
    parts = typing.get_args(annotation)
    return _pydantic.has_pydantic_rules(unwrapped(annotation)) or any(map(_has_model, parts))


def has_rules(annotation: Any) -> bool:
    """Whether anything in it, at any depth, constrains a value by more than its type."""
    return any(_has_own_rules(found.annotation) for found in within(annotation))


def _has_own_rules(kind: Any) -> bool:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        if _checks_itself(kind) or any(is_field(f.default) or has_field_rules(f) for f in fields):
            return True
    return _pydantic.has_pydantic_rules(kind) or any(map(is_rule, metadata_of(kind)))
