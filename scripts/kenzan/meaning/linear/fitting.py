"""Make sizes agree. An identity, a vector of ones and a zero take theirs from what stands next to them."""

from dataclasses import dataclass
from typing import NoReturn

from kenzan.core.diagnostic import Fault, Message, message
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.operations import Matrices, shape_among
from kenzan.core.sizes import Shape, total
from kenzan.core.tree import ONE, ZERO, Node, apply
from kenzan.meaning.linear import arrays

ANY = Node(Op.ANY_SIZE)


class SizeFault(Fault):
    """Two sizes that must be equal are not. That of a number counts as 1."""

    def __init__(self, offset: int, cause: Message, one: Shape, other: Shape) -> None:
        super().__init__(offset, cause)
        pairs = list(zip(one or (ONE, ONE), other or (ONE, ONE), strict=True))
        self.sizes = next((pair for pair in pairs if pair[0] != pair[1] and ANY not in pair), pairs[0])


def is_zero(node: Node) -> bool:
    """A zero, or a multiple of one, can have any shape."""
    if node.op in (Op.MUL, Op.ADD):
        return (any if node.op == Op.MUL else all)(map(is_zero, node.args))
    return node == ZERO or (node.op == Op.DIV and is_zero(node.body))


def only_size(matrices: Matrices) -> Node | None:
    """The one size that they all have."""
    sizes = {total([side]) for _, shape in matrices for side in shape} - {ONE}
    return sizes.pop() if len(sizes) == 1 else None


def shown(shape: Shape) -> str:
    return r" \times ".join(latex(size, 1) for size in shape or (ONE, ONE))


@dataclass(frozen=True)
class Fitter:
    matrices: Matrices
    definite: frozenset[str]
    offset: int

    def shape(self, node: Node) -> Shape:
        return shape_among(node, self.matrices)

    def refuse(self, node: Node) -> NoReturn:
        matrix = next(arg for arg in node.args if self.shape(arg))
        cause = message("shapes.number-needed", formula=latex(matrix), size=shown(self.shape(matrix)))
        raise SizeFault(self.offset, cause, self.shape(matrix), ())

    def sized(self, node: Node, size: Node | None = None) -> Node:
        """Give what has no size yet this one, or the page's only one."""
        if node == ANY:
            if not (size := size or only_size(self.matrices)):
                raise Fault(self.offset, "shapes.size-open")
            return size
        return node.map(lambda arg: self.sized(arg, size)) if node.has(ANY.op) else node

    def fitted(self, node: Node, shape: Shape, model: Node) -> Node:
        """The node as a matrix of the shape that the model has."""
        own = self.shape(node)
        if not own and is_zero(node):
            zeros = arrays.zeros(*shape)
            return zeros if node == ZERO else apply(Op.SCALE, node, zeros)
        sized = self.sized(node, shape[own.index(ANY)]) if ANY in own else node
        if self.shape(sized) != shape:
            sizes = {"first_size": shown(shape), "second_size": shown(own)}
            cause = message("shapes.differ", first=latex(model), second=latex(node), **sizes)
            raise SizeFault(self.offset, cause, shape, own)
        return sized

    def alike(self, parts: tuple[Node, ...]) -> list[Node]:
        model = min((part for part in parts if self.shape(part)), key=lambda part: self.shape(part).count(ANY))
        return [self.fitted(part, self.shape(model), model) for part in parts]

    def square(self, node: Node) -> Node:
        """The same node, if it is a square matrix."""
        shape = self.shape(node)
        if not shape:
            raise Fault(self.offset, "shapes.exponent-is-matrix")
        if shape[0] != shape[1]:
            cause = message("shapes.not-square", formula=latex(node), size=shown(shape))
            raise SizeFault(self.offset, cause, shape, shape[::-1])
        return node

    def times(self, left: Node, right: Node) -> Node:
        inner, middle = self.shape(left)[1], self.shape(right)[0]
        if inner == ANY and middle != ANY:
            left = self.sized(left, middle)
        elif middle == ANY and inner != ANY:
            right = self.sized(right, inner)
        elif inner != middle:
            sizes = {"first_size": shown(self.shape(left)), "second_size": shown(self.shape(right))}
            cause = message("shapes.product", first=latex(left), second=latex(right), **sizes)
            raise SizeFault(self.offset, cause, (inner, inner), (middle, middle))
        return apply(Op.MATMUL, left, right)

    def collapsed(self, node: Node) -> Node:
        """A matrix with one entry is a number."""
        return apply(Op.TRACE, self.sized(node)) if self.shape(node) == (ONE, ONE) else node
