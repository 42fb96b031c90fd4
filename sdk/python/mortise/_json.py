"""Python's values as JSON."""

import dataclasses
import datetime
import decimal
import enum
import json
import uuid
from typing import Any


def write_json(value: Any) -> str:
    return json.dumps(value, default=to_json, ensure_ascii=False, allow_nan=False)


def to_json(value: Any) -> Any:
    """For the values that the json module does not know."""
    if hasattr(value, "__pydantic_serializer__") and not isinstance(value, type):
        return value.__pydantic_serializer__.to_python(value, mode="json", by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.datetime) and value.utcoffset() is None:
        return value.astimezone().isoformat()  # a date-time must have an offset
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"  # as text, so that no digit is lost
    if isinstance(value, set | frozenset):
        return sorted(value, key=write_json)
    if isinstance(value, uuid.UUID) or type(value).__module__.startswith("pydantic"):
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
