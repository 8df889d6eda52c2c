"""Distributions across pages, and in the evidence of a step."""

import pytest

from kenzan.core.verdict import Verdict
from pages import page

MODEL = page(
    given=[
        r"a \perp b \mid c",
        r"p(a, b, c) > 0",
        r"X \sim \mathcal{N}(0, 1)",
        r"r(m) := \mathcal{N}(m \mid 0, 1)",
        r"r(t \mid m) := \mathcal{N}(t \mid m, 1)",
    ]
)


@pytest.mark.parametrize(
    ("given", "display", "expected"),
    [
        ([], r"p(a \mid b, c) = p(a \mid c)", Verdict.PROVED),
        ([], r"\mathbb{E}[X^4] = 3", Verdict.PROVED),
        ([r"r(m) := \mathcal{N}(m \mid 1, 1)"], r"r(t) = \mathcal{N}(t \mid 1, 2)", Verdict.PROVED),
        ([r"X : \Omega \to \mathbb{R}"], r"\mathbb{E}[X] = 0", Verdict.REFUTED),
        ([r"p : \mathbb{R} \to \mathbb{R}"], r"p(a) \ge 0", Verdict.REFUTED),
    ],
)
def test_a_used_page_brings_its_model_unless_the_letter_is_declared_anew(check, given, display, expected):
    check(MODEL, "model.md")
    (finding,) = check(page(display, given=given, front="uses:\n  - model.md\n"))
    assert finding.outcome.verdict == expected


def test_the_evidence_shows_the_density_used(check):
    (finding,) = check(page(r"\int x \, \mathrm{Gamma}(x \mid 2, 3) \, dx = \frac{2}{3}"))
    assert any(r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}" in str(rule) for rule in finding.outcome.rules)
