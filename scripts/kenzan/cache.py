"""Answers of the judge, and whole reports, kept under a key that holds everything that they depend on."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kenzan.store import Store, digest, toolchain
from kenzan.verdict import Citation, Counterexample, Finding, Outcome, Report, Verdict
from kenzan.workers import Failure, Workers

LIBRARIES = ("sympy", "z3-solver", "python-flint")
Progress = Callable[[int, int], None]  # steps done, steps known of so far


def _plain(value: Any) -> Any:
    if isinstance(value, Outcome):
        return {"outcome": asdict(value)}
    return [*map(_plain, value)] if isinstance(value, tuple | list) else value


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        return _outcome(value["outcome"])
    return tuple(map(_restored, value)) if isinstance(value, list) else value


def _outcome(fields: dict[str, Any]) -> Outcome:
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    if example := fields["counterexample"]:
        fields["counterexample"] = Counterexample(tuple(example["values"]), example["left"], example["right"])
    citations = tuple(Citation(**citation) for citation in fields["citations"])
    fields |= {"verdict": Verdict(fields["verdict"]), "citations": citations}
    return Outcome(**fields)


class Judge:
    """Asks the workers only what the store does not know."""

    def __init__(self, folder: Path | None) -> None:
        self.store = Store(folder / "checks") if folder else None
        self.workers = Workers()
        self.progress: Progress = lambda done, total: None
        self.done = self.total = self.failures = 0

    def _key(self, *parts: str) -> str:
        return digest(toolchain(*LIBRARIES) if self.store else "", *parts)

    def ask(self, function: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Each answer is made of outcomes, tuples and plain values, or is a `Failure`."""
        keys = [self._key(function, repr(args)) for args in calls]
        stored = {key: self.store.get(key) for key in keys} if self.store else {}
        answers = {key: _restored(entry[0]) for key, entry in stored.items() if entry}
        missing = {key: args for key, args in zip(keys, calls, strict=True) if key not in answers}
        self.total += len(missing)
        for key, answer in zip(missing, self.workers.map(function, missing.values()), strict=True):
            answers[key] = answer
            self.done += 1
            self.failures += isinstance(answer, Failure)
            self.progress(self.done, self.total)
            if self.store and not isinstance(answer, Failure):
                self.store.put(key, [_plain(answer)])
        return [answers[key] for key in keys]

    def recall(self, key: str, path: Path) -> Report | None:
        if not (self.store and (entry := self.store.get(self._key(key)))):
            return None
        findings = tuple(Finding(**fields | {"outcome": _outcome(fields["outcome"])}) for fields in entry["findings"])
        return Report(path, findings, tuple(entry["givens"]), tuple(map(Path, entry["uses"])), entry["takes_finite"])

    def keep(self, key: str, report: Report) -> None:
        if self.store:
            self.store.put(self._key(key), asdict(report) | {"path": "", "uses": [*map(str, report.uses)]})
