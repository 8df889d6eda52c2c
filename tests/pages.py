"""Small pages for tests, and the tables of steps in tests/steps.

A row of a table is `verdict | givens | display`, with `;;` between givens and between displays. `passes` is proved or
numeric, `true` allows unknown as well, and `fails` is anything that stops a build.
"""

import textwrap
from dataclasses import dataclass
from pathlib import Path

from kenzan.core.verdict import Verdict

CLASSES = {
    "passes": {Verdict.PROVED, Verdict.NUMERIC},
    "true": {Verdict.PROVED, Verdict.NUMERIC, Verdict.UNKNOWN},
    "fails": {Verdict.REFUTED, Verdict.UNKNOWN, Verdict.UNREADABLE},
}


def page(*displays, given=(), front=""):
    front = (f"given: |\n{textwrap.indent(chr(10).join(given), '  ')}\n" if given else "") + front
    return (f"---\n{front}---\n" if front else "") + "".join(f"\n$$\n{display}\n$$\n" for display in displays)


@dataclass(frozen=True)
class Row:
    name: str
    expected: str
    text: str

    def accepts(self, verdicts):
        """The verdict is that of the first step that fails, or else of the last."""
        decisive = next((verdict for verdict in verdicts if not verdict.passes), verdicts[-1])
        return decisive in (CLASSES.get(self.expected) or {Verdict(self.expected)})


def rows():
    for table in sorted((Path(__file__).parent / "steps").glob("*.txt")):
        for number, line in enumerate(table.read_text(encoding="utf-8").splitlines(), 1):
            if line and not line.startswith("#"):
                expected, given, displays = (
                    part.strip() for part in f"{line} ".replace(" | | ", " |  | ").split(" | ", 2)
                )
                givens = [part.strip() for part in given.split(";;") if part.strip()]
                text = page(*displays.split(";;"), given=givens, front="cite:\n  定理: 教科書\n")
                yield Row(f"{table.stem}-{number}", expected, text)
