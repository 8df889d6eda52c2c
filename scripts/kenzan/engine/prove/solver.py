"""Decide statements with z3, taking every other operation for a variable about which a few facts are known."""

from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations
from typing import Protocol

import sympy as sp

from kenzan.engine.prove import terms as t
from kenzan.engine.prove.terms import Expr

RESOURCES = 60_000  # z3's own count of its work, so that the answer does not depend on the machine
MOST_ATOMS = 40
MOST_CURVE_POINTS = 6
HIGHEST_DEGREE = 24
CURVED = (t.Exp, t.Log, t.Power, t.Gamma, t.Polygamma, t.Erf, t.Sin, t.Cos, t.Atan, t.Asin)
PI_BOUNDS = (sp.Rational(314159265, 10**8), sp.Rational(314159266, 10**8))
E_BOUNDS = (sp.Rational(271828182, 10**8), sp.Rational(271828183, 10**8))


class Knowledge(Protocol):
    def about(self, atom: Expr) -> list[Expr]: ...
    def is_whole(self, expr: Expr) -> bool: ...
    def is_element(self, symbol: Expr) -> bool: ...


def _implies(premise: Expr, *conclusions: Expr) -> Expr:
    return t.Or(t.negate(premise), t.And(*conclusions))


def axioms(atom: Expr) -> list[Expr]:
    x = atom.args[0] if atom.args else atom
    if atom == t.PI or atom == t.Exp(t.ONE):
        low, high = PI_BOUNDS if atom == t.PI else E_BOUNDS
        return [t.Pos(atom - low), t.Pos(high - atom)]
    match atom.func:
        case t.Abs:
            return [t.Zero(atom - t.When(t.NonNeg(x), x, -x))]
        case t.Sin | t.Cos:
            near = [
                _implies(t.And(t.Pos(x), t.Pos(t.PI - x)), t.Pos(t.Sin(x))),
                _implies(t.Pos(t.PI**2 - 4 * x**2), t.Pos(t.Cos(x))),
            ]
            return [t.Zero(t.Sin(x) ** 2 + t.Cos(x) ** 2 - 1), *near]
        case t.Atan | t.Erf:
            limit = t.PI / 2 if atom.func is t.Atan else 1
            return [t.Pos(limit - atom), t.Pos(limit + atom), t.Or(t.Pos(x * atom), t.And(t.Zero(x), t.Zero(atom)))]
        case t.Polygamma if x == 0:
            y = atom.args[1]
            return [_implies(t.Pos(y), t.Pos(t.Log(y) - 1 / (2 * y) - atom), t.Pos(atom - t.Log(y) + 1 / y))]
        case t.Polygamma if x == 1:
            y = atom.args[1]
            return [_implies(t.Pos(y), t.Pos(atom - 1 / y - 1 / (2 * y**2)), t.Pos(1 / y + 1 / y**2 - atom))]
        case t.Gamma:
            return [_implies(t.Pos(x), t.Pos(atom))]
        case t.Floor:
            return [t.NonNeg(x - atom), t.Pos(atom + 1 - x)]
        case t.Power if atom.args[1].is_Rational and atom.args[1] > 0:
            return [_implies(t.NonNeg(x), t.NonNeg(atom), t.Zero(atom ** atom.args[1].q - x ** atom.args[1].p))]
        case t.Power if x == -1:
            return [t.Zero(atom**2 - 1)]
        case t.Log if x.is_Rational:
            value = sp.Rational(int(sp.log(x).evalf(30) * 10**9), 10**9)
            return [t.Pos(atom - value + sp.Rational(2, 10**9)), t.Pos(value + sp.Rational(2, 10**9) - atom)]
    return []


def _root(term: Expr) -> tuple[Expr, Expr] | None:
    coefficient, rest = term.as_coeff_Mul()
    return (rest.args[0], coefficient) if isinstance(rest, t.Log) and coefficient.q <= 8 else None


def curve(atoms: list[Expr]) -> list[Expr]:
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

    def __init__(self, knowledge: Knowledge, question: Expr) -> None:
        self.knowledge = knowledge
        self.names: dict[Expr, str] = {}
        self.flags: dict[Expr, str] = {}
        self.spent = 0
        self.premises: list[Expr] = [question]  # the question, and what is known of its atoms
        self.values: dict[Expr, Fraction] | None = None  # of the atoms, in the last solution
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
            known = self.knowledge.about(atom) if len(self.names) <= MOST_ATOMS else []
            self.premises += known
            self.pending += [*facts, *axioms(atom), *known]
            if self.knowledge.is_whole(atom):
                self.pending.append(t.Or(t.NonNeg(atom - 1), t.Zero(atom), t.NonNeg(-atom - 1)))
        return self.names[atom]

    def _number(self, expr: Expr) -> str:
        if expr.is_Rational:
            text = f"(/ {abs(expr.p)}.0 {expr.q}.0)"
            return f"(- {text})" if expr < 0 else text
        if expr.is_Add or expr.is_Mul:
            return f"({'+' if expr.is_Add else '*'} {' '.join(map(self._number, expr.args))})"
        if expr.is_Pow and abs(expr.exp) <= HIGHEST_DEGREE:
            base = expr.base
            inverse = t.Power(base, -t.ONE)
            factor = (
                self._number(base)
                if expr.exp > 0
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
        if head is t.Pos and self.knowledge.is_whole(args[0]):
            return f"(>= {self._number(args[0])} 1.0)"
        if head in (t.Pos, t.NonNeg, t.Zero) and args[0].is_commutative:
            return f"({ {t.Pos: '>', t.NonNeg: '>=', t.Zero: '='}[head] } {self._number(args[0])} 0.0)"
        if head is t.Whole and self.knowledge.is_whole(args[0]):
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
        facts = curve(atoms)
        for a, b in combinations([atom for atom in atoms if isinstance(atom, t.Call)], 2):
            if a.args[0] == b.args[0] and len(a.args) == len(b.args):
                facts.append(
                    _implies(
                        t.And(*(t.Zero(x - y) for x, y in zip(a.args[1:], b.args[1:], strict=True))), t.Zero(a - b)
                    )
                )
        self.add(*facts)
        return bool(facts)

    def solve(self) -> dict[str, Fraction] | bool:
        """False if nothing satisfies the statements; else values that may, or True."""
        declarations = [f"(declare-const {name} Real)" for name in self.names.values()]
        declarations += [f"(declare-const {name} Bool)" for name in self.flags.values()]
        values, spent = _solve("".join(declarations) + "".join(f"(assert {text})" for text in self.asserted))
        self.spent += spent
        if values is None:
            return False
        self.values = {atom: values[name] for atom, name in self.names.items() if name in values} if values else None
        numbers = [
            atom for atom in self.names if atom.is_Symbol and atom != t.PI and not self.knowledge.is_element(atom)
        ]
        return {atom.name: values[self.names[atom]] for atom in numbers if self.names[atom] in values} or True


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
