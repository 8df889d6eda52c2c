"""Discharge a claim's obligations: every operation is inside its domain, and every integral and series converges."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from kenzan.core import tree
from kenzan.core.obligations import obligations
from kenzan.core.op import Op
from kenzan.core.tree import Node
from kenzan.engine.prove import terms as t
from kenzan.engine.prove.algebra import Algebra, Mode
from kenzan.engine.prove.assume import assume, enter
from kenzan.engine.prove.expectation import averaging
from kenzan.engine.prove.limits import along
from kenzan.engine.prove.lower import Locals, lift, lower
from kenzan.engine.prove.regular import interior, is_opaque, regular
from kenzan.engine.prove.suprema import greatest
from kenzan.engine.prove.terms import Expr, Stuck


class Undischarged(Exception):
    """`node` has a value only under a condition that could not be shown."""

    def __init__(self, node: Node, needs: Node) -> None:
        super().__init__()
        self.node, self.needs = node, needs


@dataclass
class Discharger:
    prove: Callable[[Algebra, Expr], bool]
    unbounded: tuple[Node, ...] = ()  # binders that are claimed to be infinite
    doubtful: Node | None = None  # the first binder whose convergence could not be analysed

    def discharge(self, algebra: Algebra, node: Node, at: Locals, varying: frozenset[str] = frozenset()) -> Algebra:
        """Returns the algebra, knowing the conditions that took some work to show."""
        problem = algebra.context.problem
        for obligation in dict.fromkeys(obligations(node, problem, varying)):
            inner = assume(algebra, t.And(*(lower(part, problem, at) for part in obligation.assuming)))
            statement = obligation.statement
            if statement.op in tree.BINDERS:
                self._binder(inner, statement, at, varying)
            elif statement.op == Op.EXPECT:
                self.discharge(averaging(inner), statement.body, at, varying)
                self._converges(inner, statement, at)
            elif (shown := self._shown(inner, lower(statement, problem, at))) is None:
                if not (obligation.assuming and self._is_void(algebra, obligation.assuming, at)):
                    raise Undischarged(node, statement)
            elif not obligation.assuming and statement.op == Op.REL:
                algebra = assume(algebra, shown)
        return algebra

    def _shown(self, algebra: Algebra, condition: Expr) -> Expr | None:
        """What is worth remembering of a condition; None if it cannot be proved."""
        with suppress(Stuck):
            if algebra.context.evident(algebra.normal(condition)):
                return t.TRUE
            if not condition.has(t.Expect) and algebra.context.evident(condition):
                return condition  # a sign, or that a matrix is definite, may show only as it is written
            if condition.has(t.Int):
                algebra, condition = algebra.in_mode(Mode.EVALUATE), algebra.normal(condition)
        return condition if self.prove(algebra, condition) else None

    def _is_void(self, algebra: Algebra, branch: tuple[Node, ...], at: Locals) -> bool:
        return self.prove(algebra, t.negate(t.And(*(lower(part, algebra.context.problem, at) for part in branch))))

    def _binder(self, algebra: Algebra, node: Node, at: Locals, varying: frozenset[str]) -> None:
        problem, others = algebra.context.problem, varying - {node.name}
        domain = lower(node.domain, problem, at)
        if node.op == Op.DIFF:
            self.discharge(algebra, node.body, {**at, node.name: domain}, others | {node.name})
        elif node.op in (Op.LIM, Op.ORDER):
            self._approaching(algebra, node, t.Lim(t.ZERO, t.TRUE, domain, t.ZERO), at, others)
        else:
            self._ranging(algebra, node, algebra.normal(domain), at, others)
        if node.op != Op.ORDER and node not in self.unbounded:
            self._converges(algebra, node, at)

    def _approaching(self, algebra: Algebra, node: Node, limit: Expr, at: Locals, varying: frozenset[str]) -> None:
        """The body needs a value only far enough along. Known limits may help to see that, or hide a known sign."""
        if algebra.trends:
            with suppress(Undischarged):
                return self._approaching(algebra.following(()), node, limit, at, varying)
        for way in along(algebra, limit):
            inner = way.growth.algebra if algebra.trends else way.plain
            self.discharge(inner, node.body, {**at, node.name: way.place}, varying)

    def _ranging(self, algebra: Algebra, node: Node, domain: Expr, at: Locals, varying: frozenset[str]) -> None:
        problem = algebra.context.problem
        if node.op == Op.INT:  # the ends do not count, and the rule for its derivative looks for kinks itself
            domain, varying = interior(domain), frozenset()
        variable, inner = enter(algebra, domain)
        here = {**at, node.name: variable}
        inner = assume(self.discharge(inner, node.condition, here), lower(node.condition, problem, here))
        if node.op in tree.EXTREMA and t.is_bounded(domain):
            nonempty = tree.rel(
                node.domain.args[0], r"\le" if node.domain.name in ("", "[]") else "<", node.domain.args[1]
            )
            if not self.prove(algebra, lower(nonempty, problem, at)):
                raise Undischarged(node, nonempty)
        if node.op == Op.INT and not isinstance(domain, t.Set):
            # An integrand need not be defined at the few points where its range is cut.
            bends = [part.args[0] for part in t.parts(lower(node.body, problem, here), t.Abs)]
            zeros = [algebra.zero_of(inner.normal(bend), variable) for bend in bends if not bend.has(t.Term)]
            apart = [t.Not(t.Zero(variable - point)) for point in (t.ZERO, *zeros) if point is not None]
            inner = assume(inner, t.And(*(part for part in apart if not inner.context.evident(part))))
        self.discharge(inner, node.body, here, varying)

    def _converges(self, algebra: Algebra, node: Node, at: Locals) -> None:
        """Bringing a binder to normal form shows that it converges."""
        term = lower(node, algebra.context.problem, at)
        try:
            if node.op in tree.EXTREMA:
                self._is_finite(algebra, node, t.parts(term, t.Sup)[0])
            elif algebra.normal(term) in t.INFINITIES:
                raise Stuck(t.FALSE)
        except Stuck as stuck:
            if stuck.needs is not None:
                with suppress(Stuck):
                    letters = {value: sp.Symbol(name) for name, value in at.items() if value.is_Symbol}
                    raise Undischarged(node, lift(stuck.needs.xreplace(letters))) from None
            self.doubtful = self.doubtful or node

    def _is_finite(self, algebra: Algebra, node: Node, atom: Expr) -> None:
        domain = algebra.normal(atom.domain)
        variable, inner = enter(algebra, domain)
        if (t.is_counted(domain) and atom.args[1] == t.TRUE) or is_opaque(
            inner.normal(atom.opened(variable)[0]), variable
        ):
            return
        compact = isinstance(domain, t.Interval) and domain.args[2].name == "[]" and atom.args[1] == t.TRUE
        if compact and regular(inner, atom.opened(variable)[0], variable):
            return
        if isinstance(domain, t.Set) and variable not in t.free(inner.normal(atom.opened(variable)[0])):
            return
        found = greatest(algebra.in_mode(Mode.EVALUATE), atom.func(*atom.args[:2], domain, atom.args[3]))
        if not found or (node.op in (Op.GREATEST, Op.LEAST) and not found[1]):
            raise Stuck(t.FALSE if found else None)
