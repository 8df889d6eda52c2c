"""The standing hypothesis: the sums and integrals of undefined functions that a page writes converge absolutely.

Their parts need not. To split one into terms is still sound while only linearity and order are used, because finitely
many integrable functions have the same totals under some measure on finitely many points (Richter's theorem), and
there every function is integrable. Such a measure knows nothing of shifts, so a doubtful part must not be moved.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from kenzan.core.op import Op
from kenzan.core.tree import REALS, Node, conjuncts, infinite, joined
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode, remembered
from kenzan.engine.prove.assume import enter
from kenzan.engine.prove.atoms import functions
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.terms import Expr, Stuck


@dataclass(frozen=True)
class Part:
    total: Expr
    counts: bool  # its factor is not zero


def may_move(algebra: Algebra, atom: Expr) -> bool:
    """Whether a sum or an integral is known to converge, so that its variable may be changed."""
    if not is_presumed(algebra, atom):
        return True
    return Mode.UNMOVED not in algebra.modes and not functions(atom) & functions(_doubtful(algebra, t.TRUE))


def may_swap(algebra: Algebra, atom: Expr) -> bool:
    """The order matters only if a doubtful function is summed in two ways, such as a_{mn} and a_{nm}."""
    if not is_presumed(algebra, atom):
        return True
    calls = t.parts(_doubtful(algebra, t.TRUE), t.Call, inside_binders=True)
    arguments = [(call.args[0], frozenset(call.args[1:])) for call in calls if call.args[0] in functions(atom)]
    return len(arguments) == len(set(arguments))


def is_presumed(algebra: Algebra, atom: Expr) -> bool:
    """Whether nothing but the standing hypothesis makes it converge. An abstract set has no shifts to fear."""
    domain = atom.domain
    if isinstance(domain, t.Set) or not is_opaque(atom.args[0], atom.args[3]):
        return False
    if not t.is_finite(domain):
        return True
    return isinstance(domain, t.Interval) and not _is_proper(algebra, atom)


def _is_proper(algebra: Algebra, atom: Expr) -> bool:
    """An undefined function is continuous, so on a closed range it is bounded and the other factors decide."""
    domains = (algebra.context.problem.declared(name.name).domain for name in functions(atom))
    if not all(
        domain == REALS or domain.op != Op.INTERVAL or domain.name == "[]" for each in domains for domain in each
    ):
        return False
    variable, inner = enter(algebra, closed(atom.domain))
    body = atom.opened(variable)[0]
    known, unknown = t.separate(body, lambda factor: is_opaque(factor, variable))
    with suppress(Stuck), algebra.trace.aside():
        algebra.in_mode(Mode.UNMOVED).normal(t.close(t.Int, variable, known, atom.domain))  # stuck if it diverges
        return regular(inner, unknown, variable)
    return False


@remembered
def _doubtful(algebra: Algebra, _: Expr) -> Expr:
    """The parts of the written totals that are not shown to converge on their own."""
    problem, splits = algebra.context.problem, list[list[Part]]()
    for side in _sides(joined(Op.AND, (problem.claim, *problem.givens, *(fact.statement for fact in problem.facts)))):
        with algebra.trace.aside():
            splits += _splits(algebra.in_mode(Mode.UNMOVED), lower(side, problem, {}))
    sure: set[Expr] = set()
    for _round in splits:  # if all the parts of a total but one converge, so does that one, unless its factor is 0
        for parts in splits:
            left = [part for part in parts if _unshifted(part.total) not in sure]
            if len(left) == 1 and left[0].counts:
                sure.add(_unshifted(left[0].total))
    shared = [part.total for parts in splits if len(parts) > 1 for part in parts]
    return sp.Tuple(*(total for total in shared if _unshifted(total) not in sure))


def _sides(statement: Node) -> list[Node]:
    """They are lowered apart, or a total that stands on both would cancel."""
    if statement.op in (Op.REL, Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF):
        return [side for arg in statement.args for side in _sides(arg)]
    return _sides(statement.body) if statement.op in (Op.ALL, Op.ORDER) else [statement]


def _splits(algebra: Algebra, term: Expr) -> Iterator[list[Part]]:
    """For each total in a term, lists of its parts such that the sum of each list converges."""
    for binder in t.parts(term, t.Binder):
        is_total = isinstance(binder, t.Sum | t.Int | t.Prod)
        domain = algebra.normal(binder.domain) if is_total else t.between(-t.OO, t.OO)
        variable, inner = enter(algebra, domain)
        body = binder.opened(variable)[0]
        yield from _splits(inner, body)
        if not is_total or isinstance(domain, t.Set) or t.is_counted(domain):
            continue
        head = t.Int if isinstance(binder, t.Int) else t.Sum
        body = inner.normal(t.Log(body) if isinstance(binder, t.Prod) else body)
        groups = t.collect(body, variable).items()
        parts = [Part(t.close(head, variable, part, domain), bool(algebra.sign(scale))) for part, scale in groups]
        parts = [part for part in parts if is_presumed(algebra, part.total)]
        if body.is_commutative and inner.context.has_one_sign(body):
            yield from ([part] for part in parts)
        else:
            yield parts


def _unshifted(total: Expr) -> Expr:
    """A series converges or not wherever it starts."""
    if not isinstance(total.domain, t.Range):
        return total
    body, k = total.args[0], total.args[3]
    offsets = [arg - k for call in t.parts(body, t.Call) for arg in call.args[1:] if (arg - k).is_Integer]
    ends = (end if end in t.INFINITIES else t.ZERO for end in total.domain.args)
    return sp.Tuple(body.xreplace({k: k - min(offsets, default=0)}), *ends)


def is_finite(algebra: Algebra, side: Expr) -> bool:
    """Without the standing hypothesis on the claim: each of its totals is at most one that a given bounds."""
    problem = algebra.context.problem
    bounds = []
    for statement in (part for given in problem.givens for part in conjuncts(given) if part.op == Op.REL):
        for position, signs in enumerate((("=", "<", r"\le"), ("=", ">", r"\ge"))):
            total, limit = statement.args[position], statement.args[1 - position]
            is_a_bound = statement.name in "<>" if infinite(limit) else not limit.has(Op.SUM, Op.INT, Op.SUP)
            if statement.name in signs and total.op in (Op.SUM, Op.INT, Op.SUP) and is_a_bound:
                term = lower(total, problem, {})
                bounds.append(term.func(*term.args[:2], algebra.normal(term.domain), term.args[3]))
    return _is_finite(algebra, side, bounds)


def _is_finite(algebra: Algebra, term: Expr, bounds: list[Expr]) -> bool:
    if term.has(t.Expect, t.Lim, t.Diff):
        return not term.has(t.Call, t.Expect)
    for binder in t.parts(term, t.Binder):
        domain = algebra.normal(binder.domain)
        variable, inner = enter(algebra, domain)
        body = binder.opened(variable)[0]
        if not _is_finite(inner, body, bounds):
            return False
        binder = t.close(binder.func, variable, body, domain, binder.opened(variable)[1])
        plain = not isinstance(domain, t.Set) and not is_presumed(algebra, binder)
        if isinstance(binder, t.Sup) and isinstance(domain, t.Interval) and is_opaque(body, variable):
            plain = plain and domain == closed(domain)
        if not (plain or any(_is_dominated(inner, variable, binder, bound) for bound in bounds)):
            return False
    return True


def _is_dominated(inner: Algebra, variable: Expr, total: Expr, bound: Expr) -> bool:
    if (total.func, total.domain, t.TRUE) != (bound.func, bound.domain, bound.args[1]):
        return False
    body, other = total.opened(variable)[0], bound.opened(variable)[0]
    if isinstance(total, t.Sup):
        return inner.rules.prove(inner, t.NonNeg(other - body))
    ratio = inner.normal(body / other) if inner.normal(other) is not t.ZERO else variable
    return variable not in t.free(ratio) or inner.rules.prove(inner, t.NonNeg(t.Abs(other) - t.Abs(body)))
