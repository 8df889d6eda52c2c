"""Which earlier results a step may use, and how strong a verdict they leave it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from kenzan.checking.cache import Answers
from kenzan.checking.pool import Failure
from kenzan.core.latex import call
from kenzan.core.op import Op
from kenzan.core.problem import Fact, Problem
from kenzan.core.tree import Node, names
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine.requests import CloserLook, FirstLook
from kenzan.meaning.page import Page
from kenzan.meaning.steps import Step

STRENGTH = (Verdict.PROVED, Verdict.NUMERIC, Verdict.ASSUMED)
MOST_FACTS = 6
NOT_A_MISTAKE = (
    r"「誤り」と書かれていますが、反例が見つかりません。式を確かめるか、`\because \text{誤り}` を外してください。"
)
NOT_ESTABLISHED = "「後述」とありますが、この結果を導く式が後にありません。同じ左辺から始まる式変形を書いてください。"
UNEVALUABLE = (
    "この関係は計算では確かめられません。定義なら `:=` を、定理の引用なら `cite:` に出典を書いて"
    r" `\because \text{名前}` を使ってください。"
)
UNSOUND_SCOPE = "このページの `given:` か `uses:` を読めないため、検算していません。先にそちらを直してください。"
OUT_OF_TIME = "時間かメモリの上限に達したため、検算を打ち切りました。途中の式を入れて、1 行の変形を小さくしてください。"


@dataclass(frozen=True)
class Placed:
    page: Page
    step: Step


def failed(failure: Failure) -> Outcome:
    bug = f"kenzan の不具合で検算できませんでした（`{failure.error}`）。式と前提を添えて報告してください。"
    return Outcome(Verdict.UNKNOWN, bug if failure.error else OUT_OF_TIME, faulty=True)


def _by_form(page: Page, step: Step) -> Outcome | None:
    if step.fault:
        return Outcome(Verdict.UNREADABLE, step.fault.message)
    if step.defines:
        return Outcome(Verdict.DEFINITION, "名前を定義しています。")
    if not page.sound_scope:
        return Outcome(Verdict.UNKNOWN, UNSOUND_SCOPE, faulty=True)
    return None if step.problem else Outcome(Verdict.UNKNOWN, UNEVALUABLE)


@lru_cache(maxsize=8192)
def _resembles(fact: Fact, claim: Node) -> bool:
    statement = fact.statement
    if statement.op == Op.ORDER or (statement.op == Op.REL and statement.body.op == Op.LIM):
        shared = (names(statement) & names(claim)) - statement.free
        return claim.has(Op.LIM, Op.ORDER) and bool(shared or next(fact.matches(claim), None) is not None)
    return next(fact.matches(claim), None) is not None


def candidates(page: Page, step: Step) -> list[Placed]:
    """Those that the row names come first, then the nearest that speak of the same things."""
    assert step.problem
    position, claim = page.steps.index(step), step.problem.claim
    if step.deferred:
        later = [other for other in page.steps[position + 1 :] if other.head == step.head and _is_fact(other)]
        exact = [
            other for other in later if other.result and step.result and other.result.statement == step.result.statement
        ]
        return [Placed(page, other) for other in (exact or later[::-1])[:MOST_FACTS]]
    own = [other for other in reversed(page.steps[:position]) if _is_fact(other)]
    midway = {link for other in own for link in other.links[:-1] if not link.tags}
    earlier = [Placed(page, other) for other in own if other not in midway]
    earlier += [
        Placed(used, other) for used in reversed(page.uses) for other in used.steps if other.tags and other.result
    ]
    named = [next((each for each in earlier if tag in each.step.tags), None) for tag in step.refers]
    alike = (each for each in earlier if each.step.result and _resembles(each.step.result, claim))
    return list(dict.fromkeys([*filter(None, named), *islice(alike, MOST_FACTS)]))[: max(MOST_FACTS, len(named))]


def _is_fact(step: Step) -> bool:
    return step.result is not None and not any(link.deferred or link.mistake for link in step.links)


class Reasoning:
    """Judges steps in waves: each as soon as the results that it may use have their verdicts."""

    def __init__(self, judge: Answers) -> None:
        self.judge = judge
        self.outcomes: dict[Step, Outcome] = {}
        self.first: dict[Step, Outcome | None] = {}
        self.waiting: dict[Placed, list[Placed]] = {}

    def settle(self, steps: list[Placed]) -> None:
        while steps or self.waiting:
            self._look_first([each for each in dict.fromkeys(steps) if each.step not in self.first])
            steps = [link for facts in self.waiting.values() for link in _links(facts) if link.step not in self.first]
            ready = [
                each
                for each, facts in self.waiting.items()
                if all(link.step in self.outcomes for link in _links(facts))
            ]
            self._look_closer(
                [
                    (each, self._usable(self.waiting.pop(each)))
                    for each in ready or ([] if steps else list(self.waiting))
                ]
            )

    def _look_first(self, steps: list[Placed]) -> None:
        posed = [each for each in steps if _by_form(each.page, each.step) is None]
        answers = dict(
            zip(
                posed,
                self.judge.ask([FirstLook(each.step.problem) for each in posed if each.step.problem]),
                strict=True,
            )
        )
        for each in steps:
            answer = answers[each] if each in answers else _by_form(each.page, each.step)
            self.first[each.step] = outcome = failed(answer) if isinstance(answer, Failure) else answer
            if outcome is None or (each.step.deferred and outcome.verdict.passes):
                self.waiting[each] = candidates(each.page, each.step)
            else:
                self._finish(each.step, outcome)

    def strength(self, fact: Step) -> int:
        """The weakest link of the chain, as an index into STRENGTH; beyond it if a link does not hold."""
        verdicts = [self.outcomes[link].verdict if link in self.outcomes else None for link in fact.links]
        return max(STRENGTH.index(verdict) if verdict in STRENGTH else len(STRENGTH) for verdict in verdicts)

    def _usable(self, facts: list[Placed]) -> list[Placed]:
        return sorted(
            (each for each in facts if self.strength(each.step) < len(STRENGTH)),
            key=lambda each: self.strength(each.step),
        )

    def _look_closer(self, ready: list[tuple[Placed, list[Placed]]]) -> None:
        calls = [
            CloserLook(
                _with_facts(each, facts), sum(not self.strength(fact.step) for fact in facts), _named(each.step, facts)
            )
            for each, facts in ready
        ]
        for (each, facts), answer in zip(ready, self.judge.ask(calls), strict=True):
            alone, derived = (failed(answer), None) if isinstance(answer, Failure) else answer
            outcomes = [self._resting(each, derived, [facts[number] for number in derived.facts])] if derived else []
            if alone.verdict == Verdict.REFUTED or alone.faulty:
                outcomes = [alone]
            elif each.step.deferred:
                outcomes = outcomes or [Outcome(Verdict.UNKNOWN, NOT_ESTABLISHED, faulty=True)]
            elif alone != derived:
                outcomes.append(alone)
            self._finish(each.step, min(outcomes, key=lambda found: (*STRENGTH, found.verdict).index(found.verdict)))

    def _resting(self, placed: Placed, proof: Outcome, facts: list[Placed]) -> Outcome:
        verdict = STRENGTH[max(self.strength(fact.step) for fact in facts)]
        citations = tuple(
            dict.fromkeys(citation for link in _links(facts) for citation in self.outcomes[link.step].citations)
        )
        used = "と".join(dict.fromkeys(_describe(fact, placed.page) for fact in facts))
        detail = f"{used}を使って、記号計算で導きました。"
        if citations:
            detail += f"引用した定理（{'、'.join(citation.name for citation in citations)}）に依存します。"
        elif verdict == Verdict.NUMERIC:
            detail += "使った結果は、数値でだけ確かめたものです。"
        return replace(proof, verdict=verdict, message=detail, citations=citations, facts=())

    def _finish(self, step: Step, outcome: Outcome) -> None:
        if step.mistake and outcome.verdict == Verdict.REFUTED:
            outcome = replace(outcome, verdict=Verdict.EXHIBIT)
        elif step.mistake and outcome.verdict != Verdict.UNREADABLE and not outcome.faulty:
            outcome = Outcome(Verdict.UNKNOWN, NOT_A_MISTAKE)
        elif step.citation and outcome.verdict == Verdict.UNKNOWN and not outcome.faulty:
            detail = f"{step.citation.name}を引用しています。この関係そのものは検算していません。"
            outcome = Outcome(Verdict.ASSUMED, detail, citations=(step.citation,))
        shown = [f"${call(name, ['n'] * name.count('#'))}$" for name in step.unfolded]
        unfolded = (f"{'、'.join(shown)} の定義を代入",) if shown and outcome.rules else ()
        self.outcomes[step] = replace(outcome, rules=(*unfolded, *outcome.rules), conditions=step.conditions)


def _named(step: Step, facts: list[Placed]) -> tuple[int, ...]:
    return tuple(number for number, fact in enumerate(facts) if set(fact.step.tags) & set(step.refers))


def _links(facts: list[Placed]) -> Iterator[Placed]:
    return (Placed(fact.page, link) for fact in facts for link in fact.step.links)


def _describe(fact: Placed, page: Page) -> str:
    where = "" if fact.page is page else "参照ページの"
    return f"{where}式 ({fact.step.tags[0]}) " if fact.step.tags else "このページの別の式変形"


def _with_facts(placed: Placed, facts: list[Placed]) -> Problem:
    """A result may rest on givens of the page that the step's own names did not bring in."""
    problem, scope = placed.step.problem, placed.page.scope
    assert problem
    results = tuple(fact.step.result for fact in facts if fact.step.result)
    known = scope.background(frozenset[str]().union(*(names(given) for fact in results for given in fact.givens)))
    kinds = {entry.name: entry for entry in (*known.declarations, *problem.declarations)}
    givens = dict.fromkeys((*problem.givens, *(given.statement for given in known.givens)))
    return replace(problem, givens=tuple(givens), declarations=tuple(kinds.values()), facts=results)
