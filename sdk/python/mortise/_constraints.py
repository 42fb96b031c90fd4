"""The metadata of `Annotated` as the comment of a signature, whose tags the gate enforces.

Pydantic and annotated_types are known by their classes' names, so neither has to be installed.
"""

import dataclasses
import decimal
import types
import typing
from collections import abc
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Union

from ._shapes import json_in_comment

_BOUNDS = {
    "Ge": "minimum",
    "Gt": "exclusiveMinimum",
    "Le": "maximum",
    "Lt": "exclusiveMaximum",
    "MultipleOf": "multipleOf",
}
_LENGTHS = {"MinLen": "min", "MaxLen": "max"}
_LIBRARIES = ("annotated_types", "pydantic", "typing", "typing_extensions")

# These would change which name or value the function gets.
_UNSUPPORTED_FIELD_SETTINGS = ("alias", "validation_alias", "default_factory")


class NeedsPydantic(TypeError):
    """The gate has no tag for a rule, but Pydantic can enforce it."""


def comment_for(annotation: Any, metadata: Iterable[Any]) -> str:
    """Raises TypeError for metadata that may be a rule, and that the gate cannot enforce."""
    parts: list[str] = []
    needs = None
    for item in metadata:  # to the end, since Pydantic would ignore what it does not know
        try:
            parts += _parts(annotation, item)
        except NeedsPydantic as error:
            needs = error
    if needs:
        raise needs
    # A tag's value may run to the end of its line, and words after it would join it.
    return "\n".join(sorted(parts, key=lambda part: part.startswith("@")))


def has_rules(annotation: Any) -> bool:
    """Whether Pydantic's or annotated_types' metadata is anywhere in it."""
    parts = typing.get_args(annotation)
    own = typing.get_origin(annotation) is Annotated and any(
        _name_of(item) not in ("", "Doc", "DocInfo") for item in parts[1:]
    )
    return own or any(map(has_rules, parts))


def is_field(value: Any) -> bool:
    return _name_of(value) == "FieldInfo"


def _name_of(item: Any) -> str:
    kind = type(item)
    return kind.__name__ if kind.__module__.partition(".")[0] in _LIBRARIES else ""


def _parts(annotation: Any, item: Any) -> Iterator[str]:
    name = _name_of(item)
    if isinstance(item, str):
        yield item
    elif name in _BOUNDS:
        yield f"@{_BOUNDS[name]} {_number(item)}"
    elif name in _LENGTHS:
        yield from (f"@{_LENGTHS[name]}{unit} {_number(item)}" for unit in _units(annotation))
    elif name in ("Doc", "DocInfo"):
        yield item.documentation
    elif name == "_PydanticGeneralMetadata":
        yield from _pattern(item)
    elif is_field(item):
        yield from _field(annotation, item)
    elif getattr(item, "__is_annotated_types_grouped_metadata__", False):
        yield from (part for member in item for part in _parts(annotation, member))
    elif item is not None and name != "Strict":  # a function always gets values of its own types
        raise _unenforceable(item)


def _field(annotation: Any, field: Any) -> Iterator[str]:
    if not hasattr(field, "metadata"):
        raise TypeError("a Field must be from Pydantic 2")
    if not field.is_required():
        raise TypeError("give the default after `=`, and not in the Field")
    for setting in _UNSUPPORTED_FIELD_SETTINGS:
        if getattr(field, setting) is not None:
            raise TypeError(f"a Field's `{setting}` is not supported; leave it out")
    if field.discriminator is not None:
        raise _unenforceable(field)
    if field.description:
        yield field.description
    for item in field.metadata:
        yield from _parts(annotation, item)


def _pattern(item: Any) -> Iterator[str]:
    for setting, value in vars(item).items():
        if setting == "pattern" and isinstance(value, str):
            yield "@pattern " + json_in_comment(value)
        elif value is not None:
            raise _unenforceable(item)


def _number(item: Any) -> str:
    (value,) = dataclasses.astuple(item)
    if isinstance(value, bool) or not isinstance(value, int | float | decimal.Decimal):
        raise _unenforceable(item)
    return str(value)


def _units(annotation: Any) -> list[str]:
    """What a length counts, for each alternative of the type."""
    origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is Annotated:
        return _units(parts[0])
    if origin in (Union, types.UnionType):
        return sorted({unit for part in parts if part is not type(None) for unit in _units(part)})
    if origin in (list, tuple, set, frozenset, abc.Sequence):
        return ["Items"]
    return ["Properties"] if origin in (dict, abc.Mapping) else ["Length"]


def _unenforceable(item: Any) -> TypeError:
    is_known = type(item).__module__.startswith("pydantic") or _name_of(item) in (
        *_BOUNDS,
        "Predicate",
    )
    kind = NeedsPydantic if is_known else TypeError
    return kind(f"the gate cannot enforce {item!r}; check that in the function instead")
