"""What an annotation is made of."""

import dataclasses
import types
import typing
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Union


class Found(NamedTuple):
    place: str  # the member that has it, such as "Stay.nights", or "" outside any class
    annotation: Any


def origin_of(annotation: Any) -> Any:
    return typing.get_origin(annotation) or annotation


def is_typed_dict(kind: Any) -> bool:
    return hasattr(kind, "__optional_keys__")


def unwrapped(annotation: Any) -> Any:
    """The type that a NewType or an InitVar stands for."""
    if isinstance(annotation, dataclasses.InitVar):
        return unwrapped(annotation.type)
    if isinstance(annotation, typing.NewType):
        return unwrapped(annotation.__supertype__)
    return annotation


def _meaning(annotation: Any) -> Any:
    """Also looks through the alias of a `type` statement, which Pydantic can read."""
    is_alias = type(annotation).__name__ == "TypeAliasType"
    return annotation.__value__ if is_alias else unwrapped(annotation)


def alternatives(annotation: Any) -> list[Any]:
    """The bare types that a value of it may have."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return alternatives(parts[0])
    if origin in (Union, types.UnionType):
        return [one for part in parts for one in alternatives(part)]
    inner = _meaning(annotation)
    return [annotation] if inner is annotation else alternatives(inner)


def metadata_of(annotation: Any) -> tuple[Any, ...]:
    return annotation.__metadata__ if typing.get_origin(annotation) is Annotated else ()


def within(annotation: Any) -> Iterator[Found]:
    """It and every annotation in it, down through the members of its classes."""
    seen: dict[int, Any] = {}  # by id, as metadata may not be hashable; the value keeps it in use
    left = [Found("", annotation)]
    while left:
        place, one = found = left.pop()
        if id(one) in seen:
            continue
        seen[id(one)] = one
        yield found
        origin, parts = typing.get_origin(one), typing.get_args(one)
        if origin is Annotated:
            left.append(Found(place, parts[0]))
        elif origin is None:
            left.append(Found(place, _meaning(one)))
            left += (Found(f"{one.__name__}.{name}", hint) for name, hint in _members(one).items())
        elif origin is not Literal:
            left += (Found(place, part) for part in (origin, *parts))


def _members(kind: Any) -> dict[str, Any]:
    if not isinstance(kind, type):
        return {}
    if fields := getattr(kind, "__pydantic_fields__", None) or getattr(kind, "model_fields", None):
        return {name: field.rebuild_annotation() for name, field in fields.items()}
    if not (dataclasses.is_dataclass(kind) or is_typed_dict(kind) or issubclass(kind, tuple)):
        return {}
    try:
        return typing.get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)
    except NameError as error:
        raise TypeError(f"in {kind.__name__}, {error}; define it at the top of a module") from None
