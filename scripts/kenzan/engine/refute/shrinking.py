"""Trade a counterexample for one that a reader can redo by hand: few values, and small ones."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, arb_mat, fmpq

from kenzan.core.op import Op
from kenzan.core.verdict import Counterexample
from kenzan.engine.refute import showing
from kenzan.engine.refute.comparing import is_estimated
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import Inconclusive, Value, unit_matrix
from kenzan.engine.refute.palette import Style
from kenzan.engine.refute.search import BROAD_WORK, COARSE, QUICK_WORK, Search

STYLES = [Style.TINY, Style.TINY, Style.SMALL] * 20
ENOUGH = 4  # small counterexamples to choose from
PLAIN = [*map(fmpq, (0, 1, 2))]


def shrink(search: Search) -> Counterexample:
    assert search.counterexample
    other = Search(search.problem, tried=search.tried, confirming=True)
    found = [search.counterexample]
    with other.spending(2 * BROAD_WORK if is_estimated(search.problem.claim) else BROAD_WORK):
        for style in STYLES:
            other.attempt(style)
            if other.counterexample:
                found.append(other.counterexample)
                other.counterexample = None
            if len(found) > ENOUGH:
                break
    best = min(found, key=_bulk)
    with other.spending(QUICK_WORK):
        for name in list(best.sets):
            trial = best.changed({}, other.budget)
            trial.sets[name] = [(point, fmpq(1)) for point, _ in best.sets[name]]
            best = _if_it_fails(trial, other) or best
        for key, value in _simplifications(best):
            if _bulk_of(value) < _bulk_of(best.table[key]):
                best = _if_it_fails(best.changed({key: value}, other.budget), other) or best
    return showing.counterexample(search.problem, best)


def _if_it_fails(trial: Model, search: Search) -> Model | None:
    search.counterexample, trial.evaluator.tolerance = None, min(COARSE, 100 * trial.evaluator.tolerance)
    with suppress(Inconclusive):
        search.examine(trial)
    return search.counterexample


def _simplifications(model: Model) -> Iterator[tuple[Key, Value]]:
    """Sizes and the points of sets stay, since other values rest on them."""
    for key, value in list(model.table.items()):
        kind = model.problem.declared(key[0]).values
        if key[0] in model.problem.size_letters or kind.op == Op.SET or key[2]:
            continue
        if isinstance(value, arb_mat):
            yield key, unit_matrix(value.nrows(), value.ncols())
        else:
            yield from ((key, plain) for plain in PLAIN)


def _bulk_of(value: Value) -> int:
    if isinstance(value, arb_mat):
        return sum(_bulk_of(entry.unique_fmpz() if entry.is_integer() else entry) for entry in value.entries()) + 2
    if isinstance(value, arb):
        return 24
    number = fmpq(value)
    return 4 + number.height_bits() + 3 * (number.q != 1) + (number < 0)


def _bulk(model: Model) -> int:
    numbers = [value for key, value in model.table.items() if not key[2] or value != 0]
    numbers += [number for cells in model.sets.values() for cell in cells for number in cell]
    return sum(map(_bulk_of, numbers))
