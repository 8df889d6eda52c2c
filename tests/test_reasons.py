"""What a proof needs: the givens, definitions and earlier rows that it cannot do without."""

from pathlib import Path

import pytest

from kenzan.check import Checker
from kenzan.checking.facts import Placed
from kenzan.checking.reasoning import Reasoning
from kenzan.checking.reasons import question
from kenzan.core.settings import Explain
from kenzan.core.verdict import Verdict
from kenzan.engine.needs import allowance, posed_with
from kenzan.engine.prove.prover import attempt
from kenzan.meaning.library import Library
from pages import page

ROOT = Path(__file__).parents[1]
BOOK = sorted(path for part in ("t", "partition", "appendix") for path in (ROOT / "docs" / part).glob("*.md"))
DEFINITE = [r"A \in \mathbb{R}^{2 \times 2}", r"A \succ 0"]


@pytest.fixture
def needs(checker, tmp_path):
    """The text of each line that the last step of a page needs."""

    def lines(*displays, given=(), explain=Explain.NEEDS):
        (path := tmp_path / "page.md").write_text(text := page(*displays, given=given), encoding="utf-8")
        last = checker.check([path], explain=explain)[0].findings[-1]
        assert last.outcome.verdict == Verdict.PROVED
        return last.reasons and {text.splitlines()[need.line - 1].strip() for need in last.reasons.needs}

    return lines


@pytest.mark.parametrize(
    ("given", "displays", "expected"),
    [
        (["a > 0", "b > a"], ["(a + b)^2 = a^2 + 2ab + b^2"], []),
        (["a > 0", "b > a", "c > b"], [r"\sqrt{b^2} = b"], ["a > 0", "b > a"]),
        (["x > 0", "y > x"], [r"\frac{x}{x} + y = 1 + y"], ["x > 0"]),
        ([], ["u := 2x", "v := u + 1", "v + v = 2v"], []),
        ([], ["u := 2x", "v := u + 1", "v - u = 1"], ["v := u + 1"]),
        ([], ["u := 2x", "v := u + 1", "v = 2x + 1"], ["u := 2x", "v := u + 1"]),
        (["f(x) := x^2", "g(x) := e^x"], ["f(a + 1) g(a) = (a + 1)^2 g(a)"], ["f(x) := x^2"]),
        (DEFINITE, [r"\det A > 0"], [r"A \succ 0"]),
        (["a, b > 0"], [r"a b = 1 \quad \because \text{仮定}", "2ab = 2"], [r"a b = 1 \quad \because \text{仮定}"]),
        (
            ["p(a, b, c) > 0", r"a \perp b \mid c"],
            [r"p(a \mid b, c) = p(a \mid c)"],
            [r"a \perp b \mid c"],
        ),
        ([r"w \in \mathbb{R}^2", "w_k > 0", "c > 0"], [r"c + |w_1| = c + w_1"], ["w_k > 0"]),
        (
            [],
            ["u := x^2", r"u + 1 = x^2 + 1 \tag{1}", r"3(u + 1) = 3x^2 + 3 \quad \because (1)"],
            [r"u + 1 = x^2 + 1 \tag{1}"],
        ),
    ],
)
def test_a_step_needs_these_lines_and_no_others(needs, given, displays, expected):
    assert needs(*displays, given=given) == set(expected)


def test_reasons_are_looked_for_only_when_asked(needs):
    assert needs(r"\sqrt{a^2} = a", given=["a > 0"], explain=Explain.NOTHING) is None


@pytest.fixture(scope="module")
def explained():
    """For each proved step of the book: where it is, its request, and the grounds that were kept."""
    library = Library()
    steps = [Placed(each, step) for each in map(library.page, BOOK) for step in each.steps]
    with Checker(ROOT / ".cache" / "kenzan") as checker:
        reasoning = Reasoning(checker.judge)
        reasoning.settle(steps)
        proved = [each for each in steps if reasoning.outcomes[each.step].verdict == Verdict.PROVED]
        requests = [question(reasoning, each, Explain.MOVES).request for each in proved]
        answers = checker.judge.ask(requests)
    places = [(each.page.source.path.name, each.page.source.locate(each.step.offset)[0]) for each in proved]
    return [
        (place, request, [*kept[0], *kept[1]]) for place, request, kept in zip(places, requests, answers, strict=True)
    ]


def test_each_proved_step_of_the_book_follows_from_its_needs_and_not_from_fewer(explained):
    assert len(explained) >= 250
    unproved, needless = [], []
    for place, request, kept in explained:
        proof = attempt(posed_with(request, kept), closed_form=False)
        if proof.rules is None:
            unproved.append(place)
        for ground in kept:
            fewer = posed_with(request, [other for other in kept if other != ground])
            if fewer and attempt(fewer, steps=allowance(proof.spent), closed_form=False).rules is not None:
                needless.append((place, ground))
    assert (unproved, needless) == ([], [])
