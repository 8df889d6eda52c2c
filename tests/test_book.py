"""The site's own pages: what they must show, and that a slip in them cannot pass."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from kenzan.check import Checker
from kenzan.core.diagnostic import Message
from kenzan.core.op import Op
from kenzan.core.settings import Explain
from kenzan.core.verdict import Verdict
from kenzan.engine.prove.prover import attempt
from kenzan.engine.prove.work import GLANCE
from kenzan.engine.refute.search import Search
from kenzan.meaning.library import Library
from mutations import mutants

ROOT = Path(__file__).parents[1]
PAGES = sorted(path for part in ("t", "partition", "appendix") for path in (ROOT / "docs" / part).glob("*.md"))
THEOREMS = {"広中の特異点解消定理", "中心極限定理", "ドンスカーの定理", "自由エネルギーの漸近展開"}
THIRD_PART = ("em", "regular", "waic")
MUTANTS_OF_A_KIND = 20


@pytest.fixture(scope="module")
def reports():
    with Checker(ROOT / ".cache" / "kenzan") as checker:
        return checker.check(PAGES, explain=Explain.MOVES)


@pytest.fixture(scope="module")
def outcomes(reports):
    return {report.path.stem: [finding.outcome for finding in report.findings] for report in reports}


def test_all_but_the_theorems_and_the_exhibits_is_proved(outcomes):
    everything = [outcome for page in outcomes.values() for outcome in page]
    counts = Counter(outcome.verdict for outcome in everything)
    assert counts.total() >= 300
    assert set(counts) == {Verdict.PROVED, Verdict.DEFINITION, Verdict.ASSUMED, Verdict.HYPOTHESIS, Verdict.EXHIBIT}
    assert counts[Verdict.HYPOTHESIS] == 10  # two restated givens, and eight relations that an arrow starts from
    assert counts[Verdict.PROVED] >= 0.9 * (counts.total() - counts[Verdict.DEFINITION])
    assert {citation.name for outcome in everything for citation in outcome.citations} == THEOREMS


def test_lemma_12_is_derived_from_the_cited_bound(outcomes):
    last = outcomes["lemma12"][-1]
    assert last.verdict == Verdict.ASSUMED
    assert [citation.name for citation in last.citations] == ["ドンスカーの定理"]
    assert "rule.squeeze" in [rule.code for rule in last.rules if isinstance(rule, Message)]


def test_each_wrong_line_of_the_note_has_a_counterexample(outcomes):
    exhibits = [outcome for outcome in outcomes["differences"] if outcome.verdict == Verdict.EXHIBIT]
    assert len(exhibits) == 5
    assert all(outcome.counterexample.left != outcome.counterexample.right for outcome in exhibits)


@pytest.mark.parametrize("kind", ["sign", "exponent", "factor", "index", "direction"])
def test_no_false_mutant_is_proved(kind):
    """Some slips change nothing, so the search, which shares no code with the prover, tells which are false."""
    library, rng = Library(), random.Random(kind)
    problems = [
        step.problem for path in PAGES for step in library.page(path).steps if step.problem and not step.mistake
    ]
    false = 0
    for problem in rng.sample(problems, len(problems)):
        claims = [claim for its_kind, claim in mutants(problem.claim) if its_kind == kind]
        if claims and false < MUTANTS_OF_A_KIND and not problem.claim.has(Op.TRACE, Op.DET):
            search = Search(problem.asking(rng.choice(claims)))
            search.quickly()
            if search.counterexample or search.undefined is not None:
                false += 1
                assert attempt(search.problem, steps=GLANCE, closed_form=False).rules is None, search.problem.claim
    assert false == MUTANTS_OF_A_KIND


def bare(tex):
    """A name without its arguments, however its scripts are braced."""
    name = re.sub(r"(?<!\{)[(\[].*", "", tex).replace(r"\mathbf", r"\boldsymbol")
    return re.sub(r"[{} ]|\\math(?:rm|bb|cal)", "", name)


def test_the_table_of_symbols_lists_every_name_of_its_part(reports):
    _, _, *sections, _ = (ROOT / "docs/appendix/symbols.md").read_text("utf-8").split("\n## ")
    first, second, third = (
        {bare(tex) for line in section.splitlines() for tex in re.findall(r"\$(.+?)\$", line.split(" | ")[0])}
        for section in sections
    )
    symbols = [symbol for report in reports for symbol in report.symbols]
    assert len(symbols) > 100
    for symbol in symbols:
        path = symbol.origin.path
        if path.stem in THIRD_PART:
            assert bare(symbol.tex) in first | second | third, path
        elif path.parent.name != "appendix":
            assert bare(symbol.tex) in (first if path.parent.name == "t" else second), path
