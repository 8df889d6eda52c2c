"""One verdict for one problem, from the search for a counterexample and the attempt at a proof."""

from dataclasses import replace
from typing import assert_never

from kenzan.core.diagnostic import Text
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import EXTREMA, TRUE, Node, names
from kenzan.core.verdict import Counterexample, Outcome, Verdict
from kenzan.engine.prove.prover import Attempt, attempt, examine_givens
from kenzan.engine.refute.margin import Margin
from kenzan.engine.refute.search import Search
from kenzan.engine.requests import CloserLook, FirstLook, Request

FEWEST_SAMPLES = 12
CROSS_CHECK_WORK = 24_000  # enough for a single integral on each side; a double one is beyond any quick look
ONE_MORE_ROW = "この 2 つの辺の間に途中の式をもう 1 行入れるか、"
CITE = r"定理の引用なら `cite:` に出典を書いて `\because \text{名前}` を添えてください。"


def answer(request: Request) -> object:
    match request:
        case FirstLook():
            return first_look(request.problem)
        case CloserLook():
            return closer_look(request.problem, request.proved_facts, request.named)
    assert_never(request)


def first_look(problem: Problem) -> Outcome | None:
    """Most steps are settled here, without earlier results and with few samples."""
    search = Search(problem)
    search.quickly(CROSS_CHECK_WORK)
    if not search.witnessed and (trouble := _without_witness(problem, search)):
        return trouble
    if problem.claim == TRUE:
        return Outcome(Verdict.PROVED, "")
    return _settled(search, attempt(problem, briefly=True))


def closer_look(problem: Problem, proved_facts: int, named: tuple[int, ...] = ()) -> tuple[Outcome, Outcome | None]:
    """The verdict on the step alone, and a proof from the facts. The proved facts come first; the row names some."""
    alone = replace(problem, facts=())
    search = Search(alone)
    for _ in range(0 if named else 3):  # a slip is far cheaper to find than a proof is to rule out
        search.quickly()
    if search.counterexample:
        return refuted(search.counterexample), None
    derived = _from_facts(problem, proved_facts, named)
    if derived and max(derived.facts) < proved_facts:
        return derived, derived
    proof = attempt(alone)
    closed_form = proof.closed_form
    if proved_facts and problem.claim.has(Op.LIM) and not closed_form and proof.rules is None:
        closed_form = attempt(replace(problem, facts=problem.facts[:proved_facts])).closed_form
    if closed_form:
        exact = Search(alone.asking(closed_form))
        _exhaust(exact, proof)
        search.counterexample, search.meeting = exact.counterexample, exact.meeting
    if proof.rules is None and problem.claim.op != Op.ORDER and not search.counterexample:
        _exhaust(search, proof)
    return _settled(search, proof) or _unproved(search, proof), derived


def _exhaust(search: Search, proof: Attempt) -> None:
    search.thoroughly(proof.points)
    if search.problem.claim.op == Op.REL and search.problem.claim.name != "=":
        Margin(search).press()


def _from_facts(problem: Problem, proved_facts: int, named: tuple[int, ...]) -> Outcome | None:
    def using(numbers: tuple[int, ...]) -> Outcome | None:
        rules = attempt(replace(problem, facts=tuple(problem.facts[number] for number in numbers))).rules
        return None if rules is None else replace(_proved(rules), facts=numbers)

    everything = tuple(range(len(problem.facts)))
    # Equations can get in one another's way, so the likeliest facts are also tried alone.
    for numbers in dict.fromkeys([named, everything[:1], everything[:proved_facts], everything, everything[1:2]]):
        if numbers and (found := using(numbers)):
            for spare in reversed(numbers):
                if len(found.facts) > 1 and (spare not in named or spare >= proved_facts):
                    found = using(tuple(number for number in found.facts if number != spare)) or found
            return found
    return None


def _proved(rules: tuple[str, ...]) -> Outcome:
    return Outcome(Verdict.PROVED, "記号計算で証明しました。", rules or ("両辺を展開して整理",))


def _at(values: tuple[Text, ...]) -> str:
    return "、".join(f"${value}$" for value in values) + " のとき、" if values else ""


def refuted(example: Counterexample) -> Outcome:
    detail = f"反例があります。{_at(example.values)}左辺は {example.left}、右辺は {example.right} です。"
    return Outcome(Verdict.REFUTED, detail, counterexample=example)


def _settled(search: Search, proof: Attempt) -> Outcome | None:
    if proof.rules is None:
        return refuted(search.counterexample) if search.counterexample else None
    if search.counterexample or search.undefined is not None:
        found = refuted(search.counterexample).detail if search.counterexample else "値が定まらない場合があります。"
        detail = f"kenzan の不具合です。この式は証明できたのに、{found}式と前提を添えて報告してください。"
        return Outcome(Verdict.UNKNOWN, detail, faulty=True)
    return _proved(proof.rules)


def _without_witness(problem: Problem, search: Search) -> Outcome | None:
    """Givens that nothing satisfies would prove anything."""
    contradictory, points = examine_givens(problem)
    if not contradictory and search.witness(points):
        return None
    if contradictory:
        detail = "前提と条件が矛盾していて、すべてを満たす値がありません。不等号の向きや範囲を見直してください。"
    else:
        detail = "前提をすべて満たす値が見つかりません。矛盾がないか確かめ、等式で決まる量は `:=` で定義してください。"
    return Outcome(Verdict.UNKNOWN, detail, faulty=True)


def _can_be_sampled(search: Search) -> bool:
    """The models draw two families independently of each other, which no given says."""
    families = sum(entry.law is not None for entry in search.problem.declarations)
    return search.can_confirm and not (families > 1 and search.problem.claim.has(Op.EXPECT))


def _unproved(search: Search, proof: Attempt) -> Outcome:
    problem = search.problem
    if gap := _undefined(search, proof):
        return Outcome(Verdict.UNKNOWN, gap, faulty=search.undefined is not None)
    needed = FEWEST_SAMPLES if names(problem.claim) else 1
    defined = proof.examined and (proof.converges or not problem.claim.has(Op.LIM))
    if defined and _can_be_sampled(search) and search.agreeing >= needed:
        if search.meeting is not None:
            cause = f"{_at(search.meeting)}両辺の差がなくなりそうです。等号や逆転が起きないか確かめてください。"
            return Outcome(Verdict.UNKNOWN, f"{cause}正しい式なら、{ONE_MORE_ROW}{CITE}")
        detail = f"証明はできませんでしたが、前提を満たす {search.agreeing} 通りの値で高精度に確かめました。"
        return Outcome(Verdict.NUMERIC, detail, samples=search.agreeing)
    if proof.out_of_work or search.exhausted:
        cause = "計算量の上限に達し、証明も反例も見つかりませんでした。"
    elif not _can_be_sampled(search):
        cause = "証明できませんでした。この種の主張（極限や同値変形など）は、数値の一致だけでは通せません。"
    else:
        cause = f"証明できず、十分な精度で確かめられた値も {search.agreeing} 通りだけでした。"
    return Outcome(Verdict.UNKNOWN, cause + ONE_MORE_ROW + CITE)


def _undefined(search: Search, proof: Attempt) -> str:
    remedy = r"`given:` か行末の `\quad (…)` に条件を足してください。"
    example = "" if search.undefined is None else f"{_at(search.undefined)}値が定まりません。"
    if proof.undischarged:
        node, needs = proof.undischarged.node, proof.undischarged.needs
        if needs == Node(Op.OR):
            if node.op in (Op.INT, Op.SUM, Op.LIM, Op.EXPECT, *EXTREMA):
                return rf"${latex(node)}$ は有限の値に定まりません。発散を述べるなら `= \infty` と書いてください。"
            return r"$\infty$ は数ではないので、計算には使えません。辺の全体か、積分などの端に置いてください。"
        return f"両辺が定まるには ${latex(_simplest(needs))}$ が必要ですが、前提からは示せません。{example}{remedy}"
    if search.diverging is not None and not proof.converges:
        return f"{_at(search.diverging)}積分・級数・微分のどれかが収束しないようです。{remedy}"
    return example and example + remedy


def _simplest(condition: Node) -> Node:
    """Of the alternatives that would do, the first is the usual one."""
    return condition.args[0] if condition.op == Op.OR and condition.args else condition
