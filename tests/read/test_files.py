"""Files as people really save them."""

import json

import pytest

from kenzan.core.verdict import Verdict
from pages import page
from sites import notebook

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
    ("data", "line", "code"),
    [
        (CLEAN.encode("shift_jis"), 14, "document.not-utf-8"),
        (CLEAN.encode("utf-16"), 1, "document.not-utf-8"),
        ("文\n\n$$\na = a\n", 3, "markdown.unclosed"),
        ("文\n\n式 $a = a です。\n", 3, "markdown.lone-dollar"),
        ("文\n\n式 $a\\$ です。\n", 3, "markdown.escaped-closer"),
        ("---\ngiven: |\n  a > 0\n\n# 題\n", 1, "document.front-matter-unclosed"),
        ("---\ntitle: 題\ngiven:\n  - a > 0\n---\n", 4, "document.given-not-a-block"),
        ("---\ntitle: 題\ngiven: |\n\ta > 0\n---\n", 4, "document.front-matter-yaml"),
        ("---\ntitle: 題\nuses: [a.md\ngiven: |\n  a > 0\n---\n", 3, "document.front-matter-yaml"),
        ("---\ngiven： a > 0\n---\n", 2, "document.front-matter-colon"),
        ("---\ncite: 定理\n---\n", 2, "document.cite-not-a-mapping"),
        ("---\ncite:\n  甲: 本\n  乙:\n---\n", 4, "document.cite-not-a-mapping"),
        ("---\ntitle: 題\ncheck: loose\n---\n", 3, "document.unknown-mode"),
        ("---\ntitle: 題\nGivens: |\n  a > 0\n---\n", 3, "document.misspelt-key"),
        ("---\nuse: [base.md]\n---\n", 2, "document.misspelt-key"),
        ("---\nchek: none\n---\n", 2, "document.misspelt-key"),
        ("<!-- 下書き -->\n---\ngiven: |\n  a > 0\n---\n", 3, "document.front-matter-misplaced"),
    ],
)
def test_a_fault_has_its_line_and_its_cause(check, data, line, code):
    first, *_ = check(data)
    assert (first.line, first.outcome.verdict, first.outcome.message.code) == (line, Verdict.UNREADABLE, code)


@pytest.mark.parametrize(("data", "line"), [(CLEAN.replace("\\", "¥"), 7), ("---\ngiven: |\n  $a > 0$\n---\n", 3)])
def test_a_slip_inside_a_formula_has_its_line(check, data, line):
    first, *_ = check(data)
    assert (first.line, first.outcome.verdict) == (line, Verdict.UNREADABLE)


def test_the_keys_of_other_plugins_are_left_alone(check):
    assert check("---\nusers: [ann]\nsite: {a: b}\nchecked: true\n---\n\nGiven: |x| < 1\n\n```\ngiven: |\n```\n") == ()


@pytest.mark.parametrize(
    "cells",
    [
        ["---\r\ngiven: |\r\n  a > 0\r\n---\r\n"],
        ['<a href="https://example.org"><img src="badge.svg"></a>', "---\ngiven: |\n  a > 0\n---"],
        ["---\ngiven: |\n  a > 0\n---\nAn open comment <!--", "An open `tick"],
    ],
)
def test_no_cell_hides_the_front_matter_or_the_next_cell(check, cells):
    (finding,) = check(notebook(*cells, "$$|a| = a$$", "--> `"), "page.ipynb")
    assert finding.outcome.verdict == Verdict.PROVED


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
