"""What a verdict tells the author and the reader."""

from fractions import Fraction

import pytest

from kenzan.core.verdict import Verdict
from pages import page

CITE = "cite:\n  定理: 教科書\n"
NATURAL = r"n \in \mathbb{N}"


@pytest.mark.parametrize(
    ("given", "display", "expected"),
    [
        ([], r"\frac{x}{x} = 1", r"x \ne 0"),
        (["xy > 0"], r"\log(xy) = \log x + \log y", "x > 0"),
        ([r"\lambda > 0"], r"\int_0^\infty e^{tx} e^{-\lambda x} dx = \frac{1}{\lambda - t}", r"\lambda > t"),
        (["n > 0"], r"\sum_{k=1}^n 1 = n", r"n \in \mathbb{Z}"),
        ([], r"\int_1^\infty \frac{dx}{x} = 0", r"= \infty"),
        ([], r"x \approx y", "cite:"),
        ([], "a/bc = 1", r"\frac{a}{b c}"),
        ([], "x + f(x + 1) = 1", r"f : \mathbb{R} \to \mathbb{R}"),
    ],
)
def test_a_failure_names_what_would_help(check, given, display, expected):
    assert expected in check(page(display, given=given))[0].outcome.detail


def test_a_counterexample_is_small_and_gives_both_values(check):
    (finding,) = check(page(r"\sum_{k=1}^n a = a", given=[NATURAL, "a > 0"]))
    example = finding.outcome.counterexample
    values = dict(value.split(" = ") for value in example.values)
    assert set(values) == {"a", "n"}
    assert all(len(value) == 1 for value in values.values())
    assert (example.left, example.right) == (str(int(values["a"]) * int(values["n"])), values["a"])


def test_a_proof_names_its_rules_and_conditions(check):
    display = r"\int_0^\infty z^{a-1} e^{-z} dz = \Gamma(a) \quad (a > 1)"
    (finding,) = check(page(display, given=["a > 0", "b > 0"]))
    assert finding.outcome.conditions == ("a > 0", "a > 1")
    assert any("gamma" in rule.code for rule in finding.outcome.rules)


def test_a_step_that_rests_on_a_citation_shows_it(check):
    cited = r"M_n = O_p(1) \quad (n \to \infty) \quad \because \text{定理} \tag{1}"
    derived = r"\frac{M_n}{n} = o_p(1) \quad (n \to \infty)"
    given = [NATURAL, r"M_n : \Omega \to \mathbb{R}"]
    *_, last, unrelated = check(page(cited, derived, "n + n = 2n", given=given, front=CITE))
    assert last.outcome.verdict == Verdict.ASSUMED
    assert [citation.source for citation in last.outcome.citations] == ["教科書"]
    assert "(1)" in last.outcome.detail
    assert (unrelated.outcome.verdict, unrelated.outcome.citations) == (Verdict.PROVED, ())


def test_a_step_that_failed_is_no_fact(check):
    given = [NATURAL, r"M_n : \Omega \to \mathbb{R}"]
    uncited = r"M_n = O_p(1) \quad (n \to \infty) \tag{1}"
    findings = check(page(uncited, r"\frac{M_n}{n} = o_p(1) \quad (n \to \infty) \quad \because (1)", given=given))
    assert [finding.outcome.verdict for finding in findings] == [Verdict.UNKNOWN] * 2


def test_a_fact_keeps_its_row_condition(check):
    given = [NATURAL, r"M_n : \Omega \to \mathbb{R}"]
    cited = r"M_n = O_p(n^a) \quad (n \to \infty) \quad (a > 1) \quad \because \text{定理} \tag{1}"
    derived = r"M_n = o_p(n^{a+1}) \quad (n \to \infty) \quad \because (1) \quad (a > %d)"
    findings = check(page(cited, derived % 2, derived % 0, given=given, front=CITE))
    assert [finding.outcome.verdict for finding in findings] == [Verdict.ASSUMED, Verdict.ASSUMED, Verdict.UNKNOWN]


def test_a_finding_stands_at_the_line_of_its_relation(check):
    findings = check("文。\n\n\\begin{align}\na + a\n&= 2a \\\\\n&\\le\n3a\n\\end{align}\n")
    assert [(finding.line, finding.column, finding.relation) for finding in findings] == [(5, 2, "="), (6, 2, r"\le")]
    assert [(finding.left, finding.right) for finding in findings] == [("a + a", "2a"), ("2a", "3a")]


def test_a_counterexample_leaves_out_the_variable_of_a_limit(check):
    (finding,) = check(page(r"\lim_{n \to \infty} \left(a + \frac{1}{n}\right) = 0", given=[NATURAL, "a > 0"]))
    assert [value.split(" = ")[0] for value in finding.outcome.counterexample.values] == ["a"]


def test_contradictory_givens_name_the_culprits_alone(check):
    outcome = check(page("a + c + d = d + c + a", given=["a > 0", "c > a", "d > a", "c < 0"]))[0].outcome
    assert "judge.contradictory" in repr(outcome.message)
    assert [given in outcome.detail for given in ("a > 0", "c > a", "d > a", "c < 0")] == [True, True, False, True]


def test_an_inequality_does_not_pass_on_samples(check):
    (finding,) = check(page(r"\Gamma(x) > \frac{4}{5}", given=["x > 0"]))
    assert finding.outcome.verdict == Verdict.UNKNOWN
    assert "judge.unproved-inequality" in repr(finding.outcome.message)


@pytest.mark.parametrize(
    ("given", "display", "written", "meant"),
    [
        ([], "(a - b)^2 = a^2 + 2ab + b^2", "2 a b", "-2 a b"),
        ([NATURAL, r"r \ne 1"], r"\sum_{k=0}^n r^k = \frac{1 - r^n}{1 - r}", "r^{n}", "r^{n + 1}"),
        (["a > 0"], r"\int_{-\infty}^\infty e^{-a x^2} dx = \sqrt{\frac{a}{\pi}}", r"\frac{a}{\pi}", r"\frac{\pi}{a}"),
        ([], "(c + 1)^2 - c = c^2 + 2c + 1", "2 c", "c"),
        (["x, y > 0"], r"\sqrt{xy} \ge \frac{x + y}{2}", r"\ge", r"\le"),
        (["a > 0"], r"a x + b = 0 \iff x = \frac{b}{a}", r"\frac{b}{a}", r"-\frac{b}{a}"),
    ],
)
def test_one_edit_that_mends_a_row_is_suggested(check, given, display, written, meant):
    slip = check(page(display, given=given))[-1].outcome.suggestion
    assert (slip.written, slip.meant, slip.proved) == (written, meant, True)


def test_no_edit_is_suggested_where_none_would_do(check):
    (finding,) = check(page(r"\log(x + y) = \log x \cdot \sin y", given=["x, y > 0"]))
    assert (finding.outcome.verdict, finding.outcome.suggestion) == (Verdict.REFUTED, None)


def test_a_counterexample_gives_the_rows_own_names_in_place_of_all_that_they_rest_on(check):
    given = [NATURAL, r"n \ge 6", r"x_i, y_i \in \mathbb{R}", r"S := \sum_{i=1}^n x_i y_i"]
    example = check(page("S^2 = 2S + a", given=given))[-1].outcome.counterexample
    values = {name: Fraction(value) for name, value in (each.split(" = ") for each in example.values)}
    assert set(values) == {"S", "a"}
    assert (Fraction(example.left), Fraction(example.right)) == (values["S"] ** 2, 2 * values["S"] + values["a"])
