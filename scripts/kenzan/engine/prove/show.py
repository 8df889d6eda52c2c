"""A term as a reader would write it: with fractions and powers, and in the letters of the row."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp
from sympy.core.symbol import Str

from kenzan.core import tree
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import PROBABILITY, SAMPLE_SPACE
from kenzan.core.tree import Node
from kenzan.engine.prove import terms as t
from kenzan.engine.prove import words
from kenzan.engine.prove.lower import HEADS
from kenzan.engine.prove.terms import Expr, Stuck

BINDERS = {t.Sum: Op.SUM, t.Prod: Op.PROD, t.Int: Op.INT, t.Sup: Op.SUP, t.Diff: Op.DIFF, t.Lim: Op.LIM}
OF_MATRICES = {t.Det: Op.DET, t.Inverse: Op.INVERSE, t.Transposed: Op.TRANSPOSE, t.Trace: Op.TRACE}
DOMAINS = {t.Interval: Op.INTERVAL, t.Set: Op.SET, t.Approach: Op.APPROACH}
OPERATIONS = {head: op for op, head in HEADS.items()}
SIGNS = {t.Pos: ">", t.NonNeg: r"\ge", t.Zero: "="}
OUTCOME = sp.Symbol(r"\omega")


@dataclass(frozen=True)
class Printer:
    letters: tuple[tuple[Expr, str], ...]  # the author's letter for each total, then for each range
    taken: frozenset[str]
    folded: Callable[[Expr], Expr]  # a sum in the form in which the author wrote it

    def letter(self, *places: Expr) -> str:
        """For the variable of a total or a range."""
        own = [name for place in places for other, name in self.letters if other == place]
        alike = [name for other, name in self.letters if type(other) is type(places[-1])]
        names = own or [*alike, *("kjlm" if isinstance(places[-1], t.Range) else "tuvs")]
        return tree.fresh(next((name for name in names if name not in self.taken), names[0]), self.taken)

    def taking(self, name: str) -> "Printer":
        return replace(self, taken=self.taken | {name})

    @property
    def unfolded(self) -> "Printer":
        return replace(self, folded=lambda total: total)

    def text(self, expr: Expr) -> str:
        return r", \quad ".join(latex(self.node(part)) for part in t.conjuncts(expr))

    def node(self, expr: Expr) -> Node:
        head, args = expr.func, expr.args
        if expr in t.INFINITIES:
            return tree.INFINITY if expr is t.OO else -tree.INFINITY
        if expr.is_Symbol and expr.name[0] not in "@#?":
            return tree.PI if expr == t.PI else tree.var(expr.name)
        if expr.is_Add and (written := self.folded(expr)) != expr:
            return self.unfolded.node(written)
        if expr.is_Add:
            return tree.joined(
                Op.ADD, map(self.node, sorted(args, key=lambda term: (_is_negative(term), term.is_Rational)))
            )
        if expr.is_Rational:
            return tree.num(Fraction(expr.p, expr.q))
        if expr.is_Mul or expr.is_Pow or head is t.Exp:
            return self._fraction(expr)
        if head in SIGNS:
            return self._comparison(expr)
        if head in BINDERS:
            return self._binder(expr)
        if head is t.Call:
            shown = [self.node(arg) for arg in args[1:] if arg != OUTCOME]
            return Node(Op.CALL, shown, args[0].name) if shown else tree.var(args[0].name)
        return self._other(expr)

    def _other(self, expr: Expr) -> Node:
        head, args = expr.func, expr.args
        if head is t.Matrix and isinstance(args[0], t.Call):
            return (
                tree.apply(Op.TRANSPOSE, self.node(args[0])) if words.kind(expr) == "transposed" else self.node(args[0])
            )
        if head in OF_MATRICES:
            inner = self.node(args[0])
            return inner if head is t.Trace and args[1] == 1 else tree.apply(OF_MATRICES[head], inner)
        if head is t.Power:
            return self.node(args[0]) ** self.node(args[1])
        if head is t.Not:
            return tree.negated(self.node(args[0]))
        if head is t.When:
            return tree.apply(Op.CASES, self.node(args[1]), self.node(args[0]), self.node(args[2]), tree.TRUE)
        if head is t.Polygamma and args[0] == 0:
            return tree.apply(Op.DIGAMMA, self.node(args[1]))
        if head is t.Derived and len(args[1]) == 1:
            return Node(Op.CALL, [self.node(args[0].args[1])], args[0].args[0].name + "'" * args[1][0])
        if head in DOMAINS:
            return Node(DOMAINS[head], map(self.node, args[:-1]), args[-1].name)
        if head not in OPERATIONS:
            raise Stuck
        return Node(OPERATIONS[head], map(self.node, args))

    def _fraction(self, monomial: Expr) -> Node:
        scale, powers, word = t.factors(monomial)
        exponents: dict[Expr, Expr] = {}
        for base, count in _with_shorter_gammas(powers).items():
            for inner, power in _powers(base):
                exponents[inner] = exponents.get(inner, t.ZERO) + count * power
        top, bottom = ([tree.num(part)] if part != 1 else [] for part in (abs(scale.p), scale.q))
        for base, power in sorted(exponents.items(), key=lambda pair: (not pair[0].is_Rational, not pair[0].is_Atom)):
            if base is sp.E:
                top.append(tree.apply(Op.EXP, self.node(power)))
            elif power.is_Rational and power < 0:
                bottom.append(self._raised(base, -power))
            else:
                top.append(self._raised(base, power))
        found = tree.joined(Op.MUL, [*top, *map(self.node, word)])
        found = found / tree.joined(Op.MUL, bottom) if bottom else found
        return -found if scale < 0 else found

    def _raised(self, base: Expr, power: Expr) -> Node:
        return self.node(base) if power == 1 else self.node(base) ** self.node(power)

    def _comparison(self, statement: Expr) -> Node:
        """With the positive terms on one side and the negative ones on the other."""
        terms, sign = t.terms(statement.args[0]), SIGNS[statement.func]
        left = sp.Add(*(term for term in terms if not _is_negative(term)))
        right = sp.Add(*(-term for term in terms if _is_negative(term)))
        if left.is_Rational:
            return tree.rel(self.node(right), tree.CONVERSE[sign], self.node(left))
        return tree.rel(self.node(left), sign, self.node(right))

    def _binder(self, expr: Expr) -> Node:
        domain = self.node(expr.domain)
        if domain == SAMPLE_SPACE and isinstance(expr, t.Int):
            body, condition = expr.opened(OUTCOME)
            body = sp.Add(*(term / t.Call(Str(PROBABILITY.name), OUTCOME) for term in t.terms(body)))
            return tree.apply(Op.EXPECT, self.node(body if condition == t.TRUE else t.When(condition, body, t.ZERO)))
        at_a_letter = isinstance(expr, t.Diff) and domain.op == Op.VAR and expr.domain not in t.free(expr.args[0])
        name = domain.name if at_a_letter else self.letter(expr, expr.domain)
        body, condition = map(self.taking(name).node, expr.opened(sp.Symbol(name)))
        return tree.bind(BINDERS[expr.func], name, body, domain, condition)


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _with_shorter_gammas(powers: Mapping[Expr, int]) -> dict[Expr, int]:
    """The normal form has Gamma(a + 1) / a for Gamma(a)."""
    found = Counter(powers)
    for gamma, count in powers.items():
        if isinstance(gamma, t.Gamma) and found[below := gamma.args[0] - 1] * count < 0:
            found.update({gamma: -count, below: count, t.Gamma(below): count})
    return {base: count for base, count in found.items() if count}


def _powers(base: Expr) -> list[tuple[Expr, Expr]]:
    """An exponential of multiples of logarithms is a product of powers."""
    if not isinstance(base, t.Exp):
        return [(base, t.ONE)]
    found = []
    for term in t.terms(base.args[0]):
        logs = [log for log, count in t.factors(term)[1].items() if isinstance(log, t.Log) and count == 1]
        found.append((logs[0].args[0], term / logs[0]) if len(logs) == 1 else (sp.E, term))
    return found
