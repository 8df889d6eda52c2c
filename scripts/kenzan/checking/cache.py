"""Answers of the judge, and whole reports, kept under a key that holds everything that they depend on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kenzan.checking.pool import Failure, Question, Workers
from kenzan.checking.store import Store, digest, toolchain
from kenzan.core.diagnostic import message
from kenzan.core.verdict import Report

LIBRARIES = ("sympy", "z3-solver", "python-flint")
Progress = Callable[[int, int], None]  # steps done, steps known of so far


class Answers:
    """Asks the workers only what the store does not know."""

    def __init__(self, folder: Path | None) -> None:
        self.store = Store(folder / "checks") if folder else None
        self.workers = Workers()
        self.count_afresh(None)

    def count_afresh(self, progress: Progress | None) -> None:
        self.progress = progress
        self.done = self.total = self.failures = self.postponed = 0

    def _key(self, *parts: str) -> str:
        return digest(toolchain(*LIBRARIES) if self.store else "", *parts)

    def ask(self, requests: Sequence[Question], *, postponing: bool = False) -> list[Any]:
        """Each answer is made of plain values and records, or is a `Failure`, as is one that is postponed."""
        keys = [self._key(repr(request)) for request in requests]
        stored = {key: self.store.get(key) for key in keys} if self.store else {}
        answers = {key: entry[0] for key, entry in stored.items() if entry}
        missing = {key: request for key, request in zip(keys, requests, strict=True) if key not in answers}
        if postponing:
            self.postponed += len(missing)
            return [answers.get(key, Failure(message("workers.postponed"))) for key in keys]
        self.total += len(missing)
        for key, answer in self.workers.answer(missing):
            answers[key] = answer
            self.done += 1
            self.failures += isinstance(answer, Failure)
            if self.progress:
                self.progress(self.done, self.total)
            if self.store and not isinstance(answer, Failure):
                self.store.put(key, [answer])
        return [answers[key] for key in keys]

    def recall(self, key: str) -> Report | None:
        return self.store.get(self._key(key)) if self.store else None

    def keep(self, key: str, report: Report) -> None:
        if self.store:
            self.store.put(self._key(key), report)
