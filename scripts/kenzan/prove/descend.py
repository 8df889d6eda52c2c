"""Tactics that go inside: under sums, integrals and suprema, and through exponentials and logarithms."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

import sympy as sp

from kenzan.prove import terms as t
from kenzan.prove.algebra import Algebra
from kenzan.prove.assume import assume, enter
from kenzan.prove.context import NONNEGATIVE, comparison
from kenzan.prove.derivatives import derivative
from kenzan.prove.growth import Growth
from kenzan.prove.regular import is_opaque, regular
from kenzan.prove.tactics import Goal, Way
from kenzan.prove.terms import Expr

U = sp.Symbol("?v")


def _linear_atom(term: Expr) -> Expr | None:
    atoms = [
        (base, count) for base, count in t.factors(term)[1].items() if isinstance(base, t.Sum | t.Int) and count > 0
    ]
    word = t.factors(term)[2]
    return (
        word[0]
        if len(word) == 1 and isinstance(word[0], t.Binder)
        else atoms[0][0]
        if [count for _, count in atoms] == [1]
        else None
    )


def _masses(
    algebra: Algebra, model: Expr, variable: Expr, integrand: Expr = t.ONE, *, unknown_too: bool = False
) -> list[tuple[Expr, Expr]]:
    """Weights whose total over this range is known and positive."""
    known = [
        (atom, total)
        for atom, total in algebra.context.solved.items()
        if atom.func is model.func and atom.args[1:3] == (t.TRUE, model.domain)
    ]
    found = [(atom.opened(variable)[0], total) for atom, total in known]
    for call in (call for call in t.distinct(integrand, t.Call) if variable in t.free(call)):
        total = algebra.normal(t.close(model.func, variable, call, model.domain))
        found += [(call, total)] * ((call, total) not in found and (not total.has(t.Binder) or unknown_too))
    if not isinstance(model.domain, t.Set) and t.is_finite(model.domain):
        found.append((t.ONE, algebra.normal(t.close(model.func, variable, t.ONE, model.domain))))
    return [(weight, total) for weight, total in found if algebra.holds(t.Pos(total))]


def pointwise(goal: Goal) -> Iterator[Way]:
    """Put everything over one range under one sign, and compare the integrands."""
    algebra = goal.algebra
    pairs = [(term, _linear_atom(term)) for term in t.terms(goal.gap)]
    for model in {(atom.func, atom.domain): atom for _, atom in pairs if atom is not None}.values():
        domain = model.domain
        if (
            not goal.is_equation
            and isinstance(domain, t.Interval)
            and t.is_finite(domain)
            and not algebra.holds(t.NonNeg(t.length(domain)))
        ):
            continue
        x, inner = enter(algebra, domain)
        mine = [
            (term, atom)
            for term, atom in pairs
            if atom is not None and (atom.func, atom.domain) == (model.func, domain)
        ]
        rest = goal.gap - sp.Add(*(term for term, _ in mine))
        pieces = [
            (
                term.xreplace({atom: atom.opened(x)[0]})
                if not atom.is_commutative
                else term / atom * atom.opened(x)[0],
                atom.opened(x)[1],
            )
            for term, atom in mine
        ]
        integrand = sp.Add(
            *(body if condition == t.TRUE else t.When(condition, body, t.ZERO) for body, condition in pieces)
        )
        nonempty = isinstance(domain, t.Set) or not t.is_finite(domain) or algebra.holds(t.Pos(t.length(domain)))
        weak = goal.statement.func if goal.is_equation else t.NonNeg
        head = goal.statement.func if nonempty else weak
        rule = "項ごとに比べる" if model.func is t.Sum else "被積分関数を比べる"
        yield (
            rule,
            [goal.asking((weak if nonempty else goal.statement.func)(rest)), goal.asking(head(integrand), inner)],
        )
        if nonempty and len(goal.used) < 3:
            for balanced, how in _balanced(goal, model, x, inner, integrand, rest):
                yield how, [goal.of(balanced, inner)]


def _balanced(
    goal: Goal, model: Expr, x: Expr, inner: Algebra, integrand: Expr, rest: Expr
) -> Iterator[tuple[Expr, str]]:
    """Integrands with the same total as the whole gap: the rest spread over a weight, plus a term of total zero."""
    algebra = goal.algebra
    masses = _masses(algebra, model, x, integrand)
    for weight, total in masses if rest is not t.ZERO else ():
        yield integrand + rest * weight / total, "定数を全体に配って、項ごとに比べる"
    if goal.is_equation:
        return
    densities = [mass for mass in _masses(algebra, model, x, integrand, unknown_too=True) if mass[0] != 1]
    for (first, a), (second, b) in permutations(densities, 2) if integrand.has(t.Log) else ():
        yield integrand + first / a + (rest - 1) * second / b, "総和が 0 の項を加えて、項ごとに比べる"
    smooth = sp.Add(*(term for term in t.terms(integrand) if not term.has(t.When)))
    for weight, total in masses:
        curve = inner.normal(smooth / weight)
        values = [call for call in t.distinct(curve, t.Call) if x in t.free(call)]
        if len(values) == 1 and x not in t.free(shape := curve.xreplace({values[0]: U})):
            mean = algebra.normal(t.close(model.func, x, weight * values[0], model.domain) / total)
            slope = derivative(algebra, shape, U)
            if not slope.has(t.Abs) and regular(assume(algebra, t.Zero(U - mean)), slope, U):
                tangent = t.subst(slope, U, mean) * (values[0] - mean)
                yield integrand + weight * (rest / total - tangent), "平均での接線と比べる（イェンゼンの不等式）"


def suprema(goal: Goal) -> Iterator[Way]:
    """A supremum is at least each of its values, and at most any bound on all of them."""
    algebra, atoms = goal.algebra, t.distinct(goal.gap, t.Sup)
    if goal.is_equation or not atoms:
        return
    points = [
        arg
        for call in t.parts(goal.gap, t.Call, inside_binders=True)
        for arg in call.args[1:]
        if t.free(arg) <= t.free(goal.gap)
    ]
    points += [known.args[0] for known in algebra.context.known if isinstance(known, t.In)]
    if not points and len({atom.domain for atom in atoms}) == 1 and "suprema" not in goal.used[:-1]:
        point, algebra = enter(algebra, atoms[0].domain)  # the range of a supremum is not empty
        points = [point]
    bounds = [
        t.NonNeg(atom - atom.opened(point)[0])
        for atom in atoms
        for point in dict.fromkeys(points)
        if algebra.holds(algebra.normal(t.And(t.inside(point, atom.domain), atom.opened(point)[1])))
    ]
    if (informed := assume(algebra, t.And(*bounds))) is not algebra:
        yield "上限は各点での値以上", [goal.asking(goal.statement, informed)]
    for atom in atoms if isinstance(goal.statement, t.NonNeg) else ():
        if (line := t.linear_in(goal.gap, atom)) and algebra.holds(t.NonNeg(-line[0])):
            x, inner = enter(algebra, atom.domain)
            body, condition = atom.opened(x)
            yield (
                "すべての点で成り立てば上限でも成り立つ",
                [goal.of(line[0] * body + line[1], assume(inner, condition))],
            )


def exponentials(goal: Goal) -> Iterator[Way]:
    """Two positive quantities compare as their logarithms do."""
    algebra = goal.algebra
    if not goal.gap.has(t.Exp) or "logarithms" in goal.used or (goal.is_equation and not goal.gap.has(t.Sum)):
        return
    sides = [
        sp.Add(*(sign * term for term in t.terms(goal.gap) if algebra.sign(term, strict=False) == sign))
        for sign in (1, -1)
    ]
    if sides[0] - sides[1] != goal.gap or t.ZERO in sides:
        return
    (_, above), (_, below) = map(algebra.factored, sides)
    common = [
        (base, -count) for base, count in above.items() if below.get(base) == count and not isinstance(base, t.Exp)
    ]
    left, right = (algebra.product([(side, 1), *common]) for side in sides)
    sign = (t.Pos if isinstance(goal.statement, t.Pos) else t.NonNeg)(sp.Mul(*(base**-count for base, count in common)))
    if all(algebra.holds(t.Pos(side)) for side in (left, right)):
        yield "指数関数の単調性", [goal.asking(sign), goal.of(t.Log(left) - t.Log(right))]


def logarithms(goal: Goal) -> Iterator[Way]:
    """Gather the logarithms into c log Y. Then use log Y >= 1 - 1/Y, or take exponentials."""
    algebra = goal.algebra
    lines = {log: t.linear_in(goal.gap, log) for log in t.distinct(goal.gap, t.Log)}
    scales = {log: line[0] for log, line in lines.items() if line}
    if goal.is_equation or not scales or "logarithms" in goal.used[:-1]:
        return
    unit = next(iter(scales.values())).as_content_primitive()[1]
    unit *= algebra.sign(unit, strict=False)
    ratios = {log: algebra.canonical(algebra.normal(scale / unit)) for log, scale in scales.items()} if unit else {}
    if ratios and all(ratio.is_Rational for ratio in ratios.values()):
        least = min(map(abs, ratios.values()))
        logs = sp.Add(*(ratio / least * log for log, ratio in ratios.items()))
        rest, unit = algebra.normal(goal.gap - unit * least * logs), unit * least
        yield r"$\log y \le y - 1$ を使う", [goal.of(unit * (1 - t.Exp(-logs)) + rest)]
        if "exponentials" not in goal.used and algebra.holds(t.Pos(unit)):
            yield "対数関数の単調性", [goal.of(t.Exp(logs + rest / unit) - 1)]


def known_bounds(goal: Goal) -> Iterator[Way]:
    """Take away a known inequality that removes a sum or an integral."""
    algebra, context = goal.algebra, goal.algebra.context
    for atom in t.distinct(goal.gap, t.Binder, t.Expect) if not goal.is_equation else ():
        for compared in filter(None, map(comparison, (*context.known, *context.instances(atom)))):
            mine, theirs = t.linear_in(goal.gap, atom), t.linear_in(compared[0], atom)
            if mine and theirs and compared[1] <= NONNEGATIVE and algebra.sign(theirs[0]):
                multiple = algebra.normal(mine[0] / theirs[0])
                if algebra.holds(t.NonNeg(multiple)):
                    strict = 0 not in compared[1] and algebra.holds(t.Pos(multiple))
                    yield (
                        "先の不等式を使う",
                        [goal.asking((t.NonNeg if strict else goal.statement.func)(goal.gap - multiple * compared[0]))],
                    )


def cauchy_schwarz(goal: Goal) -> Iterator[Way]:
    algebra, lemmas = goal.algebra, []
    atoms = [atom for atom in t.distinct(goal.gap, t.Sum, t.Int) if atom.args[1] == t.TRUE and atom.is_commutative]
    models = {(atom.func, atom.domain): atom for atom in atoms}
    for (head, domain), model in models.items() if not goal.is_equation and len(atoms) > 1 else ():
        x, inner = enter(algebra, domain)
        totals = [(atom.opened(x)[0], atom) for atom in atoms if (atom.func, atom.domain) == (head, domain)]
        totals += _masses(algebra, model, x)
        ordered = (
            isinstance(domain, t.Set | t.Range) or not t.is_finite(domain) or algebra.holds(t.NonNeg(t.length(domain)))
        )
        for ((f, first), (g, second)), (h, middle) in product(combinations(totals, 2), totals if ordered else ()):
            if inner.is_zero(inner.normal(f * g - h**2)) and inner.holds(t.And(t.NonNeg(f), t.NonNeg(g))):
                lemmas.append(t.NonNeg(first * second - middle**2))
    if (informed := assume(algebra, t.And(*lemmas))) is not algebra:
        yield "コーシー・シュワルツの不等式", [goal.asking(goal.statement, informed)]


def monotone(goal: Goal) -> Iterator[Way]:
    """The gap is not negative at some point, and moves away from there the right way."""
    algebra, gap = goal.algebra, goal.gap
    if goal.is_equation or gap.has(t.Abs, t.Binder, t.When) or not gap.has(t.Term) or goal.used.count("monotone") > 3:
        return
    variables = [
        x
        for x in sorted(t.free(gap) - {t.PI}, key=t.ORDER, reverse=True)
        if not is_opaque(gap, x) and any(x in t.free(part) for part in t.parts(gap, t.Term))
    ]
    for x in variables[:2]:
        for anchor in _anchors(algebra, gap, x):
            point, context = algebra.context.deeper()
            segment = algebra.under(context.knowing(t.NonNeg((point - anchor) * (x - point))))
            moved = t.subst(gap, x, point)
            if regular(segment, moved, point) and algebra.holds(algebra.normal(t.NonNeg(t.subst(gap, x, anchor)))):
                yield "導関数の符号から増減を調べる", _slopes(goal, algebra.under(context), moved, point, anchor, x)


def _anchors(algebra: Algebra, gap: Expr, x: Expr) -> Iterator[Expr]:
    """0, 1, and where the derivative has a linear factor."""
    yield from (t.ZERO, t.ONE)
    for base in algebra.factored(algebra.normal(derivative(algebra, gap, x)))[1]:
        if (line := t.linear_in(base, x)) and line[1] != 0 and algebra.sign(line[0]):
            yield algebra.normal(-line[1] / line[0])
        elif (line := t.linear_in(base, t.Log(x))) and x not in t.free(sp.Tuple(*line)) and algebra.sign(line[0]):
            yield algebra.normal(t.Exp(-line[1] / line[0]))


def _slopes(goal: Goal, algebra: Algebra, moved: Expr, point: Expr, anchor: Expr, x: Expr) -> Iterator[Goal]:
    if isinstance(goal.statement, t.Pos):
        yield goal.asking(t.Or(t.Not(t.Zero(x - anchor)), t.Pos(t.subst(moved, point, anchor))))
    for side in (1, -1):
        if not algebra.holds(t.NonNeg(side * (anchor - x))):
            inner = assume(algebra, t.And(t.Pos(side * (point - anchor)), t.Pos(side * (x - point))))
            slope = derivative(inner, moved, point)
            yield goal.of(side * slope, inner) if regular(inner, slope, point) else goal.asking(t.FALSE)


def eventually(goal: Goal) -> Iterator[Way]:
    """Far enough along, a term has the sign of its leading monomial."""
    context = goal.algebra.context
    if context.large and context.large[1] == context.depth and not goal.is_equation:
        growth = Growth(goal.algebra.in_mode("evaluate"), context.large[0])
        scale, part = growth.leading(growth.algebra.normal(goal.gap))
        if part != 1 and not growth.order(part).vague:
            yield "主要項の符号", [goal.asking(t.Pos(scale))]


def greatest(algebra: Algebra, atom: Expr) -> tuple[Expr, bool] | None:
    """The value of a supremum over an interval, and whether it is attained: a candidate that bounds every value."""
    if not isinstance(atom.domain, t.Interval) or atom.args[1] != t.TRUE or is_opaque(atom.args[0], atom.args[3]):
        return None
    x, inner = enter(algebra, atom.domain)
    body = inner.normal(atom.opened(x)[0])
    corners = [
        -line[1] / line[0]
        for part in t.parts(body, t.Abs)
        if (line := t.linear_in(part.args[0], x)) and line[0].is_Rational
    ]
    points = [
        point for point in (*_anchors(inner, body, x), *corners, *atom.domain.args[:2]) if point not in t.INFINITIES
    ]
    candidates = [
        (t.subst(body, x, point), True)
        for point in points
        if algebra.holds(algebra.normal(t.inside(point, atom.domain)))
    ]
    for end, side in zip(atom.domain.args, "+-", strict=False):
        candidates.append((t.close(t.Lim, x, body, t.Approach(end, sp.core.symbol.Str(side))), False))
    for value, attained in candidates:
        if algebra.rules["prove"](inner, t.NonNeg(value - body)):
            algebra.note("候補の値がすべての値以上であることを確かめて上限を求める")
            return algebra.normal(value), attained
    return None
