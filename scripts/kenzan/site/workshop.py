"""The processes and caches that outlive a build, so that `serve` rebuilds quickly."""

from pathlib import Path

from kenzan.checking.checker import Checker
from kenzan.checking.store import Store
from kenzan.core.settings import Settings
from kenzan.site.math.mathjax import MathJax
from kenzan.site.math.typeset import Sheet


class Workshop:
    def __init__(self, cache: Path, *, serving: bool) -> None:
        self.serving = serving
        self.store = Store(cache / "site")
        self.checker = Checker(cache)
        self.mathjax = MathJax()
        self._sheets: dict[tuple[str, Settings, str], Sheet] = {}

    def sheet(self, name: str, settings: Settings, language: str) -> Sheet:
        key = (name, settings, language)
        if key not in self._sheets:
            self._sheets[key] = Sheet(name, self.mathjax, self.store, settings, language)
        return self._sheets[key]

    def start(self) -> None:
        """Start what an edit will need, so that the first is as quick as the rest."""
        self.mathjax.start()
        self.checker.judge.workers.start()

    def close(self) -> None:
        self.checker.close()
        self.mathjax.close()
