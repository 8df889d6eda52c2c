"""Files as people really save them."""

import json

import pytest

from kenzan.core.verdict import Verdict
from pages import page

CLEAN = page(r"\sqrt{a^2} = a", "a = 2a", given=["a > 0"]) + "\n日本語の文。\n"


def summary(findings):
    return [(finding.line, finding.outcome.verdict) for finding in findings]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "  \n").encode(),
        CLEAN.replace(" = ", "　＝　").replace("a > 0", "a　＞　0").replace("2a", "２a。").encode(),
    ],
    ids=["bom", "crlf", "trailing spaces", "full width"],
)
def test_the_result_is_that_of_the_clean_file(check, data):
    assert summary(check(data)) == [(7, Verdict.PROVED), (11, Verdict.REFUTED)]


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (CLEAN.encode("shift_jis"), 14, "Shift_JIS"),
        (CLEAN.encode("utf-16"), 1, "UTF-8"),
        (CLEAN.replace("\\", "¥"), 7, "円記号"),
        ("文\n\n$$\na = a\n", 3, "閉じていません"),
        ("文\n\n式 $a = a です。\n", 3, "閉じていません"),
        ("文\n\n式 $a\\$ です。\n", 3, r"`\$`"),
        ("---\ngiven: |\n  a > 0\n\n# 題\n", 1, "フロントマターが閉じていません"),
        ("---\ntitle: 題\ngiven:\n  - a > 0\n---\n", 4, "given: |"),
        ("---\ntitle: 題\ngiven: |\n\ta > 0\n---\n", 4, "YAML"),
        ("---\ngiven： a > 0\n---\n", 2, "半角"),
        ("---\ngiven: |\n  $a > 0$\n---\n", 3, "`$` を外して"),
        ("---\ncite: 定理\n---\n", 2, "cite:"),
    ],
)
def test_a_fault_has_its_line_and_its_cause(check, data, line, cause):
    first, *_ = check(data)
    assert (first.line, first.outcome.verdict) == (line, Verdict.UNREADABLE)
    assert cause in first.outcome.detail


def test_a_notebook_is_checked_in_its_markdown_cells_and_never_run(check, tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["---\n", "given: |\n", "  a > 0\n", "---"]},
        {"cell_type": "code", "source": [f"open({str(tmp_path / 'ran')!r}, 'w')  # $$1 = 2$$"]},
        {"cell_type": "markdown", "source": ["文\n", "$$|a| = a$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (finding,) = check(text, "page.ipynb")
    assert finding.outcome.verdict == Verdict.PROVED
    assert "|a| = a" in text.splitlines()[finding.line - 1]
    assert not (tmp_path / "ran").exists()


def test_a_broken_notebook_says_so(check):
    (finding,) = check('{\n"cells": [', "page.ipynb")
    assert (finding.line, finding.outcome.verdict) == (2, Verdict.UNREADABLE)
