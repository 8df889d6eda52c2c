"""The inequalities of Jensen, Gibbs and Cauchy-Schwarz, for any sum, integral or expectation."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.assume import is_occupied
from kenzan.engine.prove.atoms import functions, replaced
from kenzan.engine.prove.derivatives import derivative
from kenzan.engine.prove.marginals import marginalise
from kenzan.engine.prove.measure import Measure, Total, outer_measures
from kenzan.engine.prove.pointwise import MOST_WEIGHTS
from kenzan.engine.prove.regular import is_defined, is_opaque
from kenzan.engine.prove.tactics import Goal, Way, by_lemmas
from kenzan.engine.prove.terms import Expr, Stuck

U = sp.Symbol("?v")
MOST_TOTALS = 10


def gibbs(goal: Goal) -> Iterator[Way]:
    """Jensen's inequality for the logarithm: the total of -w log Y is at least -W log (the total of w Y / W)."""
    is_apt = goal.gap.has(t.Log) or any(total.has(t.Exp) for total in goal.algebra.context.solved)
    for measure in outer_measures(goal) if is_apt else ():
        inner = measure.inner
        integrand, rest = measure.linear_part(goal.gap)
        if isinstance(measure.domain, t.Interval) and not is_opaque(integrand, measure.x):
            continue  # known densities are left to the tables
        integrand = inner.normal(integrand)
        for weight in islice(_log_weights(goal, measure, integrand), MOST_WEIGHTS):
            with suppress(Stuck):
                mass = measure.total(weight)
                ratio = inner.normal(t.Exp(-integrand / weight))
                mean = measure.total(weight * ratio) / mass
                if is_occupied(goal.algebra, measure.domain) and goal.algebra.holds(t.Pos(mass)):
                    lemma = t.NonNeg(mass * t.Log(mean) - measure.written(weight * t.Log(ratio)))
                    subgoal = goal.without(gibbs, jensen).last().of(rest - mass * t.Log(mean))
                    yield Way(message("rule.jensen-log"), [subgoal], (lemma,))


def _log_weights(goal: Goal, measure: Measure, integrand: Expr) -> Iterator[Expr]:
    """The coefficients of the logarithms; or if there are none, the weights that the integrand is a multiple of."""
    logs = [log for log in t.parts(integrand, t.Log) if measure.x in t.free(log)]
    scales = [line[0] for log in logs if (line := t.linear_in(integrand, log))]
    yield from dict.fromkeys(sign * scale for scale in scales if (sign := measure.inner.sign(scale)))
    for weight, _ in measure.weights(goal.gap) if integrand is not t.ZERO and not logs else ():
        if (
            not measure.inner.numerator(measure.inner.normal(integrand / weight))[1].keys()
            & t.factors(weight)[1].keys()
        ):
            yield weight


def means(goal: Goal) -> Iterator[Way]:
    """The log of a sum of u is at least the sum of w log(u / w). The other logarithms of the gap tell the weights."""
    algebra = goal.algebra
    scales = {log.args[0]: line[0] for log in t.parts(goal.gap, t.Log) if (line := t.linear_in(goal.gap, log))}
    for total in (total for total in scales if total.is_Add and not goal.is_equation):
        parts = {base: line[0] * base for base in scales if not base.is_Add and (line := t.linear_in(total, base))}
        weights = {base: algebra.normal(-scales[base] / scales[total]) for base in parts if not base.is_Rational}
        signs = t.And(*(t.Pos(each) for each in (scales[total], *weights.values(), *parts.values())))
        is_mean = algebra.is_zero(algebra.normal(sp.Add(*parts.values()) - total)) and len(weights) == len(parts) > 1
        if is_mean and algebra.is_zero(sp.Add(*weights.values()) - 1) and algebra.holds(algebra.normal(signs)):
            excess = t.Log(total) - sp.Add(*(weight * t.Log(parts[base] / weight) for base, weight in weights.items()))
            yield Way(message("rule.means"), [goal.last().of(goal.gap - scales[total] * excess)], (t.NonNeg(excess),))


def lift_marginals(goal: Goal) -> Iterator[Way]:
    """A total over y of a marginal is a double total of the joint, where it can meet the other double totals."""
    below = goal.without(lift_marginals, marginalise).for_free()
    for measure in outer_measures(goal) if goal.gap.has(t.Log) else ():
        nested = [inner for atom in measure.atoms(goal.gap) for inner in t.parts(measure.body(atom), t.Sum, t.Int)]
        for other in dict.fromkeys(Measure(inner.func, inner.domain, measure.inner) for inner in nested):
            calls = [call for inner in nested if other.covers(inner) for call in other.functions(other.body(inner))]
            for joint in [call for call in calls if measure.x in t.free(call) and other.domain != measure.domain][:1]:
                marginal = other.inner.normal(measure.written(joint))
                if isinstance(marginal, t.Call) and other.inner.holds(t.And(t.NonNeg(joint), t.Pos(marginal))):
                    lifted = goal.gap
                    for atom in (atom for atom in other.atoms(goal.gap) if other.body(atom).has(marginal)):
                        double = measure.written(other.written(joint * other.body(atom) / marginal))
                        lifted = replaced(lifted, atom, double)
                    if lifted != goal.gap:
                        yield Way(message("rule.lift-marginal"), [below.of(lifted)])


def jensen(goal: Goal) -> Iterator[Way]:
    """Replace each function of totals by its tangent at their values. That is linear, so it goes under the sign.

    This also gives the inequalities of Hölder, Chebyshev and Lyapunov, and that of a log of sums.
    """
    algebra = goal.algebra
    for measure in outer_measures(goal):
        if not is_occupied(algebra, measure.domain):
            continue
        for integrand, formula in _tangents(goal, measure):
            yield Way(message("rule.jensen"), [measure.at_each_point(goal, goal.statement.func(integrand))], formula)


def _tangents(goal: Goal, measure: Measure) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Integrands whose total is the gap, each with its weight as a formula."""
    algebra = goal.algebra
    integrand, rest = measure.linear_part(goal.gap)
    is_curved = bool(measure.atoms(integrand + rest))
    if is_curved:
        slopes = {atom: _slope(goal, atom) for atom in measure.atoms(goal.gap)}
        if not all(is_defined(algebra, slope) for slope in slopes.values()):
            return
        integrand = sp.Add(*(slope * measure.body(atom) for atom, slope in slopes.items()))
        rest = algebra.normal(goal.gap - sp.Add(*(slope * atom for atom, slope in slopes.items())))
        if algebra.is_zero(rest):
            yield integrand, ()
            return
    for weight, total in measure.weights(goal.gap)[:MOST_WEIGHTS]:
        tangent = t.ZERO if is_curved else _tangent_at_known_mean(measure, integrand, (weight, total))
        if tangent is not None:
            yield integrand + weight * (rest / total - tangent), (measure.written(weight), "=", total)


def _slope(goal: Goal, atom: Expr) -> Expr:
    return t.subst(derivative(goal.algebra, replaced(goal.gap, atom, U), U), U, atom)


def _tangent_at_known_mean(measure: Measure, integrand: Expr, mass: Total) -> Expr | None:
    """Where the integrand is the weight times g(u), this is g'(mean) (u - mean), whose weighted total is zero."""
    weight, total = mass
    smooth = sp.Add(*(term for term in t.terms(integrand) if not term.has(t.When)))
    curve = measure.inner.normal(smooth / weight)
    values = [call for call in measure.functions(curve) if not measure.functions(sp.Tuple(*call.args[1:]))]
    value = values[0] if values else measure.x
    if len(values) > 1 or measure.x in t.free(curve := replaced(curve, value, U)):
        return None
    if value == measure.x and isinstance(measure.domain, t.Set):
        return None
    mean = measure.outer.normal(measure.total(weight * value) / total)
    slope = t.subst(derivative(measure.outer, curve, U), U, mean)
    return slope * (value - mean) if not mean.has(t.Binder) and is_defined(measure.outer, slope) else None


def chebyshev(goal: Goal) -> Iterator[Way]:
    """For a probability that is no single integral, as that of a mean of draws: P(c |u| >= a) <= E[(c u)^2] / a^2."""
    algebra, lemmas = goal.algebra, []
    for atom in t.parts(goal.gap, t.Expect) if not goal.is_equation else ():
        event = atom.args[0]
        if isinstance(event, t.When) and event.args[1:] == (1, 0) and isinstance(event.args[0], t.Pos | t.NonNeg):
            for size in t.parts(event, t.Abs):
                scale, level = t.linear_in(event.args[0].args[0], size) or (t.ZERO, t.ZERO)
                if not functions(sp.Tuple(scale, level)) and algebra.holds(t.Pos(-level)):
                    lemmas.append(t.NonNeg(t.Expect((scale * size.args[0] / level) ** 2) - atom))
    yield from by_lemmas(goal.without(chebyshev), message("rule.chebyshev"), lemmas)


def cauchy_schwarz(goal: Goal) -> Iterator[Way]:
    """The totals of the products of two or three functions make a matrix whose determinant is not negative."""
    lemmas: list[Expr] = []
    for measure in outer_measures(goal):
        if measure.atoms(goal.gap):
            lemmas += _gram_determinants(measure, measure.known(goal.gap)[:MOST_TOTALS])
    shown = lemmas if len(lemmas) == 1 else []
    yield from by_lemmas(goal.without(cauchy_schwarz, jensen), message("rule.cauchy-schwarz"), lemmas, shown)


def _gram_determinants(measure: Measure, totals: list[Total]) -> Iterator[Expr]:
    """If f g = h^2 and neither is negative, f and g are on the diagonal and h is between them."""
    inner = measure.inner
    squares = {inner.normal(h**2): (h, total) for h, total in totals}
    between: dict[tuple[Total, Total], Total] = {}
    for first, second in combinations(totals, 2):
        middle = squares.get(inner.normal(first[0] * second[0]))
        if middle and inner.holds(t.And(t.NonNeg(first[0]), t.NonNeg(second[0]))):
            between[first, second] = middle
            yield t.NonNeg(first[1] * second[1] - middle[1] ** 2)
    for (one, two), (other, three) in product(between, between):
        if two == other and (one, three) in between:
            (f, a), (g, b), (h, c) = one, two, three
            (fg, ab), (gh, bc), (fh, ac) = between[one, two], between[two, three], between[one, three]
            if inner.is_zero(inner.normal(fg * gh * fh - f * g * h)):
                yield t.NonNeg(a * b * c + 2 * ab * bc * ac - a * bc**2 - b * ac**2 - c * ab**2)
