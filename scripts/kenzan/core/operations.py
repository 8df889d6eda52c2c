"""One row for each operation: its arity, how it is printed, the shape of its value, and where it has one.

A new operation needs its row here, and a handler in each engine: `prove/lower.py` and `refute/numbers.py`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from kenzan.core import conditions as when
from kenzan.core import printers as show
from kenzan.core import sizes as size
from kenzan.core.op import Op
from kenzan.core.printers import ATOM, POWER, SUM, template
from kenzan.core.problem import Declaration, Problem
from kenzan.core.sizes import Shape, total
from kenzan.core.tree import Node
from kenzan.core.vocabulary import PRIMITIVES

MANY = None


@dataclass(frozen=True)
class Operation:
    arity: int | None
    printer: show.Printer
    shape: size.Rule
    conditions: when.Conditions  # a binder has none of its own: the engines see to its convergence


OPERATIONS: Mapping[Op, Operation] = {
    Op.NUM: Operation(0, show.number, size.number, when.always),
    Op.VAR: Operation(0, template("%(name)s"), size.number, when.always),
    Op.PI: Operation(0, template(r"\pi"), size.number, when.always),
    Op.INFINITY: Operation(0, template(r"\infty"), size.number, when.never),
    Op.CALL: Operation(MANY, show.application, size.number, when.call),
    # Arithmetic
    Op.ADD: Operation(MANY, show.addition, size.first, when.always),
    Op.MUL: Operation(MANY, show.product, size.number, when.always),
    Op.DIV: Operation(2, template(r"\frac{%(0)s}{%(1)s}", POWER), size.number, when.quotient),
    Op.POW: Operation(2, show.power, size.number, when.power),
    Op.BINOM: Operation(2, template(r"\binom{%(0)s}{%(1)s}"), size.number, when.binomial),
    Op.MAX: Operation(2, template(r"\max(%(0)s, %(1)s)"), size.number, when.extreme),
    Op.MIN: Operation(2, template(r"\min(%(0)s, %(1)s)"), size.number, when.extreme),
    Op.CASES: Operation(MANY, show.cases, size.first, when.cases),
    **{op: Operation(1, show.primitive, size.number, when.primitive) for op, row in PRIMITIVES.items() if row.latex},
    Op.ABS: Operation(1, show.absolute, size.number, when.primitive),
    Op.FLOOR: Operation(1, template(r"\lfloor %(0)s \rfloor"), size.number, when.primitive),
    # Binders
    Op.SUM: Operation(3, show.operator(r"\sum"), size.first, when.always),
    Op.PROD: Operation(3, show.operator(r"\prod", bracketed=True), size.number, when.always),
    Op.INT: Operation(3, show.integral, size.first, when.always),
    Op.SUP: Operation(3, show.operator(r"\sup"), size.number, when.always),
    Op.INF: Operation(3, show.operator(r"\inf"), size.number, when.always),
    Op.GREATEST: Operation(3, show.operator(r"\max"), size.number, when.always),
    Op.LEAST: Operation(3, show.operator(r"\min"), size.number, when.always),
    Op.LIM: Operation(3, show.limit, size.first, when.always),
    Op.DIFF: Operation(3, show.derivative, size.first, when.always),
    Op.GRADIENT: Operation(3, template(r"\nabla_{%(name)s} \left[%(0)s\right]", SUM), size.gradient, when.always),
    Op.ALL: Operation(3, template("%(0)s", SUM), size.number, when.always),
    Op.ORDER: Operation(3, template("%(0)s = %(1)s(1)", SUM), size.number, when.always),
    Op.KIND: Operation(0, template("%(name)s"), size.number, when.always),
    Op.EXPECT: Operation(1, template(r"\mathbb{E}[%(0)s]"), size.first, when.always),
    # Statements
    Op.REL: Operation(2, template("%(0)s %(name)s %(1)s", SUM), size.number, when.always),
    Op.AND: Operation(MANY, show.connective(r"\land"), size.number, when.always),
    Op.OR: Operation(MANY, show.connective(r"\lor"), size.number, when.always),
    Op.NOT: Operation(1, show.negation, size.number, when.always),
    Op.IMPLIES: Operation(2, show.connective(r"\implies"), size.number, when.always),
    Op.IFF: Operation(2, show.connective(r"\iff"), size.number, when.always),
    Op.MEMBER: Operation(2, template(r"%(0)s \in %(1)s"), size.number, when.always),
    # Domains
    Op.RANGE: Operation(2, show.integers, size.number, when.whole_ends),
    Op.INTERVAL: Operation(2, show.interval, size.number, when.always),
    Op.SET: Operation(0, template("%(name)s"), size.number, when.always),
    Op.MATRICES: Operation(2, show.matrices, size.number, when.always),
    Op.VALUES: Operation(MANY, show.listing(r"\{", ", ", r"\}"), size.number, when.always),
    Op.APPROACH: Operation(1, show.approach, size.number, when.always),
    Op.END: Operation(1, show.approach, size.number, when.always),
    # Matrices
    Op.SCALE: Operation(2, show.product, size.scaled, when.always),
    Op.MATMUL: Operation(2, show.product, size.product, when.always),
    Op.TRANSPOSE: Operation(1, template(r"%(0)s^{\top}", POWER, ATOM), size.transposed, when.always),
    Op.INVERSE: Operation(1, template("%(0)s^{-1}", POWER, ATOM), size.first, when.invertible),
    Op.ROOT: Operation(1, template("%(0)s^{1/2}", POWER, ATOM), size.first, when.always),
    Op.DET: Operation(1, template(r"\det(%(0)s)"), size.number, when.always),
    Op.TRACE: Operation(1, template(r"\mathrm{tr}(%(0)s)"), size.number, when.always),
    Op.ENTRY: Operation(3, show.entry, size.number, when.entry),
    Op.IDENTITY: Operation(1, template("I"), size.identity, when.always),
    Op.MATRIX: Operation(
        MANY, show.listing(r"\begin{pmatrix} ", r" \\ ", r" \end{pmatrix}"), size.stacked, when.always
    ),
    Op.ROW: Operation(MANY, show.listing("", " & ", ""), size.side_by_side, when.always),
    Op.UNIT: Operation(2, template(r"\boldsymbol{e}_{%(0)s}"), size.unit, when.unit),
    Op.SIZED: Operation(3, template("%(0)s", ATOM, ATOM), size.stated, when.always),
    # Only while a formula is being read
    Op.NAMED: Operation(1, template("%(0)s", SUM), size.first, when.never),
    Op.NORM: Operation(1, template(r"\|%(0)s\|"), size.number, when.never),
    Op.DIFFERENTIAL: Operation(1, template("d%(0)s", SUM), size.number, when.never),
    Op.DOTS: Operation(0, template(r"\dots"), size.number, when.never),
    Op.ORDER_SYMBOL: Operation(1, template("%(name)s(%(0)s)"), size.number, when.never),
    Op.ANY_SIZE: Operation(0, template("?"), size.number, when.never),
    Op.JACOBIAN: Operation(1, template("%(0)s"), size.first, when.never),
    Op.DIAG: Operation(1, template(r"\mathrm{diag}(%(0)s)"), size.number, when.never),
}
WHILE_READING = frozenset(
    {Op.NAMED, Op.NORM, Op.DIFFERENTIAL, Op.DOTS, Op.ORDER_SYMBOL, Op.ANY_SIZE, Op.JACOBIAN, Op.DIAG, Op.VALUES}
)

Matrices = tuple[tuple[str, Shape], ...]  # the names that are declared to be matrices


def shape(node: Node, problem: Problem) -> Shape:
    """Rows and columns, or nothing for a number."""
    return shape_among(node, matrices_of(problem.declarations))


def matrices_of(declarations: Iterable[Declaration]) -> Matrices:
    return tuple((entry.name, entry.values.args) for entry in declarations if entry.values.op == Op.MATRICES)


@lru_cache(maxsize=100_000)
def shape_among(node: Node, matrices: Matrices) -> Shape:
    """No bound variable has the name of a declared matrix, so a part has the same shape wherever it stands."""
    if node.op in (Op.VAR, Op.CALL):
        return tuple(total([side]) for side in dict(matrices).get(node.name, ()))
    return OPERATIONS[node.op].shape(node, [shape_among(arg, matrices) for arg in node.args])
