"""A disposable cache: one small JSON file for each key."""

import hashlib
import json
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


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


@dataclass(frozen=True)
class Store:
    folder: Path

    def get(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        with suppress(OSError, ValueError):
            seal, _, text = (self.folder / key).read_text(encoding="ascii").partition("\n")
            if seal == digest(key, text):
                return json.loads(text)
        return None

    def put(self, key: str, value: Any) -> None:
        """Whole or not at all. A cache that cannot be written only costs time."""
        text = json.dumps(value)
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(dir=self.folder, prefix=".")
            try:
                with os.fdopen(handle, "w", encoding="ascii") as file:
                    file.write(f"{digest(key, text)}\n{text}")
                Path(name).replace(self.folder / key)
            finally:
                Path(name).unlink(missing_ok=True)
