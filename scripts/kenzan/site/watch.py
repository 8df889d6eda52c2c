"""What `mkdocs serve` cannot be asked to watch.

What figures read is known only after each build, and may not exist yet. So we look at those paths ourselves, and
pass an event to the server's observer. That looks only twice a second, so we also have it look when a page is saved.
"""

import math
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from watchdog.events import FileModifiedEvent
from watchdog.observers.api import BaseObserver

from kenzan.site.build import Build
from kenzan.site.run.inputs import contents, status
from kenzan.site.workshop import Workshop

INTERVAL, SHARE = 0.02, 0.02  # seconds between looks, or more on a site where they would take this share of a core
QUIET = 4  # seconds without a save, after which a provisional build is completed


class Watcher:
    def __init__(self, workshop: Workshop, build: Build, observer: BaseObserver) -> None:
        self._workshop, self._observer = workshop, observer
        self._inputs: dict[Path, str] = {}
        self._pages: dict[Path, str] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self.follow(build)
        threading.Thread(target=self._poll, daemon=True).start()

    def follow(self, build: Build) -> None:
        # A run that failed may not have got as far as all that it reads.
        inputs = build.watched | self._inputs.keys() if build.findings else build.watched
        # A page that a hook or a snippet has changed is not what its file says.
        plain = [draft.page.source for draft in build.drafts.values() if not draft.page.source.file_lines]
        with self._lock:
            self._project = build.project
            self._inputs = _followed(inputs, self._inputs)
            self._pages = _followed((source.path for source in plain), self._pages)
            self._due = time.monotonic() + QUIET if build.checked.is_provisional else math.inf

    def _poll(self) -> None:
        spent = 0.0
        while not self._closed.wait(max(INTERVAL, spent / SHARE)):
            start = time.thread_time()
            with self._lock:
                saved = _changed(self._pages)
                is_due = _changed(self._inputs) or self._due < time.monotonic()
                self._due = math.inf if is_due else self._due
            spent = time.thread_time() - start
            for poller in list(self._observer.emitters):
                if is_due:
                    poller.queue_event(FileModifiedEvent(poller.watch.path))
                if saved:
                    poller.queue_events(timeout=0)
            if saved:
                self._due = max(self._due, time.monotonic() + QUIET)
                self._workshop.look_ahead(saved, self._project)

    def close(self) -> None:
        self._closed.set()


def _followed(paths: Iterable[Path], known: dict[Path, str]) -> dict[Path, str]:
    return {path: known.get(path) or _state(path) for path in paths}


def _changed(known: dict[Path, str]) -> list[Path]:
    """Brings `known` up to date."""
    changed = {path: state for path in known if (state := _state(path)) != known[path]}
    known |= changed
    return list(changed)


def _state(path: Path) -> str:
    state = status(path)
    return contents(path) if state == "folder" else state
