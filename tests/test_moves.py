"""The moves of a proof carry the row's own parts, and no rule that the row does not make."""

import pytest

from kenzan.engine.prove.explain import moves
from kenzan.meaning.library import LIBRARY
from kenzan.syntax.source import load
from pages import page

ROWS = [
    ([], r"x^2 + y^2 \ge 2xy", "rule.signs", r"\left(x - y\right)^{2} \ge 0"),
    ([], r"x^2 + 2x + 3 > 0", "rule.signs", r"\left(x + 1\right)^{2} + 2 > 0"),
    (["a > 0"], r"\int_0^\infty s^{a-1} e^{-s} ds = \Gamma(a)", "rule.gamma-integral", r"\, ds = \Gamma\left(a\right)"),
    (
        [r"f : \mathbb{R} \to \mathbb{R}"],
        r"\int_0^4 f(x) dx = \int_0^2 2u f(u^2) du \quad \because x = u^2",
        "rule.substitution",
        r"x = u^{2}, \quad dx = 2 u \, du",
    ),
    (
        [r"r : W \to \mathbb{R}", r"\int_W r(w) dw = 1"],
        r"\int_W 2 r(w) dw = 2",
        "rule.equation",
        r"\int_{W} r(w) \, dw = 1",
    ),
    (
        [r"K, r : W \to (0, \infty)"],
        r"\int_{K(w) \ge a} a r(w) dw \le \int_{K(w) \ge a} K(w) r(w) dw",
        "rule.on-the-range",
        r"K(w) \ge a",
    ),
]


def told(tmp_path, given, display):
    (path := tmp_path / "row.md").write_text(page(display, given=given), encoding="utf-8")
    (read,) = LIBRARY.current([path], load)
    return {move.rule.code: move.formula for move in moves(read.steps[-1].problem)}


@pytest.mark.parametrize(("given", "display", "rule", "formula"), ROWS)
def test_a_move_is_a_formula_in_the_letters_of_the_row(tmp_path, given, display, rule, formula):
    assert formula in told(tmp_path, given, display)[rule]


def test_powers_cite_no_logarithm(tmp_path):
    assert list(told(tmp_path, ["a, b > 0"], "(ab)^s = a^s b^s")) == ["rule.powers"]


def test_a_symmetry_cites_no_table(tmp_path):
    given = [r"F : \mathbb{R} \to \mathbb{R}", r"K(w) := w^2 \int_{-\infty}^\infty e^{-t^2} dt"]
    assert list(told(tmp_path, given, r"\int_{-1}^1 F(K(w)) dw = 2 \int_0^1 F(K(w)) dw")) == ["rule.symmetry"]


def test_a_false_row_has_no_moves(tmp_path):
    assert told(tmp_path, [], r"x^2 \ge 2xy") == {}


def test_an_exponential_family_is_not_differentiated_at_its_edge(tmp_path):
    """At c = 0 the derivative may differ if u has a heavy tail, which no finite model shows."""
    given = [r"h, u : W \to (0, \infty)"]
    row = r"\frac{d}{dc} \int_W c^3 h(w) e^{-c^2 u(w)} dw = \int_W (3c^2 - 2c^4 u(w)) h(w) e^{-c^2 u(w)} dw"
    assert told(tmp_path, given, row) == {}
    assert "rule.exponential-family" in told(tmp_path, [*given, "c > 0"], row)


def test_gibbs_is_seen_before_a_known_moment_hides_it(tmp_path):
    given = [r"p : \mathbb{R} \to (0, \infty)", r"\int_0^\infty p(x) dx = 1", r"\int_0^\infty x p(x) dx = 1"]
    assert "rule.jensen-log" in told(tmp_path, given, r"\int_0^\infty p(x) \log \frac{p(x)}{e^{-x}} dx \ge 0")
