"""Every row of the tables in tests/steps gets the verdict written beside it."""

import pytest

from kenzan.check import Checker
from pages import rows

ROWS = list(rows())


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    for row in ROWS:
        (folder / f"{row.name}.md").write_text(row.text, encoding="utf-8")
    with Checker(None) as checker:
        return {report.path.stem: report for report in checker.check(sorted(folder.iterdir()))}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_verdict(reports, row):
    outcomes = [finding.outcome for finding in reports[row.name].findings]
    assert row.accepts([outcome.verdict for outcome in outcomes]), (row.text, outcomes)
    assert not any("不具合" in outcome.detail for outcome in outcomes)
