"""Pydantic's types. Their JSON Schema becomes the signature, and Pydantic makes the values.

What a signature cannot say is still enforced: the gate asks Pydantic before it admits a call.
"""

import importlib
import json
import re
import sys
from typing import Any

from ._shapes import Declarations, Invalid, Shape, json_in_comment, property_line

_TAGS = {
    "string": ("minLength", "maxLength", "pattern"),
    "integer": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_TAGS["number"] = _TAGS["integer"]
_FORMATS = ("date", "date-time", "duration", "email", "ipv4", "ipv6", "uuid")


def is_pydantic(kind: Any) -> bool:
    """Whether it is a model, or one of Pydantic's own types such as HttpUrl."""
    marks = ("__get_pydantic_core_schema__", "__pydantic_validator__")
    return isinstance(kind, type) and any(hasattr(kind, mark) for mark in marks)


def is_imported() -> bool:
    return "pydantic" in sys.modules


def shape_by_pydantic(annotation: Any, declarations: Declarations, of_result: bool) -> Shape:
    pydantic = importlib.import_module("pydantic")
    try:
        adapter = pydantic.TypeAdapter(annotation)
        schema = adapter.json_schema(mode="serialization" if of_result else "validation")
    except (pydantic.PydanticUserError, pydantic.PydanticUndefinedAnnotation) as error:
        raise TypeError(str(error)) from None
    declarations.validates |= not of_result

    def read(value: Any) -> Any:
        try:
            return adapter.validate_json(json.dumps(value))
        except pydantic.ValidationError as error:
            faults = [{"path": list(one["loc"]), "message": one["msg"]} for one in error.errors()]
            raise Invalid(faults) from None

    return _SchemaSpeller(schema, declarations, of_result).shape(schema)._replace(read=read)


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
        notes = [re.sub(r"(?<![A-Za-z0-9])@", r"\\@", schema.get("description", ""))]
        if schema.get("default") is not None:
            # Only words, since a model must be able to tell a default from what it was given.
            notes.append(f"(by default {json_in_comment(schema['default'])})".replace("@", " at "))
        # A result is not held to them: Pydantic writes a time with no zone, which `format` forbids.
        if not self._of_result:
            notes += self._tags(schema)
        return Shape(self._text(schema), comment="\n".join(notes))

    def _tags(self, schema: dict[str, Any]) -> list[str]:
        names = _TAGS.get(str(schema.get("type")), ())
        tags = [f"@{name} {json_in_comment(schema[name])}" for name in names if name in schema]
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
