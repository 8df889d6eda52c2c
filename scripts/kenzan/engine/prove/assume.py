"""Statements in normal form, and adding them to what is known."""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy.core.symbol import Str

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, remembered
from kenzan.engine.prove.context import Rule
from kenzan.engine.prove.terms import Expr, Stuck


@remembered
def assume(algebra: Algebra, statement: Expr) -> Algebra:
    """What cannot be brought to normal form is left out: knowing less is always sound."""
    for part in t.conjuncts(statement):
        with suppress(Stuck):
            algebra = _universal(algebra, part) if isinstance(part, t.All) else _ground(algebra, algebra.normal(part))
    return algebra


def _ground(algebra: Algebra, statement: Expr) -> Algebra:
    context = algebra.context
    if statement == t.TRUE or statement in context.known:
        return algebra
    solution = next(_solutions(algebra, statement.args[0]), None) if isinstance(statement, t.Zero) else None
    if solution is None:
        return algebra.under(context.knowing(statement))
    extended = algebra.under(context.knowing(statement, solved=context.solved | dict([solution])))
    # What was known of the replaced atom must be found under its new form too.
    for old in (old for old in context.known if old.has(solution[0]) and not isinstance(old, t.Zero)):
        with suppress(Stuck):
            extended = extended.under(extended.context.knowing(extended.normal(old)))
    return extended


def _solutions(algebra: Algebra, gap: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The atoms that an equation can be solved for: the most complex first, and the latest bound variable."""
    top, _ = algebra.numerator(gap)
    atoms = {base for term in t.terms(top) for base in t.factors(term)[1] if base != t.PI}
    atoms = {
        atom
        for atom in atoms
        if atom.is_Symbol or isinstance(atom, t.Binder | t.Call | t.Derived | t.Expect | t.Trace | t.Det)
    }

    def rank(atom: Expr) -> tuple[int, ...]:
        is_bound = atom.is_Symbol and atom.name[:1] == "@"
        inner = len(t.free(atom.args[0])) if isinstance(atom, t.Binder) else 0
        return t.height(atom), inner, not atom.is_Symbol, not algebra.context.is_whole(atom), is_bound

    for atom in sorted(sorted(atoms, key=t.ORDER, reverse=True), key=rank, reverse=True) if top.is_commutative else ():
        if (value := algebra.zero_of(top, atom)) is not None:
            yield atom, value
    words = [(term, *t.factors(term)) for term in t.terms(top) if not term.is_commutative]
    # A letter that stands alone can be replaced everywhere. Else the longest word goes, or the transpose.
    alone = [entry for entry in words if len(entry[3]) == 1 and not (top - entry[0]).has(entry[3][0].args[0])]
    for term, scale, powers, word in alone or sorted(
        words, key=lambda entry: (-len(entry[3]), not entry[0].has(Str("transposed")))
    ):
        if not powers:
            yield sp.Mul(*word), algebra.times(-1 / scale, top - term)


def _universal(algebra: Algebra, statement: Expr) -> Algebra:
    variables, guards, inner = list[Expr](), list[Expr](), algebra
    while isinstance(statement, t.All):
        variables.append(variable := sp.Symbol(f"?{len(variables)}"))
        domain, (statement, condition) = statement.domain, statement.opened(variable)
        guards.append(inner.normal(t.And(t.inside(variable, domain), condition)))
        inner = assume(inner, guards[-1])
    body = inner.normal(statement)
    if t.free(body).isdisjoint(variables) and all(guard == t.TRUE for guard in guards):
        return _ground(algebra, body)  # such as E[x_i] = 0, from which the index has dropped out
    solution = next(_solutions(inner, body.args[0]), None) if isinstance(body, t.Zero) else None
    if solution and any(
        t.matching(solution[0], part, tuple(variables)) for part in t.parts(solution[1], solution[0].func)
    ):
        solution = None  # such as f(x) = f(-x), which would be applied without end
    rules = [Rule(tuple(variables), t.And(*guards), part, solution) for part in t.conjuncts(body)]
    return algebra.under(algebra.context.knowing(rules=(*algebra.context.rules, *rules)))


def is_ordered(algebra: Algebra, domain: Expr) -> bool:
    """Whether the range is no interval whose ends may be the wrong way round."""
    return not (isinstance(domain, t.Interval) and t.is_finite(domain)) or algebra.holds(t.NonNeg(t.length(domain)))


def is_occupied(algebra: Algebra, domain: Expr) -> bool:
    """Whether the range runs upwards and is not empty."""
    return isinstance(domain, t.Set) or not t.is_finite(domain) or algebra.holds(t.Pos(t.length(domain)))


@remembered
def enter(algebra: Algebra, domain: Expr) -> tuple[Expr, Algebra]:
    """A fresh variable that lies in a domain. An integral's ends may come in either order."""
    variable, context = algebra.context.deeper(domain)
    membership = t.inside(variable, domain)
    if not is_ordered(algebra, domain):
        low, high, brackets = domain.args
        membership = t.Or(membership, t.inside(variable, t.Interval(high, low, brackets)))
    return variable, algebra.under(context.knowing(membership))


@remembered
def approach(algebra: Algebra, target: Expr) -> list[tuple[Expr, Expr, Algebra]]:
    """Every way to approach a point, each as a function of a fresh variable that tends to infinity."""
    point, side = algebra.normal(target.args[0]), target.args[1].name
    variable, context = algebra.context.deeper(target)
    known = [t.Pos(variable - 1), t.Whole(variable) if side == "integer" else t.TRUE]
    inner = algebra.under(context.knowing(*known, large=(variable, context.depth)))
    if point in t.INFINITIES:
        return [(variable, sp.sign(point) * variable, inner)]
    return [(variable, point + direction / variable, inner) for direction in {"+": (1,), "-": (-1,)}.get(side, (1, -1))]


def near(algebra: Algebra, point: Expr) -> tuple[Expr, Algebra]:
    """A fresh variable close to a point: it meets the strict polynomial inequalities that the point meets."""
    variable, context = algebra.context.deeper()
    strict = [part for part in context.known if isinstance(part, t.Pos) and not part.args[0].has(t.Term)]
    moved = [t.subst(part, point, variable) for part in strict] if point.is_Symbol else []
    return variable, algebra.under(
        context.knowing(*moved, t.Pos(variable) if algebra.context.evident(t.Pos(point)) else t.TRUE)
    )


def _comparison(algebra: Algebra, statement: Expr) -> Expr:
    gap = algebra.normal(statement.args[0])
    if gap.has(t.OO, -t.OO) and not gap.has(t.Binder):
        if gap not in t.INFINITIES:
            raise Stuck
        gap = sp.sign(gap)
    if gap.is_Rational:
        return t.TRUE if algebra.context.evident(statement.func(gap)) else t.FALSE
    turned = isinstance(statement, t.Zero) and gap.could_extract_minus_sign()
    return statement.func(algebra.times(-t.ONE, gap) if turned else gap)


def _connective(algebra: Algebra, statement: Expr) -> Expr:
    found: list[Expr] = []
    neutral, decisive = (t.TRUE, t.FALSE) if isinstance(statement, t.And) else (t.FALSE, t.TRUE)
    for arg in statement.args:
        if (part := algebra.normal(arg)) == decisive:
            return decisive
        found += part.args if part.func is statement.func else [part]
    found = [part for part in dict.fromkeys(found) if part != neutral]
    return found[0] if len(found) == 1 else statement.func(*found)


def decide(algebra: Algebra, condition: Expr) -> Expr:
    """The condition without the parts that the context settles."""
    condition = algebra.normal(condition)
    if condition != t.TRUE and algebra.holds(t.negate(condition)):
        return t.FALSE
    return algebra.normal(t.And(*(part for part in t.conjuncts(condition) if not algebra.holds(part))))


def _when(algebra: Algebra, expr: Expr) -> Expr:
    condition, then, otherwise = decide(algebra, expr.args[0]), expr.args[1], expr.args[2]
    if condition in (t.TRUE, t.FALSE):
        return algebra.normal(then if condition == t.TRUE else otherwise)
    then, otherwise = assume(algebra, condition).normal(then), assume(algebra, t.negate(condition)).normal(otherwise)
    if not (then.is_commutative and otherwise.is_commutative):
        raise Stuck
    return t.When(condition, then, otherwise)


def _pointwise(algebra: Algebra, expr: Expr) -> Expr:
    return expr.func(*(algebra.normal(arg) if isinstance(arg, sp.Expr) else arg for arg in expr.args))


STATEMENTS = {
    **dict.fromkeys((t.Pos, t.NonNeg, t.Zero), _comparison),
    **dict.fromkeys((t.And, t.Or), _connective),
    **dict.fromkeys((t.Whole, t.In, t.Range, t.Interval, t.Set), _pointwise),
    t.Tending: lambda algebra, sequence: sequence,
    t.Not: lambda algebra, statement: t.negate(algebra.normal(statement.args[0])),
    t.When: _when,
}
