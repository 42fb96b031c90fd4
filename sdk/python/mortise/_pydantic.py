"""Pydantic's types. Their JSON Schema becomes the signature, and Pydantic makes the values.

What a signature cannot say is still enforced: the gate asks Pydantic before it admits a call.
"""

import dataclasses
import importlib
import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from . import _decimals
from ._annotations import metadata_of, origin_of, within
from ._constraints import gate_reads_alike, has_field_rules, overridden_rule
from ._shapes import Declarations, Invalid, Shape, json_in_comment, property_line
from ._tags import NUMBER_TAGS, as_prose, states_rule

_TAGS = {
    "string": ("minLength", "maxLength", "pattern"),
    "integer": NUMBER_TAGS,
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_TAGS["number"] = _TAGS["integer"]
_FORMATS = ("date", "date-time", "duration", "email", "ipv4", "ipv6", "uuid")

# Keywords that `_generator` adds to a schema.
_IS_DECIMAL = "x-decimal"
_WORDS = "x-words"


def is_pydantic(kind: Any) -> bool:
    """Whether it is a model, or one of Pydantic's own types such as HttpUrl."""
    marks = ("__get_pydantic_core_schema__", "__pydantic_validator__")
    return isinstance(kind, type) and any(hasattr(kind, mark) for mark in marks)


def has_pydantic_rules(kind: Any) -> bool:
    """Whether it is Pydantic's, or a plain class with Pydantic's config or validators."""
    if not isinstance(kind, type):
        return False
    if is_pydantic(kind) or any(
        name in ("__pydantic_config__", "__pydantic_decorators__")
        or type(value).__name__ == "PydanticDescriptorProxy"
        for base in kind.__mro__
        for name, value in vars(base).items()
    ):
        return True
    if dataclasses.is_dataclass(kind):
        return is_imported() and any(map(has_field_rules, dataclasses.fields(kind)))
    # The bases of a TypedDict are not in its MRO.
    return any(has_pydantic_rules(origin_of(base)) for base in getattr(kind, "__orig_bases__", ()))


def is_imported() -> bool:
    return "pydantic" in sys.modules


def shape_by_pydantic(annotation: Any, declarations: Declarations, of_result: bool) -> Shape:
    pydantic = importlib.import_module("pydantic")
    core = importlib.import_module("pydantic_core")
    try:
        adapter = pydantic.TypeAdapter(annotation)
        mode = "serialization" if of_result else "validation"
        schema = adapter.json_schema(mode=mode, schema_generator=_generator())
    except (
        pydantic.PydanticUserError,
        pydantic.PydanticUndefinedAnnotation,
        core.SchemaError,
    ) as error:
        raise TypeError(str(error)) from None
    if not of_result:
        _refuse_lost_rules(annotation)
        declarations.validates = True

    def read(value: Any) -> Any:
        if paths := dict.fromkeys(_inexact_decimals(value, schema, schema.get("$defs", {}))):
            raise Invalid([{"path": list(path), "message": _decimals.INEXACT} for path in paths])
        try:
            return adapter.validate_json(json.dumps(value))
        except pydantic.ValidationError as error:
            faults = [{"path": list(one["loc"]), "message": one["msg"]} for one in error.errors()]
            raise Invalid(faults) from None

    return _SchemaSpeller(schema, declarations, of_result).shape(schema)._replace(read=read)


def _refuse_lost_rules(annotation: Any) -> None:
    """Those that Pydantic would ignore. Tags on `annotation` itself are for the caller to keep."""
    for place, inner in within(annotation):
        if rule := overridden_rule(metadata_of(inner)):
            raise TypeError(
                f"Pydantic checks {place or 'this type'}, and would drop {rule} for a later rule "
                "of its kind; combine them into one"
            )
        for tags in filter(states_rule, () if inner is annotation else metadata_of(inner)):
            raise TypeError(
                f"Pydantic checks {place or 'this type'}, and would ignore {tags!r}; write the "
                "rule as a Field, such as Field(le=9), or write \\@ if it is only text"
            )


def _generator() -> type:
    """Pydantic's maker of schemas, without the rules that the gate would read differently."""
    base: Any = importlib.import_module("pydantic.json_schema").GenerateJsonSchema

    class Generator(base):  # type: ignore[misc]
        def datetime_schema(self, schema: Any) -> Any:
            if schema.get("tz_constraint") == "naive":
                return {"type": "string", _WORDS: "(with no time zone, as in 2024-03-01T14:30:00)"}
            return super().datetime_schema(schema)

        def decimal_schema(self, schema: Any) -> Any:
            made = super().decimal_schema(schema)
            for branch in made.get("anyOf", ()):
                branch[_IS_DECIMAL] = True
                branch.pop("pattern", None)
            return made

        def str_schema(self, schema: Any) -> Any:
            made = super().str_schema(schema)
            if isinstance(pattern := schema.get("pattern"), re.Pattern):  # it may have flags
                made.pop("pattern", None)
                made[_WORDS] = f"(matching {pattern.pattern})"
            return made

    return Generator


def _inexact_decimals(
    value: Any, schema: Any, definitions: dict[str, Any]
) -> Iterator[tuple[str | int, ...]]:
    """The paths of the numbers that would become a Decimal, and may have lost digits."""
    if not isinstance(schema, dict):
        return
    if schema.get(_IS_DECIMAL) and _decimals.is_inexact(value):
        yield ()
    named = definitions.get(schema.get("$ref", "").removeprefix("#/$defs/"))
    branches = (one for key in ("anyOf", "oneOf", "allOf") for one in schema.get(key, ()))
    for branch in (named, *branches):
        yield from _inexact_decimals(value, branch, definitions)
    parts: dict[Any, Any] = {}
    if isinstance(value, dict):
        parts, own = value, schema.get("properties", {})
        others = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    elif isinstance(value, list):
        parts, own = dict(enumerate(value)), dict(enumerate(schema.get("prefixItems", ())))
        others = [schema.get("items")]
    for step, part in parts.items():
        for inner in [own[step]] if step in own else others:
            yield from ((step, *path) for path in _inexact_decimals(part, inner, definitions))


class _SchemaSpeller:
    def __init__(self, root: dict[str, Any], declarations: Declarations, of_result: bool) -> None:
        self._of_result = of_result
        definitions = root.get("$defs", {})
        self._names = {f"#/$defs/{name}": declarations.claim(name) for name in definitions}
        for name, schema in definitions.items():
            declarations.texts[self._names[f"#/$defs/{name}"]] = self.shape(schema).inline

    def shape(self, schema: Any) -> Shape:
        if not isinstance(schema, dict):
            return Shape("unknown" if schema else "never")
        notes = [as_prose(schema[key]) for key in ("description", _WORDS) if key in schema]
        if schema.get("default") is not None:
            # Only words, since a model must be able to tell a default from what it was given.
            notes.append(f"(by default {json_in_comment(schema['default'])})".replace("@", " at "))
        # A result is not held to them: Pydantic writes a time with no zone, which `format` forbids.
        if not self._of_result:
            notes += self._tags(schema)
        return Shape(self._text(schema), comment="\n".join(notes))

    def _tags(self, schema: dict[str, Any]) -> list[str]:
        names = _TAGS.get(str(schema.get("type")), ())
        rules = {name: schema[name] for name in names if name in schema}
        tags = []
        if not gate_reads_alike(rules.get("pattern", "")):
            tags.append(as_prose(f"(matching {rules.pop('pattern')})"))
        tags += (f"@{name} {json_in_comment(value)}" for name, value in rules.items())
        if schema.get("format") in _FORMATS and schema.get("type") == "string":
            tags.append(f"@format {schema['format']}")
        return tags

    def _text(self, schema: dict[str, Any]) -> str:
        if "$ref" in schema:
            return self._names.get(schema["$ref"], "unknown")
        choices = [schema["const"]] if "const" in schema else schema.get("enum")
        if choices and not any(isinstance(choice, list | dict) for choice in choices):
            return " | ".join(map(json.dumps, choices))
        branches = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf", [])[:1]
        if branches:
            return " | ".join(self.shape(branch).inline for branch in branches)
        kind = schema.get("type")
        if kind == "array" and "prefixItems" in schema:
            return f"[{', '.join(self.shape(item).inline for item in schema['prefixItems'])}]"
        if kind == "array":
            return f"Array<{self.shape(schema.get('items', True)).inline}>"
        if kind == "object":
            return self._object(schema)
        return kind if isinstance(kind, str) else "unknown"

    def _object(self, schema: dict[str, Any]) -> str:
        lines = []
        for name, member in schema.get("properties", {}).items():
            shape = self.shape(member)
            optional = name not in schema.get("required", ())
            lines.append(property_line(name, shape.comment, optional, shape.text))
        others = schema.get("additionalProperties", "properties" not in schema)
        if others is not False:
            lines.append(f"[key: string]: {self.shape(others).inline},\n")
        return "{\n" + "".join(lines) + "}"
