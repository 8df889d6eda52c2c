"""Statements in normal form, and adding them to what is known."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, remembered
from kenzan.engine.prove.atoms import functions, matching, replaced
from kenzan.engine.prove.context import Rule
from kenzan.engine.prove.matrix_solving import matrix_solutions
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
    atoms |= {log.args[0] for log in atoms if isinstance(log, t.Log) and isinstance(log.args[0], t.Call)}
    atoms = {
        atom
        for atom in atoms
        if atom.is_Symbol or isinstance(atom, t.Binder | t.Call | t.Derived | t.Expect | t.Trace | t.Det)
    }

    def rank(atom: Expr) -> tuple[int, ...]:
        is_bound = atom.is_Symbol and atom.name[:1] == "@"
        inner = len(t.free(atom.args[0])) if isinstance(atom, t.Binder) else 0
        arguments = len(atom.args) if isinstance(atom, t.Call) else 0
        return t.height(atom), inner, arguments, not atom.is_Symbol, not algebra.context.is_whole(atom), is_bound

    for atom in sorted(sorted(atoms, key=t.ORDER, reverse=True), key=rank, reverse=True) if top.is_commutative else ():
        if (value := algebra.zero_of(top, atom)) is not None:
            yield atom, value
        elif (value := algebra.zero_of(top, t.Log(atom))) is not None and not value.has(atom):
            yield atom, algebra.normal(t.Exp(value))
    yield from matrix_solutions(algebra, top)


def _universal(algebra: Algebra, statement: Expr) -> Algebra:
    variables, guards, inner = list[Expr](), list[Expr](), algebra
    while isinstance(statement, t.All):
        variables.append(variable := sp.Symbol(f"?{len(variables)}"))
        shifted = variable - (_lead(statement) or 0)
        domain, (statement, condition) = statement.domain, statement.opened(shifted)
        guards.append(inner.normal(t.And(t.inside(shifted, domain), condition)))
        inner = assume(inner, guards[-1])
    body = inner.normal(statement)
    if t.free(body).isdisjoint(variables) and all(guard == t.TRUE for guard in guards):
        return _ground(algebra, body)  # such as E[x_i] = 0, from which the index has dropped out
    rule = Rule(tuple(variables), t.And(*guards), body)
    if isinstance(body, t.Zero):
        rule = _solved(inner, rule)
    statements = t.conjuncts(body)
    if rule.solution and not rule.is_recurrence:
        # What is known of the replaced function now holds of its value.
        atom, value = rule.solution
        known = (part for part in inner.context.instances(atom) if not isinstance(part, t.Zero))
        statements += [inner.normal(replaced(part, atom, value)) for part in known]
    rules = (*algebra.context.rules, *(replace(rule, statement=part) for part in statements))
    extended = algebra.under(algebra.context.knowing(rules=rules))
    for old in algebra.context.known if rule.solution else ():
        if rule.solution and isinstance(rule.solution[0], t.Call) and rule.solution[0].args[0] in functions(old):
            extended = assume(extended, old)
    return extended


def _lead(statement: Expr) -> Expr | None:
    """For a recurrence, how far its latest index is ahead of the variable."""
    n, offsets = statement.args[3], defaultdict[Expr, set[Expr]](set)
    for call in t.parts(statement.args[0], t.Call, inside_binders=True):
        offsets[call.args[0]].update(arg - n for arg in call.args[1:] if (arg - n).is_Integer)
    leads = [max(found) for found in offsets.values() if len(found) > 1]
    return max(leads) if leads and isinstance(statement.domain, t.Range) else None


def _solved(inner: Algebra, rule: Rule) -> Rule:
    """A value may hold its own function only at smaller indices that come to an end; not as in f(x) = f(-x)."""
    gap = rule.statement.args[0]
    for call in t.parts(gap, t.Call):
        others = [other for other in t.parts(gap, t.Call, inside_binders=True) if other.args[0] == call.args[0]]
        earlier = [_earlier_index(other, call, rule) for other in others if other != call]
        forms = (gap, inner.numerator(gap)[0]) if earlier and None not in earlier else ()
        for value in (zero for form in forms if (zero := inner.zero_of(form, call)) is not None):
            guard = t.And(rule.guard, *(t.And(t.Whole(index), t.NonNeg(index)) for index in earlier))
            return replace(rule, guard=guard, solution=(call, value), is_recurrence=True)
    solution = next(_solutions(inner, gap), None)
    if solution is None:
        return rule
    atom, value = solution
    other = value.as_coeff_Mul()[1]
    if (
        isinstance(atom, t.Call)
        and isinstance(other, t.Call)
        and sorted(other.args, key=str) == sorted(atom.args, key=str)
    ):
        return replace(rule, solution=solution, is_permutation=True)
    apart = value.xreplace({variable: sp.Symbol(f"{variable}'") for variable in rule.variables})
    is_circular = any(matching(atom, part, rule.variables) for part in t.parts(apart, atom.func))
    return rule if is_circular else replace(rule, solution=solution)


def _earlier_index(other: Expr, call: Expr, rule: Rule) -> Expr | None:
    """The one index by which it differs from the call, if that is smaller."""
    pairs = [(index, arg) for index, arg in zip(call.args[1:], other.args[1:], strict=False) if index != arg]
    if len(pairs) != 1 or pairs[0][0] not in rule.variables:
        return None
    step = pairs[0][0] - pairs[0][1]
    return pairs[0][1] if step.is_Integer and step > 0 else None


def is_ordered(algebra: Algebra, domain: Expr) -> bool:
    """Whether the range is no interval whose ends may be the wrong way round."""
    return not (isinstance(domain, t.Interval) and t.is_finite(domain)) or algebra.holds(t.NonNeg(t.length(domain)))


def is_occupied(algebra: Algebra, domain: Expr) -> bool:
    """Whether the range runs upwards and is not empty."""
    return not t.is_bounded(domain) or algebra.holds(t.Pos(t.length(domain)))


@remembered
def enter(algebra: Algebra, domain: Expr) -> tuple[Expr, Algebra]:
    """A fresh variable that lies in a domain. An integral's ends may come in either order."""
    variable, context = algebra.context.deeper(domain)
    membership = t.inside(variable, domain)
    if not is_ordered(algebra, domain):
        low, high, brackets = domain.args
        membership = t.Or(membership, t.inside(variable, t.Interval(high, low, brackets)))
    return variable, algebra.under(context.knowing(membership, *context.bounds_on(variable, domain)))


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
    """A fresh variable so close to a point that it meets the strict inequalities that the point meets."""
    variable, context = algebra.context.deeper()
    strict = [part for part in context.known if isinstance(part, t.Pos) and not part.args[0].has(t.Term)]
    moved = [t.subst(part, point, variable) for part in strict] if point.is_Symbol else []
    return variable, algebra.under(context.knowing(*moved, close=(*context.close, (variable, point))))


def _comparison(algebra: Algebra, statement: Expr) -> Expr:
    gap = algebra.normal(statement.args[0])
    if gap.has(t.OO, -t.OO) and not gap.has(t.Binder):
        if gap not in t.INFINITIES:
            raise Stuck
        gap = sp.sign(gap)
    if gap.is_Rational:
        return t.TRUE if algebra.context.evident(statement.func(gap)) else t.FALSE
    turned = isinstance(statement, t.Zero) and t.looks_negative(gap)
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


def _whole(algebra: Algebra, statement: Expr) -> Expr:
    value = algebra.normal(statement.args[0])
    return t.Whole(value - value.as_coeff_Add()[0] // 1)


def _pointwise(algebra: Algebra, expr: Expr) -> Expr:
    return expr.func(*(algebra.normal(arg) if isinstance(arg, sp.Expr) else arg for arg in expr.args))


STATEMENTS = {
    **dict.fromkeys((t.Pos, t.NonNeg, t.Zero), _comparison),
    **dict.fromkeys((t.And, t.Or), _connective),
    t.Whole: _whole,
    **dict.fromkeys((t.In, t.Range, t.Interval, t.Set), _pointwise),
    **dict.fromkeys((t.Tending, t.All), lambda algebra, term: term),
    t.Not: lambda algebra, statement: t.negate(algebra.normal(statement.args[0])),
    t.When: _when,
}
