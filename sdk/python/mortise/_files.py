"""Files, on their way to a run and from it."""

import base64
import dataclasses
import os
import pathlib

from . import _native
from ._parts import Attachment

Attachable = Attachment | str | os.PathLike[str]


def attachment_json(given: Attachable) -> dict[str, str]:
    if not isinstance(given, Attachment):
        path = pathlib.Path(given)
        given = Attachment(path.name, path.read_bytes())
    data = base64.b64encode(given.data).decode()
    return {"name": given.name, "media_type": given.media_type, "data": data}


@dataclasses.dataclass(frozen=True, kw_only=True)
class File:
    """Bytes that a tool gave. They last until the run is forgotten."""

    run: str
    id: str
    name: str
    media_type: str
    size: int
    _host: int = dataclasses.field(repr=False)

    def read(self) -> bytes:
        found = _native.request(self._host, "file", {"run": self.run, "id": self.id})
        return base64.b64decode(found["data"])
