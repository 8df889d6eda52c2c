"""Each inference of the audit, with a row that it confirms and a near miss that it must not."""

from pathlib import Path

import pytest

from kenzan.core.verdict import Verdict
from pages import page

CLASSES = {"follows": {Verdict.PROVED, Verdict.NUMERIC}, "open": {Verdict.ASSUMED, Verdict.UNKNOWN}}


def table(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [pytest.param(*line.split(" | ", 1), id=str(n)) for n, line in enumerate(lines, 1) if line[:1] not in "#"]


def last_outcome(run, folder, text):
    (folder / "page.md").write_text(text, encoding="utf-8")
    (report,) = run([folder / "page.md"])
    return report.findings[-1].outcome


@pytest.mark.parametrize(("expected", "row"), table("rows.txt"))
def test_an_undeclared_row(checker, tmp_path, expected, row):
    parts = [part.strip() for part in row.split(";;")]
    text = "\n".join(part[2:] if part[0] == ">" else page(rf"\begin{{align}} {part} \end{{align}}") for part in parts)
    outcome = last_outcome(checker.audit, tmp_path, text)
    assert outcome.verdict in CLASSES.get(expected, {expected}), outcome.detail
    assert not outcome.faulty


@pytest.mark.parametrize(("expected", "row"), table("dots.txt"))
def test_dots_on_a_strict_page(checker, tmp_path, expected, row):
    given, display = row.split(" | ")
    outcome = last_outcome(checker.check, tmp_path, page(display, given=given.split(" ;; ")))
    assert outcome.verdict in CLASSES.get(expected, {expected}), outcome.detail
