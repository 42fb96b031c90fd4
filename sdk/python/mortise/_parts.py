"""A result as the parts that the ABI carries."""

import dataclasses
from typing import Any, NamedTuple

from ._json import write_json

TEXT_PART, JSON_PART, BYTES_PART = range(3)
NOTHING = object()
"""What a handler returns to give no part, since None is JSON's null."""


@dataclasses.dataclass(frozen=True)
class Attachment:
    """A document or an image: one that goes with an input, or one that a tool gives."""

    name: str
    data: bytes
    media_type: str = ""


class Part(NamedTuple):
    kind: int
    data: bytes
    media_type: str = ""


def text_part(text: str) -> Part:
    return Part(TEXT_PART, text.encode(errors="replace"))


def parts_of(result: Any) -> list[Part]:
    if result is NOTHING:
        return []
    if isinstance(result, Attachment):
        name = result.name.replace('"', "").replace(";", "")
        media_type = result.media_type or "application/octet-stream"
        return [Part(BYTES_PART, result.data, f'{media_type}; name="{name}"')]
    return [Part(JSON_PART, write_json(result).encode(errors="replace"))]
