"""A disposable cache: one file for each key."""

import hashlib
import os
import pickle
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from enum import Enum
from functools import cache
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any
from zlib import crc32

from kenzan.core import diagnostic, verdict

PACKAGE = Path(__file__).parents[1]
RECORDS = {
    (kind.__module__, kind.__name__): kind
    for kind in (*vars(diagnostic).values(), *vars(verdict).values(), type(PACKAGE))
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, Enum | Path))
}


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:40]


@cache
def toolchain(*libraries: str) -> str:
    """Changes with Python, with kenzan's own code, or with one of the libraries."""
    if libraries:
        return digest(toolchain(), *map(version, libraries))
    own = hashlib.sha256()
    for folder, _, names in sorted(os.walk(PACKAGE)):
        for name in sorted(name for name in names if name.endswith((".py", ".po"))):
            own.update(Path(folder, name).read_bytes())
    return digest(sys.version, own.hexdigest())


class _RecordReader(pickle.Unpickler):
    """A cache may come with a clone, so it can name no function, and no class but the records of `core`."""

    def find_class(self, module: str, name: str) -> type:
        return RECORDS[module, name]


def _seal(key: str, data: bytes) -> bytes:
    return f"{key} {crc32(data)}\n".encode()


@dataclass(frozen=True)
class Store:
    """Keeps plain values and the records of `core`."""

    folder: Path

    def get(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        with suppress(Exception), (self.folder / key).open("rb") as file:
            seal, data = file.readline(), file.read()
            if seal == _seal(key, data):
                return _RecordReader(BytesIO(data)).load()
        return None

    def put(self, key: str, value: Any) -> None:
        """Whole or not at all. A cache that cannot be written only costs time."""
        data = pickle.dumps(value)
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(dir=self.folder, prefix=".")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(_seal(key, data) + data)
                Path(name).replace(self.folder / key)
            finally:
                Path(name).unlink(missing_ok=True)
