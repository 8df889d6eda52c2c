"""A model as LaTeX, for the author to recompute."""

from contextlib import suppress
from fractions import Fraction

from flint import arb, arb_mat, fmpq

from kenzan.core.diagnostic import Text, message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, Problem
from kenzan.core.template import shown, written
from kenzan.core.tree import ONE, ZERO, Node, names, num, substitute, var
from kenzan.core.verdict import Counterexample
from kenzan.engine.refute import numbers
from kenzan.engine.refute.comparing import HIGH_PRECISION, is_estimated, sides
from kenzan.engine.refute.evaluate import Budget, Exhausted
from kenzan.engine.refute.functions import Formula, letters
from kenzan.engine.refute.models import Key, Label, Model
from kenzan.engine.refute.numbers import PRECISION, Inconclusive, Value, show

FEW = 6  # values that a reader takes in at once
MOST_VALUES = 12
SHOWING_WORK = 5_000_000  # a safeguard only: all that is computed here has been computed before


def counterexample(problem: Problem, found: Model) -> Counterexample:
    """The model is one of the problem itself, or of one direction of its implication."""
    model, claim = _replayed(found), found.problem.claim
    if claim != problem.claim or claim.op != Op.REL:
        true, false = message("model.true"), message("model.false")
        premise_holds = problem.claim.op in (Op.IMPLIES, Op.IFF) and claim == problem.claim.args[1]
        return Counterexample(_values(model, problem), *((true, false) if premise_holds else (false, true)))
    with numbers.precision(PRECISION):
        left, right = sides(model, claim)
        values = _values(model, problem)
    if not is_estimated(claim) and _digits(left, right) is None:
        with numbers.precision(HIGH_PRECISION):
            model.forget()
            left, right = sides(model, claim)
    digits = _digits(left, right) or 6
    return Counterexample(values, _sure(left, digits), _sure(right, digits))


def _sure(value: Value, digits: int) -> str:
    """No more digits than the computation vouches for."""
    is_ball = isinstance(value, arb) and value.is_finite()
    return show(value, min(digits, max(3, value.rel_accuracy_bits() * 3 // 10)) if is_ball else digits)


def _digits(left: Value, right: Value) -> int | None:
    """How many it takes to tell the sides apart."""
    return next((n for n in (6, 12, 25, 50, 120) if show(arb(1) * left, n) != show(arb(1) * right, n)), None)


def values_of(problem: Problem, model: Model) -> tuple[Text, ...]:
    return _values(_replayed(model), problem)


def _replayed(found: Model) -> Model:
    """The same model, which has been asked only for what the claim reads."""
    model = found.changed({}, Budget(SHOWING_WORK))
    model.evaluator.skew = found.evaluator.skew
    claim = model.problem.claim
    with suppress(Inconclusive, Exhausted), numbers.precision(PRECISION):
        if claim.op == Op.REL:
            sides(model, claim)
        else:
            model.asked = dict(found.asked)
    return model


def _values(model: Model, problem: Problem) -> tuple[Text, ...]:
    """All that the claim reads, or if that is much, just what the row itself spells out and its defined names."""
    with numbers.precision(PRECISION):
        spoken = names(problem.claim)
        everything = _primitives(model, spoken, _linked(problem))
        named = [
            (label, node) for label, node in problem.named if label and node.args and node.free <= problem.claim.free
        ]
        if problem.claim.has(Op.EXPECT):  # there a draw has no one value
            named = [(label, node) for label, node in named if not _is_drawn(problem, node)]
        defined = [*filter(None, (_defined(model, label, node) for label, node in named))]
        if len(everything) + len(defined) <= FEW:
            return (*everything, *defined)
        own = names(_without(problem.claim, {node for _, node in named}))
        found = [*_primitives(model, own, frozenset()), *defined] if defined else everything
    if len(found) > MOST_VALUES:
        return (*found[: MOST_VALUES - 1], r"\dots")
    return tuple(found)


def _is_drawn(problem: Problem, node: Node) -> bool:
    return problem.is_random(_without(node, {part for part in node.parts if part.op == Op.EXPECT}))


def _without(node: Node, parts: set[Node]) -> Node:
    return ZERO if node in parts else node.map(lambda arg: _without(arg, parts))


def _defined(model: Model, label: str, node: Node) -> str:
    with suppress(Inconclusive, Exhausted):
        return f"{label} = {_typeset(model.evaluator.value(node, {}))}"
    return ""


def _linked(problem: Problem) -> frozenset[str]:
    """The variables that a given ties to others. The n of a limit has a given, and still is not one of them."""
    linking = (given.free for given in problem.givens if len(names(given)) > 1)
    return problem.size_letters.union(*linking)


def _primitives(model: Model, spoken: frozenset[str], linked: frozenset[str]) -> list[Text]:
    """Names with a star are the checker's own, such as the size of a matrix that was given none."""
    laws = (entry.law for entry in model.problem.declarations if entry.law and entry.name in spoken)
    spoken = spoken.union(*map(names, laws))
    found: list[Text] = [_set(name, cells) for name, cells in model.sets.items() if name in spoken]
    for key in sorted(model.table, key=_order):
        name = key[0]
        is_read = key in model.asked and name in spoken if key[1] else name in spoken | linked
        if is_read and not key[2] and "_{*" not in name:
            args = tuple(model.points[label] for label in key[1])
            value = model.value(name, args) if name in model.plan.totals else model.table[key]
            found.append(f"{_label(name, [*map(_typeset, args)])} = {_typeset(value)}")
    functions = [(name, key, formula) for (name, key), formula in model.formulas.items() if name in spoken]
    return [*found, *dict.fromkeys(_function(model, *each) for each in functions)]


def _label(name: str, args: list[str]) -> str:
    return written(name.replace(OUTCOME.name, r"\omega"), args)


def _order(key: Key) -> tuple[bool, str, list[tuple[int, ...]]]:
    return bool(key[1]), key[0], [(label,) if isinstance(label, int) else label for label in key[1]]


def _set(name: str, cells: list[tuple[Value, Value]]) -> Text:
    points, weights = (", ".join(map(show, column)) for column in zip(*cells, strict=True))
    listed = rf"{name} = \{{{points}\}}"
    return listed if all(weight == 1 for _, weight in cells) else message("model.measure", set=listed, weights=weights)


def _function(model: Model, name: str, key: tuple[Label, ...], formula: Formula) -> Text:
    declared, allowed = model.problem.declared(name), formula.allowed
    limits = [bound.limit for bound in model.plan.bounds.get(name, ())]
    varying = sorted(model.plan.smooth.get(name, {0}))
    if (
        declared.values.op == Op.MATRICES
        or (key and formula.count != len(varying))
        or any(end.op != Op.NUM for end in limits)
    ):
        return message("model.some-function", name=shown(name))
    is_of_numbers = formula.count == len(varying)
    own = _own_letters(model.problem, name, varying) if is_of_numbers else letters(formula.count)
    values = {part: var(show(value)) for part, value in formula.inexact.items()}
    body = substitute(formula.body, values | dict(zip(letters(formula.count), map(var, own), strict=True)))
    low, high = (None if end is None else num(Fraction(str(end))) for end in (allowed.low, allowed.high))
    if low and high:
        body = (high if low == ZERO else high - low) * (body / (ONE + body))
    if low and low != ZERO:
        body = low + body
    elif high and not low:
        body = high - body
    args = [_typeset(model.points[label]) for label in key]
    for position, letter in zip(varying, own, strict=True) if is_of_numbers else enumerate(own):
        args.insert(position, letter)
    sign = r"\propto" if name in model.plan.totals else "="
    return f"{_label(name, args)} {sign} {latex(body)}"


def _own_letters(problem: Problem, name: str, positions: list[int]) -> list[str]:
    """Those with which the row writes the function, if it anywhere has plain letters for arguments."""
    for call in (part for part in problem.claim.parts if part.op == Op.CALL and part.name == name):
        found = [call.args[position].name.rstrip("'") for position in positions if call.args[position].op == Op.VAR]
        if len(set(found)) == len(positions):
            return found
    return letters(len(positions))


def _typeset(value: Value) -> str:
    if not isinstance(value, arb_mat):
        return str(value) if isinstance(value, fmpq) and value.height_bits() < 40 else show(value, 8)
    rows = [[*map(show, row)] for row in value.tolist()]
    if value.ncols() == 1:
        return rows[0][0] if len(rows) == 1 else rf"({', '.join(row[0] for row in rows)})^\top"
    return r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}"
