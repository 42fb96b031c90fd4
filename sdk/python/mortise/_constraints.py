"""The metadata of `Annotated` as the comment of a signature, whose tags the gate enforces.

Pydantic and annotated_types are known by their classes' names, so neither has to be installed.
"""

import dataclasses
import decimal
import operator
import re
from collections import abc
from collections.abc import Iterable, Iterator
from typing import Any

from ._annotations import alternatives, is_typed_dict, origin_of
from ._shapes import json_in_comment
from ._tags import as_prose, states_rule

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
# Pydantic reads these from the `metadata` of a dataclass's field.
_FIELD_RULES = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern")
_STRICTER = {
    **dict.fromkeys(("gt", "ge", "min_length"), operator.gt),
    **dict.fromkeys(("lt", "le", "max_length"), operator.lt),
}

# The gate's classes are ASCII where Pydantic's are Unicode, and it lacks these anchors and flags.
_PYDANTIC_DIALECT = re.compile(r"\\[wWdDsSbBAzZ]|\(\?-?[a-zA-Z]|\[:\^?[a-z]+:\]")
# Pydantic's own engine has no lookaround and no backreference.
_GATE_DIALECT = re.compile(r"\(\?<?[=!]|\\[1-9]")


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


def is_rule(item: Any) -> bool:
    """Whether this metadata is Pydantic's or annotated_types', or has a tag that constrains."""
    return states_rule(item) or _name_of(item) not in ("", "Doc", "DocInfo")


def has_field_rules(field: "dataclasses.Field[Any]") -> bool:
    return any(name in field.metadata for name in _FIELD_RULES)


def overridden_rule(metadata: Iterable[Any]) -> str | None:
    """A rule that Pydantic would drop for a later one of its kind, which does not imply it."""
    stated: dict[str, Any] = {}
    for item in _flattened(metadata):
        if _name_of(item).endswith("Validator"):  # the rules on either side of it all hold
            stated.clear()
        for name in _FIELD_RULES if _name_of(item) else ():
            if (value := getattr(item, name, None)) is None:
                continue
            earlier = stated.get(name, value)
            if earlier != value and not (name in _STRICTER and _STRICTER[name](value, earlier)):
                return f"{name}={earlier!r}"
            stated[name] = value
    return None


def _flattened(metadata: Iterable[Any]) -> Iterator[Any]:
    for item in metadata:
        if is_field(item):
            yield from _flattened(item.metadata)
        elif getattr(item, "__is_annotated_types_grouped_metadata__", False):
            yield from _flattened(item)
        else:
            yield item


def gate_reads_alike(pattern: str) -> bool:
    """Whether a pattern of Pydantic's means the same at the gate."""
    return not _PYDANTIC_DIALECT.search(pattern)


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
        yield as_prose(item.documentation)
    elif name == "_PydanticGeneralMetadata":
        yield from _pattern(annotation, item)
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
        yield as_prose(field.description)
    for item in field.metadata:
        yield from _parts(annotation, item)


def _pattern(annotation: Any, item: Any) -> Iterator[str]:
    is_text = all(kind in (str, type(None)) for kind in alternatives(annotation))
    for setting, value in vars(item).items():
        if setting == "pattern" and isinstance(value, str):
            if is_text and not gate_reads_alike(value) and not _GATE_DIALECT.search(value):
                raise _unenforceable(item)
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
    units = set()
    for kind in map(origin_of, alternatives(annotation)):
        if kind in (Any, object):
            units |= {"Items", "Properties", "Length"}
        elif kind in (list, tuple, set, frozenset, abc.Sequence):
            units.add("Items")
        elif kind in (dict, abc.Mapping) or is_typed_dict(kind):
            units.add("Properties")
        elif kind is not type(None):
            units.add("Length")
    return sorted(units)


def _unenforceable(item: Any) -> TypeError:
    is_known = type(item).__module__.startswith("pydantic") or _name_of(item) in (
        *_BOUNDS,
        "Predicate",
    )
    kind = NeedsPydantic if is_known else TypeError
    return kind(f"the gate cannot enforce {item!r}; check that in the function instead")
