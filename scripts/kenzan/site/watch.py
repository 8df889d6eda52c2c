"""Have `mkdocs serve` rebuild when something changes that its own watcher cannot be told about.

What figures read is known only after each build, and may not exist yet. So we look at those paths ourselves, and
touch one file that the server does watch.
"""

import math
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from kenzan.site.run.inputs import contents, status

INTERVAL = 0.5  # seconds, as for MkDocs
QUIET = 4  # seconds


class Watcher:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="kenzan-")
        self.signal = Path(self._folder.name)
        self._seen: dict[Path, str] = {}
        self._rings = 0
        self._due = math.inf
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._poll, daemon=True).start()

    def follow(self, paths: Iterable[Path], *, only_these: bool) -> None:
        with self._lock:
            fresh = {path: self._seen.get(path) or _state(path) for path in paths}
            self._seen = fresh if only_these else self._seen | fresh

    def ring_when_quiet(self, *, wanted: bool) -> None:
        """Once the author has stopped saving for a while."""
        self._due = time.monotonic() + QUIET if wanted else math.inf

    def _ring(self) -> None:
        self._rings += 1
        (self.signal / "changed").write_text("." * self._rings)

    def _poll(self) -> None:
        while not self._closed.wait(INTERVAL):
            with self._lock:
                now = {path: _state(path) for path in self._seen}
                if (now != self._seen or self._due < time.monotonic()) and not self._closed.is_set():
                    self._seen, self._due = now, math.inf
                    self._ring()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._folder.cleanup()


def _state(path: Path) -> str:
    return contents(path) if path.is_dir() else status(path)
