"""Other ways to write one sum or integral. Each comes with the name of its rule."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise

import sympy as sp

from kenzan.core.diagnostic import Message, message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.assume import enter, is_occupied
from kenzan.engine.prove.derivatives import derivative, integrated
from kenzan.engine.prove.lower import lower
from kenzan.engine.prove.ranges import open_binder
from kenzan.engine.prove.regular import closed, is_opaque, regular
from kenzan.engine.prove.standing import is_presumed, may_move, may_swap
from kenzan.engine.prove.terms import Expr, Stuck
from kenzan.engine.prove.trace import Change, Formula

U = sp.Symbol("?u")


@dataclass(frozen=True)
class Rewrite:
    total: Expr
    rule: Message
    formula: Formula = ()


def _maps(algebra: Algebra, atom: Expr, other: Expr) -> Iterator[Expr]:
    """Functions of U that may take the other's range onto this one's: the author's hints, then linear ones."""
    problem = algebra.context.problem
    for hint in problem.hints:
        for name in sorted(hint.args[1].free):
            yield lower(hint.args[1], problem, {name: U})
    (a, b), (c, d) = atom.domain.args[:2], other.domain.args[:2]
    if isinstance(atom, t.Int) and t.is_finite(sp.Tuple(a, b, c, d)):
        if algebra.holds(t.Not(t.Zero(d - c))):
            yield from (start + (end - start) * (U - c) / (d - c) for start, end in ((a, b), (b, a)))
        return
    pairs = [(a, c, 1), (b, d, 1), (a, d, -1), (b, c, -1)]
    yield from (start + sign * (U - end) for start, end, sign in pairs if t.is_finite(sp.Tuple(start, end)))
    for mine, theirs in zip(_linear_parts(atom), _linear_parts(other), strict=False):
        if algebra.holds(t.Not(t.Zero(mine[0]))):
            yield (theirs[0] * U + theirs[1] - mine[1]) / mine[0]


def _linear_parts(atom: Expr) -> list[tuple[Expr, Expr]]:
    arguments = [arg for part in t.parts(atom.args[0], t.Call, t.Exp) for arg in part.args]
    x = atom.args[3]
    lines = [t.linear_in(arg.xreplace({t.Log(x): t.ZERO}), x) for arg in arguments if isinstance(arg, sp.Expr)]
    return [line for line in lines if line]


def substitutions(algebra: Algebra, atom: Expr, other: Expr) -> Iterator[Rewrite]:
    """The atom over the other's range, or for a sum over a range that the other's suggests."""
    if atom.func is not other.func or atom.domain.func is not other.domain.func or isinstance(atom.domain, t.Set):
        return
    if not may_move(algebra, atom):
        return
    variable, inner = enter(algebra, other.domain)
    for found in dict.fromkeys(_maps(algebra, atom, other)):
        with suppress(Stuck):
            image = t.subst(found, U, variable)
            if (
                image != variable
                and not image.has(t.Abs)
                and not is_opaque(image, variable)
                and regular(inner, image, variable)
            ):
                yield from (_reindexed if isinstance(atom, t.Sum) else _substituted)(algebra, atom, other, image)


def _reindexed(algebra: Algebra, atom: Expr, other: Expr, image: Expr) -> Iterator[Rewrite]:
    """A shift or a reflection of the integers."""
    k, inner = enter(algebra, other.domain)
    slope, offset = t.linear_in(inner.normal(image), k) or (0, 0)
    if slope in (1, -1) and algebra.context.is_whole(offset):
        ends = [slope * t.moved(end, -offset) for end in atom.domain.args[::slope]]
        body, condition = atom.opened(image)
        total = t.close(t.Sum, k, body, t.Range(*ends), condition)
        yield Rewrite(total, message("rule.reindex"), (atom, "=", total))


def _substituted(algebra: Algebra, atom: Expr, other: Expr, image: Expr) -> Iterator[Rewrite]:
    """The map is smooth, its derivative has one sign, and it takes the ends to the ends."""
    domain = other.domain
    u, inner = enter(algebra, domain)
    slope = inner.normal(derivative(inner, image, u))
    if is_occupied(algebra, domain) and regular(inner, slope, u) and (sign := inner.sign(slope)):
        with algebra.trace.aside():
            limits = [algebra.normal(t.close(t.Lim, u, image, end)) for end in t.ends(domain)]
        if all(_same(algebra, limit, end) for limit, end in zip(limits[::sign], atom.domain.args, strict=False)):
            body, condition = atom.opened(image)
            total = t.close(t.Int, u, sign * slope * body, domain, condition)
            change = Change(atom, other, total, t.subst(inner.normal(image), u, U), t.subst(slope, u, U), U)
            yield Rewrite(total, message("rule.substitution"), (change,))


def _same(algebra: Algebra, a: Expr, b: Expr) -> bool:
    return bool(a == b) or (not {a, b} & {t.OO, -t.OO} and algebra.is_zero(a - b))


def by_parts(algebra: Algebra, atom: Expr) -> Iterator[Rewrite]:
    """Take one derivative off an undefined function. Only on a closed range, where both integrals exist."""
    if not (isinstance(atom, t.Int) and isinstance(atom.domain, t.Interval) and atom.args[1] == t.TRUE):
        return
    x, inner = enter(algebra, closed(atom.domain))
    body = atom.opened(x)[0]
    for factor, count in t.factors(body)[1].items() if not is_presumed(algebra, atom) else ():
        if isinstance(factor, t.Derived) and count == 1 and (primitive := integrated(factor, x)) is not None:
            rest = body / factor
            slope = derivative(inner, rest, x)
            if regular(inner, sp.Tuple(rest, slope), x):
                low, high = (t.subst(primitive * rest, x, end) for end in atom.domain.args[:2])
                total = high - low - t.close(t.Int, x, primitive * slope, atom.domain)
                yield Rewrite(total, message("rule.by-parts"), (atom, "=", total))


def swaps(algebra: Algebra, atom: Expr) -> Iterator[Rewrite]:
    """Exchange two binders over a rectangle or a triangle, where that is allowed."""
    if not may_swap(algebra, atom):
        return
    outer = open_binder(algebra, atom)
    x = outer.variable
    for nested in (
        base for base, count in t.factors(outer.body)[1].items() if isinstance(base, t.Sum | t.Int) and count > 0
    ):
        y, inner = enter(outer.inner, nested.domain)
        body, condition = nested.opened(y)
        body *= outer.body / nested
        domains = _exchanged(algebra, x, y, outer.domain, nested.domain)
        finite = any(t.is_counted(domain) for domain in (outer.domain, nested.domain))
        if domains and (
            finite or is_opaque(body, y) or inner.sign(inner.normal(body), strict=False) or _is_proper(algebra, atom)
        ):
            inside = t.close(atom.func, x, body, domains[1], t.And(outer.condition, condition))
            total = t.close(nested.func, y, inside, domains[0])
            yield Rewrite(total, message("rule.swap"))


def _is_proper(algebra: Algebra, atom: Expr) -> bool:
    variable, inner = enter(algebra, closed(atom.domain))
    return t.is_finite(atom.domain) and regular(inner, atom.opened(variable)[0], variable)


def _exchanged(algebra: Algebra, x: Expr, y: Expr, outer: Expr, inner: Expr) -> tuple[Expr, Expr] | None:
    """The range of y on the outside, and that of x for each y."""
    if x not in t.free(inner):
        return inner, outer
    if outer.func is not inner.func or not (isinstance(outer, t.Range) or is_occupied(algebra, outer)):
        return None
    low, high, *brackets = outer.args
    gap = inner.args[1] - x if inner.args[0] == low else x - inner.args[0] if inner.args[1] == high else None
    if gap != 0 and not (gap == -1 and isinstance(outer, t.Range)):
        return None
    return outer, outer.func(*((y - gap, high) if inner.args[0] == low else (low, y + gap)), *brackets)


def common_ranges(algebra: Algebra, atoms: list[Expr]) -> dict[Expr, Expr]:
    """Cut sums, products or integrals at one another's ends, so that their ranges are equal or apart."""
    step = int(isinstance(atoms[0].domain, t.Range))
    spans = {atom: (atom.domain.args[0], atom.domain.args[1] + step) for atom in atoms}

    def before(a: Expr, b: Expr) -> bool:
        return a is -t.OO or b is t.OO or (a is not t.OO and b is not -t.OO and algebra.holds(t.NonNeg(b - a)))

    points = list(dict.fromkeys(end for span in spans.values() for end in span))
    found = {}
    for atom, (low, high) in spans.items():
        cuts = [point for point in points if point not in (low, high) and before(low, point) and before(point, high)]
        cuts.sort(key=cmp_to_key(lambda a, b: -1 if before(a, b) else 1))
        if cuts and all(before(a, b) for a, b in pairwise(cuts)):
            ranges = [atom.domain.func(a, b - step, *atom.domain.args[2:]) for a, b in pairwise([low, *cuts, high])]
            found[atom] = (sp.Mul if isinstance(atom, t.Prod) else sp.Add)(
                *(atom.func(*atom.args[:2], part, atom.args[3]) for part in ranges)
            )
    return found
