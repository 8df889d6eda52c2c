"""Decide statements with z3, taking every other operation for a variable about which a few facts are known."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.balls import enclosure
from kenzan.engine.prove.context import Context
from kenzan.engine.prove.definite import entry_axioms
from kenzan.engine.prove.signs import ANY
from kenzan.engine.prove.terms import Expr

RESOURCES = 60_000  # z3's own count of its work, so that the answer does not depend on the machine
MOST_ATOMS = 40
MOST_CURVE_POINTS = 6
HIGHEST_DEGREE = 24
CURVED = (t.Exp, t.Log, t.Power, t.Gamma, t.Polygamma, t.Erf, t.Sin, t.Cos, t.Atan, t.Asin)


def _implies(premise: Expr, *conclusions: Expr) -> Expr:
    return t.Or(t.negate(premise), t.And(*conclusions))


def _of_sine_or_cosine(atom: Expr, x: Expr) -> list[Expr]:
    return [
        t.Zero(t.Sin(x) ** 2 + t.Cos(x) ** 2 - 1),
        _implies(t.And(t.Pos(x), t.Pos(t.PI - x)), t.Pos(t.Sin(x))),
        _implies(t.Pos(t.PI**2 - 4 * x**2), t.Pos(t.Cos(x))),
    ]


def _of_sigmoid(atom: Expr, x: Expr) -> list[Expr]:
    limit = t.PI / 2 if atom.func is t.Atan else 1
    return [t.Pos(limit - atom), t.Pos(limit + atom), t.Or(t.Pos(x * atom), t.And(t.Zero(x), t.Zero(atom)))]


def _of_power(atom: Expr, x: Expr, exponent: Expr) -> list[Expr]:
    if exponent.is_Rational and exponent > 0:
        return [_implies(t.NonNeg(x), t.NonNeg(atom), t.Zero(atom**exponent.q - x**exponent.p))]
    return [t.Zero(atom**2 - 1)] if x == -1 else []


def _of_polygamma(atom: Expr, order: Expr, x: Expr) -> list[Expr]:
    bounds = [(t.Log(x) - 1 / x, t.Log(x) - 1 / (2 * x)), (1 / x + 1 / (2 * x**2), 1 / x + 1 / x**2)]
    return [_implies(t.Pos(x), t.Pos(atom - low), t.Pos(high - atom)) for low, high in bounds[order : order + 1]]


AXIOMS: dict[type, Callable[..., list[Expr]]] = {
    t.Entry: entry_axioms,
    t.Abs: lambda atom, x: [t.Zero(atom - t.When(t.NonNeg(x), x, -x))],
    t.Floor: lambda atom, x: [t.NonNeg(x - atom), t.Pos(atom + 1 - x)],
    t.Gamma: lambda atom, x: [_implies(t.Pos(x), t.Pos(atom))],
    **dict.fromkeys((t.Sin, t.Cos), _of_sine_or_cosine),
    **dict.fromkeys((t.Atan, t.Erf), _of_sigmoid),
    t.Power: _of_power,
    t.Polygamma: _of_polygamma,
}


@lru_cache(maxsize=10_000)
def axioms(atom: Expr) -> list[Expr]:
    if atom in (t.PI, t.Exp(t.ONE)) or (isinstance(atom, t.Log) and atom.args[0].is_Rational):
        low, high = enclosure(atom)
        return [t.Pos(atom - low), t.Pos(high - atom)]
    return AXIOMS[atom.func](atom, *atom.args) if atom.func in AXIOMS else []


def _about(context: Context, atom: Expr) -> list[Expr]:
    """All that the context knows of an atom."""
    found = [statement for statement in context.known if _mentions(statement, atom)] + context.instances(atom)
    if context.large and atom == context.large[0]:
        found.append(t.Pos(atom - 1000))
    signs = context.of_atom(atom) if isinstance(atom, t.Term) and not isinstance(atom, t.Call) else ANY
    found += [t.NonNeg(-sign * atom) for sign in (1, -1) if sign not in signs]
    if 0 not in signs:
        found.append(t.Not(t.Zero(atom)))
    if isinstance(atom, t.Sum) and atom.is_commutative and t.is_counted(atom.domain):
        (body, inner), length = context.opened(atom), t.length(atom.domain)
        if context.evident(t.NonNeg(length)) and inner.evident(t.NonNeg(1 - body)):  # as for a count
            found.append(t.NonNeg(length - atom))
    return found


@lru_cache(maxsize=100_000)
def _mentions(statement: Expr, atom: Expr) -> bool:
    return bool(statement.has(atom))


def _root(term: Expr) -> tuple[Expr, Expr] | None:
    coefficient, rest = term.as_coeff_Mul()
    return (rest.args[0], coefficient) if isinstance(rest, t.Log) and coefficient.q <= 8 else None


@lru_cache(maxsize=10_000)
def _curve(atoms: tuple[Expr, ...]) -> list[Expr]:
    """Exponentials and logarithms are points on one convex curve: each lies above the tangent at another."""
    points = [(atom.args[0], atom) for atom in atoms if isinstance(atom, t.Exp)]
    points += [(atom, atom.args[0]) for atom in atoms if isinstance(atom, t.Log)]
    points += [(-x, 1 / y) for x, y in points if y.is_Rational]
    points = [*points[:MOST_CURVE_POINTS], (t.ZERO, t.ONE)]
    return [
        _implies(t.And(t.Pos(y), t.Pos(v)), t.Or(t.Pos(y - v * (1 + x - u)), t.And(t.Zero(x - u), t.Zero(y - v))))
        for (x, y), (u, v) in permutations(points, 2)
    ]


class Query:
    """One question in SMT-LIB. Names are ours, so no text of the author's reaches z3."""

    def __init__(self, context: Context, question: Expr) -> None:
        self.context = context
        self.names: dict[Expr, str] = {}
        self.flags: dict[Expr, str] = {}
        self.texts: dict[Expr, str] = {}
        self.spent = 0
        self.premises: list[Expr] = [question]  # the question, and what is known of its atoms
        self.pending: list[Expr] = []
        self.asserted: dict[str, None] = {}
        self.add(question)

    def add(self, *statements: Expr) -> None:
        self.pending += statements
        while self.pending:
            self.asserted[self._statement(self.pending.pop(0))] = None

    def _atom(self, atom: Expr, *facts: Expr) -> str:
        if atom not in self.names:
            self.names[atom] = f"x{len(self.names)}"
            # What is known of a_n may bring in a_{n+1}, and so on without end.
            known = _about(self.context, atom) if len(self.names) <= MOST_ATOMS else []
            self.premises += known
            self.pending += [*facts, *axioms(atom), *known]
            if self.context.is_whole(atom):
                self.pending.append(t.Or(t.NonNeg(atom - 1), t.Zero(atom), t.NonNeg(-atom - 1)))
        return self.names[atom]

    def _number(self, expr: Expr) -> str:
        if expr not in self.texts:
            self.texts[expr] = self._written(expr)
        return self.texts[expr]

    def _written(self, expr: Expr) -> str:
        if expr.is_Rational:
            text = f"(/ {abs(expr.p)}.0 {expr.q}.0)"
            return f"(- {text})" if expr.p < 0 else text
        if expr.is_Add or expr.is_Mul:
            return f"({'+' if expr.is_Add else '*'} {' '.join(map(self._number, expr.args))})"
        if expr.is_Pow and abs(expr.exp.p) <= HIGHEST_DEGREE:
            base = expr.base
            inverse = t.Power(base, -t.ONE)
            factor = (
                self._number(base)
                if expr.exp.p > 0
                else self._atom(inverse, t.Or(t.Zero(base), t.Zero(base * inverse - 1)))
            )
            return f"(* 1.0 {' '.join([factor] * abs(int(expr.exp)))})"
        if isinstance(expr, t.When):
            return f"(ite {self._statement(expr.args[0])} {self._number(expr.args[1])} {self._number(expr.args[2])})"
        return self._exponential(expr) if isinstance(expr, t.Exp) else self._atom(expr)

    def _exponential(self, atom: Expr) -> str:
        """Roots are algebraic, so they are split off and described exactly."""
        roots = [root for root in map(_root, t.terms(atom.args[0])) if root and root[1] > 0]
        rest = atom.args[0] - sp.Add(*(exponent * t.Log(base) for base, exponent in roots))
        found = [self._number(t.Power(base, exponent)) for base, exponent in roots]
        return f"(* 1.0 {' '.join(found)} {self._atom(t.Exp(rest), t.Pos(t.Exp(rest))) if rest else ''})"

    def _statement(self, statement: Expr) -> str:
        head, args = statement.func, statement.args
        if head in (t.And, t.Or):
            return f"({'and true' if head is t.And else 'or false'} {' '.join(map(self._statement, args))})"
        if head is t.Not:
            return f"(not {self._statement(args[0])})"
        if head is t.Pos and self.context.is_whole(args[0]):
            return f"(>= {self._number(args[0])} 1.0)"
        if head in (t.Pos, t.NonNeg, t.Zero) and args[0].is_commutative:
            return f"({ {t.Pos: '>', t.NonNeg: '>=', t.Zero: '='}[head] } {self._number(args[0])} 0.0)"
        if head is t.Whole and self.context.is_whole(args[0]):
            return "true"
        return self.flags.setdefault(statement, f"b{len(self.flags)}")

    def include_arguments(self) -> None:
        """Add what is known of all that stands under a function."""
        for atom in list(self.names):
            for inner in t.parts(atom, sp.Symbol, t.Call, t.Exp, t.Log, t.Sum, t.Int) if atom.func in CURVED else ():
                if inner != atom and inner.is_commutative:
                    self._number(inner)
        self.add()

    def relate_transcendentals(self) -> bool:
        self.include_arguments()
        atoms = list(self.names)
        facts = [*_curve(tuple(atom for atom in atoms if isinstance(atom, t.Exp | t.Log)))]
        for a, b in combinations([atom for atom in atoms if isinstance(atom, t.Call)], 2):
            if a.args[0] == b.args[0] and len(a.args) == len(b.args):
                facts.append(
                    _implies(
                        t.And(*(t.Zero(x - y) for x, y in zip(a.args[1:], b.args[1:], strict=True))), t.Zero(a - b)
                    )
                )
        self.add(*facts)
        return bool(facts)

    def solve(self) -> dict[Expr, Fraction] | None:
        """None if nothing satisfies the statements; else values of the atoms that may."""
        declarations = [f"(declare-const {name} Real)" for name in self.names.values()]
        declarations += [f"(declare-const {name} Bool)" for name in self.flags.values()]
        values, spent = _solve("".join(declarations) + "".join(f"(assert {text})" for text in self.asserted))
        self.spent += spent
        return None if values is None else {atom: values[name] for atom, name in self.names.items() if name in values}


@lru_cache(maxsize=10_000)
def _solve(script: str) -> tuple[dict[str, Fraction] | None, int]:
    """The rational values of a solution, or None if there certainly is none; and the work that it took."""
    import z3

    # A fresh context each time: z3's search depends on what a context has seen before.
    solver = z3.Tactic("qfnra-nlsat", z3.Context()).solver()
    solver.set("rlimit", RESOURCES)
    solver.from_string(script)
    answer = solver.check()
    spent = solver.statistics().get_key_value("rlimit count")
    if answer != z3.sat:
        return None if answer == z3.unsat else {}, spent
    model = solver.model()
    values = {entry.name(): model[entry] for entry in model.decls()}
    return {name: value.as_fraction() for name, value in values.items() if z3.is_rational_value(value)}, spent
