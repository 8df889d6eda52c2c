"""Make a model meet the equations among its givens, by moving the values that they read."""

from contextlib import suppress

from flint import arb, arb_mat

from kenzan.core.op import Op
from kenzan.core.tree import Node, names
from kenzan.engine.refute import newton, solving, spectra
from kenzan.engine.refute.constraints import instances, meets
from kenzan.engine.refute.evaluate import Locals
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import Inconclusive, Value, entries, is_definite
from kenzan.engine.refute.plan import unquantified

MOST_DRAWS = 40
MOST_UNKNOWNS_TRIED = 3
Equation = tuple[Node, Locals]


def enforce(model: Model) -> Node | None:
    """One equation after another, which keeps most values exact, or else all at once. Returns a given that resists."""
    limits = [given for given in model.problem.givens if given.has(Op.LIM)]
    _pick_sequences(model, limits)
    spectra.prepare(model)
    equations: list[Equation] = []
    used, resisting = set[Key](), None
    for given in model.problem.givens:
        kind = unquantified(given)[0]
        if (kind.op == Op.OR or kind.name == "=") and given not in limits and given not in model.plan.built_in:
            for equation in _equations(model, given):
                equations.append(equation)
                try:
                    _enforce_one(model, *equation, used)
                except Inconclusive:
                    resisting = resisting or given
                if resisting and model.palette.is_readable:
                    return resisting
    with suppress(Inconclusive):
        if not model.palette.is_readable and not all(meets(model, *equation) for equation in equations):
            _solve_all(model, equations)
        return None
    return resisting


def _equations(model: Model, given: Node) -> list[Equation]:
    """Of alternatives, one is chosen."""
    found: list[Equation] = []
    for statement, at in list(instances(model, given)):
        if statement.op == Op.OR and _cannot_move(model, statement, at):
            continue
        chosen = statement
        while chosen.op == Op.OR and chosen.args:
            chosen = model.palette.rng.choice(chosen.args)
        if chosen.op == Op.REL and chosen.name == "=":
            found.append((chosen, at))
    return found


def _cannot_move(model: Model, statement: Node, at: Locals) -> bool:
    """Whether it is about the points of a set, or about values that are built to meet it."""
    return names(statement) <= at.keys() | model.plan.one_hot.keys()


def _gaps(model: Model, equation: Node, at: Locals) -> Value:
    left, right = (model.evaluator.value(side, at) for side in equation.args)
    return left - right


def _read_by(model: Model, equations: list[Equation]) -> list[Key]:
    model.forget()
    before, model.asked = model.asked, {}
    try:
        for equation in equations:
            _gaps(model, *equation)
        return list(model.asked)
    finally:
        model.asked = before | model.asked


def _solve_all(model: Model, equations: list[Equation]) -> None:
    kinds = {key: model.problem.declared(key[0]).values for key in _read_by(model, equations)}
    movable = [key for key, kind in kinds.items() if kind.op in (Op.INTERVAL, Op.MATRICES) and kind.name != "definite"]
    start = {key: model.table[key] for key in movable}

    def residuals(point: list[arb]) -> list[Value]:
        moves = iter(point)
        for key, value in start.items():
            bounded = key[0] in model.plan.bounds or key[0] in model.plan.entry_bounds  # these keep their signs
            moved = [x * next(moves).exp() if bounded and x != 0 else x + next(moves) for x in entries(value)]
            model.table[key] = arb_mat(value.nrows(), value.ncols(), moved) if isinstance(value, arb_mat) else moved[0]
        model.forget()
        return [gap for equation in equations for gap in entries(_gaps(model, *equation))]

    count = sum(len(entries(value)) for value in start.values())
    residuals(newton.solve(residuals, count, model.evaluator.budget.spend))


def _enforce_one(model: Model, statement: Node, at: Locals, used: set[Key]) -> None:
    read = _read_by(model, [(statement, at)])
    if not meets(model, statement, at) and not _assign(model, statement, at, used):
        _solve(model, statement, at, read, used)
    used.update(read)


def _assign(model: Model, equation: Node, at: Locals, used: set[Key]) -> bool:
    """An equation with a bare name on one side gives that name its value."""
    for side, other in (equation.args, equation.args[::-1]):
        key = model.key_of(side, at)
        if key is None or key not in model.table or key in used or side.name in names(other):
            continue
        if _can_move(model, key) and _suits(model, key, value := model.evaluator.value(other, at)):
            model.put({key: value})
            return True
    return False


def _can_move(model: Model, key: Key) -> bool:
    """A point of a set stays one, and a matrix keeps its size."""
    return key[0] not in model.problem.size_letters and model.problem.declared(key[0]).values.op != Op.SET


def _suits(model: Model, key: Key, value: Value) -> bool:
    return not _is_definite(model, key) or is_definite(value)


def _is_definite(model: Model, key: Key) -> bool:
    return model.problem.declared(key[0]).values.name == "definite"


def _pick_sequences(model: Model, limits: list[Node]) -> None:
    """Sequences come from a short list of powers of n, so they are drawn again until their limits are right."""
    for _ in range(MOST_DRAWS if limits else 0):
        with suppress(Inconclusive):
            if all(meets(model, *each) for given in limits for each in instances(model, given)):
                return
        model.table = {key: value for key, value in model.table.items() if key[0] not in model.plan.sequences}
        model.forget()


def _solve(model: Model, equation: Node, at: Locals, read: list[Key], used: set[Key]) -> None:
    rng = model.palette.rng
    movable = [key for key in read if _can_move(model, key)]
    movable = [key for key in movable if model.problem.declared(key[0]).values.op != Op.RANGE] or movable
    if not model.palette.is_readable:  # special matrices are easy to read, and no evidence
        movable = [key for key in movable if not isinstance(model.table[key], arb_mat) or _is_definite(model, key)]
    if isinstance(_gaps(model, equation, at), arb_mat):
        movable = [key for key in movable if isinstance(model.table[key], arb_mat)]
    rng.shuffle(movable)
    # What an earlier equation has read is moved last. A formula is dear to move, and a definite matrix has few ways to.
    movable.sort(key=lambda key: (key in used, bool(key[2]), _is_definite(model, key)))
    before = dict(model.table)
    for chosen in movable[:MOST_UNKNOWNS_TRIED]:
        with suppress(Inconclusive):
            if isinstance(model.table[chosen], arb_mat):
                _solve_for_matrix(model, equation, at, chosen)
            else:
                _solve_for_number(model, equation, at, chosen, movable)
            if meets(model, equation, at):
                return
        model.put(before)
    raise Inconclusive


def _solve_for_number(model: Model, equation: Node, at: Locals, chosen: Key, movable: list[Key]) -> None:
    """Move the one value, or scale or shift all those of its name."""
    rng = model.palette.rng
    move = rng.choice(("one", "scale", "shift"))
    start = {key: model.table[key] for key in movable if key == chosen or (move != "one" and key[0] == chosen[0])}

    still = {side: model.evaluator.value(side, at) for side in equation.args if chosen[0] not in names(side)}

    def gap(t: Value) -> Value:
        model.put({key: value * (1 + t) if move == "scale" else value + t for key, value in start.items()})
        left, right = (still[side] if side in still else model.evaluator.value(side, at) for side in equation.args)
        return entries(left - right)[0]

    gap(solving.root(gap))


def _solve_for_matrix(model: Model, equation: Node, at: Locals, key: Key) -> None:
    def gap(matrix: Value) -> Value:
        model.put({key: matrix})
        return _gaps(model, equation, at)

    start = model.table[key]
    if key[0] in model.plan.entry_bounds and not isinstance(gap(start), arb_mat):  # scaling keeps the signs
        gap(start * arb(1 + solving.root(lambda t: gap(start * arb(1 + t)))))
        return
    for candidate in solving.matrices(gap, start, model.palette.rng):
        with suppress(Inconclusive):
            gap(candidate)
            if meets(model, equation, at) and _suits(model, key, candidate):
                model.degenerate |= model.palette.is_readable or solving.is_scalar(candidate)
                return
    raise Inconclusive
