"""The most general sizes at which a step's vectors and matrices fit together."""

from collections.abc import Collection
from dataclasses import dataclass, field

from kenzan.core.obligations import shape as shape_of
from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, ONE, ZERO, Node, apply, bind, num, var
from kenzan.infer.atoms import is_capital, is_quantity
from kenzan.meaning.claims import Unevaluable
from kenzan.meaning.shapes import Shape, Shaped, Shapes

OPEN = "d_{*"  # how the name of a size that the page does not give begins
KEEPING = ("mean", "sum", "int", "diff", "lim")


def is_open(size: Node) -> bool:
    return size.name.startswith(OPEN)


def has_gradient(problem: Problem) -> bool:
    return any(part.op == Op.DIFF and shape_of(part.domain, problem) for part in problem.claim.parts)


class LooseShapes(Shapes):
    """A number is its own transpose, trace and determinant: one formula serves one dimension and many."""

    def _binder(self, node: Node, bound: frozenset[str]) -> Shaped:
        """The derivative of a number by a vector or matrix has the shape of that."""
        point, shape = self.of(node.domain, bound) if node.op == Op.DIFF else (node, ())
        if not shape:
            return super()._binder(node, bound)
        body, extent = self.of(node.body, bound)
        if extent:
            raise Unevaluable
        return bind(Op.DIFF, node.name, body, point), shape

    def _of_numbers(self, node: Node) -> Node:
        if node.op in (Op.TRANSPOSE, Op.DET, Op.TRACE):
            return node.body
        return apply(Op.ABS, node.body) if node.op == Op.NORM else super()._of_numbers(node)


@dataclass
class Sizes:
    arrays: Collection[str]
    shapes: dict[str, Shape] = field(default_factory=dict)
    same: dict[Node, Node] = field(default_factory=dict)
    made: int = 0

    def settled(self) -> dict[str, Shape]:
        found = {name: tuple(map(self._find, shape)) for name, shape in self.shapes.items()}
        return {name: shape for name, shape in found.items() if shape != (ONE, ONE)}

    def _new(self) -> Node:
        self.made += 1
        return var(f"{OPEN}{self.made}}}")

    def _find(self, size: Node) -> Node:
        return self._find(self.same[size]) if size in self.same else size

    def _unify(self, one: Node, other: Node) -> None:
        loose, firm = sorted((self._find(one), self._find(other)), key=lambda size: not is_open(size))
        if loose != firm:
            if not is_open(loose):
                raise Unevaluable
            self.same[loose] = firm

    def _fit(self, one: Shape, other: Shape) -> Shape:
        for pair in zip(one or (ONE, ONE), other or (ONE, ONE), strict=True):
            self._unify(*pair)
        return one and other

    def _square(self, shape: Shape) -> Shape:
        return shape and self._fit(shape, shape[::-1])

    def of(self, node: Node) -> Shape:
        if is_quantity(node) and node.name in self.arrays and node.name not in self.shapes:
            self.shapes[node.name] = (self._new(), self._new() if is_capital(node.name) else ONE)
        if is_quantity(node):
            return self.shapes.get(node.name, ())
        return self._of_operation(node, [self.of(arg) for arg in node.args])

    def _of_operation(self, node: Node, found: list[Shape]) -> Shape:
        match node.op:
            case Op.ADD | Op.REL:
                shapes = [shape for arg, shape in zip(node.args, found, strict=True) if arg != ZERO] or [()]
                return min((self._fit(shapes[0], shape) for shape in shapes), key=len)
            case Op.MUL:
                return self._product([shape for shape in found if shape])
            case Op.TRANSPOSE:
                return found[0][::-1]
            case Op.IDENTITY:
                return (node.args or (self._new(),)) * 2
            case Op.MATRIX:
                return num(len(node.args)), num(len(node.body.args))
            case Op.DIV:
                self._fit(found[1], ())
                return found[0]
            case Op.POW:
                return self._square(found[0])
            case Op.DET | Op.TRACE | Op.ABS if found[0] and (node.op != Op.ABS or self._find(found[0][1]) != ONE):
                self._square(found[0])
            case Op.DIFF if found[2]:
                self._fit(found[0], ())
                return found[2]
            case op if op in KEEPING:
                return found[0]
            case op if op not in (*BINDERS, Op.CALL, "density", "outcome", "given", Op.ABS, Op.NORM, Op.ENTRY):
                for shape in found:
                    self._fit(shape, ())
        return ()

    def _product(self, factors: list[Shape]) -> Shape:
        """From a row to a column is a number, which may stand anywhere."""
        chain: list[Shape] = []
        for shape in factors:
            rows = [at for at, (height, _) in enumerate([*chain, shape]) if self._find(height) == ONE]
            starts_number = chain and self._find(shape[0]) == ONE and self._find(chain[-1][1]) != ONE
            if chain and not (starts_number and self._find(factors[-1][1]) == ONE):
                self._unify(chain[-1][1], shape[0])
            chain.append(shape)
            if rows and self._find(shape[1]) == ONE:
                del chain[rows[-1] :]
        return (chain[0][0], chain[-1][1]) if chain else ()
