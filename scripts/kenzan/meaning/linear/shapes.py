"""Settle which products, bars and powers are those of matrices, and check that the sizes fit."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.operations import Matrices, matrices_of, shape_among
from kenzan.core.problem import Declaration
from kenzan.core.sizes import Shape, total
from kenzan.core.template import shown
from kenzan.core.tree import BINDERS, HALF, ONE, ZERO, Node, apply, bind, names, num, renamed, substitute, var
from kenzan.meaning.linear import arrays, products
from kenzan.meaning.linear.fitting import ANY, Fitter

Shaped = tuple[Node, Shape]
Bound = frozenset[tuple[str, Shape]]  # the bound variables that are matrices
LINEAR = (Op.SUM, Op.INT, Op.DIFF, Op.LIM)

# What each operation becomes when one of its arguments is a matrix. Any other operation wants numbers.
RULES: dict[Op, Callable[[Fitter, Node], Node]] = {
    Op.ADD: products.addition,
    Op.REL: products.comparison,
    **dict.fromkeys((Op.MUL, Op.SCALE, Op.MATMUL), products.product),
    Op.DIV: products.quotient,
    Op.POW: products.power,
    Op.INVERSE: products.inverse,
    Op.DET: products.of_square,
    Op.TRACE: products.of_square,
    Op.ABS: products.bars,
    Op.NORM: products.norm,
    Op.ENTRY: products.entry,
    Op.DIAG: products.diagonal,
    Op.CASES: products.cases,
    **dict.fromkeys((Op.TRANSPOSE, Op.ROOT, Op.EXPECT), lambda fitter, node: node),
    Op.JACOBIAN: lambda fitter, node: node.body,
}


@lru_cache(maxsize=64)
def _memory(reader: str, declarations: tuple[Declaration, ...]) -> dict[tuple[Node, Bound], Shaped]:
    """An unfolded definition is one subtree that occurs many times, in many steps."""
    return {}


class Shapes:
    def __init__(self, declarations: Mapping[str, Declaration], offset: int) -> None:
        self.declarations, self.offset = declarations, offset
        self.matrices: Matrices = matrices_of(declarations.values())
        definite = frozenset(name for name, _ in self.matrices if declarations[name].values.name)
        self.fitter = Fitter(self.matrices, definite, offset)
        self.seen = _memory(type(self).__name__, tuple(declarations.values()))

    def settle(self, node: Node) -> Node:
        """The same formula, without `named` wrappers and with the operations of matrices told apart."""
        return self.fitter.sized(self.of(node)[0])

    def of(self, node: Node, bound: Bound = frozenset()) -> Shaped:
        if (found := self.seen.get((node, bound))) is None:
            settled = self._settled(node, bound)
            found = self.seen[node, bound] = settled, shape_among(settled, self.matrices)
        return found

    def _settled(self, node: Node, bound: Bound) -> Node:
        if node.op == Op.NAMED or (node.op == Op.SIZED and self.of(node.body, bound)[1]):
            return self.of(node.body, bound)[0]
        if node.op == Op.VAR:
            own = dict(bound).get(node.name)
            return apply(Op.SIZED, node, *own) if own else node
        if node.op in BINDERS:
            return self._binder(node, bound)
        if node.op == Op.MATRIX:
            return products.blocks(self.fitter, [[self.of(cell, bound)[0] for cell in row.args] for row in node.args])
        rebuilt = self._with_jacobians(node, node.map(lambda arg: self.of(arg, bound)[0]))
        if node.op == Op.CALL:
            return self._call(rebuilt)
        if not any(map(self.fitter.shape, rebuilt.args)):
            return self._of_numbers(rebuilt)
        return RULES.get(node.op, Fitter.refuse)(self.fitter, rebuilt)

    def _with_jacobians(self, node: Node, rebuilt: Node) -> Node:
        """A Jacobian that is compared with a number is its determinant."""
        if not node.has(Op.JACOBIAN) or not any(_unnamed(arg).op == Op.JACOBIAN for arg in node.args):
            return rebuilt
        if node.op == Op.ABS:
            return arrays.unsigned(self._determinant(rebuilt.body))
        with_number = node.op == Op.REL and not all(map(self.fitter.shape, rebuilt.args))
        return rebuilt.map(self._determinant) if with_number else rebuilt

    def _determinant(self, node: Node) -> Node:
        return products.of_square(self.fitter, apply(Op.DET, node)) if self.fitter.shape(node) else node

    def _call(self, node: Node) -> Node:
        """A bound vector that is handed over as it is needs no size beside it."""
        args = list(node.args)
        domains = self.declarations[node.name].domain if node.name in self.declarations else ()
        for index, (arg, domain) in enumerate(zip(node.args, domains, strict=False)):
            if domain.op == Op.MATRICES:
                args[index] = self.fitter.fitted(arg, tuple(total([size]) for size in domain.args), domain)
        return Node(Op.CALL, (arg.body if arg.op == Op.SIZED else arg for arg in args), node.name)

    def _of_numbers(self, node: Node) -> Node:
        match node.op:
            case Op.IDENTITY:
                return apply(Op.IDENTITY, total(node.args) if node.args else ANY)
            case Op.UNIT:
                return apply(Op.UNIT, node.body, total(node.args[1:]))
            case Op.POW if node.args[1] == num(2) and node.body.args[1:] == (HALF,) and _is_square(node.body.body):
                return node.body.body
            case Op.POW if node.args[1] == var("T") and "T" not in self.declarations and _is_form(node.body):
                return node.body
            case Op.TRANSPOSE | Op.DET | Op.TRACE | Op.JACOBIAN if self._is_known_number(node.body):
                return node.body
            case Op.NORM if self._is_known_number(node.body):
                return apply(Op.ABS, node.body)
            case Op.INVERSE if self._is_known_number(node.body):
                return ONE / node.body
            case Op.TRANSPOSE | Op.DET | Op.TRACE | Op.JACOBIAN | Op.NORM | Op.INVERSE | Op.ENTRY | Op.DIAG:
                if self._is_known_number(node.body):
                    raise Fault(self.offset, "shapes.is-number", formula=latex(node.body))
                raise Fault(self.offset, "shapes.undeclared", formula=latex(node.body))
        return node

    def _is_known_number(self, node: Node) -> bool:
        """An undeclared letter under a transpose is surely meant as a matrix."""
        return node.has(Op.TRACE, Op.DET, Op.ENTRY, Op.GRADIENT) or names(node) <= self.declarations.keys()

    def _apart(self, binder: Node) -> Node:
        """With a variable that is neither a declared matrix nor the size of one in its body."""
        shapes = dict(self.matrices)
        spoken = names(binder.body) & shapes.keys()
        sized = [name for name in spoken if any(binder.name in size.free for size in shapes[name])]
        if sized and binder.op in (Op.DIFF, Op.LIM, Op.ORDER):
            raise Fault(self.offset, "shapes.size-varies", letter=binder.name, name=shown(min(sized)))
        return renamed(binder, [*shapes, binder.name]) if sized or binder.name in shapes else binder

    def _binder(self, node: Node, bound: Bound) -> Node:
        domain, extent = self.of(node.domain, bound)
        if extent and node.op == Op.DIFF:
            raise Fault(self.offset, "shapes.point-is-matrix", formula=latex(domain))
        if node.op == Op.GRADIENT and domain.op != Op.MATRICES:  # the domain is still the point, which gives the size
            if not extent:
                return self.of(substitute(node.body, {node.name: ONE}), bound)[0]
            domain = apply(Op.MATRICES, *extent)
        node = self._apart(node)
        inner = frozenset(entry for entry in bound if entry[0] != node.name)
        if domain.op == Op.MATRICES:
            domain = domain.map(lambda size: total([size]))
            inner |= {(node.name, domain.args)}
        body, shape = self.of(node.body, inner)
        settled = bind(node.op, node.name, body, domain, self.of(node.condition, inner)[0])
        if node.op == Op.GRADIENT:
            return products.gradient(self.fitter, settled)
        return self.fitter.refuse(settled) if shape and node.op not in LINEAR else settled


def _unnamed(node: Node) -> Node:
    return _unnamed(node.body) if node.op == Op.NAMED else node


def _is_form(node: Node) -> bool:
    """A product that came out 1 by 1, or zero, which may stand for a vector."""
    return node.op == Op.TRACE or node == ZERO


def _is_square(node: Node) -> bool:
    product = node.body if node.op == Op.TRACE else ZERO
    return product.op == Op.MATMUL and product.body == apply(Op.TRANSPOSE, product.args[1])
