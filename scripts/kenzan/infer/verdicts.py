"""The verdict on each step of an undeclared page. This runs in the workers."""

from kenzan.core.verdict import Outcome, Verdict
from kenzan.infer.alarms import alarm, suspects
from kenzan.infer.derive import Confirmation, Derivation
from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link
from kenzan.infer.wording import conditions, premises_of, resting_on
from kenzan.syntax.spelling import ORDERINGS

# How many states are tried, and how many nodes evaluated. A chain's first relation is mostly a premise.
OPENING, CONTINUING, BEFORE_ALARM = (5, 40_000), (20, 120_000), (30, 100_000)
SMALLEST_INEQUALITY = 5  # nodes; a smaller one only states a range
PREMISE = Outcome(Verdict.ASSUMED, "著者の前提（定義、仮定、引用した結果）として扱いました。検算はしていません。")
UNEVALUABLE = Outcome(Verdict.UNKNOWN, "この関係は計算では確かめられません。")
UNSETTLED = Outcome(
    Verdict.UNKNOWN,
    "ページの式からは導けませんでしたが、誤りとも言い切れません。本文にだけ書かれた前提があるのかもしれません。",
)


def judge_links(links: tuple[Link, ...], premises: tuple[Link, ...], kinds: Kinds) -> tuple[Outcome, ...]:
    """The `facts` of each outcome are the offsets of the premises that it rests on."""
    return tuple(_judge(link, premises, kinds) for link in links)


def _judge(link: Link, premises: tuple[Link, ...], kinds: Kinds) -> Outcome:
    if link.sign not in ORDERINGS:
        return PREMISE if link.first else UNEVALUABLE
    if not (link.left and link.right):
        return Outcome(Verdict.UNKNOWN, f"式を読めませんでした。{link.trouble}")
    if link.first and (link.defines or (link.sign != "=" and link.left.size + link.right.size < SMALLEST_INEQUALITY)):
        return PREMISE
    derivation = Derivation(link, kinds)
    derivation.gather(premises)
    found = derivation.search(*(OPENING if link.first else CONTINUING))
    if not found and suspects(derivation, premises):
        found = derivation.search(*BEFORE_ALARM)
    if found:  # a theorem that agrees with the end of its proof is not thereby confirmed
        return PREMISE if link.first and link.announced else _confirmed(found)
    return alarm(derivation, premises) or (PREMISE if link.first else UNSETTLED)


def _confirmed(found: Confirmation) -> Outcome:
    state = found.state
    proved = found.rules is not None
    how = "記号計算で証明しました。" if proved else f"{found.samples} 通りの値で高精度に一致しました。"
    return Outcome(
        Verdict.PROVED if proved else Verdict.NUMERIC,
        resting_on(state, found.reading) + how,
        rules=found.rules or (),
        conditions=conditions(found.problem),
        samples=0 if proved else found.samples,
        facts=tuple(premise.offset for premise in premises_of(state)),
    )
