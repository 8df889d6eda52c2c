"""The limit of a sum or an integral whose ends move, while what stands under it does not."""

from kenzan.core.op import Op
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.regular import is_opaque
from kenzan.engine.prove.standing import may_move
from kenzan.engine.prove.terms import Expr, Stuck


def limit_of_total(algebra: Algebra, total: Expr, ends: list[Expr]) -> Expr:
    """`ends` are the limits of its two ends. It must converge up to each of them, even where they coincide."""

    def over(low: Expr, high: Expr) -> Expr:
        return total.func(*total.args[:2], total.domain.func(low, high, *total.domain.args[2:]), total.args[3])

    closes = ends[0] == ends[1] and (isinstance(total, t.Int) or ends[0] in t.INFINITIES)
    if not all(_reaches(algebra, total.domain, end) for end in ends):
        tails = [over(*(start, ends[0])[:: -1 if ends[0] is -t.OO else 1]) for start in total.domain.args[:2]]
        for needed in tails if closes else [over(*ends)]:
            _require_known(algebra, algebra.normal(needed))
    return t.ZERO if closes else over(*ends)


def _reaches(algebra: Algebra, domain: Expr, point: Expr) -> bool:
    low, high = domain.args[:2]
    if point in (low, high) or point in t.INFINITIES:
        return point in (low, high)
    beyond = [t.NonNeg(gap) for end, gap in ((low, point - low), (high, high - point)) if end not in t.INFINITIES]
    return algebra.holds(algebra.normal(t.And(*beyond)))


def _require_known(algebra: Algebra, value: Expr) -> None:
    """The page takes the series that it writes to be finite. x_1 + ... + x_n does not make x_1 + x_2 + ... one."""
    problem = algebra.context.problem
    written = (
        lower(node, problem, {})
        for statement in (problem.claim, *problem.givens)
        for node in statement.parts
        if node.op in (Op.SUM, Op.INT) and node.free <= statement.free and not node.has(Op.LIM)
    )
    doubtful = {atom for atom in t.parts(value, t.Sum, t.Int) if is_opaque(atom.args[0], atom.args[3])}
    if not all(may_move(algebra, atom) for atom in doubtful):
        raise Stuck
    if doubtful and doubtful.difference(*(t.parts(algebra.normal(term), t.Sum, t.Int) for term in written)):
        raise Stuck
