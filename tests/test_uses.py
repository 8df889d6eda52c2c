"""Pages that use other pages."""

import pytest

from kenzan.check import Checker
from kenzan.core.verdict import Verdict
from pages import page

USES = "uses:\n  - base.md\n"
BASE = page(
    r"c := b + x^2",
    r"g(t) := \log t",
    r"M_n = O_p(n^{-b}) \quad (n \to \infty) \quad \because \text{定理} \tag{1}",
    given=["b > 0", r"n \in \mathbb{N}", r"M_n : \Omega \to \mathbb{R}", r"\epsilon_n > 0"],
    front="cite:\n  定理: 教科書\n",
)
LETTERS = page(
    "h := 2s",
    r"F := \log Z_\beta",
    r"\mathbb{E}_w[f(w)] := \int_0^1 f(w) \, dw",
    "u_0 := 1",
    "u_{k+1} := 2 u_k",
    given=["0 < s < a", r"Z_\beta > 0", r"n \in \mathbb{N}", r"\sum_{i=1}^n r_i = 1"],
)
VANISHES = r"M_n = o_p(1) \quad (n \to \infty) \quad \because (1)"


@pytest.mark.parametrize(
    ("given", "displays", "expected"),
    [
        ([], ["c > 0"], Verdict.PROVED),  # a definition comes with what its page says of its letters
        ([], ["b > 0"], Verdict.REFUTED),  # but those givens do not hold here on their own
        (["b < 0"], ["c > 0"], Verdict.REFUTED),
        ([], [r"\epsilon_3 > 0"], Verdict.PROVED),
        (["y > 0"], ["g(y^2) = 2 g(y)"], Verdict.PROVED),
        ([], ["g(y^2) = 2 g(y)"], Verdict.UNKNOWN),
        (["c < 0"], ["c^3 < 0"], Verdict.PROVED),
        ([], ["g(t) := 2t", "g(1) = 2"], Verdict.PROVED),
        ([r"n \in \mathbb{N}", "b > 1"], [VANISHES], Verdict.ASSUMED),
        ([r"n \in \mathbb{N}", "b > -1"], [VANISHES], Verdict.UNKNOWN),
    ],
)
def test_names_and_results_come_under_their_own_givens(check, tmp_path, given, displays, expected):
    (tmp_path / "base.md").write_text(BASE, encoding="utf-8")
    assert check(page(*displays, given=given, front=USES))[-1].outcome.verdict == expected


@pytest.mark.parametrize(
    ("given", "displays", "expected"),
    [
        ([], ["h < 2 a"], Verdict.PROVED),
        ([r"a \in \mathbb{R}"], ["|a| + h = a + h"], Verdict.REFUTED),  # this page's a is not confined by that page
        ([r"n \in \mathbb{N}"], [r"\sum_{i=1}^n 2 r_i = 2"], Verdict.PROVED),
        ([], ["s := 3t", r"\frac{d}{dt} h = 0"], Verdict.UNREADABLE),
        ([r"s \in \mathbb{R}^{2 \times 2}"], ["h + h = 2 h"], Verdict.UNREADABLE),
        ([], [r"\frac{d}{d\beta} F = 0"], Verdict.UNREADABLE),  # nothing varied the β of Z there
        ([], [r"\mathbb{E}_w[2w] = 1"], Verdict.PROVED),
        ([r"N \in \mathbb{N}"], ["u_N = 2^N"], Verdict.PROVED),
    ],
)
def test_a_letter_keeps_its_meaning_or_is_refused(check, tmp_path, given, displays, expected):
    (tmp_path / "base.md").write_text(LETTERS, encoding="utf-8")
    assert check(page(*displays, given=given, front=USES))[-1].outcome.verdict == expected


def test_two_meanings_of_a_name_are_an_error_only_where_it_is_used(check, tmp_path):
    (tmp_path / "base.md").write_text(BASE, encoding="utf-8")
    (tmp_path / "other.md").write_text(page("c := 1"), encoding="utf-8")
    findings = check(page("g(1) = 0", "c = 1", front=USES + "  - other.md\n"))
    assert [finding.outcome.verdict for finding in findings] == [Verdict.PROVED, Verdict.UNREADABLE]


def test_a_cycle_is_an_error_on_each_of_its_pages(checker, tmp_path):
    for name, other in (("a.md", "b.md"), ("b.md", "a.md")):
        (tmp_path / name).write_text(page("1 = 1", front=f"uses: [{other}]\n"), encoding="utf-8")
    faults = [report.findings[0] for report in checker.check(sorted(tmp_path.iterdir()))]
    assert [(fault.line, fault.outcome.verdict) for fault in faults] == [(2, Verdict.UNREADABLE)] * 2
    assert "循環" in faults[1].outcome.detail


def test_a_missing_page_is_named(check):
    first, *_ = check(page("1 = 1", front=USES))
    assert (first.line, first.outcome.verdict) == (3, Verdict.UNREADABLE)
    assert "base.md" in first.outcome.detail


def test_a_running_checker_follows_edits_to_a_page_that_is_used_at_second_hand(tmp_path):
    def verdict(checker):
        return checker.check([tmp_path / "c.md"])[0].findings[-1].outcome.verdict

    (tmp_path / "b.md").write_text("---\nuses: [a.md]\n---\n$$g(x) := 2 f(x)$$\n")
    (tmp_path / "c.md").write_text("---\nuses: [b.md]\n---\n$$g(1) = 2$$\n")
    with Checker(None) as checker:
        verdicts = [verdict(checker)]
        for body in ("x", "x + 1", "x"):
            (tmp_path / "a.md").write_text(f"$$f(x) := {body}$$\n")
            verdicts.append(verdict(checker))
    assert [each.passes for each in verdicts] == [False, True, False, True]
